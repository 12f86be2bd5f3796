"""The cases about imports, servers and a plugin's programs, each held to its expected.md."""

import json
import re
import tomllib

import pytest

from harness import shell, spawn, tool
from harness.cases import CASES
from harness.enforcing import ENFORCE, agent, installed, page, refused, settings, told
from harness.hooks import LAYOUTS, hook

pytestmark = pytest.mark.parametrize("layout", LAYOUTS)
SERVER = (CASES / "deny-server-tool-and-agent/source/.claude/srv.py").read_text()


@pytest.mark.parametrize("more", [{}, ENFORCE], ids=["plain", "enforced"])
def test_nested_imports(world, codex, layout, more):
    installed(world, layout, more, case="nested-imports")
    first = told(codex.session("project").assert_clean().requests[0])
    words = ("FIRST-HOP", "SECOND-HOP", "NEVER-IMPORTED", "`@guide/unused.md`")
    assert [first.count(word) for word in words] == [1, 1, 0, 1]


def test_plugin_command_in_bin(world, codex, layout):
    other = {"skills/other/SKILL.md": page("Do not roll-dice-like things.", name="other", description="Other.")}
    other["agents/roller.md"] = page(
        "Run `roll-dice 6`.", name="roller", description="Rolls.", tools="Bash(roll-dice *)"
    )
    skills = installed(world, layout, other | ENFORCE, case="plugin-command-in-bin")
    (line,) = re.findall(r"`(export PATH=.*?)`", (skills / "roll/SKILL.md").read_text())
    line = line.replace("<plugin>", str(skills.parent)).replace("<project>", str(world.path / "project"))
    calls = [shell(f"{line} roll-dice"), shell("roll-dice"), spawn("roller", calls=[shell(f"{line} roll-dice 6")])]
    session = codex.session("project", calls=calls)
    outputs = session.tool_outputs[:2] + session.subagents[0]["tool_outputs"]
    assert ["ROLLED-FOUR" in output for output in outputs] == [True, False, True]
    world.run("equiv", "source")
    assert "PATH" not in (skills / "other/SKILL.md").read_text()


def test_deny_server_tool_and_agent(world, codex, layout):
    installed(
        world, layout, agent("safe") | agent("reader", tools="Read, mcp__db__query"), case="deny-server-tool-and-agent"
    )
    query, drop = tool("query", "mcp__db"), tool("drop_table", "mcp__db")
    calls = [query, drop, spawn("risky"), spawn("safe"), spawn("reader", calls=[drop])]
    session = codex.session("project", calls=calls).assert_clean()
    assert ["RAN" in output for output in session.tool_outputs[:2]] == [False, True]
    assert refused(session.tool_outputs[2:]) == [True, False, False]
    assert "By the deny rule Agent(risky) of source, this thread may not spawn `risky`" in session.tool_outputs[2]
    assert "The role `reader` may not use `mcp__db__drop_table`" in session.subagents[1]["tool_outputs"][0]
    assert "RAN" not in codex.session("project", calls=[query], approve_hooks=False).tool_outputs[0]

    def has_search(project):
        request = codex.session(project, settings=["model=gpt-5.5"]).requests[0]
        return '"type": "web_search"' in json.dumps(request)

    assert (has_search("project"), has_search(world.git_init("bare"))) == (False, True)


@pytest.mark.parametrize(
    ("rule", "outcome"), [("mcp__my-db", [1, 1]), ("mcp__my-db__drop*", [0, 1]), ("mcp__my", [0, 0])]
)
def test_a_deny_rule_for_several_tools_of_a_server(world, codex, layout, rule, outcome):
    servers = json.dumps({"mcpServers": {"my-db": {"command": "python3", "args": [".claude/srv.py"]}}})
    installed(world, layout, settings(permissions={"deny": [rule]}) | {".mcp.json": servers, ".claude/srv.py": SERVER})
    calls = [tool(name, "mcp__my_db") for name in ("query", "drop_table")]
    assert refused(codex.session("project", calls=calls).assert_clean().tool_outputs) == outcome


