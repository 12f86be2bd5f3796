"""Fixtures for scenarios, which drive the real binary and the real Codex."""

import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import REPO, Codex, World
from harness.browser import Browser
from harness.network import enter_private_network
from harness.skips import NO_CHECKOUT, OnlyKnownSkips
from harness.world import REAL_CODEX

SHARED = Path(os.environ.get("CCGS_SHARED") or REPO.parent / "shared").absolute()
CORPUS = SHARED / "corpus/ccgs-1.0.0-data.tar.gz"
CHECKOUT = os.environ.get("CCGS_SOURCE")


def pytest_configure(config):
    if os.environ.get("CI") == "true" and CORPUS.exists():
        config.pluginmanager.register(OnlyKnownSkips())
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


@pytest.fixture(scope="session")
def remove_later():
    """Deleting a folder can wait seconds for the disk, so the next test does not wait for it."""
    with ThreadPoolExecutor(max_workers=2) as pool:
        yield lambda folder: pool.submit(_remove, folder)


@pytest.fixture
def world(request, remove_later):
    """A fresh World. That of a failed test stays on disk."""
    root = _scratch_folder()
    print(f"world: {root}")
    failures = request.session.testsfailed
    with World(root).without_plugin_sync() as made:
        yield made
    if request.session.testsfailed == failures:
        remove_later(root)


@pytest.fixture
def codex(world):
    assert REAL_CODEX.exists(), f"no Codex at {REAL_CODEX}: run scripts/test, or set CODEX_BIN to its path"
    return Codex(world)


@pytest.fixture(scope="session")
def ccgs_full():
    """A repository of CCGS with the tag v1.0.0. Tests share it, so copy it to change it.

    It is the checkout that CCGS_SOURCE names, or else the corpus with our own scripts in place of those it lacks.
    """
    if CHECKOUT:
        yield Path(CHECKOUT).resolve(strict=True)
        return
    if not CORPUS.exists():
        pytest.skip(f"no CCGS: set CCGS_SOURCE to a clone, or CCGS_SHARED to a folder with corpus/{CORPUS.name}")
    maker = World(_scratch_folder())
    maker.exec("tar", "-xzf", CORPUS, "--no-same-owner", "--no-same-permissions")
    shutil.copytree(REPO / "tests/fixtures/ccgs-scripts/.claude", maker.path / "ccgs/.claude", dirs_exist_ok=True)
    maker.git(maker.git_init("ccgs"), "tag", "v1.0.0")
    yield maker.path / "ccgs"
    _remove(maker.root)


@pytest.fixture(scope="session")
def ccgs_converted(ccgs_full):
    """A folder with CCGS exported to `game` and built to `dist`. Tests share it, so copy it to change it."""
    maker = World(_scratch_folder())
    maker.run("export", ccgs_full, "--into", "game")
    maker.run("build", ccgs_full, "--out", "dist")
    yield maker.path
    _remove(maker.root)


@pytest.fixture(scope="session")
def ccgs_checkout():
    """CCGS with its own scripts, for a test of what they do."""
    if not CHECKOUT:
        pytest.skip(NO_CHECKOUT)
    return Path(CHECKOUT).resolve(strict=True)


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


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    started = Browser(tmp_path_factory.mktemp("chromium"))
    yield started
    started.close()


@pytest.fixture(params=["direct", "in-exec"])
def either_way(request, codex):
    """Runs a test twice: the model calls each tool directly, and then from inside `exec`, as current models do."""
    codex.calls_from_scripts = request.param == "in-exec"
