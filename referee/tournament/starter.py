"""The tournament that `referee init` writes."""

from pathlib import Path

from referee.bots.samples import sample_folders
from referee.bots.source import read_source, unpack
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

# The defaults:
# table_sizes: [3, 4, 5]
# games_per_match: 30
# rounds: 1           # more rounds give narrower intervals
# rules: standard     # or finnish
# limits: {decision: 100ms, bank: 2s, memory: 512MB}
"""


def write_starter(folder: Path) -> Path:
    """Returns the config's path. Nothing that exists is overwritten."""
    config, bot = folder / "tournament.yaml", folder / "bots" / "my-bot"
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Give the name of a folder.")
    for path in (config, bot):
        if path.exists():
            raise UsageError(f"{path} exists already, and was left alone. Choose another folder.")
    unpack(read_source(sample_folders()["honest"]).archive, bot)
    config.write_text(_CONFIG, encoding="utf-8")
    return config
