"""`init` and `config`, and the report's account of every source file and setting."""

import json
import re
import shutil
import tomllib

import pytest

from harness import REPO
from harness.exporting import refused, write_source
from harness.world import snapshot

GOLDEN = REPO / "tests/golden/project/source"
OWN = "source/ccgs-pack.toml"


@pytest.fixture(params=["golden", "ccgs"])
def source(request, world):
    original = GOLDEN if request.param == "golden" else request.getfixturevalue("ccgs_full")
    return shutil.copytree(original, world.path / "source", ignore=shutil.ignore_patterns(".git", "ccgs-pack.toml"))


def values(world, *args):
    return {one["key"]: one["value"] for one in world.json("config", *args)["result"]["settings"]}


def test_init_changes_nothing_about_the_build(world, source):
    world.run("build", "source")
    assert world.json("init", "source")["result"] == {"file": OWN}
    world.run("build", "source", "--check")


def test_init_shows_every_setting_with_a_value_that_can_be_uncommented(world, source):
    before = values(world, "source")
    world.run("init", cwd="source")
    world.write({OWN: re.sub(r"(?m)^# ", "", world.read(OWN))})
    result = world.json("config", "source")["result"]
    assert {one["origin"] for one in result["settings"]} == {OWN}
    assert [one["key"] for one in result["tables"] if one["origin"] == OWN] == ["patch", "rewrite", "file"]
    assert values(world, "source") == before


@pytest.mark.parametrize("name", ["ccgs-pack.toml", "CCGS-Pack.toml"])
def test_init_never_overwrites(world, name):
    world.write({name: "broken ["})
    refused(world, "settings-exist", "init")


def test_init_writes_only_into_a_folder_of_the_user(world):
    write_source(world)
    refused(world, "no-source", "init", "nope")
    refused(world, "unsafe-path", "init", "builtin:studio-kit")
    refused(world, "unsafe-path", "init", "farm/.claude")


def test_config_names_the_origin_of_each_value(world):
    world.write({OWN: '[pack]\nname = "a"\nauthor = "A"\n', "source/ccgs-pack.local.toml": '\npack.author = "B"\n'})
    args = ("config", "source", "--set", "pack.version=2")
    found = {one["key"]: (one["value"], one["origin"], one["line"]) for one in world.json(*args)["result"]["settings"]}
    assert found["pack.name"] == ("a", OWN, 2)
    assert found["pack.author"] == ("B", "source/ccgs-pack.local.toml", 2)
    assert found["pack.version"] == ("2", "--set", None)
    assert found["hooks.scripts"] == ("copy", "default", None)
    assert f'pack.name = "a"  # {OWN}:2\n' in world.run(*args, "--explain").stdout
    assert "#" not in world.run(*args).stdout


def test_config_prints_toml_with_the_same_values(world, source):
    printed = tomllib.loads(world.run("config", "source", "--explain").stdout)
    for key, value in values(world, "source").items():
        table, name = key.split(".")
        assert printed[table][name] == value


def test_config_names_the_profile(world, ccgs_full):
    found = {one["key"]: one["origin"] for one in world.json("config", ccgs_full)["result"]["settings"]}
    assert found["permissions.profile"] == "builtin:profiles/ccgs/permissions.toml"


@pytest.mark.parametrize(
    ("line", "code", "advice"),
    [
        ('hooks.scripts = "move"', "bad-setting", "`copy` or `in-place`"),
        ("pack.nme = 1", "unknown-setting", "`pack.name`"),
    ],
)
def test_config_refuses_a_slip_with_advice(world, line, code, advice):
    world.write({OWN: line})
    outcome = refused(world, code, "config", "source")
    assert outcome.stderr.startswith(f"{OWN}:1: ")
    assert advice in outcome.stderr


def report_items(world):
    (pack,) = world.json("build", "source")["result"]["packs"]
    return json.loads(world.read(pack["report"]))["items"]


def settings_in(name, content):
    """Read from the source, and not by the code under test."""
    if name == ".mcp.json":
        return [f"mcpServers.{server}" for server in json.loads(content)["mcpServers"]]
    if name == ".claude/settings.json":
        settings = json.loads(content)
        rules = [
            f"permissions.{key}[{i}]" for key, all_ in settings.pop("permissions").items() for i in range(len(all_))
        ]
        hooks = [
            f"hooks.{event}[{i}].hooks[{j}]"
            for event, groups in settings.pop("hooks").items()
            for i, group in enumerate(groups)
            for j in range(len(group["hooks"]))
        ]
        return [*settings, *rules, *hooks]
    if re.fullmatch(r"\.claude/((agents|commands)/.*|skills/[^/]*/SKILL)\.md", name) and content.startswith(b"---"):
        keys = re.findall(r"(?m)^([\w-]+):", content.decode().split("\n---")[0])
        return [key for key in keys if key not in ("name", "description")]
    return []


def test_every_file_and_setting_has_exactly_one_disposition(world, source):
    files = {name: content for name, (content, _) in snapshot(source).items() if content is not None}
    expected = [(name, key) for name, content in files.items() for key in ["", *settings_in(name, content)]]
    items = report_items(world)
    reported = [(item["file"], item.get("setting", "")) for item in items]
    assert len(set(reported)) == len(reported)
    assert sorted(one for one in reported if one[0] in files) == sorted(expected)
    for item in items:
        assert item["disposition"] in ("carried", "rewritten", "approximated", "dropped"), item
        assert item["disposition"] == "carried" or item.get("reason"), item
        assert item["disposition"] in ("carried", "rewritten") or item.get("risk"), item


def test_the_report_names_what_codex_offers_instead(world, ccgs_full):
    shutil.copytree(ccgs_full, world.path / "source", ignore=shutil.ignore_patterns(".git"))
    world.write({OWN: '[permissions]\nnetwork_domains = ["example.com"]\n'})
    items = {item.get("setting", item["file"]): item for item in report_items(world)}
    for name in ("hooks.Notification[0].hooks[0]", ".claude/hooks/notify.sh"):
        assert "`[tui] notifications`" in items[name]["reason"]
    for name in ("statusLine", ".claude/statusline.sh"):
        assert "`[tui] status_line`" in items[name]["reason"]
    assert "every host" in items["permissions.network_domains"]["risk"]
