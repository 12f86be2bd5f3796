"""Whatever the report says that Codex lacks, the real Codex must lack."""

import json
import re

import pytest

from harness.enforcing import settings
from harness.hooks import hook

SAMPLES = {"async": True, "onFailure": "block", "input": {}, "timeout": 5, "additionalContextLimit": 9, "once": True}
CLAUDES_KEYS = {"args", "asyncRewake", "if", "once", "shell", "model"}
CLAUDES_EVENTS = {"Notification", "PostToolUseFailure", "Setup", "TaskCompleted", "FileChanged"}
SERVER_KEYS = {
    "oauth": {
        "clientId": "a",
        "callbackPort": 4517,
        "scopes": "read write",
        "authServerMetadataUrl": "https://a.example",
    },
    "timeout": 5000,
    "startup_timeout_sec": 3,
    "enabled_tools": ["a"],
    "disabled_tools": ["b"],
    "bearer_token_env_var": "TOKEN",
    "headersHelper": "true",
    "required": True,
    "alwaysLoad": True,
}


@pytest.fixture
def schema(world, codex):
    codex.cli("app-server", "generate-json-schema", "--out", "schema")
    return json.loads(world.read("schema/codex_app_server_protocol.v2.schemas.json"))["definitions"]


def said_to_be_lacking(world, files):
    """The names of the settings whose reason says that Codex has or runs no such thing."""
    world.run("build", world.write(files, "source"), "--out", "dist")
    items = json.loads(world.read("dist/reports/source.json"))["items"]
    return {item["setting"] for item in items if re.search("Codex (has|runs) no", item.get("reason", ""))}


def handler_keys(schema, kind):
    (keys,) = [
        one["properties"]
        for one in schema["ConfiguredHookHandler"]["oneOf"]
        if kind in one["properties"]["type"]["enum"]
    ]
    return {key.replace("timeoutSec", "timeout") for key in keys}


@pytest.mark.parametrize("kind", ["command", "mcp_tool"])
def test_keys_of_a_hook(world, schema, kind):
    known = handler_keys(schema, kind)
    others = (CLAUDES_KEYS | handler_keys(schema, "command") | handler_keys(schema, "mcp_tool")) - {"if"}
    handler = {key: SAMPLES.get(key, "true") for key in others} | {"type": kind}
    group = dict.fromkeys({*schema["ConfiguredHookMatcherGroup"]["properties"], "label"}, "") | {"hooks": [handler]}
    lacking = {path.rpartition(".")[2] for path in said_to_be_lacking(world, settings(hooks={"Stop": [group]}))}
    assert {"model", "label"} <= lacking
    assert lacking & (known | set(schema["ConfiguredHookMatcherGroup"]["properties"])) == set()


def test_events(world, codex, schema):
    known = {name[0].upper() + name[1:] for name in schema["HookEventName"]["enum"]}
    lacking = said_to_be_lacking(world, settings(hooks={name: [hook("true")] for name in known | CLAUDES_EVENTS}))
    assert {re.search(r"\.(\w+)", path)[1] for path in lacking} == CLAUDES_EVENTS - known
    world.run("export", "source", "--into", world.git_init("project"))
    assert {one["event"] for one in codex.session("project").assert_clean().hooks} == known


def test_types_of_a_hook(world, codex):
    """The schema has two of these, but Codex runs none."""
    groups = [
        {"hooks": [{"type": kind, "prompt": "Judge.", "url": "http://a.example"}]}
        for kind in ("prompt", "agent", "http")
    ]
    assert len(said_to_be_lacking(world, settings(hooks={"Stop": groups}) | {"CLAUDE.md": "Hello."})) == len(groups)
    world.git_init("project")
    for group in groups:
        world.write({"project/.codex/hooks.json": json.dumps({"hooks": {"Stop": [group]}})})
        session = codex.session("project")
        assert (session.hooks, bool(session.hook_warnings)) == ([], True)


def test_keys_of_a_server_and_of_the_settings(world, codex):
    """Codex gives no schema of its config, but it names each key that it does not know."""
    servers = {"mcpServers": {"db": {"type": "http", "url": "http://127.0.0.1:9/mcp", **SERVER_KEYS}}}
    files = {".mcp.json": json.dumps(servers)} | settings(model="opus", sandbox={"enabled": True})
    assert said_to_be_lacking(world, files) == set()
    world.run("export", "source", "--into", world.git_init("project"))
    config = world.read("project/.codex/config.toml")
    assert all(key in config for key in ("client_id", "callback_port", "scopes", "tool_timeout_sec", "enabled_tools"))
    for more, count in [("", 0), ("made_up = 1\n", 1)]:
        world.write({"project/.codex/config.toml": config.replace("callback_port", more + "callback_port")})
        warnings = codex.session("project", settings=["mcp_servers.db.enabled=false"]).warnings
        assert ["made_up" in warning for warning in warnings] == [True] * count
