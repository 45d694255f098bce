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

from referee.arena.showing import Showing
from referee.match.game_record import GameRecord
from referee.match.result import SeatedMatch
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

    def do_if_due(self, showing: Showing, opened: Callable[[Path], Store] = Store) -> None:
        if monotonic() < self._due or (stamp := _stamp(showing)) == self._done:
            return
        sleep(_POLL_SECONDS)  # for the commit that changed the stamp to end
        began, used = monotonic(), process_time()
        try:
            with opened(showing.folder) as store:
                unfinished = store.runs() and self.work(showing.results(store))
        except Exception as error:  # one refresh's trouble must not stop the others
            if self._told != (told := printable(repr(error))):
                print(f"warning: Some pages are not being updated: {told}", file=sys.stderr)
            self._told, self._due = told, monotonic() + _RETRY_SECONDS
        else:
            rested = began + (process_time() - used) / self.share
            self._done = None if unfinished else stamp
            self._due = min(rested, monotonic() + self.longest_rest)


class _Unhurried(Store):
    def __init__(self, showing: Showing, urgent: Sequence[Refresh]) -> None:
        super().__init__(showing.folder)
        self._shown, self._urgent = showing, urgent
        self._next_pause = process_time() + _SPRINT_SECONDS

    def _pause(self) -> None:
        if process_time() > self._next_pause:
            sleep(_POLL_SECONDS)
            for refresh in self._urgent:
                refresh.do_if_due(self._shown)
            self._next_pause = process_time() + _POLL_SECONDS / 4

    def tallies(self, match: str) -> list[SeatTally] | None:
        self._pause()
        return super().tallies(match)

    def seating(self, match: str) -> SeatedMatch | None:
        self._pause()
        return super().seating(match)

    def games(self, match: str, numbers: Iterable[int] | None = None) -> list[GameRecord]:
        self._pause()
        return super().games(match, numbers)

    def source(self, digest: str) -> bytes:
        self._pause()
        return super().source(digest)


def keep_refreshing(
    showing: Showing, urgent: Sequence[Refresh], long: Sequence[Refresh]
) -> NoReturn:
    while True:
        for slow in long:
            for refresh in urgent:
                refresh.do_if_due(showing)
            slow.do_if_due(showing, lambda _: _Unhurried(showing, urgent))
        sleep(_POLL_SECONDS)


def _stamp(showing: Showing) -> list[tuple[int, int]]:
    """It changes whenever the results do, or the register, which has the organiser's orders."""
    stamps, register = [], showing.register
    for path in (showing.folder / FILE_NAME, register.folder / register.file_name):
        for each in (path, Path(f"{path}-wal")):
            with suppress(FileNotFoundError):
                stat = each.stat()
                stamps.append((stat.st_mtime_ns, stat.st_size))
    return stamps
