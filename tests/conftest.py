import os

import pytest

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["XDG_DATA_HOME"] = os.environ["XDG_DATA_DIRS"] = os.devnull  # no packs of the user's

from edgeread import Reader
from export import demo

collect_ignore = ["test_dev_floors.py"]  # it needs public photos, and runs only when named


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so a skip there is a fault."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def reader():
    return Reader()


@pytest.fixture(scope="session")
def photo():
    """A sign that says scenes.LIBRARY, on a brick wall."""
    return demo.filmed(demo.street(), 0, 0)


@pytest.fixture
def photo_file(photo, tmp_path):
    photo.save(tmp_path / "sign.png", compress_level=1)
    return tmp_path / "sign.png"
