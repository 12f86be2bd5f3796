"""The eleven CCGS hooks that Codex has an event for, each held to its purpose in the real Codex."""

import json
import re

import pytest

from harness import add_file, patch, shell, spawn
from harness.exporting import skill
from harness.hooks import LAYOUTS, deliver

GAME = "my game"
LOGS = "production/session-logs"
# Codex's sandbox keeps `.git` and `.agents` read-only, and nobody is there to approve a commit or a new skill.
UNSANDBOXED = ['sandbox_mode="danger-full-access"']
FILES = {
    "production/session-state/active.md": "Tuning the GRAPPLE-HOOK.\n",
    "production/sprints/sprint-07.md": "# Sprint 7\n",
    "prototypes/swing/main.gd": "extends Node\n",
    "design/gdd/game-concept.md": "# Concept\n",
    "src/main.gd": "extends Node\n",
    "assets/art/Old-Map.txt": "west\n",
}


def prefix(layout):
    return "$ccgs:" if layout == "plugin" else "$"


@pytest.mark.parametrize(("layout", "subdir"), [("loose", "."), ("loose", "src"), ("plugin", "."), ("plugin", "src")])
@pytest.mark.usefixtures("either_way")
def test_each_hook_has_its_effect(world, codex, ccgs_full, layout, subdir):
    project = world.write(FILES, GAME)
    world.git_init(GAME)
    installed = deliver(world, layout, ccgs_full, GAME)
    world.git(".", "init", "--quiet", "--bare", "remote.git")
    world.git(project, "remote", "add", "origin", world.path / "remote.git")
    world.write({"assets/data/loot.json": "{broken\n", "src/gameplay/hit.gd": "var damage = 12\n"}, GAME)
    world.git(project, "add", "assets/data/loot.json", "src/gameplay/hit.gd")
    before = world.snapshot(installed)

    up = "../" if subdir == "src" else ""
    calls = [
        shell("git commit -m Broken"),
        shell(f"git reset --quiet -- {up}assets/data/loot.json"),
        shell("git commit -m Sound"),
        shell("git push origin main"),
        add_file(f"{up}assets/art/Big-Tree.txt", "oak"),
        add_file(f"{up}assets/art/small_tree.txt", "elm"),
        patch(f"*** Begin Patch\n*** Update File: {up}assets/art/Old-Map.txt\n@@\n-west\n+east\n*** End Patch"),
        add_file(f"{up}.agents/skills/juggle/SKILL.md", skill("juggle")),
        spawn("game-designer"),
    ]
    session = codex.session(project, subdir=subdir, calls=calls, compact=True, settings=UNSANDBOXED).assert_clean()
    told = "\n".join(session.hook_context)
    first_request, last_request = (json.dumps(session.requests[n]["input"]) for n in (0, -1))

    # session-start and detect-gaps
    assert "Active sprint: sprint-07" in first_request
    assert "prototypes/swing/ (no README or CONCEPT doc)" in first_request
    assert f"{prefix(layout)}reverse-document concept" in first_request
    # validate-commit refuses, and otherwise advises; validate-push only advises
    assert "BLOCKED: assets/data/loot.json is not valid JSON" in session.tool_outputs[0]
    assert "src/gameplay/hit.gd may contain hardcoded gameplay values" in told
    assert told.count("Push to protected branch 'main' detected.") == 1
    assert world.git("remote.git", "log", "--format=%s", "main").stdout.split() == ["Sound", "Start"]
    # validate-assets
    assert re.findall(r"NAMING: (.*) must be lowercase", told) == [
        f"{project}/assets/art/Big-Tree.txt",
        f"{project}/assets/art/Old-Map.txt",
    ]
    assert world.read(project / "assets/art/Big-Tree.txt") == "oak\n"
    # validate-skill-change
    assert f"Run {prefix(layout)}skill-test static juggle" in told
    # pre-compact and post-compact
    assert re.search(
        "SESSION STATE BEFORE COMPACTION.*GRAPPLE-HOOK.*END SESSION STATE.*Context Restored After Compaction",
        last_request,
    )
    assert world.read(project / LOGS / "compaction-log.txt").count("Context compaction occurred") == 1
    # log-agent, log-agent-stop and session-stop
    audit = [line.partition(" | ")[2] for line in world.read(project / LOGS / "agent-audit.log").splitlines()]
    assert audit == ["Agent invoked: game-designer", "Agent completed: game-designer"]
    assert "GRAPPLE-HOOK" in world.read(project / LOGS / "session-log.md")

    assert not (project / "src/production").exists()
    assert world.snapshot(installed) == before


@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_paths_skill_names_logging_and_python_differ_from_upstream(world, codex, ccgs_full, layout):
    world.git_init(GAME)
    installed = deliver(world, layout, ccgs_full, GAME)
    skills = "|".join(path.name for path in (ccgs_full / ".claude/skills").iterdir())
    scripts = sorted((ccgs_full / ".claude/hooks").glob("*.sh"))
    assert len(scripts) == 12
    for script in scripts:
        shebang, marker, body = world.read(installed / "hooks" / script.name).split("\n", 2)
        assert marker.startswith("# Managed by ccgs-pack")
        body = re.sub(rf"\\?{re.escape(prefix(layout))}({skills})\b", r"/\1", body)
        body = body.replace(".agents/skills/", ".claude/skills/").replace(".codex/docs/", ".claude/docs/")
        body = body.replace('| bash "$(dirname "$0")/append-log.sh"', ">>")
        body = body.replace('(cd / && "$PYTHON_CMD" -I -m json.tool) <', '"$PYTHON_CMD" -m json.tool')
        body = re.sub(r'"\$\(cd / && for name in (python python3 py); .*\)"; do', r"\1; do", body)
        assert f"{shebang}\n{body}" == world.read(script), script.name
