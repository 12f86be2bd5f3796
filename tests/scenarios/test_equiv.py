"""`equiv` passes on sound packs, and catches each kind of difference that is planted."""

import json
import shutil

import pytest

from harness import REPO, enforcing
from harness.enforcing import agent
from harness.exporting import append, export, replace, skill, write_source
from harness.hooks import RUNNER

PLUGIN = "dist/plugins/farm"
PROJECT = f"{PLUGIN}/assets/project"
BUILT = ("equiv", "--plugin-dir", PLUGIN, "--loose-dir", "game")
GOLDEN = REPO / "tests/golden/project/source"
EVENTS = ["SessionStart", "PreToolUse", "PostToolUse", "SubagentStart", "PreCompact", "Stop"]


def build(world, script="echo hook of farm"):
    write_source(world)
    hook = {"type": "command", "command": "bash .claude/hooks/farm.sh"}
    files = {
        ".claude/settings.json": json.dumps({"hooks": {event: [{"hooks": [hook]}] for event in EVENTS}}),
        ".claude/hooks/farm.sh": f"#!/bin/bash\n{script}\n",
        ".claude/skills/reap/SKILL.md": skill("reap", "Run `/sow`, and read `.claude/skills/sow/SKILL.md`.\n"),
    }
    world.write(files, "farm")
    world.run("build", "farm", "--out", "dist")
    (world.path / "game").mkdir()
    export(world)


def differing(document, live):
    (pack,) = document["result"]["packs"]
    rows = [row for row in pack["rows"] if row["live"] == live and row["differences"]]
    return {row["area"]: [difference["item"] for difference in row["differences"]] for row in rows}


def live_counts(document):
    (pack,) = document["result"]["packs"]
    return {row["area"]: row["plugin"] for row in pack["rows"] if row["live"]}


def edit(name, old, new):
    return lambda world: replace(world, name, old, new)


def add(name, text="New.\n"):
    return lambda world: world.write({name: text})


def remove(name):
    return lambda world: (shutil.rmtree if (world.path / name).is_dir() else type(world.path).unlink)(world.path / name)


PLANTED = {
    "lost skill": ("skill files", remove(f"{PLUGIN}/skills/sow")),
    "extra skill": ("skill files", add("game/.agents/skills/weed/SKILL.md")),
    "skill twice": ("skill files", add(f"{PROJECT}/.agents/skills/sow/SKILL.md")),
    "skill text": ("skill files", edit(f"{PLUGIN}/skills/sow/SKILL.md", "Third", "Fourth")),
    "loose call in the plugin": ("skill files", edit(f"{PLUGIN}/skills/reap/SKILL.md", "$farm:sow", "$sow")),
    "plugin call in loose": ("skill files", edit("game/.agents/skills/reap/SKILL.md", "$sow", "$farm:sow")),
    "path to another skill": ("skill files", edit(f"{PLUGIN}/skills/reap/SKILL.md", "skills/sow/", "skills/reap/")),
    "agent": ("agents", edit(f"{PROJECT}/.codex/agents/farm-hand.toml", "Help out", "Rest")),
    "instructions": ("instructions", edit(f"{PROJECT}/AGENTS.md", "Rule of", "Law of")),
    "hook event": ("hooks", edit(f"{PLUGIN}/hooks/hooks.json", '"Stop":', '"SubagentStop":')),
    "hook command": ("hooks", edit("game/.codex/hooks.json", "farm.sh", "barn.sh")),
    "hook layout": ("hooks", edit(f"{PLUGIN}/hooks/hooks.json", "--layout plugin", "--layout loose")),
    "hook active everywhere": ("hooks", edit(f"{PLUGIN}/hooks/hooks.json", " --needs-setup", "")),
    "hook script": ("hook files", edit(f"{PLUGIN}/hooks/farm.sh", "hook of", "nook of")),
    "execute bit": ("hook files", lambda world: (world.path / PLUGIN / "hooks/farm.sh").chmod(0o644)),
    "adapter": ("hook files", remove(f"{PLUGIN}/hooks/farm-adapter/run.sh")),
    "server": ("servers", edit(f"{PLUGIN}/.mcp.json", "farm-server", "barn-server")),
    "lost server": ("servers", remove(f"{PLUGIN}/.mcp.json")),
    "setting": ("project files", lambda world: append(world, f"{PROJECT}/.codex/config.toml", "[extra]\nkey = 1\n")),
    "document": ("project files", remove(f"{PROJECT}/.codex/docs/farm-notes.md")),
    "stray file": ("project files", add(f"{PLUGIN}/stray.txt")),
    "no set-up": ("project files", remove(f"{PLUGIN}/skills/setup")),
}


