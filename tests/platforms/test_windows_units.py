"""Runs the unit tests that were built for Windows."""

import pytest

from harness import REPO
from machines import WINE_HOME

# Wine makes no links, and Windows has no modes.
LEFT_OUT = ["KeepsPermissions*", "NeverLeavesTheRoot*", "WritesThroughALink*", "TouchesNothing*", "FollowsNoLink*"]


@pytest.mark.skipif(not WINE_HOME, reason="scripts/test-platforms builds them")
def test_os_transactions_and_archives(world):
    skipped = ":".join(f"Transaction.{name}" for name in LEFT_OUT)
    program = REPO / "build/cross/win32-x64/windows-tests.exe"
    assert "[  PASSED  ]" in world.exec(program, f"--gtest_filter=-{skipped}", "--gtest_brief=1", cwd=REPO).stdout
