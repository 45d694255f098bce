"""What the fit and its intervals must know of how a sample was drawn.

Bots that were given a larger share of the matches would otherwise count for too much as opponents.
And a jackknife takes it for luck whom a bot sat next to, although the sample has evened that out.
"""

from collections.abc import Sequence
from math import comb

import numpy as np

from referee.results.stats.finishes import Floats, Ints, Tables
from referee.results.stats.plackett_luce import Draws

_SWEEPS = 10
_DOUBT = 4  # as if this many more matches had shown that neighbours explain nothing


def weights(tables: Tables, shares: Sequence[int]) -> Floats:
    """By match, so that each kind of table weighs as in a round robin. Their mean is 1.

    A table's kind is the largest share at it.
    """
    levels, kind, played = np.unique(
        np.array(shares)[tables.bots].max(axis=1), return_inverse=True, return_counts=True
    )
    up_to = [comb(sum(share <= level for share in shares), tables.players) for level in levels]
    possible = np.diff([0.0, *up_to])
    by_match: Floats = (possible / possible.sum() * len(kind) / played)[kind]
    return by_match


def luck_left(
    strengths: Floats, sizes: list[Tables], matches: list[Draws], weighing: list[Floats]
) -> Floats:
    """By bot: the part of the variance between its matches that is still in its rating.

    Its results are regressed on the table size and the bots before and after it, as far as it has
    matches enough. What they explain drops out, as far as it had all neighbours equally often.
    """
    bots = len(strengths)
    columns = []  # each with an item for each seat of each match
    for tables, draws, weight in zip(sizes, matches, weighing, strict=True):
        order = np.argsort(tables.seats, axis=1)
        neighbours = (np.take_along_axis(np.roll(tables.seats, by, 1), order, 1) for by in (1, -1))
        gradients = draws.derivatives(strengths)[0]
        parts = gradients, weight[:, None], tables.bots, tables.players, *neighbours
        columns.append([part.ravel() for part in np.broadcast_arrays(*map(np.asarray, parts))])
    result, weight, bot, size, before, after = map(np.concatenate, zip(*columns, strict=True))

    def by_bot(values: Floats | Ints, of: Ints = bot) -> Floats:
        return np.bincount(of, values, bots).astype(np.float64)

    played, squares = by_bot(np.ones(len(bot))), by_bot(weight**2)
    variance = by_bot(result**2) / np.maximum(played - 1, 1)
    freedom, uneven, terms = played - 1, np.zeros(bots), []
    for cause in (size, before, after):
        cells, cell = np.unique(bot * (bots + 6) + cause, return_inverse=True)
        owner = cells // (bots + 6)
        kinds = by_bot(np.ones(len(cells)), owner).clip(1)
        used = freedom - kinds >= kinds / 3
        freedom -= used * (kinds - 1)
        terms.append((cell, used[owner] / np.bincount(cell, weight**2)))
        if cause is not size:  # 0 if it had each equally often, and about 1 if it drew them by lot
            spread = by_bot(np.bincount(cell, weight) ** 2, owner) - by_bot(weight) ** 2 / kinds
            uneven = np.maximum(uneven, used * spread / squares.clip(1))

    for cell, scale in terms * _SWEEPS:
        result = result - weight * (np.bincount(cell, weight * result) * scale)[cell]
    unexplained = np.divide(by_bot(result**2), variance, out=freedom.copy(), where=variance > 0)
    explained = 1 - (unexplained + _DOUBT) / (freedom + _DOUBT)
    left: Floats = 1 - explained.clip(0) * (1 - uneven).clip(0)
    return left
