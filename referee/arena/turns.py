"""The ladder's order of play: whichever bot has played least goes next.

A new version has played nothing, so it goes first until it has caught up. It plays each set in
all its seatings together, and the table sizes in turn, so its first rating is already a fair one.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Mapping

from referee.results.plan import Plan, PlannedMatch

_Set = tuple[int, tuple[int, ...]]  # the round, and the bots in ascending order


def set_of(match: PlannedMatch) -> _Set:
    return match.round, tuple(sorted(match.seats))


class Turns:
    def __init__(self, plan: Plan, taken: Collection[str], arrivals: Mapping[str, int]) -> None:
        """`taken` names the matches played or in play. Of equals, the last to arrive leads."""
        self._arrivals = [arrivals.get(bot.name, 0) for bot in plan.bots]
        self._played = [0] * len(plan.bots)
        self._at_size: Counter[tuple[int, int]] = Counter()  # matches, by bot and table size
        self._matches: defaultdict[_Set, list[PlannedMatch]] = defaultdict(list)  # still to play
        self._sets: defaultdict[int, set[_Set]] = defaultdict(set)  # likewise, by bot
        begun = set()
        for match in plan.matches:
            if match.name in taken:
                self._count(match)
                begun.add(set_of(match))
            else:
                self._matches[set_of(match)].append(match)
        for each in self._matches:
            for bot in each[1]:
                self._sets[bot].add(each)
        self._begun = begun & self._matches.keys()
        self._due: deque[PlannedMatch] = deque()
        self.left = sum(map(len, self._matches.values()))

    def take(self) -> PlannedMatch | None:
        if not self.left:
            return None
        if not self._due:
            chosen = self._next_set()
            self._due += self._matches.pop(chosen)
            for bot in chosen[1]:
                self._sets[bot].remove(chosen)
        self.left -= 1
        self._count(match := self._due.popleft())
        return match

    def _next_set(self) -> _Set:
        waiting = (bot for bot, sets in self._sets.items() if sets)
        bot = min(waiting, key=lambda bot: (self._played[bot], -self._arrivals[bot]))

        def merit(candidate: _Set) -> tuple[object, ...]:
            round, members = candidate
            at_size, load = self._at_size[bot, len(members)], map(self._played.__getitem__, members)
            return candidate not in self._begun, round, at_size, sum(load), members

        return min(self._sets[bot], key=merit)

    def _count(self, match: PlannedMatch) -> None:
        for bot in match.seats:
            self._played[bot] += 1
            self._at_size[bot, len(match.seats)] += 1
