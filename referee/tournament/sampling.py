"""A balanced sample of the sets of one table size, for fields too large to play them all.

The aims, of which each gives way to those before it:
1. No set comes twice in a round, and one owner's bots never meet.
2. The numbers of sets that bots are in, their loads, differ by at most one.
3. Sets that have already been played are kept.
4. Pairs of bots meet equally often.
Loads and meetings count the earlier rounds too, so each round evens out what the last one left.
"""

from collections.abc import Collection, Iterator

import numpy as np
from numpy.typing import NDArray

from referee.tournament.lots import Ints, Lots
from referee.tournament.owners import BotSet, Field, Islands

_PARTNERS = 128  # sets to consider for one exchange of members
_EXCHANGES = 3_000  # tries at evening out meetings; bounds the time that a round takes
_PATIENCE = 200  # tries in a row that gain nothing, before a search is given up


class Sampler:
    """Draws one round after another."""

    def __init__(self, field: Field, players: int, lots: Lots) -> None:
        self._field = field
        self._players = players
        self._lots = lots
        self._loads = np.zeros(field.bots, np.int64)
        self._meetings = np.zeros((field.bots, field.bots), np.int64)
        self._chosen: dict[BotSet, None] = {}  # in this round; a dict, for its fixed order

    def draw(self, wanted: int, played: Collection[BotSet], islands: Islands) -> list[BotSet]:
        """A round of `wanted` sets, which join up `islands` where they can."""
        self._chosen = {}
        self._keep(wanted, sorted(played))
        for members in self._chosen:
            islands.link(members)
        while len(self._chosen) < wanted:
            members = next(self._fresh_sets(islands))
            self._add(members)
            islands.link(members)
        self._even_loads(played)
        self._even_meetings(played)
        return list(self._chosen)

    def _add(self, members: BotSet) -> None:
        self._chosen[members] = None
        self._count(members, 1)

    def _remove(self, members: BotSet) -> None:
        del self._chosen[members]
        self._count(members, -1)

    def _count(self, members: BotSet, change: int) -> None:
        for bot in members:
            self._loads[bot] += change
            for other in members:
                if other != bot:
                    self._meetings[bot, other] += change

    def _keep(self, wanted: int, played: list[BotSet]) -> None:
        """Chooses the played sets, or the most even `wanted` of them."""
        for members in played:
            self._add(members)
        if len(played) <= wanted:
            return
        table = np.array(played)
        kept = np.ones(len(played), bool)

        def pick(among: Ints, sign: int) -> int:
            loads = sign * self._loads[table[among]].sum(axis=1)
            best = among[loads == loads.max()]
            return int(best[self._lots.numbers(1, len(best))[0]])

        def drop_heaviest() -> None:
            row = pick(np.flatnonzero(kept), 1)
            kept[row] = False
            self._remove(played[row])

        for _ in range(len(played) - wanted):
            drop_heaviest()
        # An early drop may have been the wrong one. Taking a set back never makes things worse.
        for _ in range(_EXCHANGES):
            if np.ptp(self._loads) <= 1:
                break
            dropped = np.flatnonzero(~kept)
            row = int(dropped[self._lots.numbers(1, len(dropped))[0]])
            kept[row] = True
            self._add(played[row])
            drop_heaviest()

    def _fresh_sets(self, islands: Islands) -> Iterator[BotSet]:
        """The sets not yet chosen, with the most deserving bots first."""
        luck = self._lots.numbers(self._field.bots)
        island_size = np.bincount(islands.of_bot)[islands.of_bot]

        def complete(seated: list[int], candidates: Ints) -> Iterator[BotSet]:
            if len(seated) == self._players:
                if (members := tuple(sorted(seated))) not in self._chosen:
                    yield members
                return
            met = self._meetings[seated].sum(axis=0)
            linked = (islands.of_bot[seated, None] == islands.of_bot).any(axis=0)
            ranking = np.stack([luck, island_size, met, linked, self._loads])  # the last leads
            queue = candidates[np.lexsort(ranking[:, candidates])]
            for position, bot in enumerate(queue):
                rest = queue[position + 1 :]
                yield from complete([*seated, int(bot)], rest[self._field.may_meet[bot, rest]])

        return complete([], np.arange(self._field.bots))

    def _even_loads(self, played: Collection[BotSet]) -> None:
        """Hands seats from busy bots to idle ones, for as long as owners allow."""
        while np.ptp(self._loads) > 1 and self._hand_over(played):
            pass

    def _hand_over(self, played: Collection[BotSet]) -> bool:
        """Gives one seat to a bot whose load is less by two or more. Says whether it could."""
        sets = list(self._chosen)
        table = np.array(sets)
        is_played = np.array([members in played for members in sets])
        for idle in np.argsort(self._loads, kind="stable").tolist():
            excess = self._loads[table] - self._loads[idle]
            rows, seats = np.nonzero((excess > 1) & self._open_to(idle, table))
            met = self._meetings[idle, table]
            cost = (met.sum(axis=1, keepdims=True) - met)[rows, seats]
            for choice in np.lexsort((cost, is_played[rows], -excess[rows, seats])):
                old = sets[rows[choice]]
                new = _replace(old, old[seats[choice]], idle)
                if new not in self._chosen:
                    self._remove(old)
                    self._add(new)
                    return True
        return False

    def _open_to(self, bot: int, table: Ints) -> NDArray[np.bool_]:
        """Sets x seats: whether `bot` may take that seat from the one who has it."""
        clashes = ~self._field.may_meet[bot, table]
        free: NDArray[np.bool_] = clashes.sum(axis=1, keepdims=True) == clashes
        return free

    def _even_meetings(self, played: Collection[BotSet]) -> None:
        """Exchanges members between unplayed sets, which leaves the loads as they are."""
        sets = [members for members in self._chosen if members not in played]
        if len(sets) < 2:
            return
        table = np.array(sets)
        tries = 0
        while tries < _EXCHANGES:
            fewest = self._meetings[self._field.may_meet].min()
            most = self._meetings[table[:, :, None], table[:, None, :]].max(axis=2)
            rows, seats = np.nonzero(most >= max(most.max(), fewest + 2))
            if not len(rows):
                return
            for choice in self._lots.order(len(rows))[:_PATIENCE]:
                self._exchange(table, rows[choice], seats[choice])
                tries += 1

    def _exchange(self, table: Ints, row: int, seat: int) -> None:
        """Swaps the bot in one seat with the best of some others, unless that is for the worse."""
        members: BotSet = tuple(table[row].tolist())
        bot = members[seat]
        rest = [other for other in members if other != bot]
        rows = self._lots.numbers(min(_PARTNERS, len(table)), len(table))
        partners = table[rows]

        # Half the change in the sum of squared meetings, for each seat of each partner set.
        met_rest, met_bot = self._meetings[rest].sum(axis=0), self._meetings[bot, partners]
        met_own = self._meetings[partners[:, :, None], partners[:, None, :]].sum(axis=2)
        shared = (partners[:, :, None] == rest).sum(axis=(1, 2))[:, None]
        change = met_rest[partners] - met_rest[bot] + 2 * (len(rest) - shared)
        change += met_bot.sum(axis=1, keepdims=True) - met_bot - met_own

        allowed = self._field.may_meet[partners[:, :, None], rest].all(axis=2)
        allowed &= self._open_to(bot, partners)
        choices = np.flatnonzero(allowed & (partners != bot) & (change <= 0))
        for choice in choices[np.argsort(change.ravel()[choices], kind="stable")]:
            other_row, other_seat = divmod(choice, self._players)
            partner: BotSet = tuple(partners[other_row].tolist())
            other = partner[other_seat]
            new = _replace(members, bot, other), _replace(partner, other, bot)
            if not any(members in self._chosen for members in new):
                self._remove(members)
                self._remove(partner)
                self._add(new[0])
                self._add(new[1])
                table[[row, rows[other_row]]] = new
                return


def _replace(members: BotSet, old: int, new: int) -> BotSet:
    return tuple(sorted(new if bot == old else bot for bot in members))
