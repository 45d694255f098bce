import pytest

from referee.bots.sample_bots import sample_folders
from tests.support.submissions import write_folder


@pytest.fixture(scope="session")
def variant(tmp_path_factory):
    """Writes a copy of a sample in which each key of `changes` is replaced with its value."""

    def write(changes, sample="honest"):
        folder = sample_folders()[sample]
        files = {path.name: path.read_text() for path in folder.iterdir() if path.is_file()}
        for old, new in changes.items():
            (name,) = [name for name, text in files.items() if old in text]
            files[name] = files[name].replace(old, new)
        return write_folder(tmp_path_factory.mktemp("variant") / "mine", files)

    return write
