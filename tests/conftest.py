import os
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A background job ignores Ctrl-C, and would hand that on to the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


class SkipWithoutSumo:
    """An import hook: whatever reaches the simulator, by any route, is skipped if SUMO does not load."""

    @staticmethod
    def find_spec(name, *_):
        if name == "drivestyle_tools.simulation.traffic":
            remedy = (
                "run `.venv/bin/pip install '.[simulate]'`; on Debian it needs libgl1 libxrender1 libatomic1"
            )
            pytest.importorskip("libsumo", reason=f"no SUMO: {remedy}", exc_type=ImportError)


sys.meta_path.insert(0, SkipWithoutSumo)


def pytest_addoption(parser):
    parser.addoption("--firefox", action="store_true", help="run only the tests of pages, in Firefox")


def pytest_collection_modifyitems(config, items):
    if config.getoption("firefox"):
        items[:] = [
            item
            for item in items
            if "tab" in item.fixturenames and not item.get_closest_marker("chromium_only")
        ]


@pytest.fixture(scope="session")
def shared():
    """The folder of real recordings, which is not part of the project."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real recordings in ../shared/data are not here: see docs/architecture.md")
    return folder


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"a skip is a failure in CI: {report.longrepr[-1]}"
    return report


pytest_make_collect_report = pytest_runtest_makereport  # whole files can be skipped too
