"""Scenarios for the programs in build/release. They run the Windows one with CCGS_WINE, else this machine's."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

import pytest

from harness import REPO, Codex
from machines import WINE_HOME, NativeWorld, WineWorld, wine_server
from release_files import HOST, unpack

CORPUS = Path(os.environ.get("CCGS_SHARED") or REPO.parent / "shared") / "corpus/ccgs-1.0.0-data.tar.gz"


def pytest_configure():
    if sys.platform == "linux":
        from harness.network import enter_private_network

        enter_private_network()


def scratch_folder():
    # Not /tmp, which Codex's sandbox leaves writable.
    parent = os.environ.get("CCGS_TEST_DIR") or (None if os.name == "nt" else "/var/tmp")
    return Path(tempfile.mkdtemp(prefix="ccgs é ", dir=parent)).resolve()


@pytest.fixture(scope="session")
def shared_folder():
    folder = scratch_folder()
    with wine_server() if WINE_HOME else nullcontext():
        yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="session")
def program_for(shared_folder):
    """Gives the released program of a platform."""
    unpacked = {}
    return lambda name: unpacked.get(name) or unpacked.setdefault(name, unpack(name, shared_folder / name))


@pytest.fixture
def world(request, program_for):
    """Its path has a space and a letter outside ASCII. That of a failed test stays on disk."""
    root = scratch_folder()
    print(f"world: {root}")
    failures = request.session.testsfailed
    yield WineWorld(root, program_for("win32-x64")) if WINE_HOME else NativeWorld(root, program_for(HOST))
    if request.session.testsfailed == failures:
        shutil.rmtree(root, ignore_errors=True)


@pytest.fixture
def host(world, program_for):
    """This machine, in the same working folder."""
    made = NativeWorld(world.root / "host", program_for(HOST))
    made.path = world.path
    return made


@pytest.fixture
def windows(world):
    if not world.is_windows:
        pytest.skip("it is about Windows: run it there, or with scripts/test-platforms")
    return world


@pytest.fixture
def codex(world):
    return Codex(world)


@pytest.fixture(scope="session")
def ccgs(shared_folder):
    """A repository of CCGS: CCGS_SOURCE, else the corpus with our scripts, else our own sample of 1.3."""
    if os.environ.get("CCGS_SOURCE"):
        return Path(os.environ["CCGS_SOURCE"]).resolve(strict=True)
    folder = shared_folder / "ccgs"
    if CORPUS.exists():
        shutil.unpack_archive(CORPUS, shared_folder)
    else:
        print(f"no {CORPUS.name} and no CCGS_SOURCE, so our own sample stands in for CCGS")
    sample = REPO / "tests/fixtures" / ("ccgs-scripts" if CORPUS.exists() else "ccgs-1.3")
    shutil.copytree(sample, folder, dirs_exist_ok=True)
    if not CORPUS.exists():
        settings = folder / ".claude/settings.json"
        settings.write_bytes(settings.read_bytes().replace(b'"deny": [', b'"deny": ["Bash(rm -rf *)",'))
    tag = "v1.0.0" if CORPUS.exists() else "v1.3.0"
    for words in (["init", "--quiet"], ["add", "--all"], ["commit", "--quiet", "--message=Start"], ["tag", tag]):
        subprocess.run(
            ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *words], cwd=folder, check=True
        )
    return folder
