"""Work that is done again whenever the results change, within a share of one core.

So a small arena's pages are a second behind play, and a large one leaves the cores to bots. It is
all one thread: a long refresh stops between its reads, and lets the urgent ones have their turn.
"""

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from pathlib import Path
from time import monotonic, process_time, sleep
from typing import NoReturn

from referee.match.game_record import GameRecord
from referee.match.tally import SeatTally
from referee.results.results import Results
from referee.results.store.database import FILE_NAME
from referee.results.store.reader import Store
from referee.text import printable

_POLL_SECONDS = 0.25
_RETRY_SECONDS = 5
_SPRINT_SECONDS = 2  # of processor time, after which a long refresh slows to a fifth of a core


@dataclass
class Refresh:
    work: Callable[[Results], bool | None]  # true if it has left some for its next turn
    share: float  # of a core, in the long run
    longest_rest: float = inf
    _done: object = None  # the stamp of the results that it last saw
    _due: float = 0
    _told: str = ""

    def do_if_due(self, folder: Path, opened: Callable[[Path], Store] = Store) -> None:
        if monotonic() < self._due or (stamp := _stamp(folder)) == self._done:
            return
        sleep(_POLL_SECONDS)  # for the commit that changed the stamp to end
        began, used = monotonic(), process_time()
        try:
            with opened(folder) as store:
                unfinished = store.runs() and self.work(Results(store))
        except Exception as error:  # one refresh's trouble must not stop the others
            if self._told != (told := printable(repr(error))):
                print(f"warning: Some pages are not being updated: {told}", file=sys.stderr)
            self._told, self._due = told, monotonic() + _RETRY_SECONDS
        else:
            rested = began + (process_time() - used) / self.share
            self._done = None if unfinished else stamp
            self._due = min(rested, monotonic() + self.longest_rest)


class _Unhurried(Store):
    def __init__(self, folder: Path, urgent: Sequence[Refresh]) -> None:
        super().__init__(folder)
        self._urgent = urgent
        self._next_pause = process_time() + _SPRINT_SECONDS

    def _pause(self) -> None:
        if process_time() > self._next_pause:
            sleep(_POLL_SECONDS)
            for refresh in self._urgent:
                refresh.do_if_due(self.folder)
            self._next_pause = process_time() + _POLL_SECONDS / 4

    def tallies(self, match: str) -> list[SeatTally] | None:
        self._pause()
        return super().tallies(match)

    def games(self, match: str, numbers: Iterable[int] | None = None) -> list[GameRecord]:
        self._pause()
        return super().games(match, numbers)

    def source(self, digest: str) -> bytes:
        self._pause()
        return super().source(digest)


def keep_refreshing(folder: Path, urgent: Sequence[Refresh], long: Sequence[Refresh]) -> NoReturn:
    while True:
        for slow in long:
            for refresh in urgent:
                refresh.do_if_due(folder)
            slow.do_if_due(folder, lambda folder: _Unhurried(folder, urgent))
        sleep(_POLL_SECONDS)


def _stamp(folder: Path) -> list[tuple[int, int]]:
    """It changes whenever the results do."""
    stamps = []
    for name in (FILE_NAME, f"{FILE_NAME}-wal"):
        with suppress(FileNotFoundError):
            stat = (folder / name).stat()
            stamps.append((stat.st_mtime_ns, stat.st_size))
    return stamps
