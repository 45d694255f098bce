"""The ladder's order of play: whichever bot has had the least of the workers' time goes next.

A new version has had none, so it goes first until it has caught up. It takes the table sizes in the
plan's proportions, and the opponents that it has met and followed least, so its first rating is a
fair one. A far slower bot sits at its table only if that one is due too, or if no other is left.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from math import inf

from referee.bots.bot import Bot
from referee.results.plan import Plan, PlannedMatch

_FOLLOWING = 3  # to play after a bot matters this many times as much as to meet it
_FAR_AHEAD = 10  # seconds; to a new version, all opponents are equally busy
_LEAST_SECONDS = 1  # that a match is charged to each of its bots, for the table's own work
_FAR_SLOWER = 5  # times

Pace = Callable[[Bot], float | None]  # seconds for a match, if that is known


class Turns:
    def __init__(
        self,
        plan: Plan,
        taken: Collection[str],
        arrivals: Mapping[str, int],
        pace: Pace = lambda _: 0,
    ) -> None:
        """`taken` names the matches played or in play. Of equals, the last to arrive leads."""
        self._bots, self._pace = plan.bots, pace
        self._arrivals = [arrivals.get(bot.name, 0) for bot in plan.bots]
        self._played = [0] * len(plan.bots)
        self._at_size: Counter[tuple[int, int]] = Counter()  # matches, by bot and table size
        self._planned = Counter(len(match.seats) for match in plan.matches)  # by table size
        self._met = [[0] * len(plan.bots) for _ in plan.bots]
        self._followed = [[0] * len(plan.bots) for _ in plan.bots]
        # By bot, and then by round and table size.
        self._due: defaultdict[int, dict[tuple[int, int], set[PlannedMatch]]] = defaultdict(dict)
        self.left = 0
        for match in plan.matches:
            if match.name in taken:
                self._count(match)
                continue
            self.left += 1
            for bot in match.seats:
                self._due[bot].setdefault((match.round, len(match.seats)), set()).add(match)

    def take(self, seated: Collection[str] = ()) -> PlannedMatch | None:
        """`seated` are the bots in play. One whose pace is not known yet is taken to be slow."""
        if not self.left:
            return None
        costs = self._costs(seated)
        spent = self._spent(costs)
        waiting = (bot for bot, due in self._due.items() if due)
        bot = min(waiting, key=lambda bot: (spent[bot], -self._arrivals[bot]))
        slower = (at for at, cost in enumerate(costs) if cost > _FAR_SLOWER * costs[bot])
        early = {other for other in slower if spent[other] > spent[bot]}
        match = self._next_of(bot, spent, lambda match: early.isdisjoint(match.seats))
        return self._begin(match or self._next_of(bot, spent, lambda _: True))

    def take_short(
        self, bots: Iterable[int], seconds: float, seated: Collection[str] = ()
    ) -> PlannedMatch | None:
        """For the first of these that has a table which may be done in that time."""
        costs = self._costs(seated)

        def is_short(match: PlannedMatch) -> bool:
            return sum(costs[bot] for bot in match.seats) <= seconds

        spent = self._spent(costs)
        found = (self._next_of(bot, spent, is_short) for bot in bots if costs[bot] <= seconds)
        return self._begin(next(filter(None, found), None))

    def _costs(self, seated: Collection[str]) -> list[float]:
        paces = ((bot.name, self._pace(bot)) for bot in self._bots)
        return [
            inf if pace is None and name in seated else max(_LEAST_SECONDS, pace or 0)
            for name, pace in paces
        ]

    def _spent(self, costs: list[float]) -> list[float]:
        return [played and played * cost for played, cost in zip(self._played, costs, strict=True)]

    def _next_of(
        self, bot: int, spent: list[float], will_do: Callable[[PlannedMatch], bool]
    ) -> PlannedMatch | None:
        met, followed, due = self._met[bot], self._followed[bot], self._due[bot]

        def merit(match: PlannedMatch) -> tuple[float, str]:
            seats = match.seats
            known = sum(met[other] for other in seats)
            known += _FOLLOWING * followed[seats[seats.index(bot) - 1]]
            had = sum(min(spent[other], spent[bot] + _FAR_AHEAD) for other in seats)
            return known + had, match.name

        def urgency(kind: tuple[int, int]) -> tuple[int, float, int]:
            round, size = kind
            return round, (self._at_size[bot, size] + 0.5) / (size * self._planned[size]), size

        kinds = sorted(due, key=urgency)
        best = (min(filter(will_do, due[kind]), key=merit, default=None) for kind in kinds)
        return next(filter(None, best), None)

    def _begin(self, match: PlannedMatch | None) -> PlannedMatch | None:
        if match:
            for bot in match.seats:
                due, kind = self._due[bot], (match.round, len(match.seats))
                due[kind].remove(match)
                if not due[kind]:
                    del due[kind]
            self.left -= 1
            self._count(match)
        return match

    def _count(self, match: PlannedMatch) -> None:
        for seat, bot in enumerate(match.seats):
            self._played[bot] += 1
            self._at_size[bot, len(match.seats)] += 1
            self._followed[bot][match.seats[seat - 1]] += 1
            for other in match.seats:
                self._met[bot][other] += 1
