"""The small inputs in tests/fixtures/cases, each with its expected.md."""

import shutil

from .world import REPO

CASES = REPO / "tests/fixtures/cases"


def copy_case(world, name):
    shutil.copytree(CASES / name, world.path, symlinks=True, dirs_exist_ok=True)
