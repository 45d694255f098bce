import os

import pytest

from tests.support.registries import serving
from tests.support.submissions import write_folder


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    """Tests give one name and version to different packages."""
    monkeypatch.setenv("REFEREE_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def index(tmp_path, monkeypatch):
    """A Python registry, which only pip's settings name."""
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_"))]:
        monkeypatch.delenv(name)
    with serving(tmp_path / "index") as server:
        settings = f"[global]\nindex-url = {server.url}\nextra-index-url =\nfind-links =\n"
        write_folder(tmp_path, {"pip.conf": settings})
        monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
        yield server


@pytest.fixture
def listener(tmp_path):
    """Somewhere else on the network, which nothing may reach."""
    with serving(tmp_path / "elsewhere") as server:
        yield server
        assert server.asked == []
