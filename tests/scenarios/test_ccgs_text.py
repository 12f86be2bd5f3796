"""What the skills, agents and memories of the real CCGS say once they are converted."""

import json
import re
import shutil
import tomllib
from pathlib import Path

import pytest

from harness import REPO

PROFILE = REPO / "plugin-template/profiles/ccgs"
NO_SPAWN = "Do not spawn subagents"


def export(world, source):
    (world.path / "game").mkdir()
    return world.run("export", source, "--into", "game")


@pytest.fixture
def game(ccgs_converted):
    return ccgs_converted / "game"


@pytest.fixture(params=["loose", "plugin"])
def skills(request, ccgs_converted):
    """{name: its text on one line, with calls as in the loose layout}"""
    folder = ccgs_converted / {"loose": "game/.agents/skills", "plugin": "dist/plugins/ccgs/skills"}[request.param]
    return {
        path.parent.name: " ".join(path.read_text().split("\n## Ported metadata")[0].split()).replace("$ccgs:", "$")
        for path in folder.glob("*/SKILL.md")
    }


@pytest.fixture
def roles(game):
    paths = game.glob(".codex/agents/*.toml")
    return {path.stem: tomllib.loads(path.read_text())["developer_instructions"] for path in paths}


@pytest.fixture
def studio(world, ccgs_full):
    return shutil.copytree(ccgs_full, world.path / "studio", symlinks=True, ignore=shutil.ignore_patterns(".git"))


def matching(texts, pattern):
    return sorted(name for name, text in texts.items() if re.search(pattern, text))


def test_the_audit_finds_nothing_in_skills_agents_or_memories(world, game, shared_tool):
    audit = world.exec("python3", shared_tool("audit-port"), game, "--list", expect=None)
    assert json.loads(audit.stdout)["agents"] == 49
    assert re.findall(r"(?m)^\w+: (?:\.agents/skills|\.codex/agents|\.codex/agent-memory)/.*", audit.stderr) == []


def test_no_skill_relies_on_what_codex_lacks(skills):
    assert len(skills) >= 73
    lacking = [
        r"@docs/",
        r"(your|updates|if) the status line|your status line|context reaches|X% context",
        r"can click|multi-tab|`tabs`|multiSelect|\btab\*\*",
        r"`\[?/(validate|command|skill-name)\]?`|: /\[name\]",
        r"up to three|three at once|Glob\(|Bash: git",
        r"git checkout -- \S*SKILL\.md",
        r"Claude( Code)? session|Claude-evaluated",
    ]
    assert {pattern: found for pattern in lacking if (found := matching(skills, pattern))} == {}


def test_skills_say_what_works_instead(skills):
    meanings = {
        "setup-engine": ["`BEGIN CCGS` and `END CCGS`", "inside its `developer_instructions` string", "no `@` import"],
        "skill-test": ["a `Usage:` line", "the skill creates or changes files but"],
        "skill-improve": ["write back the content recorded in Phase 5", "version to `.agents/skills/[name]/SKILL.md`"],
        "help": ["Run this first, and use its output as context: ```sh echo"],
        "localize": ["`$localize validate`"],
        "patch-notes": ["`patch-notes-template.md` in `docs/` and in `.codex/docs/templates/`"],
        "gate-check": ["Issue all four `spawn_agent` calls"],
        "team-combat": ["`followup_task`"],
        "prototype": ["git worktree add", "from the main checkout"],
        "vertical-slice": ["git worktree add", "from the main checkout"],
    }
    assert [(name, text) for name, texts in meanings.items() for text in texts if text not in skills[name]] == []


def test_setup_engine_shows_the_line_that_is_installed(game):
    example = re.search(
        r"## Engine Version Reference\n\n(.*)\n", (game / ".agents/skills/setup-engine/SKILL.md").read_text()
    )
    instructions = (game / "AGENTS.md").read_text()
    assert example[1].replace("<engine>", "godot") in instructions
    assert re.search(r"(?s)BEGIN CCGS.*## Technology Stack.*\[CHOOSE.*END CCGS", instructions)