@pytest.mark.parametrize("kind", PLANTED)
def test_a_planted_difference_is_caught(world, kind):
    area, plant = PLANTED[kind]
    build(world)
    world.run(*BUILT)
    plant(world)
    document = world.json(*BUILT, expect=1)
    assert list(differing(document, live=False)) == [area]
    assert {diagnostic["code"] for diagnostic in document["diagnostics"]} == {"layouts-differ"}


def test_it_shows_both_texts_and_runs_and_writes_nothing(world):
    build(world, f"touch {world.path}/ran")
    replace(world, f"{PLUGIN}/skills/sow/SKILL.md", "Third", "Fourth")
    before = world.snapshot()
    outcome = world.run(*BUILT, expect=1, env={"CODEX_BIN": "none"})
    assert "loose:  Third step.\n    plugin: Fourth step." in outcome.stderr
    assert "1 difference" in outcome.stdout
    assert world.snapshot() == before


@pytest.mark.parametrize("script", ["echo hi", "cat .claude/hooks/../docs/a.md"])
@pytest.mark.parametrize("flags", [(), ("--set", "hooks.scripts=in-place")])
def test_each_placement_of_hook_scripts_agrees(world, script, flags):
    build(world, script)
    world.run("equiv", "farm", *flags)


def test_notes_that_only_the_plugin_needs_are_no_difference(world):
    files = {"CLAUDE.md": "Read .claude/skills/sow/SKILL.md first.\n", ".claude/skills/sow/SKILL.md": skill("sow")}
    world.run("equiv", world.write(files, "farm"))


def test_a_bundled_role_must_say_what_the_agent_says(world):
    world.run("build", "builtin:studio-kit", "--out", "dist")
    (world.path / "game").mkdir()
    export(world, source="builtin:studio-kit")
    command = ("equiv", "--plugin-dir", "dist/plugins/studio-kit", "--loose-dir", "game")
    world.run(*command)
    append(world, "dist/plugins/studio-kit/agents/studio-coordinator.md", "More.\n")
    found = differing(world.json(*command, expect=1), live=False)
    assert found == {"project files": ["the bundled role studio-coordinator"]}


def test_bad_input_is_named(world):
    build(world)
    world.run("equiv", "--plugin-dir", PLUGIN, expect=2)
    world.run(*BUILT, "--set", "pack.name=barn", expect=2)
    assert world.run("equiv", "--plugin-dir", "game", "--loose-dir", PLUGIN, expect=1).codes == ["not-an-output"]
    assert world.run(*BUILT, "--live", expect=1, env={"CODEX_BIN": "none"}).codes == ["missing-program"]
    world.write({f"{PLUGIN}/hooks/hooks.json": "[1]"})
    assert world.run(*BUILT, expect=1).codes == ["cannot-compare"]


def test_a_codex_that_ends_early_is_reported(world):
    script = '#!/bin/sh\ncase "$*" in *app-server) echo "out of order" >&2 ;; *) echo "[]" ;; esac\n'
    world.write({"broken": script})
    outcome = world.run("equiv", "builtin:studio-kit", "--live", expect=1, env={"CODEX_BIN": world.path / "broken"})
    assert outcome.codes == ["codex-failed"] and "out of order" in outcome.stderr
    assert not list((world.root / "tmp").iterdir())


