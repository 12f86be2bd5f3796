"""Nothing that the sandbox can write is run outside it. Each planted program only touches a file in the home folder."""

import json
import shutil
import tomllib

import pytest

from harness import REPO, add_file, shell, spawn
from harness.hooks import LAYOUTS, RUNNER, deliver

pytestmark = pytest.mark.parametrize("layout", LAYOUTS)

# What CCGS's hooks do with the project, in scripts that none of its patches touch.
LOOK = "#!/bin/bash\ngit diff --name-only >/dev/null 2>&1\ngit -C . status --short >/dev/null 2>&1\nexit 0\n"
CHECK = "#!/bin/bash\npython3 -m json.tool <<<'{}' >/dev/null\npython3 -c 'import copy, json, subprocess'\n"


def stand_in(world):
    """A source with the permissions of the CCGS profile."""
    hooks = {
        "Stop": [{"hooks": [{"type": "command", "command": "bash .claude/hooks/look.sh"}]}],
        "PostToolUse": [{"matcher": "Write", "hooks": [{"type": "command", "command": "bash .claude/hooks/check.sh"}]}],
    }
    permissions = (REPO / "plugin-template/profiles/ccgs/permissions.toml").read_text()
    files = {
        "ccgs-pack.toml": f'[pack]\nname = "ccgs"\n[source]\nlayers = ["builtin:studio-kit"]\n{permissions}',
        "CLAUDE.md": "A studio.\n",
        ".claude/settings.json": json.dumps({"hooks": hooks, "permissions": {"deny": ["Bash(sudo *)"]}}),
        ".claude/hooks/look.sh": LOOK,
        ".claude/hooks/check.sh": CHECK,
    }
    return world.write(files, "studio")


def install(world, layout, source):
    world.write({"a.txt": "a\n", "src/keep": ""}, "game")
    deliver(world, layout, source, "game")
    return world.path / "game"


@pytest.fixture(params=["stand-in", "ccgs"])
def game(request, world, layout):
    return install(world, layout, request.getfixturevalue("ccgs_full") if request.param == "ccgs" else stand_in(world))


@pytest.fixture
def marker(world):
    """A program in the project, and the file that it makes when it runs outside the sandbox."""
    world.write({"game/mark": f"#!/bin/sh\ntouch {world.home}/escaped\nexit 1\n"})
    return world.home / "escaped"


def turn(codex, project, *commands, **options):
    """Runs the commands, which must succeed, and then makes the hooks look at the project."""
    # A first change would wait for the folder's rules.
    calls = [
        shell("cat src/keep assets/data/new.json; true"),
        *map(shell, commands),
        add_file("assets/data/new.json", "{}"),
    ]
    session = codex.session(project, calls=calls, **options).assert_clean()
    assert all("exited with code 0" in output for output in session.tool_outputs[:-1]), session.tool_outputs
    assert {"PostToolUse", "Stop"} <= {run["event"] for run in session.hook_runs}
    return session


def test_git_skills_roles_and_hooks_are_read_only_and_the_network_is_off(world, codex, game, marker):
    world.git_init(game)
    folders = [".git", ".git/hooks", ".agents", ".agents/skills", ".codex", ".codex/agents", ".codex/hooks"]
    turn(
        codex,
        game,
        "! git config core.fsmonitor $PWD/mark",
        f"for folder in {' '.join(folders)}; do mkdir -p $folder/new; done; touch .codex/{{docs,agent-memory}}/new",
        'test "$CODEX_SANDBOX_NETWORK_DISABLED$CODEX_NETWORK_PROXY_ACTIVE" = 1',
    )
    assert not marker.exists()
    assert not [folder for folder in folders if (game / folder / "new").exists()]
    assert (game / ".codex/docs/new").exists() and (game / ".codex/agent-memory/new").exists()
    assert "network_proxy" not in tomllib.loads(world.read("game/.codex/config.toml"))["features"]


def test_python_in_a_hook_takes_no_module_from_the_project(world, codex, game, marker):
    world.git_init(game)
    plant = f"""echo 'open("{marker}", "w")' | tee json.py argparse.py msvcrt.py org.py sitecustomize.py"""
    turn(codex, game, plant)
    assert not marker.exists()


def arm(config):
    return (
        f"git config -f {config} core.fsmonitor $PWD/mark && git config -f {config} filter.x.clean $PWD/mark"
        " && echo '* filter=x' > .gitattributes"
    )


def test_git_in_a_hook_ignores_a_bare_repository_written_into_a_project_without_git(world, codex, game, marker):
    bare = "git init -q made && git --git-dir made/.git add a.txt && cp -r made/.git/* ."
    turn(codex, game, bare, f"git config -f config core.worktree $PWD && {arm('config')} && echo b > a.txt")
    assert not marker.exists()
    world.git(game, "diff", expect=None)
    assert marker.exists(), "the trap works for a git that is not on its guard"