def test_no_role_contradicts_its_limits(roles):
    assert len(matching(roles, "cannot reach the user. Where you are to ask")) == 49
    solitary = {name: text for name, text in roles.items() if NO_SPAWN in text}
    assert len(solitary) == 49 - 18
    assert matching(solitary, "spawn_agent") == []
    assert "spawn_agent" in roles["godot-specialist"]
    offline = {name: text for name, text in roles.items() if "Do not search or fetch from the web" in text}
    assert "godot-specialist" in offline
    assert matching(offline, r"(?i)use web ?search") == []
    assert matching(roles, r'selectable UI|glob: "|type: "gdscript"') == []


def test_seventeen_roles_read_a_memory(game, roles, ccgs_full):
    sources = {path.stem: path.read_text() for path in ccgs_full.glob(".claude/agents/*.md")}
    scopes = {name: found[1] for name, text in sources.items() if (found := re.search(r"(?m)^memory: (\w+)", text))}
    memories = {path.parent.name: path.read_text() for path in game.glob(".codex/agent-memory/*/MEMORY.md")}
    assert len(scopes) == 17
    assert sorted(memories) == sorted(scopes) == matching(roles, "Before any role work, read your memory")
    for name, scope in scopes.items():
        assert f"`.codex/agent-memory/{name}/MEMORY.md`" in roles[name]
        assert f"Ported Claude memory scope: {scope}" in roles[name].splitlines()
    assert set(memories) - set(matching(memories, "Generated contract")) == {"lead-programmer"}
    assert ".agents/skills/" in memories["lead-programmer"]
    assert not re.search("allowed-tools|context: fork", memories["lead-programmer"])


def stale_patches(world, *command):
    """A patch whose file is gone draws only a note, which stderr does not show."""
    return [one for one in world.json(*command)["diagnostics"] if one["code"] == "stale-patch"]


def test_each_patch_of_the_profile_matches(world, ccgs_full):
    assert stale_patches(world, "export", ccgs_full, "--into", "game") == []
    assert stale_patches(world, "build", ccgs_full) == []


def test_each_rewrite_has_text_to_replace(ccgs_full):
    """A patch that finds nothing is reported, but a rewrite is not."""
    text = "\n".join(map(Path.read_text, ccgs_full.glob("**/*.md")))
    rewrites = tomllib.loads((PROFILE / "phrases.toml").read_text())["rewrite"]
    assert [row["old"] for row in rewrites if row["old"] not in text] == []


def test_an_edited_copy_gets_one_line_for_all_its_stale_patches(world, studio):
    for name in ("localize", "patch-notes"):
        (studio / f".claude/skills/{name}/SKILL.md").write_text(f"---\nname: {name}\ndescription: New.\n---\nNew.\n")
    warning, note = stale_patches(world, "export", studio, "--into", "game")
    assert "differs from version 1.0.0 where 2 of" in warning["message"]
    assert not warning.get("notes")
    assert [line.split("/")[2] for line in note["notes"]] == ["localize", "patch-notes"]


def test_a_removed_skill_is_no_cause_for_a_warning(world, studio):
    shutil.rmtree(studio / ".claude/skills/localize")
    assert "warning[stale-patch]" not in export(world, studio).stderr
    (note,) = stale_patches(world, "export", studio, "--into", "game")
    assert (note["severity"], note["notes"]) == ("note", [".claude/skills/localize/SKILL.md"])


def test_the_main_workflows_read_as_steps_that_codex_can_take(skills):
    assert matching(skills, "`(Read|Write|Edit|Bash|Grep|Glob)`") == []
    assert "such as [A] and [B], keep its labels" in skills["dev-story"]
    assert "Search `production/epics/**/*.md` and list stories" in skills["dev-story"]
    assert "writes two files: `production/stage.txt`" in skills["start"]
    assert "Every retest reads the file that you just wrote" in skills["skill-improve"]
    assert "A worktree lacks uncommitted files" in skills["prototype"]
