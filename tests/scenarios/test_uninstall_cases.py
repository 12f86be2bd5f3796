"""An update, an uninstall or a refusal loses nothing of the user's, and leaves Codex working."""

import json
import shutil
import stat
import tomllib

import pytest

from harness import shell
from harness.cases import copy_case
from harness.exporting import CONFIG, EVERY_FLAG, MANIFEST, SKILL, append, export, refused, replace, skill, write_source

A_DOMAIN = '"a.invalid" = "allow"'
GAME_CONFIG = f"game/{CONFIG}"


def config(world):
    return tomllib.loads(world.read(GAME_CONFIG))


def assert_codex_works(codex):
    assert "hi" in codex.session("game", calls=[shell("echo hi")]).assert_clean().tool_outputs[0]


@pytest.fixture
def with_profile(world):
    copy_case(world, "uninstall-breaks-config")
    world.git_init("game")
    export(world, "--set", "permissions.writable=.git", source="source")


@pytest.mark.usefixtures("with_profile")
def test_uninstall_breaks_config(world, codex):
    replace(world, GAME_CONFIG, A_DOMAIN, f'"b.invalid" = "allow"\n{A_DOMAIN}')
    world.run("uninstall", "--from", "game")
    assert config(world) == {
        "default_permissions": "source",
        "features": {"network_proxy": True},
        "permissions": {
            "source": {"extends": ":workspace", "network": {"enabled": True, "domains": {"b.invalid": "allow"}}}
        },
    }
    assert "ccgs-pack" not in world.read(GAME_CONFIG)
    assert_codex_works(codex)


@pytest.mark.usefixtures("with_profile")
@pytest.mark.parametrize("is_selected", [False, True])
@pytest.mark.parametrize("parent", ["source", ":workspace"])
def test_the_users_own_profile_keeps_what_it_rests_on(world, codex, parent, is_selected):
    mine = {"extends": parent, "network": {"enabled": True, "domains": {"b.invalid": "allow"}}}
    network = 'network = { enabled = true, domains = { "b.invalid" = "allow" } }'
    append(world, GAME_CONFIG, f'\n[permissions.mine]\nextends = "{parent}"\n{network}\n')
    if is_selected:
        replace(world, GAME_CONFIG, 'default_permissions = "source"', 'default_permissions = "mine"')
    world.run("uninstall", "--from", "game")
    left = config(world)
    assert left["permissions"].pop("mine") == mine
    assert left == {
        "default_permissions": "mine" if is_selected else ":workspace",
        "features": {"network_proxy": True},
        "permissions": {"source": {"extends": ":workspace"}} if parent == "source" else {},
    }
    assert_codex_works(codex)


@pytest.mark.usefixtures("with_profile")
def test_another_packs_profile_takes_over_and_then_goes_too(world, codex):
    write_source(world)
    export(world, "--set", "permissions.writable=.codex/docs")
    world.run("uninstall", "source", "--from", "game")
    assert config(world)["default_permissions"] == "farm"
    assert_codex_works(codex)
    assert not export(world, "--set", "permissions.writable=.codex/docs").codes
    world.run("uninstall", "--from", "game")
    assert not (world.path / GAME_CONFIG).exists()


@pytest.mark.usefixtures("with_profile")
def test_an_update_withdraws_the_packs_grants_from_an_edited_profile(world, codex):
    replace(world, GAME_CONFIG, A_DOMAIN, f'"b.invalid" = "allow"\n{A_DOMAIN}')
    narrower = ("--set", "permissions.network_domains=", "--set", "permissions.writable=.codex/docs")
    export(world, *narrower, source="source")
    assert config(world)["features"]["network_proxy"] is True
    assert config(world)["permissions"]["source"] == {
        "extends": ":workspace",
        "filesystem": {":workspace_roots": {".codex/docs": "write"}},
        "network": {"enabled": True, "domains": {"b.invalid": "allow"}},
    }
    assert_codex_works(codex)
    export(world, "--check", *narrower, source="source")


