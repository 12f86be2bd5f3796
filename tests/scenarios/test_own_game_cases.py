"""A game that has its own Claude Code files: converted in place, or with its edits carried into a pack."""

import re
import shutil

import pytest

from harness import spawn
from harness.cases import copy_case
from harness.enforcing import agent, told
from harness.exporting import append, refused, replace, skill, write_source
from harness.hooks import LAYOUTS
from harness.teams import command_of, is_clean, publish, record, studio, teammate

pytestmark = pytest.mark.parametrize("layout", LAYOUTS)
SOW = ".claude/skills/sow/SKILL.md"
NOTES = "docs/farm-notes.md"
MEMORY = "agent-memory/keeper/MEMORY.md"


def claude_files(world, project="game"):
    return {path: file for path, file in world.snapshot(project).items() if path.startswith((".claude", "CLAUDE.md"))}


def heard(codex, layout, project="game", **options):
    session = codex.session(project, prompt="$sow" if layout == "loose" else "$farm:sow", **options)
    return told(session.requests[0])


def cloned_game(world):
    write_source(world)
    world.write(agent("keeper", memory="project") | {".claude/skills/weed/SKILL.md": skill("weed")}, "farm")
    url = studio(world)
    world.git(".", "clone", "--quiet", "farm", "game")
    return url


def test_an_install_carries_the_games_edits_and_merges_them_with_an_update(world, codex, layout):
    url = cloned_game(world)
    replace(world, f"game/{SOW}", "First step.", "OUR-SKILL.")
    replace(world, "game/CLAUDE.md", "Rule of farm.", "OUR-RULE.")
    append(world, "game/.claude/hooks/farm.sh", "echo OUR-HOOK\n")
    world.write(agent("our-agent") | {".gitignore": "secret.md\n", ".claude/rules/secret.md": "PRIVATE"}, "game")
    shutil.rmtree(world.path / "game/.claude/skills/weed")
    before = claude_files(world)
    assert "has the project's own edits of" in world.run(command_of(layout), f"{url}#v1.0.0", "--into", "game").stdout
    text = heard(codex, layout)
    assert [word in text for word in ("OUR-SKILL", "OUR-RULE", "OUR-HOOK", "PRIVATE", "How to weed")] == [1, 1, 1, 0, 0]
    assert "our-agent" in codex.session("game").agents
    replace(world, f"farm/{SOW}", "Last step.", "NEWER-SKILL.")
    append(world, "farm/.claude/agents/farm-hand.md", "NEWER-ROLE\n")
    publish(world, "v1.1.0")
    world.run("update", cwd="game")
    text = heard(codex, layout)
    assert "OUR-SKILL" in text and "NEWER-SKILL" in text
    assert "NEWER-ROLE" in world.read("game/.codex/agents/farm-hand.toml"), "an old copy is no edit"
    assert claude_files(world) == before
    other, its_codex = teammate(world)
    other.run("sync", "clone")
    assert "OUR-SKILL" in heard(its_codex, layout, "clone") and is_clean(other, "clone")
    replace(world, f"farm/{SOW}", "First step.", "THEIR-SKILL.")
    publish(world, "v1.2.0")
    file = re.search(r"markers in (\S+),", refused(world, "merge-conflict", "update", "--in", "game").stderr)[1]
    world.write({file: skill("sow", "SOLVED")})
    world.run("update", cwd="game")
    assert "SOLVED" in heard(codex, layout)
    publish(world, repository="game")
    other.git("clone", "pull", "--quiet")
    other.run("sync", "clone")
    other.run("sync", "clone", "--check")
    assert "SOLVED" in heard(its_codex, layout, "clone") and is_clean(other, "clone")


def test_a_copy_of_an_earlier_commit_undoes_no_later_one(world, codex, layout):
    url = cloned_game(world)
    replace(world, "game/CLAUDE.md", "Rule of farm.", "OUR-RULE.")
    replace(world, f"farm/{SOW}", "Last step.", "NEWER-SKILL.")
    world.write({"farm/.claude/skills/reap/SKILL.md": skill("reap")})
    publish(world, "v1.0.1")
    refused(world, "other-version", command_of(layout), "farm", "--into", "game")
    assert "edits of `CLAUDE.md`." in world.run(command_of(layout), f"{url}#v1.0.1", "--into", "game").stdout
    text = heard(codex, layout)
    assert all(word in text for word in ("OUR-RULE", "NEWER-SKILL", "How to reap"))


