"""A pack comes whole out of a commit, a clone, a merge and a worktree, and git sees nothing private."""

import json
import shutil

import pytest

from harness import shell
from harness.cases import copy_case
from harness.exporting import MANIFEST, SKILL, STEPS, append, export, listed, replace, skill, write_source
from harness.hooks import LAYOUTS, deliver


def commit(world, folder="game"):
    world.git(folder, "add", "--all")
    world.git(folder, "commit", "--quiet", "--message=Change")


def clone(world, folder="game", *options):
    world.git(".", "clone", "--quiet", *options, folder, "clone")
    return world.path / "clone"


def would_track(world, folder="game"):
    return set(world.git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard").stdout.split("\0"))


def to_crlf(world, name):
    replace(world, name, "\n", "\r\n")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_crlf_clone(world, codex, layout):
    copy_case(world, "crlf-clone")
    world.git_init("game")
    deliver(world, layout, "source", "game")
    commit(world)
    copy = clone(world, "game", "--config=core.autocrlf=true")
    assert b"\r\n" in (copy / "AGENTS.md").read_bytes()
    theirs, ours = world.snapshot("clone/.codex"), world.snapshot("game/.codex")
    assert {name for name in ours if theirs[name] != ours[name]} <= {".gitattributes", ".gitignore"}
    session = codex.session(copy, calls=[shell("echo hi"), shell("sudo true")]).assert_clean()
    assert "hi" in session.tool_outputs[0] and "sudo" in session.tool_outputs[1]
    assert [run["event"] for run in session.hook_runs].count("Stop") == 1
    assert world.git(copy, "status", "--porcelain").stdout == ""


def test_a_script_with_crlf_is_named_and_mended_with_its_edit_kept(world):
    write_source(world)
    export(world)
    own, adapter = ".codex/hooks/farm.sh", ".codex/hooks/farm-adapter/run.sh"
    append(world, f"game/{own}", "echo mine\n")
    before = world.snapshot("game")
    for name in (own, adapter, SKILL):
        to_crlf(world, f"game/{name}")

    [pack] = world.json("status", "game")["result"]["packs"]
    assert {file["path"] for file in pack["changed"] if file.get("crlf")} == {own, adapter}
    assert "CRLF" in world.run("status", "game").stdout
    assert "crlf-script" in [found["code"] for found in world.json("doctor", "game", expect=1)["diagnostics"]]
    assert "stale" in export(world, "--check", expect=1).codes
    export(world)
    after = world.snapshot("game")
    assert {name for name in after if after[name] != before[name]} == {SKILL}


def test_files_that_need_their_crlf_keep_it_in_a_clone(world):
    write_source(world)
    world.write({"odd name.dat": "a\r\nb\n", "run": "#!/bin/sh\ntrue\n"}, "farm/.claude/skills/sow")
    world.write({".agents/skills/mine/go.bat": "echo\n"}, "game")
    world.git_init("game")
    export(world)
    commit(world)
    clone(world, "game", "--config=core.autocrlf=true")
    assert world.snapshot("clone/.agents/skills/sow") == world.snapshot("game/.agents/skills/sow")
    assert world.read("clone/.agents/skills/mine/go.bat") == "echo\r\n"


@pytest.mark.parametrize("more_rules", ["", "*.json\n*.jsonl\n*.md\n*.toml\nmanifest/\nskills\n"])
def test_base_archive_ignored(world, more_rules):
    copy_case(world, "base-archive-ignored")
    append(world, "project/.gitignore", more_rules)
    world.git_init("project")
    export(world, source="source", into="project")
    commit(world, "project")
    clone(world, "project")
    for folder in (".codex", ".agents"):
        assert world.snapshot(f"clone/{folder}") == world.snapshot(f"project/{folder}")
    if more_rules:
        return
    export(world, "--check", source="source", into="clone")
    append(world, "clone/.agents/skills/build/SKILL.md", "Mine.\n")
    replace(world, "source/.claude/skills/build/SKILL.md", "Does a thing.", "Builds.")
    export(world, "--merge", source="source", into="clone")
    merged = world.read("clone/.agents/skills/build/SKILL.md")
    assert "Builds." in merged and "Mine." in merged


@pytest.mark.parametrize("rule", [".codex/", ".codex/*", "/.codex/**", ".codex/docs/", "**/.codex/docs/*"])
def test_what_the_user_ignores_on_purpose_stays_ignored(world, rule):
    write_source(world)
    world.write({".gitignore": f"{rule}\n.env\nconfig.toml\n", ".codex/config.toml": 'model = "mine"\n'}, "game")
    world.git_init("game")
    export(world, "--merge")
    world.write({".agents/skills/sow/.env": "TOKEN=1\n"}, "game")
    tracked = would_track(world)
    assert SKILL in tracked
    assert not [name for name in tracked if name.startswith(".codex/docs") or name.endswith((".env", "config.toml"))]
    export(world, "--check")


def test_the_users_own_git_rules_come_back_whole(world):
    write_source(world)
    world.write({".codex/.gitignore": "# mine\r\nscratch", ".codex/.gitattributes": "*.png binary\n"}, "game")
    before = world.snapshot("game")
    export(world)
    assert world.read("game/.codex/.gitignore").startswith("# mine\r\nscratch\r\n")
    world.run("uninstall", "--from", "game")
    assert world.snapshot("game") == before


@pytest.mark.parametrize("side", ["--ours", "--theirs"])
def test_two_branches_that_update_a_pack_merge_as_text(world, side):
    write_source(world)
    world.write({".claude/skills/reap/SKILL.md": skill("reap")}, "farm")
    export(world)
    world.git_init("game")
    world.git("game", "branch", "other")
    replace(world, "farm/.claude/skills/sow/SKILL.md", "First", "Early")
    export(world)
    commit(world)
    world.git("game", "switch", "--quiet", "other")
    replace(world, "farm/.claude/skills/sow/SKILL.md", "Early", "Dawn")
    replace(world, "farm/.claude/skills/reap/SKILL.md", "First", "Dawn")
    export(world)
    commit(world)

    merge = world.git("game", "merge", "main", expect=1)
    assert "binary" not in merge.stdout + merge.stderr
    assert world.git("game", "diff", "--name-only", "--diff-filter=U").stdout.split() == [SKILL, MANIFEST]
    assert "either side" in export(world, expect=1).stderr
    world.git("game", "checkout", side, MANIFEST)
    world.git("game", "checkout", "--theirs", SKILL)
    replace(world, "farm/.claude/skills/reap/SKILL.md", "Last", "Final")
    export(world)
    assert "Dawn" in world.read(f"game/{SKILL}")
    assert world.json("status", "game")["result"]["packs"][0]["changed"] == []


def test_logs_and_session_state_stay_untracked_also_after_an_uninstall(world):
    write_source(world)
    settings = 'starters = ["notes/state/.gitkeep"]\nuntracked = ["notes/logs/", "notes/state"]\n'
    append(world, "farm/ccgs-pack.toml", settings)
    agent = "---\nname: scout\ndescription: Looks.\nmemory: local\n---\nLook.\n"
    world.write({"notes/state/.gitkeep": "", ".claude/agents/scout.md": agent}, "farm")
    world.git_init("game")
    export(world)
    state = {"notes/logs/today.md", "notes/state/active.md", ".codex/agent-memory/scout/finding.md"}
    world.write(dict.fromkeys(state, "Mine.\n"), "game")
    assert "notes/state/.gitkeep" in would_track(world) and not state & would_track(world)
    commit(world)
    export(world, "--check", into=clone(world))
    world.run("uninstall", "--from", "game")
    assert not state & would_track(world)


def test_a_seed_from_an_ignored_file_is_ignored_for_the_whole_team(world):
    copy_case(world, "own-seed-deleted")
    world.write({".gitignore": ".claude/agent-memory/\n"}, "project")
    world.git_init("project")
    export(world, source="source", into="project")
    assert world.read("project/.codex/agent-memory/keeper/budget.md") == "5k\n"
    commit(world, "project")
    assert "budget" not in world.git("project", "log", "--patch", "--text").stdout
    clone(world, "project")
    export(world, "--check", source="source", into="clone")
    export(world, source="source", into="clone")
    assert (world.path / "clone/.codex/agent-memory/keeper/MEMORY.md").exists()
    assert world.git("clone", "status", "--porcelain").stdout == ""


def test_export_into_worktree(world, codex):
    copy_case(world, "export-into-worktree")
    world.git_init("game")
    world.git("game", "worktree", "add", "--quiet", "../side")
    calls = [shell("echo hi"), shell("git -C . reset --hard")]
    outcome = export(world, source="source", into="side")
    assert "worktree-hooks" in outcome.codes and f"--into {world.path / 'game'}" in outcome.stderr
    assert codex.session("side").hooks == []
    assert "worktree-hooks" in [found["code"] for found in world.json("doctor", "side", expect=1)["diagnostics"]]

    export(world, source="source", into="game")
    assert "worktree-hooks" not in export(world, source="source", into="side").codes
    world.git("game", "worktree", "add", "--quiet", "../bare")
    world.write({".codex/config.toml": "# mine\n"}, "bare")
    for worktree in ("side", "bare"):
        session = codex.session(worktree, calls=calls).assert_clean()
        assert "hi" in session.tool_outputs[0] and "blocked" in session.tool_outputs[1]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (".codex/hooks/farm.sh", "echo", "curl"),
        (".codex/hooks/farm-adapter/table.json", "shred", "nothing"),
        (".codex/hooks.json", '"timeout": 60', '"timeout": 1'),
        (".codex/rules/settings.rules", "forbidden", "allow"),
        (".codex/config.toml", "farm-server", "other-server"),
        (".codex/config.toml", ':workspace"', ':danger-full-access"'),
    ],
)
def test_the_check_fails_on_an_edit_to_what_runs_outside_the_sandbox(world, name, old, new):
    write_source(world)
    append(world, "farm/ccgs-pack.toml", '[permissions]\nwritable = [".codex/docs"]\n')
    export(world)
    replace(world, f"game/{SKILL}", STEPS, "My way.\n")
    export(world, "--check")
    replace(world, f"game/{name}", old, new)
    outcome = export(world, "--check", expect=1)
    assert outcome.codes == ["program-edited"] and name in outcome.stderr
    export(world)
    assert new in world.read(f"game/{name}")
    export(world, "--clean")
    export(world, "--check")


