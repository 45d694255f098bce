from pathlib import Path

import pytest

from referee.errors import UsageError
from referee.tournament.config.settings import load_config
from tests.support.submissions import write_folder


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Loads text or bytes as `cup.yaml`, beside the three bots in `bots/`."""
    monkeypatch.chdir(tmp_path)
    write_folder(tmp_path, {f"bots/{name}/bot.py": f"# {name}" for name in ("ann", "bo", "cy")})

    def load(content, **options):
        write_folder(tmp_path, {"cup.yaml": content})
        return load_config(Path("cup.yaml"), **options)

    return load


@pytest.fixture
def mistakes(load):
    def mistakes(content):
        with pytest.raises(UsageError) as caught:
            load(content)
        return str(caught.value).split("\n")

    return mistakes