def test_a_deleted_server_is_carried_and_an_ignored_copy_is_named(world, codex, layout):
    url = cloned_game(world)
    shutil.copytree(world.path / "game", world.path / "private", ignore=shutil.ignore_patterns(".git"))
    world.git_init(world.write({".gitignore": ".claude\n"}, "private"))
    assert "claude-copy-unused" in world.run(command_of(layout), url, "--into", "private").codes
    (world.path / "game/.mcp.json").unlink()
    world.run(command_of(layout), url, "--into", "game")
    home = world.codex_home / "config.toml"
    trust = "".join(f'[projects."{world.path / name}"]\ntrust_level = "trusted"\n' for name in ("private", "game"))
    world.write({home: (home.read_text() if home.exists() else "") + trust})
    listed = [str(codex.json("mcp", "list", cwd=project)) for project in ("private", "game")]
    assert ["farm-server" in text for text in listed] == [True, False]


@pytest.mark.parametrize("path", ["docs/style.md", "src/CLAUDE.md", ".mcp.json", "ccgs-pack.toml"])
def test_an_edit_outside_the_claude_folder_is_noticed(world, layout, path):
    world.write({"CLAUDE.md": "@docs/style.md\n", "docs/style.md": "Tabs.\n", SOW: skill("sow")}, "game")
    world.run(command_of(layout), "game", "--into", world.git_init("game"))
    world.write(
        {path: {".mcp.json": '{"mcpServers": {}}', "ccgs-pack.toml": "[pack]\n"}.get(path, "Spaces.\n")}, "game"
    )
    assert path in refused(world, "out-of-sync", "sync", "game", "--check").stderr
    world.run("sync", "game")
    assert world.run("sync", "game").stdout.startswith("In sync")


def test_runs_settle_once_claude_imports_the_generated_agents_md(world, layout):
    world.run(command_of(layout), write_source(world, "game"), "--into", world.git_init("game"))
    append(world, "game/CLAUDE.md", "\n@AGENTS.md\n")
    world.run("sync", "game")
    world.run("sync", "game", "--check")
    world.write({"game/AGENTS.md": "For both tools.\n"})
    world.run("sync", "game", "--check")
    assert "Up to date" in world.run("update", cwd="game").stdout


def test_a_copy_of_another_version_stops_the_install_and_converts_itself(world, codex, layout, ccgs_full):
    shutil.copytree(ccgs_full, world.path / "game", ignore=shutil.ignore_patterns(".git", "vertical-slice"))
    replace(world, "game/CLAUDE.md", "[CHOOSE: Godot 4 / Unity / Unreal Engine 5]", "Godot 4.6")
    world.git_init("game")
    command = command_of(layout)
    hint = refused(world, "other-version", command, ccgs_full, "--into", "game").stderr
    assert f"`ccgs-pack {command} game --into game`" in hint and "1.0.0-beta" in hint
    world.run(command, ccgs_full, "--into", "game", "--set", "source.carry_edits=false", "--dry-run")
    world.run(command, "game", "--into", "game")
    assert "**Engine**: Godot 4.6" in codex.session("game").assert_clean().instructions


@pytest.mark.parametrize("source", ["itself", "upstream"])
def test_later_edits_are_announced_fail_the_check_and_arrive_merged(world, codex, layout, source):
    url = cloned_game(world)
    world.write({f"game/.claude/{NOTES}": "One.\n\nTwo.\n\nThree.\n", f"game/.claude/{MEMORY}": "- old\n"})
    world.run(command_of(layout), "game" if source == "itself" else url, "--into", "game")
    assert "source has changed" not in heard(codex, layout)
    world.run("sync", "game", "--check")
    replace(world, f"game/.claude/{NOTES}", "One.", "CLAUDE-NOTE.")
    replace(world, f"game/.codex/{NOTES}", "Three.", "CODEX-NOTE.")
    append(world, f"game/.claude/{MEMORY}", "- from Claude\n")
    append(world, f"game/.codex/{MEMORY}", "- from Codex\n")
    world.write({"game/.claude/agent-memory/keeper/more.md": "More.\n"})
    replace(world, "game/CLAUDE.md", "Rule of farm.", "CLAUDE-RULE.")
    replace(world, "game/AGENTS.md", "Last step.", "CODEX-RULE.")
    notice = heard(codex, layout)
    assert all(word in notice for word in ("source has changed", NOTES, MEMORY, "CLAUDE.md", "`ccgs-pack sync`"))
    refused(world, "out-of-sync", "sync", "game", "--check")
    if layout == "loose":
        refused(world, "stale", "export", "game" if source == "itself" else url, "--into", "game", "--check")
    world.run("sync", "game")
    # No hook has lost its approval, or the notes would not arrive.
    text = heard(codex, layout, approve_hooks=False)
    assert all(word in text for word in ("CLAUDE-NOTE", "CODEX-NOTE", "CLAUDE-RULE", "CODEX-RULE", "hook of farm"))
    assert "source has changed" not in text
    assert world.read(f"game/.codex/{MEMORY}") == "- old\n- from Codex\n- from Claude\n"
    assert world.read("game/.codex/agent-memory/keeper/more.md") == "More.\n"
    world.run("sync", "game", "--check")
    replace(world, f"game/.claude/{NOTES}", "Two.", "Mine.")
    replace(world, f"game/.codex/{NOTES}", "Two.", "Yours.")
    refused(world, "merge-conflict", "sync", "game")


