"""Which bots may share a table: those of different owners."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product

import numpy as np

BotSet = tuple[int, ...]  # the bots of one table, ascending


class Owners:
    def __init__(self, owners: Sequence[str | None]) -> None:
        teams: dict[str | int, list[int]] = {}
        for bot, owner in enumerate(owners):
            teams.setdefault(bot if owner is None else owner, []).append(bot)
        self.bots = len(owners)
        self.teams = list(teams.values())  # a bot without an owner is a team by itself
        self.may_meet = np.ones((self.bots, self.bots), bool)
        for team in self.teams:
            self.may_meet[np.ix_(team, team)] = False
        self.opponents = np.count_nonzero(self.may_meet, axis=1)  # by bot

    def allows(self, members: Iterable[int]) -> bool:
        return all(self.may_meet[pair] for pair in combinations(members, 2))

    def count_sets(self, players: int) -> int:
        """How many `all_sets` yields, without listing them."""
        ways = [1] + [0] * players  # to seat 0, 1, 2, … bots from the teams so far
        for team in self.teams:
            for seated in range(players, 0, -1):
                ways[seated] += ways[seated - 1] * len(team)
        return ways[players]

    def all_sets(self, players: int) -> Iterator[BotSet]:
        for teams in combinations(self.teams, players):
            for members in product(*teams):
                yield tuple(sorted(members))


class Islands:
    """The groups of bots that sets have linked. Ratings from two islands cannot be compared."""

    def __init__(self, bots: int, sets: Iterable[BotSet] = ()) -> None:
        self.of_bot = np.arange(bots)
        self.count = bots
        for members in sets:
            self.link(members)

    def link(self, members: BotSet) -> None:
        if self.count > 1:
            first, *others = set(self.of_bot[list(members)].tolist())
            for other in others:
                self.of_bot[self.of_bot == other] = first
            self.count -= len(others)
