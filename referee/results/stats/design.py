"""How much of the luck between a bot's matches a sample has evened out.

A jackknife takes it for luck who sat before, after and across from a bot. But a sample gives it all
of them about equally often. How much such a *cause* matters shows in how alike the matches are that
share it: two results after the same bot go together as far as that bot decided them.
"""

import numpy as np

from referee.results.stats.finishes import Floats, Ints, Tables
from referee.results.stats.plackett_luce import Draws

_POOLED = 200  # a bot with this many such pairs of matches goes half by them and half by the field
_TINY = 1e-100  # for a bot without games


def luck_left(
    strengths: Floats, sizes: list[Tables], matches: list[Draws], weights: list[Floats]
) -> Floats:
    """By bot: the part of the variance between its matches that is still in its rating.

    The `matches` have been given their `weights`.
    """
    bots = len(strengths)

    def by_bot(of: Ints, values: Floats | Ints) -> Floats:
        return (np.bincount(of, values, bots) + _TINY).astype(np.float64)

    # These have an item for each seat of each match, on a scale on which a bot's usual one is 1.
    bot = np.concatenate([tables.bots.ravel() for tables in sizes])
    weight = np.concatenate([np.repeat(w, t.players) for w, t in zip(weights, sizes, strict=True)])
    weight *= (by_bot(bot, weight) / by_bot(bot, weight**2))[bot]
    played = by_bot(bot, weight)
    result = np.concatenate([each.derivatives(strengths)[0].ravel() for each in matches])
    result /= np.sqrt(by_bot(bot, result**2) / played)[bot]

    others = np.concatenate(list(map(_others, sizes)))
    met = np.zeros((bots, bots + 1), bool)
    met[bot[:, None], others] = True
    opponents = met[:, :bots].sum(axis=1).clip(1)

    evened = np.zeros(bots)
    own = np.arange(bots**2) // bots  # by cell: whose it is
    for cause in np.split(others, [1, 2], axis=1):
        item = np.nonzero(cause >= 0)[0]
        cell = bot[item] * bots + cause[cause >= 0]
        had = np.bincount(cell, weight[item], bots**2)
        alone = by_bot(bot[item], weight[item] ** 2)
        pairs = by_bot(own, had**2) - alone
        together = by_bot(own, np.bincount(cell, result[item], bots**2) ** 2)
        together -= by_bot(bot[item], result[item] ** 2)
        usual = together.sum() / (pairs.sum() + _POOLED)
        likeness = (together + _POOLED * usual) / (pairs + _POOLED)
        # With every opponent equally often this is `alone`, and with opponents by lot about 0.
        evenness = by_bot(own, had) ** 2 / opponents - pairs
        evened += likeness * evenness.clip(0) / played
    # The causes overlap, by at most this: of two opponents, one is before if the other is after.
    left: Floats = 1 - evened.clip(0, 1) * (1 - 1 / opponents)
    return left


def _others(tables: Tables) -> Ints:
    """For each seat of each match: the bot before, the one after, and two across, or else -1."""
    order, others = np.argsort(tables.seats, axis=1), np.full((tables.seats.size, 4), -1)
    for column, by in enumerate((1, -1, 2, -2)[: tables.players - 1]):
        others[:, column] = np.take_along_axis(np.roll(tables.seats, by, 1), order, 1).ravel()
    return others