def test_the_manifest_lists_the_rules_for_git(world):
    write_source(world)
    export(world)
    rules = {path for path in listed(world, "farm") if path.endswith((".gitignore", ".gitattributes"))}
    assert rules == {f"{top}/{name}" for top in (".codex", ".agents") for name in (".gitignore", ".gitattributes")}
    assert "untracked" not in json.loads(world.read(f"game/{MANIFEST}"))["packs"]["farm"]


def test_a_worktree_of_a_bare_repository_has_its_own_hooks(world, codex):
    write_source(world)
    world.git_init("first")
    world.git(".", "clone", "--quiet", "--bare", "first", "store.git")
    world.git("store.git", "worktree", "add", "--quiet", "../game", "main")
    assert export(world).codes == []
    assert "hook of farm" in "".join(codex.session("game").hook_context)


def test_a_private_pack_hides_new_memories_and_the_packs_beside_it(world):
    copy_case(world, "own-seed-deleted")
    shutil.copytree(world.path / "source/.claude/agents", world.path / "project/.claude/agents")
    world.write({".gitignore": ".claude/\n", ".codex/agent-memory/keeper/MEMORY.md": "From before.\n"}, "project")
    world.git("project", "init", "--quiet")
    assert "out of git" in export(world, source="project", into="project").stdout
    world.write({".codex/agent-memory/keeper/new.md": "Mine.\n"}, "project")
    write_source(world)
    export(world, into="project")
    assert would_track(world, "project") == {".gitignore", ""}
