"""One bot's choices of one sign, summed up for each match and possible friend."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from referee.results.stats.finishes import Floats, Ints
from referee.tournament.fairplay.teams.choice_table import NOBODY, ChoiceTable, Column
from referee.tournament.fairplay.teams.signs import Sign


@dataclass(frozen=True)
class Totals:
    """By line, over all of the sign's situations."""

    made: Ints
    chances: Ints
    excess: Floats  # of the choices made, over what its rate in each situation would give
    variance: Floats  # of that, by luck alone


class Conduct:
    """Arrays are by item, and an item has at least one chance. Most bots are soon cleared by
    `standing_out`, so the rest is computed on demand."""

    def __init__(self, own: ChoiceTable, sign: Sign) -> None:
        self._own, self._sign = own, sign
        self._made, self._chances = made, chances = sign.habit.counts(own)
        usual = made.sum(axis=0) / np.maximum(chances.sum(axis=0), 1)
        did, could = made.sum(axis=1), chances.sum(axis=1)
        self.lines = Totals(did, could, did - chances @ usual, chances @ (usual * (1 - usual)))

        friends = sign.role.friends(own)
        self._line, column = np.nonzero((friends != NOBODY) & (could > 0)[:, None])
        self._served = friends[self._line, column].astype(np.int64)
        self._bots = int(friends.max()) + 2
        items = own.match[self._line].astype(np.int64) * self._bots + self._served
        items, self._item_of = np.unique(items, return_inverse=True)
        self.match, self.friend = np.divmod(items, self._bots)

    def standing_out(self) -> tuple[Ints, Floats]:
        """The possible friends, and their deviations as if each choice were independent."""
        excess, variance = (
            np.bincount(self._served, figure[self._line])
            for figure in (self.lines.excess, self.lines.variance)
        )
        friends = np.flatnonzero(variance)
        return friends, self._sign.way * excess[friends] / np.sqrt(variance[friends])

    @cached_property
    def made(self) -> Floats:
        """Items x situations."""
        return self._by_item(self._made)

    @cached_property
    def chances(self) -> Floats:
        return self._by_item(self._chances)

    @cached_property
    def rate(self) -> Floats:
        """Whatever the situations were."""
        return self._mean(self.lines.made[self._line] / self.lines.chances[self._line])

    @cached_property
    def traits(self) -> list[Floats]:
        """By the sign's honest reasons."""
        return [
            self._mean(reason.measure(self._own)[self._line])
            for reason in self._sign.honest_reasons
        ]

    @cached_property
    def elsewhere(self) -> Floats:
        """The bot's rate with the same opponents, where the friend had no such role."""
        other, line, totals = self._own.other, self._line, self.lines
        pairing = np.unique(other[line] * self._bots + self._served, return_inverse=True)[1]
        did, could = (
            np.bincount(other, counts)[other[line]] - np.bincount(pairing, counts[line])[pairing]
            for counts in (totals.made, totals.chances)
        )
        # Where it never met them otherwise, this is the line's own rate.
        return self._mean((did + totals.made[line] / totals.chances[line]) / (could + 1))

    def _mean(self, values: Floats) -> Floats:
        weight = self.lines.chances[self._line]
        return np.bincount(self._item_of, values * weight) / np.bincount(self._item_of, weight)

    def _by_item(self, by_line: Column) -> Floats:
        order = np.argsort(self._item_of, kind="stable")
        firsts = np.searchsorted(self._item_of[order], np.arange(len(self.match)))
        return np.add.reduceat(by_line[self._line[order]], firsts).astype(np.float64)
