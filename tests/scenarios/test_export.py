"""A first export, several projects and packs, and uninstall."""

import json
import shutil
import tomllib

import pytest

from harness.exporting import (
    CONFIG,
    MANIFEST,
    SKILL,
    append,
    backups,
    export,
    listed,
    refused,
    refused_export,
    replace,
    skill,
    write_source,
)
from harness.kit import CCGS_SKILL_COUNT

NOTES = ".codex/docs/farm-notes.md"
USER_HOOKS = '{\n\t"hooks": {\n\t\t"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]\n\t}\n}\n'
USER_FILES = {
    "AGENTS.md": "\ufeffMy rule.\r\nNo last line end",
    CONFIG: '# Mine.\r\nmodel_verbosity = "low" # tuned\r\n\r\n[features]\r\nhooks = true\r\n',
    ".codex/hooks.json": USER_HOOKS,
    ".agents/skills/mine/SKILL.md": skill("mine"),
}


@pytest.fixture(autouse=True)
def farm(world):
    (world.path / "game").mkdir()
    return write_source(world)


def assert_marked_and_portable(world, pack, *machine_paths):
    for path, mode in listed(world, pack).items():
        is_generated = path.endswith(("/SKILL.md", "/agents/openai.yaml")) and path.startswith(".agents/")
        is_support = path.startswith((".agents/skills/", ".codex/packs/")) and not is_generated
        if mode != "seed" and not path.endswith(".json") and not is_support and "/ccgs-hook-" not in path:
            assert "by ccgs-pack" in world.read(f"game/{path}"), path
    stored = {path: content for path, (content, _) in world.snapshot("game").items() if content}
    for machine_path in (world.root, *machine_paths):
        assert [path for path, content in stored.items() if bytes(machine_path) in content] == []


def test_the_same_input_gives_the_same_bytes_anywhere(world, farm):
    export(world, source=farm, into=world.path / "game")
    assert set(listed(world, "farm").values()) == {"whole-file", "marker-block", "entries", "seed"}
    assert_marked_and_portable(world, "farm")
    first = world.snapshot("game")
    farm.rename(world.path / "renamed")
    assert "Up to date" in export(world, source="renamed").stdout
    export(world, source="renamed", into="new/other game", env={"TZ": "Asia/Tokyo"})
    assert world.snapshot("game") == world.snapshot("new/other game") == first


def test_a_skills_own_files_are_owned_and_arrive_unchanged(world):
    extras = {
        "notes.md": "Notes.\n",
        "run.py": "#!/usr/bin/env python3\nprint(1)\n",
        "run.js": "console.log(1);\n",
        "data.yaml": "a: 1\n",
        "data.toml": "a = 1\n",
    }
    world.write(extras, "farm/.claude/skills/sow")
    export(world)
    assert {f".agents/skills/sow/{name}" for name in extras} <= set(listed(world, "farm"))
    assert {name: world.read(f"game/.agents/skills/sow/{name}") for name in extras} == extras


def test_a_dry_run_lists_what_the_real_run_does(world):
    before = world.snapshot()
    assert f"create  {SKILL}" in export(world, "--dry-run", into="absent").stdout
    (planned,) = world.json("export", "farm", "--into", "game", "--dry-run")["result"]["projects"]
    assert world.snapshot() == before
    (done,) = world.json("export", "farm", "--into", "game")["result"]["projects"]
    assert done == {**planned, "applied": True}
    installed = world.snapshot()
    assert f"remove  {SKILL}" in world.run("uninstall", "--dry-run", cwd="game").stdout
    assert world.snapshot() == installed


def test_one_refusal_writes_to_no_project(world):
    world.git_init("a")
    world.write({SKILL: skill("sow", "Mine.\n")}, "game")
    refused(world, "in-the-way", "export", "farm", "--into", "a", "game", "new")
    shutil.rmtree(world.path / "game/.agents")
    world.run("export", "farm", "--into", "a", "game", "new", "./game/")
    assert world.read(f"a/{MANIFEST}") == world.read(f"game/{MANIFEST}") == world.read(f"new/{MANIFEST}")
    replace(world, "game/AGENTS.md", "<!-- END FARM -->", "")
    before = world.snapshot()
    world.run("uninstall", "--from", "a", "game", "new", expect=1)
    assert world.snapshot() == before


@pytest.mark.parametrize(("name", "entry"), [(CONFIG, "[mcp_servers.farm]"), (".codex/hooks.json", "farm.sh")])
@pytest.mark.parametrize("flags", [(), ("--force",), ("--clean",)])
def test_the_users_config_needs_merge(world, name, entry, flags):
    world.write({name: USER_FILES[name]}, "game")
    said = refused_export(world, "needs-merge", *flags).stderr
    assert entry in said
    assert "`--merge`" in said


