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

    def are_linked_by(self, tables: Iterable[Sequence[int]]) -> bool:
        """Whether shared opponents lead from any bot to any other, as ratings need."""
        island = np.arange(self.bots)
        for seats in tables:
            if not island.any():
                break
            joined = island[list(seats)]
            island[np.isin(island, joined)] = joined.min()
        return not island.any()
