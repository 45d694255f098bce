"""The ladder's order of play: whichever bot has played least goes next.

A new version has played nothing, so it goes first until it has caught up. It takes the table sizes
in turn, and the opponents that it has met and followed least, so its first rating is a fair one.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

from referee.results.plan import Plan, PlannedMatch

_FOLLOWING = 3  # to play after a bot matters this many times as much as to meet it
_FAR_AHEAD = 10  # matches; to a new version, all opponents are equally busy


class Turns:
    def __init__(self, plan: Plan, taken: Collection[str], arrivals: Mapping[str, int]) -> None:
        """`taken` names the matches played or in play. Of equals, the last to arrive leads."""
        self._arrivals = [arrivals.get(bot.name, 0) for bot in plan.bots]
        self._played = [0] * len(plan.bots)
        self._at_size: Counter[tuple[int, int]] = Counter()  # matches, by bot and table size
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

    def take(self) -> PlannedMatch | None:
        if not self.left:
            return None
        waiting = (bot for bot, due in self._due.items() if due)
        match = self._next_of(min(waiting, key=lambda b: (self._played[b], -self._arrivals[b])))
        for bot in match.seats:
            due, kind = self._due[bot], (match.round, len(match.seats))
            due[kind].remove(match)
            if not due[kind]:
                del due[kind]
        self.left -= 1
        self._count(match)
        return match

    def _next_of(self, bot: int) -> PlannedMatch:
        met, followed, due = self._met[bot], self._followed[bot], self._due[bot]

        def merit(match: PlannedMatch) -> tuple[int, str]:
            seats = match.seats
            known = sum(met[other] for other in seats)
            known += _FOLLOWING * followed[seats[seats.index(bot) - 1]]
            ahead = (min(self._played[other] - self._played[bot], _FAR_AHEAD) for other in seats)
            return known + sum(ahead), match.name

        return min(due[min(due, key=lambda at: (at[0], self._at_size[bot, at[1]], at))], key=merit)

    def _count(self, match: PlannedMatch) -> None:
        for seat, bot in enumerate(match.seats):
            self._played[bot] += 1
            self._at_size[bot, len(match.seats)] += 1
            self._followed[bot][match.seats[seat - 1]] += 1
            for other in match.seats:
                self._met[bot][other] += 1
