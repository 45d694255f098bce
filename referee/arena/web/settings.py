"""What the web process is started with. Whoever starts it need not import the web's packages."""

from dataclasses import dataclass
from pathlib import Path

from referee.arena.trouble import Trouble
from referee.tournament.config.arena import ArenaOptions


@dataclass(frozen=True)
class SiteSettings:
    results: Path
    name: str
    options: ArenaOptions
    listener: int  # the descriptor of a listening socket
    trouble: Trouble
