"""Keeps a test from dropping out of CI unseen. CONTRIBUTING.md lists every reason for a skip."""

import pytest

NO_TREES = "no real trees: set CCGS_TREES to a folder of Claude Code checkouts"
NO_CHECKOUT = "it is about CCGS's own scripts: set CCGS_SOURCE to a clone of Claude-Code-Game-Studios"


class OnlyKnownSkips:
    """A pytest plugin that turns any other skip, of a test or of a whole file, into a failure."""

    KNOWN = (NO_TREES, NO_CHECKOUT)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self):
        self._judge((yield).get_result())

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self):
        self._judge((yield).get_result())

    def _judge(self, report):
        if not report.skipped or hasattr(report, "wasxfail"):
            return
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if reason not in self.KNOWN:
            report.outcome = "failed"
            report.longrepr = f"CI allows only the skips in tests/scenarios/harness/skips.py, and not: {reason}"
