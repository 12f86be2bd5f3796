"""Fixtures for scenarios, which drive the real binary and the real Codex."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import REPO, Codex, World
from harness.network import enter_private_network
from harness.world import REAL_CODEX

SHARED = Path(os.environ.get("CCGS_SHARED") or REPO.parent / "shared").absolute()


def pytest_configure(config):
    is_worker = hasattr(config, "workerinput")  # xdist's workers inherit the namespace
    if not is_worker and not enter_private_network():
        notice = "this machine allows no network namespace, so only its settings keep Codex offline"
        config.issue_config_time_warning(pytest.PytestWarning(notice), stacklevel=2)


def _scratch_folder():
    # Not /tmp, which Codex's sandbox leaves writable, and not this repository, which Codex would take for the project.
    return Path(tempfile.mkdtemp(prefix="ccgs-pack-test-", dir=os.environ.get("CCGS_TEST_DIR", "/var/tmp"))).resolve()


def _remove(folder):
    subprocess.run(["chmod", "-R", "u+rwX", folder], capture_output=True, check=False)
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def world(request):
    """A fresh World. That of a failed test stays on disk."""
    root = _scratch_folder()
    print(f"world: {root}")
    failures = request.session.testsfailed
    with World(root).without_plugin_sync() as made:
        yield made
    if request.session.testsfailed == failures:
        _remove(root)


@pytest.fixture
def codex(world):
    assert REAL_CODEX.exists(), f"no Codex at {REAL_CODEX}: run scripts/test, or set CODEX_BIN to its path"
    return Codex(world)


@pytest.fixture(scope="session")
def ccgs_corpus():
    """The data files of CCGS 1.0.0. Tests share the folder, so copy it to change it."""
    archive = SHARED / "corpus/ccgs-1.0.0-data.tar.gz"
    if not archive.exists():
        pytest.skip("no CCGS corpus: set CCGS_SHARED to a folder with corpus/ccgs-1.0.0-data.tar.gz")
    root = _scratch_folder()
    subprocess.run(["tar", "-xzf", archive, "-C", root], check=True)
    yield root / "ccgs"
    _remove(root)


@pytest.fixture(scope="session")
def ccgs_full():
    """A full checkout of CCGS. It is the developer's own, so copy it to change it."""
    if not os.environ.get("CCGS_SOURCE"):
        pytest.skip("no CCGS checkout: set CCGS_SOURCE to a clone of Claude-Code-Game-Studios")
    return Path(os.environ["CCGS_SOURCE"]).resolve(strict=True)


@pytest.fixture(scope="session")
def shared_cases():
    """Cases kept outside the repository. One that the product has come to pass gets a copy and a test here."""
    if not (SHARED / "cases").is_dir():
        pytest.skip("no shared cases: set CCGS_SHARED to a folder with cases/")
    return SHARED / "cases"


@pytest.fixture(scope="session")
def shared_tool():
    """Gives the path of an independent checker, by name."""

    def find(name):
        if not (SHARED / "tools" / name).exists():
            pytest.skip(f"no {name}: set CCGS_SHARED to a folder with tools/{name}")
        return SHARED / "tools" / name

    return find
