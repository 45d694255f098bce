import os

import pytest

from tests.support import systems


@pytest.fixture(scope="session")
def macos(tmp_path_factory):
    return systems.macos(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def windows(tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    return systems.windows((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "wine")


@pytest.fixture(params=["macos", "windows"])
def elsewhere(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def folder(tmp_path):
    (awkward := tmp_path / "Päivi's työt").mkdir()
    return awkward