def test_merge_keeps_every_line_and_uninstall_every_byte(world):
    world.write(USER_FILES, "game")
    before = world.snapshot("game")
    export(world, "--merge")
    assert world.read("game/AGENTS.md").startswith(USER_FILES["AGENTS.md"])
    config = world.read(f"game/{CONFIG}")
    assert set(USER_FILES[CONFIG].split("\r\n")) <= set(config.split("\r\n"))
    assert tomllib.loads(config)["features"] == {"hooks": True, "omit_skill_descriptions": False}
    assert set(json.loads(world.read("game/.codex/hooks.json"))["hooks"]) >= {"Stop", "SessionStart", "PreToolUse"}
    assert "Up to date" in export(world).stdout
    world.run("uninstall", cwd="game")
    assert world.snapshot("game") == before
    assert "No pack" in world.run("uninstall", cwd="game").stdout


@pytest.mark.parametrize("files", [{}, USER_FILES], ids=["empty", "lived-in"])
@pytest.mark.parametrize(("first", "last"), [("farm", "mill"), ("mill", "farm")])
def test_packs_leave_in_either_order(world, files, first, last):
    write_source(world, "mill", "grind", "wipefs")
    world.write(files, "game")
    before = world.snapshot("game")
    for pack in ("farm", "mill"):
        export(world, "--merge", source=pack)
    for pack in ("farm", "mill"):
        export(world, "--check", source=pack)
    denied = {"farm": "shred", "mill": "wipefs"}

    def present():
        rules = "".join(path.read_text() for path in (world.path / "game/.codex/rules").glob("*.rules"))
        config = tomllib.loads(world.read(f"game/{CONFIG}"))
        assert config["features"]["omit_skill_descriptions"] is False
        packs = set(config["mcp_servers"])
        assert {pack for pack in denied if denied[pack] in rules} == packs
        assert {pack for pack in denied if f"Rule of {pack}" in world.read("game/AGENTS.md")} == packs
        assert {pack for pack in denied if f"{pack}.sh" in world.read("game/.codex/hooks.json")} == packs
        return packs

    assert present() == {"farm", "mill"}
    refused(world, "which-pack", "uninstall", "--from", "game")
    refused(world, "not-installed", "uninstall", "bakery", "--from", "game")
    world.run("uninstall", first, "--from", "game")
    assert present() == {last}
    export(world, "--check", source=last)
    world.run("uninstall", "--from", "game")
    assert world.snapshot("game") == before


def test_two_packs_cannot_have_one_skill(world):
    write_source(world, "mill")
    export(world, source="mill")
    refused_export(world, "pack-clash", "--force")


@pytest.mark.parametrize("files", [{}, USER_FILES], ids=["empty", "lived-in"])
def test_a_project_can_be_its_own_source(world, files):
    world.write(files, "farm")
    before = world.snapshot("farm")
    world.run("export", ".", "--into", ".", "--merge", cwd="farm")
    once = world.snapshot("farm")
    world.run("export", ".", "--into", ".", cwd="farm")
    assert world.snapshot("farm") == once
    world.run("uninstall", cwd="farm")
    assert world.snapshot("farm") == before


def test_a_seed_starts_from_the_projects_claude_copy_and_stays_once_it_is_the_only_text(world):
    world.write({".claude/docs/farm-notes.md": "Clay soil; run `/sow`.\r\n"}, "game")
    export(world)
    assert "Clay soil; run `$sow`." in world.read(f"game/{NOTES}")
    export(world, "--check")
    world.run("uninstall", cwd="game")
    assert not (world.path / "game" / NOTES).exists(), "it only repeated the Claude copy"
    assert world.read("game/.claude/docs/farm-notes.md") == "Clay soil; run `/sow`.\r\n"

    export(world)
    (world.path / "game/.claude/docs/farm-notes.md").unlink()
    export(world)
    world.run("uninstall", cwd="game")
    assert "Clay soil; run `$sow`." in world.read(f"game/{NOTES}")

    world.write({".claude/docs/farm-notes.md": "Clay soil; run `/sow`.\r\n"}, "game")
    (world.path / "game" / NOTES).unlink()
    export(world)
    world.write({f"game/{NOTES}": "Sand.\n", "farm/.claude/docs/farm-notes.md": "New start.\n"})
    export(world, "--clean", "--force")
    world.run("uninstall", cwd="game")
    assert world.read(f"game/{NOTES}") == "Sand.\n"


@pytest.mark.parametrize("name", [SKILL, ".agents/skills/sow"], ids=["file", "file-for-a-folder"])
def test_force_saves_what_is_in_the_way(world, name):
    world.write({name: "Mine.\n"}, "game")
    world.git_init("game")
    assert "`--force`" in refused_export(world, "in-the-way", "--merge", "--clean").stderr
    assert ".codex/backups/" in export(world, "--force").stdout
    assert "backups" not in world.git("game", "status", "--porcelain", "--untracked-files=all").stdout
    world.run("uninstall", cwd="game")
    assert backups(world, name) == ["Mine.\n"]