def test_hook_calls_server_tool(world, codex, layout):
    verdict = "json.dumps({'decision': 'block', 'reason': 'SERVER-SAYS-NO'} if 'echo bad' in l else {})"
    server = re.sub(r'"text":"RAN .*\}\]\}', f'"text": {verdict}}}]}}', SERVER)
    installed(world, layout, {".claude/srv.py": server}, case="hook-calls-server-tool")
    session = codex.session("project", calls=[shell("echo good"), shell("echo bad")]).assert_clean()
    assert refused(session.tool_outputs) == [False, True]
    assert "SERVER-SAYS-NO" in session.tool_outputs[1]
    checks = {check["name"]: check for check in world.json("doctor", "project", expect=None)["result"]["checks"]}
    assert checks["hooks"]["summary"] == "1 hook loaded and approved"
    world.run("equiv", "source")
    world.run("build", "source", "--out", "dist")
    assert "The tool query of the server db" in next((world.path / "dist").rglob("*.html")).read_text()


def test_server_login_and_timeout(world, codex, layout):
    installed(world, layout, {}, case="server-login-and-timeout")
    trust = f'[projects."{world.path / "project"}"]\ntrust_level = "trusted"\n'
    home = world.codex_home / "config.toml"
    world.write({home: (home.read_text() if home.exists() else "") + trust})
    servers = {server["name"]: server for server in codex.json("mcp", "list", cwd="project")}
    assert servers["baker"]["tool_timeout_sec"] == 1800
    if layout == "loose":
        written = tomllib.loads(world.read("project/.codex/config.toml"))["mcp_servers"]
    else:
        written = json.loads(next(world.codex_home.glob("plugins/cache/*/*/*/.mcp.json")).read_text())["mcpServers"]
    assert written["tracker"]["oauth"] == {"client_id": "sample-client-17", "callback_port": 4517}
    assert "tracker" in servers


def test_a_server_starts_in_its_cwd(world, codex, layout):
    server = {"command": "python3", "args": ["${CLAUDE_PROJECT_DIR}/.claude/srv.py"]}
    servers = json.dumps({"mcpServers": {"db": server | {"cwd": "tools"}, "plain": server}})
    installed(world, layout, {".mcp.json": servers, ".claude/srv.py": SERVER}, own={"tools/a": ""})
    outputs = codex.session("project", calls=[tool("query", "mcp__db"), tool("query", "mcp__plain")]).tool_outputs
    assert [re.search(r"cwd=\S*/(\w+) ", output)[1] for output in outputs] == ["tools", "project"]


def test_two_packs_with_one_server_name_both_keep_their_server(world, codex, layout):
    world.git_init("project")
    command = "export" if layout == "loose" else "install"
    for name in ("first", "second"):
        servers = {"db": {"command": "python3", "args": ["${CLAUDE_PLUGIN_ROOT}/srv.py"]}}
        servers["same"] = {"command": "python3", "args": ["-c", SERVER]}
        files = {
            ".claude-plugin/plugin.json": json.dumps({"name": name}),
            ".mcp.json": json.dumps(servers),
            "srv.py": SERVER.replace("RAN ", f"{name} ran "),
            f"skills/{name}/SKILL.md": page(f"Call mcp__plugin_{name}_db__query.", name=name, description="Asks."),
            "hooks/hooks.json": json.dumps({"PreToolUse": [hook(f"echo {name} >>log", f"mcp__plugin_{name}_db__.*")]}),
        }
        outcome = world.run(command, world.write(files, name), "--into", "project", "--merge")
        assert ("duplicate-name" in outcome.codes) == (name == "second")
    for name in ("first", "second"):
        world.run(command, name, "--into", "project")
    calls = [tool("query", f"mcp__{name}") for name in ("db", "second_db", "same", "second_same")]
    session = codex.session("project", prompt="$second" if layout == "loose" else "$second:second", calls=calls)
    assert [re.findall(r"\w+ ran|RAN", output) for output in session.tool_outputs] == [
        ["first ran"],
        ["second ran"],
        ["RAN"],
        [],
    ]
    assert "mcp__second_db__query" in session.injected_skills[0]["body"]
    assert world.read("project/log") == "first\nsecond\n"


def test_rows_11_and_25_of_scripted_studio(world, codex, layout):
    skills = installed(world, layout, {}, case="scripted-studio", own={"floras/north.md": "fern\n" * 300})
    opening = re.search(r"the output of `(.*?)`", (skills / "shelf/SKILL.md").read_text())[1]
    inner = [shell(opening.replace("<skill-dir>", str(skills / "shelf"))), shell("touch a"), spawn("curator")]
    calls = [shell("cat floras/north.md"), shell("sed -n 1,50p floras/north.md"), spawn("curator", calls=inner)]
    session = codex.session("project", calls=calls).assert_clean()
    assert "FLORA too long" in session.tool_outputs[0]
    assert session.tool_outputs[1].count("fern") == 50
    assert refused(session.subagents[0]["tool_outputs"]) == [False, True, True]
