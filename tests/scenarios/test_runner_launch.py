"""The runner reaches a clone, starts from any shell and any path, and is the one that ccgs-pack ships."""

import json
import os
import shutil

import pytest

from harness import REPO, add_file, shell
from harness.hooks import LAYOUTS, RUNNER, deliver, hook, path_without

in_both_layouts = pytest.mark.parametrize("layout", LAYOUTS)
ODD = 'it\'s "my" $game é 日 [1]'
SAYS = """echo "it's 100% \\"ready\\" é {a} in $CLAUDE_PROJECT_DIR" """
SETTINGS = {"hooks": {"SessionStart": [hook(SAYS)], "Stop": [hook("bash .claude/hooks/tidy.sh")]}}
SOURCE = {
    ".claude/settings.json": json.dumps(SETTINGS | {"permissions": {"deny": ["Bash(sudo *)"]}}),
    ".claude/hooks/tidy.sh": "cat /dev/stdin >/dev/null\n",
    "ccgs-pack.toml": '[pack]\nname = "farm"\n',
}
FOLDER = ".codex/hooks/farm-adapter"


def assert_hooks_work(codex, project, **options):
    session = codex.session(project, calls=[shell("X=1 sudo -V"), shell("echo ran")], **options).assert_clean()
    assert session.hook_context == [f"""it's 100% "ready" é {{a}} in {project}"""]
    assert "The deny rule" in session.tool_outputs[0] and session.tool_outputs[1].endswith("ran\n")
    assert {entry["kind"] for run in session.hook_runs for entry in run["entries"]} == {"context", "feedback"}


def handlers(hooks_file):
    events = json.loads(hooks_file.read_text())["hooks"]
    return {event: groups[0]["hooks"][0] for event, groups in events.items()}


def hooks_file(folder, layout):
    return folder / ("hooks.json" if layout == "loose" else "hooks/hooks.json")


@in_both_layouts
@pytest.mark.parametrize("program", ["bash", "dash", "zsh", "pwsh"])
def test_a_hook_starts_from_each_shell_in_an_odd_folder(world, layout, program):
    """PowerShell is the real one, but the Windows runner is this machine's under that name."""
    if program == "pwsh" and "PWSH_BIN" not in os.environ:
        pytest.skip("no PowerShell: set PWSH_BIN")
    project = world.git_init(world.write({"src/keep": ""}, ODD))
    world.write(SOURCE, "farm")
    folder = deliver(world, layout, "farm", ODD)
    if layout == "plugin":
        folder = shutil.copytree(folder, world.path / f"plugin {ODD}")
    runner = folder / "hooks/farm-adapter" / RUNNER
    windows = shutil.copy(runner, runner.with_name("ccgs-hook-win32-x64.exe"))
    found = handlers(hooks_file(folder, layout))

    def answer(event):
        start = [os.environ["PWSH_BIN"], "-NoProfile", "-Command"] if program == "pwsh" else [program, "-c"]
        payload = json.dumps({"source": "startup", "tool_name": "Bash", "tool_input": {"command": "ls é"}})
        command = found[event]["commandWindows" if program == "pwsh" else "command"]
        env = {"PLUGIN_ROOT": folder, "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": 1}
        done = world.exec(*start, command, cwd=project / "src", stdin=payload, env=env, expect=None)
        return done.stdout + done.stderr, done.returncode

    text, _ = answer("SessionStart")
    assert json.loads(text)["hookSpecificOutput"]["additionalContext"] == f"""it's 100% "ready" é {{a}} in {project}"""
    assert answer("PreToolUse") == ("", 0)
    runner.unlink()
    os.unlink(windows)
    text, status = answer("Stop")
    assert (list(json.loads(text)), status) == (["systemMessage"], 0)
    text, status = answer("PreToolUse")
    assert "Install or export the pack farm again" in text and (status == 2 or '"deny"' in text)


@in_both_layouts
def test_each_hook_has_a_name(world, layout):
    world.write(SOURCE, "farm")
    world.git_init("game")
    found = handlers(hooks_file(deliver(world, layout, "farm", "game"), layout))
    assert [one["statusMessage"] for one in found.values()] == ["farm: echo", "farm: guard", "farm: tidy.sh"]


def test_a_clone_works_without_execute_bits_and_despite_rules_for_binaries(world, codex):
    rules = {".gitignore": "*.exe\nccgs-hook*\n", ".gitattributes": "* text eol=crlf\nccgs-hook* filter=lfs\n"}
    game = world.git_init(world.write(rules, "game"))
    world.git(game, "config", "filter.lfs.clean", "echo pointer")
    world.git(game, "config", "core.fileMode", "false")  # as on Windows
    world.run("export", world.write(SOURCE, "farm"), "--into", game)
    world.git(game, "add", "--all")
    world.git(game, "commit", "--quiet", "--message", "Add the pack")
    world.git(".", "clone", "--quiet", "game", ODD)
    clone = world.path / ODD
    assert not os.access(clone / FOLDER / RUNNER, os.X_OK)
    assert (clone / FOLDER / RUNNER).read_bytes() == (game / FOLDER / RUNNER).read_bytes()
    assert_hooks_work(codex, clone)
    assert world.git(clone, "status", "--porcelain").stdout == ""
    assert not list(world.home.glob(".cache/ccgs-pack/hook.*"))


