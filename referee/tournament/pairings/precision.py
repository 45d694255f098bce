"""The batches of a tournament with `precision`. They go by widths, and never by who leads.

A bot's *margin* is how far its interval reaches from its rating. It shrinks with the square root
of the bot's matches, which tells how many more it needs. One that needs far more than the rest gets
a larger *share*. A share never falls: the matches that it brought would then count in full, and the
ratings would lean towards them until the other tables had caught up.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from referee.results.plan import Format
from referee.results.stats.finishes import Floats
from referee.tournament.pairings.round_robin import (
    Match,
    RoundRobin,
    matches_in_a_round,
    plays_whole_rounds,
    round_robin,
)

_FIRST_MATCHES = 4  # for each bot in the field, which seats each about 16 times
_LEAST_GROWTH, _MOST_GROWTH = 1.1, 2.0  # from one batch to the next
_MOST_SHARE = 8
_MOST_NEEDY = 0.2  # of the field. With more, nearly every table would have one of them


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
        tables = [list(seats) for _, seats in played.matches]
        old = shares = np.array(played.shares)
        weights = np.array([1 / old[seats].max() for seats in tables])
        # By bot: how many times as many matches it would need if all had the same share.
        needs = (np.array(margins) / self.format.precision) ** 2
        needs /= _mean_by_bot(tables, weights, weights)
        if self.format.baseline in self.names:  # its error is in every interval
            needs[self.names.index(self.format.baseline)] = needs.max()
        if not (whole_rounds := plays_whole_rounds(self.owners, self.format)):
            usual = max(1, np.quantile(needs, 1 - _MOST_NEEDY))
            doublings = np.log2(np.clip(needs / usual, 1, _MOST_SHARE)).astype(int)
            shares = np.maximum(old, 2**doublings)
        lighter = np.array([1 / shares[seats].max() for seats in tables])
        times = (needs * _mean_by_bot(tables, lighter, weights)).max()
        catching_up = weights / lighter  # the matches that each played one stands for from now on
        done, needed = len(tables), np.maximum(1, times * catching_up).sum()
        # Only halfway, since a margin is itself a guess.
        wanted = min(max((done + needed) / 2, done * _LEAST_GROWTH), done * _MOST_GROWTH)
        wanted = max(wanted, catching_up.sum())
        drawn = self._draw(played.matches, ceil(wanted), shares.tolist(), level=False)
        step = matches_in_a_round(self.owners, self.format) if whole_rounds else 1
        return drawn, max(len(drawn.matches), min(ceil(needed / step) * step, self.most))

    def _draw(
        self, played: Collection[Match], wanted: int, shares: Sequence[int], *, level: bool
    ) -> RoundRobin:
        field = self.names, self.owners, self.format, self.key
        return round_robin(
            *field, played, wanted=min(wanted, self.most), shares=shares, level=level
        )


def _mean_by_bot(tables: list[list[int]], values: Floats, weights: Floats) -> Floats:
    """The weighted mean of the values of its tables."""
    bots, table = np.concatenate(tables), np.repeat(range(len(tables)), list(map(len, tables)))
    return np.bincount(bots, (values * weights)[table]) / np.bincount(bots, weights[table])