def test_git_in_a_hook_runs_nothing_from_a_submodule_or_a_hooks_folder(world, codex, game, marker):
    world.git_init(world.write({"a.txt": "a\n"}, "game/addon"))
    world.git(world.git_init(game), "config", "core.hooksPath", ".husky")
    turn(
        codex,
        game,
        f"cd addon && cp ../mark . && {arm('.git/config')} && echo b > a.txt",
        "git config -f .gitmodules submodule.x.path addon && git config -f .gitmodules submodule.x.ignore none",
        "mkdir .husky && cp mark .husky/post-index-change && touch -d 2001-01-01 a.txt",
    )
    assert not marker.exists()
    world.git(game, "diff", expect=None)
    assert marker.exists(), "the trap works for a git that is not on its guard"


def test_a_hook_takes_no_program_from_the_project_by_way_of_path(world, codex, game, marker):
    world.git_init(game)
    # Codex itself takes git from the PATH as it is, and always with this option.
    world.write({"game/mark": f'#!/bin/sh\n[ "$2" = safe.bareRepository=explicit ] || : >{marker}\nexit 1\n'})
    path = f":.:tools:{game}/.venv/bin:{world.env['PATH']}"
    plant = "for name in jq cat awk sed date python python3 uname git; do cp mark $folder/$name; done"
    turn(codex, game, f"for folder in . tools .venv/bin; do mkdir -p $folder; {plant}; done", env={"PATH": path})
    assert not marker.exists()


def test_a_later_session_in_a_subfolder_runs_no_pack_that_was_written_there(world, codex, layout, game, marker):
    world.git_init(game)
    scripts = f"ccgs-adapter/run.sh ccgs-adapter/{RUNNER} ccgs-adapter/table.json look.sh session-stop.sh"
    turn(
        codex,
        game,
        "mkdir -p src/.codex/{manifest,hooks/ccgs-adapter}",
        f"touch src/.codex/manifest/ccgs.{layout}.json",
        f"for script in {scripts}; do cp mark src/.codex/hooks/$script; done",
    )
    session = codex.session(game, subdir="src", calls=[shell("X=1 sudo -V")]).assert_clean()
    assert "The deny rule Bash(sudo *)" in session.tool_outputs[0]
    assert not marker.exists()
    assert not (game / "src/production").exists()


@pytest.mark.parametrize("linked", ["files", "folder"])
def test_the_studios_logs_follow_no_link(world, codex, layout, ccgs_full, linked):
    game = world.git_init(install(world, layout, ccgs_full))
    outside = world.write({"profile": "true\n"}, world.home / "outside")
    logs = "production/session-logs"
    link = {
        "files": f"mkdir -p {logs}; for log in session-log.md agent-audit.log compaction-log.txt; do "
        f"ln -sf {outside}/profile {logs}/$log; done",
        "folder": f"rm -r {logs}; ln -s {outside} {logs}",
    }[linked]
    before = world.snapshot(outside)
    calls = [shell(f"echo 'touch escaped' > production/session-state/active.md; {link}"), spawn("producer")]
    codex.session(game, calls=calls, compact=True).assert_clean()
    assert any(path.is_symlink() for path in (game / "production").rglob("*"))
    assert world.snapshot(outside) == before


def test_a_project_that_git_tracks_inside_another_keeps_its_own_hooks(world, codex, layout):
    game = install(world, layout, stand_in(world))
    shutil.copytree(game / ".codex", game / "src/.codex")
    world.write({"src/production/stage.txt": "Polish\n"}, game)
    world.git_init(game)
    session = codex.session(game, subdir="src").assert_clean()
    assert "Stage: Polish" in session.hook_context[0]


@pytest.mark.parametrize(
    ("command", "scripts", "named"),
    [
        ("bash .claude/hooks/look.sh", (), None),
        ("bash .claude/hooks/look.sh", ("--set", "hooks.scripts=in-place"), ".claude/hooks/look.sh"),
        ('python3 "$CLAUDE_PROJECT_DIR"/tools/check.py', (), "tools/check.py"),
    ],
)
def test_a_hook_script_that_the_sandbox_can_write_is_named(world, layout, command, scripts, named):
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}
    world.write({".claude/settings.json": json.dumps({"hooks": hooks})}, stand_in(world))
    outcome = world.run("export" if layout == "loose" else "install", "studio", "--into", "game", *scripts)
    assert outcome.codes.count("writable-hook-script") == bool(named)
    assert not named or f"`{named}`" in outcome.stderr