@pytest.mark.parametrize("source", ["source", "project"])
def test_own_seed_deleted(world, source):
    copy_case(world, "own-seed-deleted")
    shutil.copytree(world.path / "source/.claude/agents", world.path / "project/.claude/agents")
    memory = world.snapshot("project/.claude/agent-memory/keeper")
    export(world, source=source, into="project")
    assert world.snapshot("project/.codex/agent-memory/keeper") == memory
    export(world, "--check", source=source, into="project")
    shutil.rmtree(world.path / "project/.claude")
    world.run("uninstall", "--from", "project")
    assert world.snapshot("project/.codex/agent-memory/keeper") == memory


def test_a_seed_that_only_repeats_a_claude_file_goes(world):
    write_source(world)
    before = world.snapshot("farm")
    export(world, into="farm")
    world.run("uninstall", "--from", "farm")
    assert world.snapshot("farm") == before


def test_a_backup_and_its_return_keep_the_mode(world):
    write_source(world)
    world.write({SKILL: "Mine.\n"}, "game")
    (world.path / "game" / SKILL).chmod(0o600)
    export(world, "--force")
    [backup] = (world.path / "game").glob(f".codex/backups/*/{SKILL}")
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    (world.path / "game" / SKILL).unlink()
    world.run("uninstall", "--from", "game")
    assert world.snapshot("game")[SKILL] == (b"Mine.\n", 0o600)


def link_to_claude_skills(world):
    copy_case(world, "target-links-to-claude-skills")
    link = world.path / "project/.agents/skills"  # the case keeps it as a file that holds the link's target
    target = link.read_text()
    link.unlink()
    link.symlink_to(target)


@pytest.mark.parametrize("flags", EVERY_FLAG)
@pytest.mark.parametrize("source", ["source", "project"])
def test_target_links_to_claude_skills(world, source, flags):
    link_to_claude_skills(world)
    before = world.snapshot("project")
    claudes = world.snapshot("project/.claude")
    export(world, *flags, source=source, into="project")
    assert before.items() <= world.snapshot("project").items()
    assert world.snapshot("project/.claude") == claudes
    world.run("uninstall", "--from", "project")
    assert world.snapshot("project") == before


@pytest.mark.parametrize("flags", EVERY_FLAG)
@pytest.mark.parametrize("reason", ["a new skill", "no edits carried"])
def test_a_skill_is_never_written_through_a_link_to_claude_skills(world, reason, flags):
    link_to_claude_skills(world)
    if reason == "a new skill":
        export(world, source="source", into="project")
        world.write({"source/.claude/skills/sow/SKILL.md": skill("sow")})
    else:
        flags = (*flags, "--set", "source.carry_edits=false")
    outcome = refused(world, "unsafe-path", "export", "source", "--into", "project", *flags)
    assert outcome.codes == ["unsafe-path"]
    assert "project/.agents/skills: error[unsafe-path]" in outcome.stderr


def test_a_hooks_file_with_a_byte_order_mark_works_and_comes_back(world, codex):
    write_source(world)
    world.write({".codex/hooks.json": '\ufeff{"hooks": {}}\n'}, "game")
    world.git_init("game")
    before = world.snapshot("game")
    export(world, "--merge")
    assert "hook of farm" in "".join(codex.session("game").hook_context)
    world.run("uninstall", "--from", "game")
    assert world.snapshot("game") == before


@pytest.mark.usefixtures("with_profile")
def test_an_update_says_what_it_closes_and_a_denied_host_keeps_no_network_on(world):
    assert "open-sandbox" in [found["code"] for found in world.json("doctor", "game", expect=None)["diagnostics"]]
    replace(world, GAME_CONFIG, A_DOMAIN, f'"b.invalid" = "deny"\n{A_DOMAIN}')
    printed = export(world, "--set", "permissions.network_domains=", source="source").stdout
    assert ".git" in printed.partition("Power given up")[2]
    assert config(world)["permissions"]["source"]["network"] == {"domains": {"b.invalid": "deny"}}
    assert "network_proxy" not in config(world)["features"]


def test_a_seed_whose_record_does_not_say_whose_it_is_stays(world):
    write_source(world)
    export(world)
    manifest = json.loads(world.read(f"game/{MANIFEST}"))
    for file in manifest["packs"]["farm"]["files"]:
        file.pop("copy_of", None)
    world.write({MANIFEST: json.dumps(manifest)}, "game")
    world.run("uninstall", "--from", "game")
    assert [name for name, (content, _) in world.snapshot("game").items() if content] == [".codex/docs/farm-notes.md"]
