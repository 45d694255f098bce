"""The Plackett-Luce model, fitted from the last place upward.

A game is a series of draws. Each takes the worst of the players who are left, and a player is
drawn with a chance in proportion to exp(-strength). So all that the fit needs of any number of
games among the same bots is how often each player was drawn, and from which groups.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations
from math import comb, log

import numpy as np

from referee.results.plan import Scoring
from referee.results.stats.finishes import WHOLE, Finish, Floats, Ints, Tables, sum_by_pair

ELO = 400 / log(10)  # rating points to one unit of strength
PRIOR_SD = 500 / ELO  # keeps a bot that always loses finite, and is soon outweighed by games

_TOLERANCE = 1e-9
_MOST_STEPS = 200
_AT_ONCE = 2_000  # batches, each of which takes kilobytes to differentiate


@dataclass(frozen=True)
class Draws:
    """The games at one table size, in batches that each have one set of bots."""

    bots: Ints  # batches x players
    drawn: Floats  # batches x players
    held: Floats  # batches x groups: the number of draws from each of `_groups`

    @classmethod
    def by_match(cls, tables: Tables, scoring: Scoring) -> "Draws":
        counts = tables.by_match(partial(_count_draws, scoring=scoring)) / WHOLE
        return cls(tables.bots, counts[:, : tables.players], counts[:, tables.players :])

    def weighted(self, weights: Floats) -> "Draws":
        """With each batch counted that many times."""
        return Draws(self.bots, self.drawn * weights[:, None], self.held * weights[:, None])

    def by_set(self) -> "Draws":
        """With all the batches of one set of bots merged."""
        bots, set_of_batch = np.unique(self.bots, axis=0, return_inverse=True)

        def merge(counts: Floats) -> Floats:
            merged = np.zeros((len(bots), counts.shape[1]))
            np.add.at(merged, set_of_batch.ravel(), counts * WHOLE)
            return merged / WHOLE

        return Draws(bots, merge(self.drawn), merge(self.held))

    def log_likelihood(self, strengths: Floats) -> float:
        weights = self._weights(strengths)
        totals = weights @ _members(weights.shape[1]).T
        return float((self.drawn * np.log(weights)).sum() - (self.held * np.log(totals)).sum())

    def derivatives(self, strengths: Floats) -> tuple[Floats, Floats]:
        """Each batch's gradient (by player) and information (players x players)."""
        parts = (slice(at, at + _AT_ONCE) for at in range(0, len(self.bots) or 1, _AT_ONCE))
        pieces = (Draws(self.bots[part], self.drawn[part], self.held[part]) for part in parts)
        gradients, blocks = zip(*(piece._derivatives(strengths) for piece in pieces), strict=True)
        return np.concatenate(gradients), np.concatenate(blocks)

    def _derivatives(self, strengths: Floats) -> tuple[Floats, Floats]:
        players = self.bots.shape[1]
        chances = self._weights(strengths)[:, None, :] * _members(players)
        chances /= chances.sum(axis=2, keepdims=True)
        expected_by_group = chances * self.held[:, :, None]
        expected = expected_by_group.sum(axis=1)
        together = expected_by_group.transpose(0, 2, 1) @ chances
        return expected - self.drawn, expected[:, :, None] * np.eye(players) - together

    def _weights(self, strengths: Floats) -> Floats:
        seated = strengths[self.bots]
        lead = seated - seated.min(axis=1, keepdims=True)
        weights: Floats = np.exp(-np.minimum(lead, 600))  # never quite 0
        return weights


@dataclass(frozen=True)
class Fit:
    strengths: Floats  # their mean is 0
    covariance: Floats  # the model's own, which takes all games to be independent


def fit(bots: int, sizes: list[Draws]) -> Fit:
    """The most probable strengths."""
    return _climb(np.zeros(bots), sizes)


def fit_with_lead(whole: Fit, sizes: list[Draws], pair: Floats, lead: float) -> Fit:
    """The most probable strengths if `pair @ strengths` is `lead`. The covariance is left free."""
    along = whole.covariance @ pair
    shift = (lead - pair @ whole.strengths) / (pair @ along)
    return _climb(whole.strengths + shift * along, sizes, pair)


def slope(strengths: Floats, sizes: Iterable[Draws]) -> tuple[Floats, Floats]:
    """The gradient and the information of all the games, and of the prior."""
    bots = len(strengths)
    gradient, information = -strengths / PRIOR_SD**2, np.eye(bots) / PRIOR_SD**2
    for draws in sizes:
        gradients, blocks = draws.derivatives(strengths)
        gradient += np.bincount(draws.bots.ravel(), gradients.ravel(), bots)
        information += sum_by_pair(bots, draws.bots, blocks)
    return gradient, information


def _climb(strengths: Floats, sizes: list[Draws], held: Floats | None = None) -> Fit:
    """By Newton's method, in steps that leave `held @ strengths` as it is."""

    def log_posterior(strengths: Floats) -> float:
        prior = -float(strengths @ strengths) / (2 * PRIOR_SD**2)
        return prior + sum(draws.log_likelihood(strengths) for draws in sizes)

    for _ in range(_MOST_STEPS):
        gradient, information = slope(strengths, sizes)
        step = np.linalg.solve(information, gradient)
        if held is not None:
            along = np.linalg.solve(information, held)
            step -= along * (held @ step) / (held @ along)
        if gradient @ step < _TOLERANCE:
            strengths = strengths + step
            break
        # A long step can overshoot. A short one cannot, and its gain may be lost in rounding.
        start = log_posterior(strengths)
        while np.abs(step).max() > 0.1 and log_posterior(strengths + step) < start:
            step /= 2
        strengths = strengths + step
    return Fit(strengths, np.linalg.inv(information).astype(np.float64))


@cache
def _groups(players: int) -> list[frozenset[int]]:
    """Every group of players from which a draw can be made."""
    sizes = range(2, players + 1)
    return [frozenset(group) for size in sizes for group in combinations(range(players), size)]


@cache
def _members(players: int) -> Floats:
    """Groups x players: 1 where the player is in the group."""
    return np.array([[p in group for p in range(players)] for group in _groups(players)], float)


@cache
def _count_draws(finish: Finish, scoring: Scoring) -> Ints:
    """One game's `drawn` and then its `held`, in sixtieths, averaged over the orders of ties."""
    places = finish.places
    players = len(places)
    draws = players - 1 if scoring == "places" else min(finish.forfeits + 1, players - 1)
    drawn = [0] * players
    held = dict.fromkeys(_groups(players), 0)
    for done, place in enumerate(sorted(places, reverse=True)[:draws]):
        ahead = frozenset(player for player in range(players) if places[player] < place)
        tied = [player for player in range(players) if places[player] == place]
        left = players - done - len(ahead)  # of the tied; any choice of them is as likely
        for undrawn in combinations(tied, left):
            held[ahead.union(undrawn)] += WHOLE // comb(len(tied), left)
        for player in tied:
            drawn[player] += WHOLE // len(tied)
    return np.array([*drawn, *held.values()])
