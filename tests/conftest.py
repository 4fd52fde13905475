import gc
import os
from pathlib import Path

import pytest
from django.utils import translation
from hypothesis import settings

from tests.study import Study

gc.set_threshold(50_000)  # at its default, the collector takes a seventh of the tests' time
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


def folder_from(variable):
    if not os.environ.get(variable):
        pytest.skip(f"${variable} does not name a folder")
    return Path(os.environ[variable]).resolve()


@pytest.fixture(scope="session")
def corpora():
    """The public corpora."""
    return folder_from("SATZWERK_CORPORA")


@pytest.fixture(scope="session")
def samples():
    """Sample files as other tools write them."""
    return folder_from("SATZWERK_SAMPLES")


@pytest.fixture(autouse=True)
def english():
    """A request leaves its language active in the thread, where the next test would find it."""
    yield
    translation.deactivate()


@pytest.fixture
def study(db):
    """An empty project with its fixed cast."""
    return Study()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_if_skipped((yield))


def fail_if_skipped(report):
    """Where everything is installed, a skip can only hide a fault."""
    if report.skipped and os.environ.get("SATZWERK_NO_SKIPS"):
        report.outcome = "failed"
    return report
