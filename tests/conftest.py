"""In CI, a test may skip only where it does not apply. It fails if it lacks a package, cgroup or privilege."""
import os

import pytest


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    if report.skipped and os.environ.get("CI") and "does not apply: " not in report.longrepr[2]:
        report.outcome, report.longrepr = "failed", f"CI must be able to run this test. {report.longrepr[2]}"
