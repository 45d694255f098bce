"""The files that `referee init` and `referee new-bot` write."""

import os
from collections.abc import Iterable
from pathlib import Path

from referee.bots.entries.source import read_source
from referee.bots.sample_bots import sample_folders
from referee.errors import UsageError

_CONFIG = """\
# Run with: referee tournament tournament.yaml
# Only `bots` is required. Paths are relative to this file.

bots:
  - bots/*            # every folder, source file or zip in bots/ is an entry
  - sample: random
  - sample: bluffer
  - sample: sceptic
  - sample: counter

precision: 50         # play until every rating is sure to within this many points,
rounds: 10            # but for no more rounds than this,
max_matches: 500      # of at most this many matches each

# The defaults:
# rules: contest
# table_sizes: [3, 4, 5]
# games_per_match: 30
# limits: {decision: 100ms, bank: 2s, memory: 512MB}
"""


def write_starter(folder: Path) -> Path:
    """Returns the config's path. Nothing that exists is overwritten."""
    config, bot = folder / "tournament.yaml", folder / "bots" / "my-bot"
    _check_room(folder, [config, bot])
    copy_sample("honest", bot)
    config.write_text(_CONFIG, encoding="utf-8")
    return config


def copy_sample(name: str, folder: Path) -> list[Path]:
    """Returns the files that it wrote. Nothing that exists is overwritten."""
    source = read_source(sample_folders()[name])
    files = {folder / relative: file for relative, file in source.files.items()}
    _check_room(folder, files)
    for path, file in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file.content)
    return list(files)


def _check_room(folder: Path, paths: Iterable[Path]) -> None:
    for place in (folder, *folder.parents):
        if os.path.lexists(place) and not place.is_dir():
            raise UsageError(f"{place} is a file. Give the name of a folder.")
    for path in paths:
        if os.path.lexists(path):
            raise UsageError(f"{path} exists already, and was left alone. Choose another folder.")