@pytest.mark.parametrize("deleted", [False, True])
def test_uninstall_puts_back_what_force_replaced(world, deleted):
    world.write({SKILL: "Mine.\n"}, "game")
    world.git_init("game")
    export(world, "--force")
    replace(world, "farm/.claude/skills/sow/SKILL.md", "First", "Newer")
    export(world)
    if deleted:
        (world.path / "game" / SKILL).unlink()
    world.run("uninstall", cwd="game")
    assert world.git("game", "status", "--porcelain").stdout == ""


def test_uninstall_keeps_and_names_the_users_work(world):
    export(world)
    append(world, f"game/{SKILL}", "My step.\n")
    append(world, "game/AGENTS.md", "My rule.\n")
    append(world, f"game/{CONFIG}", '\n[mcp_servers.mine]\ncommand = "mine"\n')
    replace(world, "game/AGENTS.md", "First step", "My first step")
    world.write({".codex/agents/notes.txt": "Mine.\n"}, "game")
    assert SKILL in world.run("uninstall", cwd="game").stderr
    left = {path for path, (content, _) in world.snapshot("game").items() if content and "backups" not in path}
    assert left == {SKILL, CONFIG, "AGENTS.md", ".codex/agents/notes.txt"}
    assert world.read("game/AGENTS.md").strip() == "My rule."
    assert "My first step" in backups(world, "AGENTS.md")[0]
    assert tomllib.loads(world.read(f"game/{CONFIG}")) == {"mcp_servers": {"mine": {"command": "mine"}}}


@pytest.mark.parametrize("folder", ["game/.agents/skills", "../home/.agents/skills", "../home/.codex/skills"])
def test_a_skill_of_the_same_name_is_reported_with_both_paths(world, folder):
    other = world.write({"SKILL.md": skill("sow")}, f"{folder}/other").resolve()
    said = export(world).stderr
    assert SKILL in said
    assert f"{other.parent.name}/other/SKILL.md" in said
    assert "enabled = false" in said


def test_a_skill_in_an_enabled_plugin_is_reported(world, codex):
    world.run("build", "farm")
    codex.install("dist", "farm")
    said = export(world).stderr
    assert SKILL in said
    assert "plugins/cache" in said
    assert "enabled = false" in said


def test_an_agent_of_the_same_name_is_refused(world):
    agent = 'name = "farm-hand"\ndescription = "Mine."\ndeveloper_instructions = "Mine."\n'
    world.write({".codex/agents/mine.toml": agent}, "game")
    before = world.snapshot()
    assert "mine.toml" in export(world, "--force", expect=1).stderr
    assert world.snapshot() == before


def test_ccgs_is_marked_and_leaves_the_shared_state(world, ccgs_full):
    export(world, source=ccgs_full)
    assert_marked_and_portable(world, "ccgs", ccgs_full)
    world.run("uninstall", cwd="game")
    assert {path.name for path in (world.path / "game").iterdir()} == {"design", "docs", "production"}


def test_ccgs_goes_into_its_own_repository_and_out_again(world, codex, ccgs_full):
    for copy in ("upstream", "studio"):
        shutil.copytree(ccgs_full, world.path / copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    world.write({"AGENTS.md": "# Ours\r\n\r\nUSER-RULE\r\n", CONFIG: '# Ours.\nmodel_verbosity = "low"\n'}, "studio")
    project = world.git_init("studio")
    before = world.snapshot("studio")
    refused(world, "needs-merge", "export", "upstream", "--into", "studio")
    export(world, "--merge", source="upstream", into="studio")

    session = codex.session(project).assert_clean()
    assert len(session.skills) == CCGS_SKILL_COUNT
    assert "USER-RULE" in session.instructions
    assert "<!-- END CCGS -->" in session.instructions

    shutil.rmtree(project / "production/session-logs")  # the studio's own hook logged that session

    start = "studio/.agents/skills/start/SKILL.md"
    append(world, start, "LOCAL-EDIT\n")
    replace(world, "upstream/.claude/skills/start/SKILL.md", "# Guided Onboarding", "# UPSTREAM-EDIT")
    export(world, source="upstream", into="studio")  # a project with its own copy needs no `--merge`
    assert "# UPSTREAM-EDIT" in world.read(start) and world.read(start).endswith("LOCAL-EDIT\n")
    replace(world, start, "LOCAL-EDIT\n", "")
    world.run("uninstall", cwd="studio")
    assert world.snapshot("studio") == before
