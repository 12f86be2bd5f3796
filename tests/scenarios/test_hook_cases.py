"""The hook cases in tests/fixtures/cases, held to their expected.md, and where a hook's script may live."""

import json
import shutil

import pytest

from harness import add_file, patch, shell
from harness.cases import copy_case
from harness.exporting import append
from harness.hooks import LAYOUTS, deliver

pytestmark = pytest.mark.parametrize("layout", LAYOUTS)

GAME = "my game"
MOTTO = "Motto: TIDE-TABLE-41"
SCRIPT = ".claude/hooks/motto.sh"
IN_PLACE = {"ccgs-pack.toml": '[pack]\nname = "tides"\n[hooks]\nscripts = "in-place"\n'}


@pytest.fixture
def motto(world):
    """The case hook-uses-project-dir, with a space in the project's name."""
    copy_case(world, "hook-uses-project-dir")
    (world.path / "project").rename(world.path / GAME)


def context(codex, subdir="."):
    return [text.strip() for text in codex.session(GAME, subdir=subdir).assert_clean().hook_context]


@pytest.mark.usefixtures("either_way")
def test_edit_hook_reads_file_path(world, codex, layout):
    copy_case(world, "edit-hook-reads-file-path")
    project = world.git_init(GAME)
    deliver(world, layout, "source", GAME)
    both = "*** Begin Patch\n*** Add File: notes/a.txt\n+one\n*** Add File: frozen/b.txt\n+two\n*** End Patch"
    calls = [patch(both), shell("test -e notes/a.txt || echo ABSENT"), add_file("notes/a.txt", "see /frozen/")]
    refusal, between, _ = codex.session(project, calls=calls).assert_clean().tool_outputs
    assert "FROZEN-FILE b.txt" in refusal
    assert "ABSENT" in between
    assert not (project / "frozen").exists()
    assert world.read(project / "notes/a.txt") == "see /frozen/\n"


@pytest.mark.usefixtures("either_way")
def test_guard_hook_answers_ask(world, codex, layout):
    copy_case(world, "guard-hook-answers-ask")
    project = world.git_init(GAME)
    deliver(world, layout, "source", GAME)
    session = codex.session(project, calls=[shell("touch launched.txt"), shell("touch other.txt")]).assert_clean()
    assert "CONFIRM-LAUNCH" in session.tool_outputs[0]
    assert not (project / "launched.txt").exists()
    assert (project / "other.txt").exists()


def test_hook_uses_project_dir(world, codex, layout, motto):
    world.git_init(GAME)
    deliver(world, layout, "source", GAME)
    assert context(codex) == [MOTTO]
    assert context(codex, "src/deep") == [MOTTO]


def test_a_project_without_git(world, codex, layout, motto):
    deliver(world, layout, "source", GAME)
    assert context(codex) == [MOTTO]
    # Without git, Codex looks for no `.codex/` above the session's folder until it is told what marks a project.
    assert context(codex, "src/deep") == []
    marked = codex.session(GAME, subdir="src/deep", settings=['project_root_markers=[".codex"]']).assert_clean()
    assert [text.strip() for text in marked.hook_context] == [MOTTO]


def test_in_place_runs_the_projects_one_copy(world, codex, layout, motto):
    shutil.copytree(world.path / "source", world.path / GAME, dirs_exist_ok=True)
    project = world.git_init(world.write(IN_PLACE, GAME))
    original = world.snapshot(project / ".claude")
    installed = deliver(world, layout, GAME, GAME)
    assert world.snapshot(project / ".claude") == original
    assert not list(installed.rglob("motto.sh"))
    append(world, project / SCRIPT, "echo audited\n")
    assert context(codex, "src/deep") == [f"{MOTTO}\naudited"]


def test_in_place_tells_a_project_that_lacks_the_script(world, codex, layout, motto):
    world.write(IN_PLACE, "source")
    project = world.git_init(GAME)
    deliver(world, layout, "source", GAME)
    assert not (project / ".claude").exists()
    (run,) = codex.session(GAME).assert_clean().hook_runs
    (notice,) = [entry["text"] for entry in run["entries"] if entry["kind"] == "warning"]
    assert "status 127" in notice
    assert SCRIPT in notice


def test_a_hook_that_imports_its_neighbour_writes_nothing_beside_it(world, codex, layout):
    hook = {"type": "command", "command": "python3 .claude/hooks/guard.py"}
    files = {
        ".claude/settings.json": json.dumps({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [hook]}]}}),
        ".claude/hooks/guard.py": "import sys\nfrom words import NO\nprint(NO, file=sys.stderr)\nsys.exit(2)\n",
        ".claude/hooks/words.py": 'NO = "NOT-TODAY"\n',
    }
    world.write(files, "source")
    world.git_init(GAME)
    installed = deliver(world, layout, "source", GAME)
    before = world.snapshot(installed)
    session = codex.session(GAME, calls=[shell("true"), shell("true")]).assert_clean()
    assert ["NOT-TODAY" in output for output in session.tool_outputs] == [True, True]
    assert world.snapshot(installed) == before
