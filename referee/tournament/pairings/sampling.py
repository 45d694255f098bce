"""A sample of a round robin's matches, drawn one at a time.

Most of a rating's error comes from whom the bot happened to meet, and above all from whom it played
after. So each match is built round the bot that has played least, from those that have followed and
met each other least. That keeps the sample even wherever it ends, and evens out whatever was played
before. Owners are kept apart, and no match comes twice in a round.

A bot with a larger *share* is given more matches: a match counts as 1/share of one here, by the
largest share at its table. All arithmetic is in whole numbers, so every machine draws the same.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from referee.tournament.pairings.owners import Owners
from referee.tournament.pairings.random_stream import Ints, RandomStream
from referee.tournament.pairings.seating import ORDERS, Seating, seating_of

Mask = NDArray[np.bool_]

ONE_MATCH = 16  # which every share divides

# What it costs to seat one bot after another, for each time that it has met, followed or preceded
# that one, as those weigh in real games: to play before a bot partly makes up for playing after it.
_MET, _FOLLOWED, _PRECEDED = 2, 6, -3
_BUSY = 24  # and for each match that it has played more than most
_SAME_SIZE, _OTHER_SIZE = 3, 2  # how much a past table counts
_MOST_BUSY = 3 * ONE_MATCH  # or a newcomer would be worth any repetition
_LUCK = 8  # decides between equals
_NEVER = 2**40
_BEAM = 12  # partly filled tables that the search keeps


class Sample:
    def __init__(
        self, names: Sequence[str], field: Owners, stream: RandomStream, shares: Sequence[int]
    ) -> None:
        self._names, self._field, self._stream, self._shares = names, field, stream, shares
        self.matches: set[tuple[int, Seating]] = set()
        # By table size, then by bot.
        self._loads = np.zeros((len(ORDERS), field.bots), np.int64)
        self._met = np.stack([np.where(field.may_meet, 0, _NEVER)] * len(ORDERS))
        self._followed = np.zeros_like(self._met)

    def loads(self, players: int) -> Ints:
        """Each bot's matches at that size, in which one is `ONE_MATCH`."""
        loads: Ints = self._loads[players - min(ORDERS)]
        return loads

    def add(self, round: int, seating: Seating) -> None:
        self.matches.add((round, seating))
        size, seats = len(seating) - min(ORDERS), np.array(seating)
        weight = ONE_MATCH // max(self._shares[bot] for bot in seating)
        by_size = np.full((len(ORDERS), 1), weight * _OTHER_SIZE)
        by_size[size] = weight * _SAME_SIZE
        self._loads[size, seats] += weight
        self._met[:, seats[:, None], seats] += _MET * by_size[:, None]
        following = np.array([*seating[1:], seating[0]])
        self._followed[:, seats, following] += _FOLLOWED * by_size
        self._followed[:, following, seats] += _PRECEDED * by_size

    def draw(self, round: int, players: int, hosts: Mask, guests: Mask | None = None) -> Seating:
        """Adds a match for the idlest of the `hosts`, with as many `guests` as it can seat.

        It is empty if they have no match left to play in this round.
        """
        loads, luck = self.loads(players), self._stream.numbers(self._field.bots)
        busy = np.clip(loads - np.median(loads).astype(np.int64), -_MOST_BUSY, _MOST_BUSY)
        costs = _BUSY * busy + luck % _LUCK
        costs[loads == 0] -= _NEVER >> 16  # a rare size has just enough seats for all
        if guests is not None:
            costs[guests] -= _NEVER >> 8
        queue = np.lexsort((luck, self._loads.sum(axis=0), loads))
        for host in queue[hosts[queue]]:
            beam = _BEAM
            while True:
                seating, exhaustive = self._search(round, players, host, costs, beam)
                if seating:
                    self.add(round, seating)
                    return seating
                if exhaustive:
                    break
                beam *= 8
        return ()

    def _search(
        self, round: int, players: int, host: int, costs: Ints, beam: int
    ) -> tuple[Seating, bool]:
        """Fills the table seat by seat, keeping the `beam` cheapest ways. And were those all?"""
        met, followed = self._met[players - min(ORDERS)], self._followed[players - min(ORDERS)]
        tables, spent, exhaustive = np.array([[host]]), np.zeros(1, np.int64), True
        for seat in range(1, players):
            ways = spent[:, None] + costs + met[tables].sum(axis=1) + followed[tables[:, -1]]
            if last := seat == players - 1:
                ways += followed[:, host]
            allowed = np.flatnonzero(ways < _NEVER // 2)
            # No two keys are equal, so any way of sorting gives one order.
            keys = ways.ravel()[allowed] * ways.size + allowed
            if len(keys) > (kept := beam * 8 if last else beam):
                keys, exhaustive = np.partition(keys, kept)[:kept], False
            spent, chosen = np.divmod(np.sort(keys), ways.size)
            rows, bots = np.divmod(chosen, len(costs))
            tables = np.concatenate([tables[rows], bots[:, None]], axis=1)
        for circle in tables.tolist():
            seating = seating_of(circle, self._names, round)
            if seating and (round, seating) not in self.matches:
                return seating, exhaustive
        return (), exhaustive
