"""The batches of a tournament with `precision`. They go by widths, and never by who leads.

A bot's *margin* is how far its interval reaches from its rating. It shrinks with the square root
of the bot's matches, which tells how many more it needs.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from referee.results.plan import Format
from referee.tournament.pairings.round_robin import (
    Match,
    RoundRobin,
    matches_in_a_round,
    plays_whole_rounds,
    round_robin,
)

_FIRST_MATCHES = 4  # for each bot in the field, which seats each about 16 times
_LEAST_GROWTH, _MOST_GROWTH = 1.1, 2.0  # from one batch to the next
_MOST_SHARE = 4


@dataclass(frozen=True)
class Batches:
    names: Sequence[str]
    owners: Sequence[str | None]
    format: Format
    key: bytes

    @property
    def most(self) -> int:
        """The matches that `max_matches` and `rounds` allow."""
        return matches_in_a_round(self.owners, self.format) * self.format.rounds

    def first(
        self, played: Collection[Match] = (), shares: Sequence[int] = (), *, level: bool = True
    ) -> RoundRobin:
        """What was played, with enough more for intervals that can be trusted."""
        wanted = max(_FIRST_MATCHES * len(self.names), len(played))
        if plays_whole_rounds(self.owners, self.format):
            rounds = 1 + max((round for round, _ in played), default=0)
            wanted, shares = rounds * matches_in_a_round(self.owners, self.format), ()
        return self._draw(played, wanted, shares, level=level)

    def after(self, played: RoundRobin, margins: Sequence[float]) -> tuple[RoundRobin, int]:
        """With one more batch; and a guess at the matches that it will take in all."""
        assert self.format.precision
        needs = np.array(played.shares) * (np.array(margins) / self.format.precision) ** 2
        if self.format.baseline in self.names:  # its error is in every interval
            needs[self.names.index(self.format.baseline)] = needs.max()
        shares = np.clip(np.round(needs / max(1, np.median(needs))), 1, _MOST_SHARE)
        if plays_whole_rounds(self.owners, self.format):
            shares[:] = 1
        old, new = played.shares, shares.astype(int).tolist()
        usual = float((needs / shares).max())
        needed = sum(
            max(1, usual * max(new[bot] for bot in seats) / max(old[bot] for bot in seats))
            for _, seats in played.matches
        )
        # Only halfway, since a margin is itself a guess.
        done = len(played.matches)
        wanted = min(max((done + needed) / 2, done * _LEAST_GROWTH), done * _MOST_GROWTH)
        drawn = self._draw(played.matches, ceil(wanted), new, level=False)
        return drawn, max(len(drawn.matches), min(ceil(needed), self.most))

    def _draw(
        self, played: Collection[Match], wanted: int, shares: Sequence[int], *, level: bool
    ) -> RoundRobin:
        field = self.names, self.owners, self.format, self.key
        return round_robin(
            *field, played, wanted=min(wanted, self.most), shares=shares, level=level
        )