@pytest.mark.usefixtures("codex")
class TestLive:
    @pytest.mark.parametrize(
        ("old", "new", "occasion"),
        [
            ('"Read"', '"Read", "Write"', "adding by-reader.txt after spawning `reader`"),
            ('"max_turns": 4', '"max_turns": 9', "`true` after spawning `brief`"),
            ('"art/**"', '"other/**"', "adding art/example"),
            ('"Agent(risky)"', '"Agent(other)"', "spawning `risky`"),
            ('"Bash(git commit *)"', '"Bash(other)"', "`git commit --dry-run -m Example`"),
        ],
    )
    def test_a_limit_that_one_layout_lacks_shows_in_the_session(self, world, old, new, occasion):
        files = agent("reader", tools="Read") | agent("brief", maxTurns=4) | agent("risky")
        files |= enforcing.skill("audit", disallowed_tools="Bash(git commit *)") | {"art/CLAUDE.md": "Draw."}
        world.write(files | enforcing.settings(permissions={"deny": ["Agent(risky)"]}), "farm")
        world.run("build", "farm", "--out", "dist")
        world.run("export", "farm", "--into", "game")
        replace(world, f"{PLUGIN}/hooks/farm-adapter/table.json", old, new)
        runs = differing(world.json(*BUILT, "--live", expect=1), live=True)["hook runs"]
        assert f"PreToolUse on {occasion}, run 1" in runs

    @pytest.mark.parametrize(
        "source", ["builtin:studio-kit", GOLDEN, REPO / "tests/fixtures/cases/mcp-server-in-plugin-root/source"]
    )
    def test_sound_packs_agree_and_leave_nothing(self, world, source):
        before = world.snapshot(world.home)
        assert world.json("equiv", source, "--live")["diagnostics"] == []
        assert world.snapshot(world.home) == before
        assert not list((world.root / "tmp").glob("ccgs-pack-*"))

    def test_ccgs_agrees(self, world, ccgs_full):
        counts = live_counts(world.json("equiv", ccgs_full, "--live"))
        own = [*ccgs_full.glob(".claude/skills/*/SKILL.md"), *REPO.glob("plugin-template/studio-kit/skills/*")]
        assert counts["skills"] == len(own)
        assert counts["agents"] > len(list(ccgs_full.glob(".claude/agents/*.md")))
        assert counts["hook runs"] > counts["hooks"] >= 11

    def test_times_and_the_users_environment_play_no_part(self, world):
        build(world, 'date +"%F %T %s%N" | tee -a log; [ -z "$SECRET" ] || echo $$')
        world.run("equiv", "farm", "--live", env={"SECRET": "1"})

    def test_servers_are_listed_but_never_started(self, world):
        write_source(world)
        server = {"command": "touch", "args": [str(world.path / "started")]}
        world.write({"farm/.mcp.json": json.dumps({"mcpServers": {"farm": server}})})
        assert live_counts(world.json("equiv", "farm", "--live"))["servers"] == 1
        assert not (world.path / "started").exists()

    def test_what_codex_loads_differently_is_caught(self, world):
        build(world)
        replace(world, "game/.agents/skills/sow/SKILL.md", "description:", "summary:")
        for kind in ("agent", "instructions", "hook event", "server"):
            PLANTED[kind][1](world)
        replace(world, "game/.codex/agents/farm-hand.toml", "Helps.", "Rests.")
        found = differing(world.json(*BUILT, "--live", expect=1), live=True)
        assert found["skills"] == ["sow"] and found["servers"] == ["farm"] and "farm-hand" in found["agents"]
        assert {"instructions", "hooks", "warnings"} <= set(found)

    def test_a_file_that_codex_refuses_is_caught_only_live(self, world):
        build(world)
        name = f"{PLUGIN}/hooks/hooks.json"
        world.write({name: "\ufeff" + world.read(name)})
        document = world.json(*BUILT, "--live", expect=1)
        assert not differing(document, live=False)
        assert {"hooks", "hook runs"} <= set(differing(document, live=True))

    def test_the_same_script_acting_differently_is_caught_on_every_event(self, world):
        build(world, "[ -d .agents/skills ] || exit 0; echo loose >&2; echo loose >>seen.log")
        document = world.json(*BUILT, "--live", expect=1)
        assert not differing(document, live=False)
        found = differing(document, live=True)
        assert found["files written"] == ["seen.log"]
        runs = "\n".join(found["hook runs"])
        for occasion in [
            "SessionStart",
            "PreToolUse on `git status",
            "PostToolUse on adding a",
            "SubagentStart",
            "Stop",
        ]:
            assert occasion in runs

    def test_a_guard_that_blocks_in_one_layout_is_caught(self, world):
        build(world, "[ -d .agents/skills ] && grep -q 'PreToolUse.*git push' || exit 0; echo No. >&2; exit 2")
        outcome = world.run(*BUILT, "--live", expect=1)
        assert "PreToolUse on `git push . main`, run 2 differs\n    loose:  blocked\n" in outcome.stderr

    def test_a_hook_that_fails_in_both_layouts_is_an_error(self, world):
        build(world)
        broken = f'#!/bin/sh\n[ $1 = --run-hook ] || exec {world.binary} "$@"\necho \'{{"odd": 1}}\'\n'
        for folder in (f"{PLUGIN}/hooks", "game/.codex/hooks"):
            world.write({f"{folder}/farm-adapter/{RUNNER}": broken})
        document = world.json(*BUILT, "--live", expect=1)
        assert {diagnostic["code"] for diagnostic in document["diagnostics"]} == {"hook-failed"}
