"""A sample of the sets of one table size, for fields too large to play them all.

The aims, of which each gives way to those before it:
1. No set comes twice in a round, and one owner's bots never meet.
2. Every bot meets the baseline, if there is one.
3. The numbers of sets that bots are in, their loads, differ by at most one. The baseline may
   be in more.
4. Sets that have already been played are kept.
5. Pairs of bots meet equally often.
Loads and meetings count the earlier rounds too, so each round evens out what the last one left.
"""

from collections.abc import Callable, Collection, Iterator

import numpy as np
from numpy.typing import NDArray

from referee.tournament.pairings.owners import BotSet, Islands, Owners
from referee.tournament.pairings.random_stream import Ints, RandomStream

_PARTNERS = 128  # sets to consider for one exchange of members
_EXCHANGES = 3_000  # the most tries in one search, which bounds the time that a round takes
_BATCH = 200  # tries before looking again for the pairs that meet most

Mask = NDArray[np.bool_]


class Sampler:
    """Draws one round after another."""

    def __init__(
        self, field: Owners, players: int, stream: RandomStream, baseline: int | None
    ) -> None:
        self._baseline = baseline
        self._others = np.array([bot != baseline for bot in range(field.bots)])
        self._field = field
        self._players = players
        self._stream = stream
        self._loads = np.zeros(field.bots, np.int64)
        self._meetings = np.zeros((field.bots, field.bots), np.int64)
        self._chosen: dict[BotSet, None] = {}  # in this round; a dict, for its fixed order
        self._fixed: set[BotSet] = set()  # those of them that see to it that all meet the baseline

    def draw(
        self,
        wanted: int,
        played: Collection[BotSet],
        islands: Islands,
        advance: Callable[[], None],
        unmet: Mask,
        share: int,
    ) -> list[BotSet]:
        """A round of `wanted` sets, which join up `islands` where they can.

        In them the baseline meets `share` of the `unmet` bots, if they are enough for that.
        """
        self._chosen = {}
        self._meet_baseline(wanted, played, unmet.copy(), share)
        self._fixed = set(self._chosen)
        self._keep(wanted - len(self._fixed), sorted(set(played) - self._fixed))
        for _ in self._fixed.difference(played):
            advance()
        for members in self._chosen:
            islands.link(members)
        while len(self._chosen) < wanted:
            members = next(self._fresh_sets(islands))
            self._add(members)
            islands.link(members)
            advance()
        self._even_loads(played)
        self._even_meetings(self._fixed.union(played))
        return list(self._chosen)

    def _meet_baseline(
        self, wanted: int, played: Collection[BotSet], unmet: Mask, share: int
    ) -> None:
        if self._baseline is None:
            return
        for members in sorted(each for each in played if self._baseline in each)[:wanted]:
            self._add(members)
        left_to_others = unmet.sum() - share
        while unmet.sum() > left_to_others and len(self._chosen) < wanted:
            members = next(self._fresh_sets(Islands(self._field.bots), unmet))
            self._add(members)
            unmet[list(members)] = False

    def _uneven(self) -> bool:
        return bool(self._loads[self._others].max() - self._loads.min() > 1)

    def _add(self, members: BotSet) -> None:
        self._chosen[members] = None
        self._count(members, 1)

    def _remove(self, members: BotSet) -> None:
        del self._chosen[members]
        self._count(members, -1)

    def _swap(self, old: BotSet, new: BotSet) -> None:
        self._remove(old)
        self._add(new)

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
            return int(best[self._stream.numbers(1, len(best))[0]])

        def drop_heaviest() -> None:
            row = pick(np.flatnonzero(kept), 1)
            kept[row] = False
            self._remove(played[row])

        for _ in range(len(played) - wanted):
            drop_heaviest()
        # An early drop may have been the wrong one. Taking a set back never makes things worse.
        for _ in range(_EXCHANGES):
            if not self._uneven():
                break
            dropped = np.flatnonzero(~kept)
            row = int(dropped[self._stream.numbers(1, len(dropped))[0]])
            kept[row] = True
            self._add(played[row])
            drop_heaviest()

    def _fresh_sets(self, islands: Islands, unmet: Mask | None = None) -> Iterator[BotSet]:
        """The sets not yet chosen, with the most deserving bots first.

        With `unmet`, they are the baseline's, and those bots come before all others.
        """
        first = [] if unmet is None else [~unmet]
        luck = self._stream.numbers(self._field.bots)
        opponents = self._field.opponents
        island_size = np.bincount(islands.of_bot)[islands.of_bot]

        def complete(seated: list[int], candidates: Ints) -> Iterator[BotSet]:
            if len(seated) == self._players:
                if (members := tuple(sorted(seated))) not in self._chosen:
                    yield members
                return
            met = self._meetings[seated].sum(axis=0)
            linked = (islands.of_bot[seated, None] == islands.of_bot).any(axis=0)
            # The last key leads. A bot with few possible opponents is the hardest to place later.
            ranking = np.stack([luck, island_size, opponents, met, linked, self._loads, *first])
            queue = candidates[np.lexsort(ranking[:, candidates])]
            for position, bot in enumerate(queue):
                rest = queue[position + 1 :]
                yield from complete([*seated, int(bot)], rest[self._field.may_meet[bot, rest]])

        if unmet is not None and self._baseline is not None:
            return complete([self._baseline], np.flatnonzero(self._field.may_meet[self._baseline]))
        return complete([], np.arange(self._field.bots))

    def _even_loads(self, played: Collection[BotSet]) -> None:
        """Hands seats from busy bots to idle ones, for as long as owners allow."""
        stuck = np.zeros(self._field.bots, bool)
        while self._uneven() and not stuck.all():
            idle = int(np.flatnonzero(~stuck)[self._loads[~stuck].argmin()])
            if self._take_seat(idle, self._loads >= self._loads[idle] + 2, stuck, played):
                stuck[:] = False

    def _take_seat(self, taker: int, busy: Mask, tried: Mask, played: Collection[BotSet]) -> bool:
        """Gives `taker` the seat of a busy bot, or of one who can in turn take such a seat."""
        tried[taker] = True
        sets = [members for members in self._chosen if members not in self._fixed]
        if not sets:
            return False
        table = np.array(sets)
        rows, seats = np.nonzero(self._open_to(taker, table) & ~tried[table])
        givers = table[rows, seats]
        is_played = np.array([members in played for members in sets])[rows]
        met = self._meetings[taker, table].sum(axis=1)[rows] - self._meetings[taker, givers]
        for choice in np.lexsort((met, is_played, -self._loads[givers])):
            old, giver = sets[rows[choice]], int(givers[choice])
            if tried[giver] or (new := _replace(old, giver, taker)) in self._chosen:
                continue
            self._swap(old, new)
            if busy[giver] or self._take_seat(giver, busy, tried, played):
                return True
            self._swap(new, old)
        return False

    def _open_to(self, bot: int, table: Ints) -> Mask:
        """Sets x seats: whether `bot` may take that seat from the one who has it."""
        clashes = ~self._field.may_meet[bot, table]
        free: Mask = clashes.sum(axis=1, keepdims=True) == clashes
        return free

    def _even_meetings(self, settled: Collection[BotSet]) -> None:
        """Exchanges members between the other sets, which leaves the loads as they are."""
        sets = [members for members in self._chosen if members not in settled]
        if len(sets) < 2:
            return
        table = np.array(sets)
        tries = 0
        while tries < min(_EXCHANGES, 20 * len(sets)):
            fewest = self._meetings[self._field.may_meet].min()
            most = self._meetings[table[:, :, None], table[:, None, :]].max(axis=2)
            rows, seats = np.nonzero(most >= max(most.max(), fewest + 2))
            if not len(rows):
                return
            for choice in self._stream.order(len(rows))[:_BATCH]:
                self._exchange(table, rows[choice], seats[choice])
                tries += 1

    def _exchange(self, table: Ints, row: int, seat: int) -> None:
        """Swaps the bot in one seat with the best of some others, unless that is for the worse."""
        members: BotSet = tuple(table[row].tolist())
        bot = members[seat]
        rest = [other for other in members if other != bot]
        rows = self._stream.numbers(min(_PARTNERS, len(table)), len(table))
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
            if not any(swapped in self._chosen for swapped in new):
                self._swap(members, new[0])
                self._swap(partner, new[1])
                table[[row, rows[other_row]]] = new
                return


def _replace(members: BotSet, old: int, new: int) -> BotSet:
    return tuple(sorted(new if bot == old else bot for bot in members))
