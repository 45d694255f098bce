"""An appeal's matches: one mended bot against the closed field, on a seed of its own.

They follow from that seed and the closed plan alone, so `verify` can draw them again.
"""

from collections import Counter, deque
from collections.abc import Iterator

from referee.results.naming import derive_key, namer_of
from referee.results.plan import Appeal, Plan, PlannedMatch
from referee.tournament.pairings.random_stream import RandomStream


def matches_of(plan: Plan, appeal: Appeal) -> list[PlannedMatch]:
    """Of one of the plan's appeals. Empty if too few rivals are left for a table."""
    name_of = namer_of(plan.as_played(appeal.first_round))
    numbered = enumerate(_seatings(plan, appeal), appeal.first_round)
    return [PlannedMatch(name_of(round, seats), round, seats) for round, seats in numbered]


def _seatings(plan: Plan, appeal: Appeal) -> Iterator[tuple[int, ...]]:
    """At each table size, as many as a bot had on average. The rivals take turns."""
    closed, chance = plan.as_closed, RandomStream(derive_key(appeal.seed, "appeal"), "tables")

    def owner(bot: int) -> str | int:
        return plan.bots[bot].owner or bot

    present = (bot for bot in range(len(closed.bots)) if bot not in appeal.absent)
    rivals = [bot for bot in present if owner(bot) != owner(appeal.bot)]
    tables = Counter(len(match.seats) for match in closed.matches if not match.in_final)
    waiting: deque[int] = deque()
    for size in sorted(size for size in tables if size <= len(set(map(owner, rivals))) + 1):
        for _ in range(-(-tables[size] * size // len(closed.bots))):
            table, passed = {owner(appeal.bot): appeal.bot}, []
            while len(table) < size:
                waiting = waiting or deque(rivals[at] for at in chance.order(len(rivals)))
                if owner(rival := waiting.popleft()) in table:
                    passed.append(rival)
                else:
                    table[owner(rival)] = rival
            waiting.extendleft(dict.fromkeys(passed))
            seated = list(table.values())
            yield tuple(seated[at] for at in chance.order(size))