def test_an_ignored_memory_never_reaches_a_tracked_file(world, layout):
    url = cloned_game(world)
    world.run(command_of(layout), url, "--into", "game")
    publish(world, repository="game")
    world.write({".gitignore": ".claude/agent-memory\n", f".claude/{MEMORY}": "PRIVATE\n"}, "game")
    world.write({"game/.claude/agent-memory/keeper/more.md": "PRIVATE\n"})
    world.run("update", cwd="game")
    world.git("game", "add", "--all")
    assert world.git("game", "grep", "-I", "--cached", "PRIVATE", expect=1).stdout == ""


def test_a_clone_in_a_folder_of_another_name_is_the_same_pack(world, layout):
    (write_source(world, "game") / "ccgs-pack.toml").unlink()
    world.git(world.git_init("game"), "tag", "v3.0.0")
    world.run(command_of(layout), ".", "--into", ".", cwd="game")
    other, codex = teammate(world)
    other.git("clone", "tag", "v4.0.0")
    other.run("sync", "clone")
    other.run("sync", "clone", "--check")
    assert is_clean(other, "clone") and record(other, "clone", "game")["version"] == "3.0.0"
    assert codex.session("clone").skill_names == ["sow" if layout == "loose" else "game:sow"]


def link_up(world, way):
    page = world.path / "project/CLAUDE.md"
    if way == "agents-to-claude":
        (page.parent / "AGENTS.md").symlink_to("CLAUDE.md")
        return page
    page.rename(page.parent / "AGENTS.md")
    page.symlink_to("AGENTS.md") if way == "claude-to-agents" else page.write_text("@AGENTS.md\n")
    return page.parent / "AGENTS.md"


WAYS = pytest.mark.parametrize("way", ["agents-to-claude", "claude-to-agents", "import"])


@WAYS
def test_agents_md_link(world, codex, layout, way):
    copy_case(world, "agents-md-link")
    world.write(agent("helper"), "source")
    append(world, "source/CLAUDE.md", "PACK-TEXT\n")
    append(world, "project/CLAUDE.md", "USER-TEXT\n")
    shared = link_up(world, way)
    before = world.snapshot(world.git_init("project"))
    world.run(command_of(layout), "source", "--into", "project")
    assert before.items() <= world.snapshot("project").items()
    shared.write_text(shared.read_text().replace("USER-TEXT", "LATER-TEXT"))
    session = codex.session("project", calls=[spawn("helper")]).assert_clean()
    assert [told(session.requests[0]).count(word) for word in ("PACK-TEXT", "LATER-TEXT", "USER-TEXT")] == [1, 1, 0]
    assert "block.md` before you start" in session.subagents[0]["instructions"]
    world.run("uninstall", "--from", "project")
    assert world.snapshot("project").keys() == before.keys()


@WAYS
def test_a_game_with_one_file_for_both_tools_converts_in_place(world, codex, layout, way):
    write_source(world).rename(world.path / "project")
    shared = link_up(world, way)
    text = shared.read_text()
    world.run(command_of(layout), "project", "--into", world.git_init("project"))
    session = codex.session("project", calls=[spawn("farm-hand")])
    for request in (session.requests[0], session.subagents[0]["requests"][0]):
        found = [told(request).count(word) for word in ("Rule of farm.", "Nothing noted yet.")]
        assert found == [1, 1]
    assert shared.read_text() == text


def test_claude_skill_links_to_shared(world, codex, layout):
    copy_case(world, "claude-skill-links-to-shared")
    link = world.path / "source/.claude/skills/compost"
    link.unlink()
    link.symlink_to("../../.agents/skills/compost")
    before = world.snapshot(world.git_init("source"))
    command = command_of(layout), "source", "--into", "source"
    assert world.run(*command).codes == []
    assert before.items() <= world.snapshot("source").items()
    assert sorted(name.removeprefix("source:") for name in codex.session("source").skill_names) == ["compost", "rake"]
    assert "Up to date" in world.run(*command).stdout