@in_both_layouts
def test_a_pack_can_use_the_machines_ccgs_pack_but_none_in_the_project(world, codex, layout):
    world.write(SOURCE | {"ccgs-pack.toml": SOURCE["ccgs-pack.toml"] + '[hooks]\nrunner = "installed"\n'}, "farm")
    game = world.git_init(world.write({"bin/ccgs-pack": "#!/bin/sh\ntouch planted\n"}, "game"))
    assert not list(deliver(world, layout, "farm", "game").rglob("ccgs-hook-*"))
    (world.home / "link").symlink_to(game / "bin")
    (world.home / "bin").mkdir()
    (world.home / "bin/ccgs-pack").symlink_to(world.binary)
    assert_hooks_work(
        codex, game, env={"PATH": f"bin:{game}/bin:{world.home}/link:{world.home}/bin:{world.env['PATH']}"}
    )
    session = codex.session(game, env={"PATH": path_without(world, "ccgs-pack")}).assert_clean()
    assert len(session.requests) == 1 and "needs ccgs-pack on PATH" in json.dumps(session.hook_runs)
    assert not (game / "planted").exists()


def test_only_hooks_and_the_set_up_skill_bring_the_runner(world):
    page = "---\ndescription: Sows.\n---\nSow.\n"
    world.write({".claude-plugin/plugin.json": '{"name": "kit"}', "skills/sow/SKILL.md": page}, "kit")
    world.run("build", "kit", "--out", "plugin")
    world.run("export", world.write({".claude/skills/sow/SKILL.md": page}, "farm"), "--into", "game")
    assert not list(world.path.rglob("ccgs-hook-*"))
    world.run("build", "farm", "--out", "dist")
    assert [path.parent.name for path in world.path.rglob(RUNNER)] == ["scripts"]


def test_the_runner_is_small_and_static_and_a_build_names_the_platforms_that_it_lacks(world):
    built = world.run("build", world.write(SOURCE, "farm"), "--out", "dist", "--strict")
    runners = list((world.path / "dist/plugins/farm/hooks/farm-adapter").glob("ccgs-hook-*"))
    assert ("no runner for" in built.stdout) == (len(runners) < 5)
    # The one from the machine's own compiler holds 0.7 MB of glibc.
    limit = 1_500_000 if len(runners) == 5 else 2_000_000
    assert all(runner.stat().st_size < limit and str(REPO).encode() not in runner.read_bytes() for runner in runners)
    assert "statically linked" in world.exec("file", runners[0].with_name(RUNNER)).stdout


def test_doctor_and_verify_tell_another_runner_from_ours(world, codex):
    def verdict():
        (archive,) = world.json("verify", "pack.tar.gz", "--pubkey", "key.pub")["result"]["files"]
        return archive.get("runner")

    game = world.git_init("game")
    world.run("export", world.write(SOURCE, "farm"), "--into", game)
    world.run("keygen", "--out", "key", "--no-password")
    for expected, codes in (("same", set()), ("other", {"runner-differs"}), (None, {"runner-missing"})):
        if expected == "other":
            (game / FOLDER / RUNNER).write_text("#!/bin/sh\n")
        elif expected is None:
            for runner in (game / FOLDER).glob("ccgs-hook-*"):
                runner.unlink()
        world.exec("tar", "czf", "pack.tar.gz", "-C", game, ".codex")
        world.run("sign", "pack.tar.gz", "--key", "key")
        assert verdict() == expected
        found = world.json("doctor", game, expect=None)["diagnostics"]
        assert {one["code"] for one in found if one["code"].startswith("runner")} == codes


@in_both_layouts
def test_the_hooks_of_ccgs_and_the_guard_need_no_jq_and_no_awk(world, codex, ccgs_full, layout):
    game = world.git_init(world.write({"production/sprints/sprint-07.md": "# Sprint 7\n"}, "game"))
    deliver(world, layout, ccgs_full, "game")
    calls = [shell("X=1 rm -rf x"), add_file("assets/data/a.json", "{"), add_file("assets/Odd-Name.txt", "x")]
    calls += [add_file("notes.md", "x"), shell("git push origin main"), {"spawn": {"agent_type": "game-designer"}}]
    env = {"PATH": path_without(world, "jq", "awk", "gawk", "mawk", "nawk", "original-awk")}
    session = codex.session(game, calls=calls, compact=True, env=env).assert_clean()
    assert "The deny rule" in session.tool_outputs[0] and "valid JSON" in session.tool_outputs[1]
    assert (game / "notes.md").exists()
    told = json.dumps(session.hook_runs)
    for words in ("sprint-07", "NAMING", "protected branch", "Context Restored"):
        assert words in told
    assert "not found" not in told and "ended with status" not in told
    assert world.read("game/production/session-logs/agent-audit.log").count("game-designer") == 2
