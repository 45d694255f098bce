"""How much each match of a sample counts, so that it rates as the complete round robin does.

A table's *kind* is its size and the largest share at it. Each kind weighs as much as it would in
the complete round robin, however often it was played. Otherwise a bot that was given more matches
would count for too much as an opponent, and so would a size that was.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from referee.results.stats.finishes import Floats, Tables
from referee.results.stats.standings import Weighing
from referee.tournament.pairings.round_robin import matches_unsampled


def weighing(owners: Sequence[str | None], shares: Sequence[int]) -> Weighing | None:
    """None for a plan without `shares`, whose matches all count alike."""
    return partial(_weights, owners, shares) if shares else None


def _weights(owners: Sequence[str | None], shares: Sequence[int], tables: Tables) -> Floats:
    def matches_up_to(level: int) -> int:
        field = [owner for owner, share in zip(owners, shares, strict=True) if share <= level]
        return matches_unsampled(field, [tables.players])

    levels, kind, played = np.unique(
        np.array(shares)[tables.bots].max(axis=1), return_inverse=True, return_counts=True
    )
    # A kind that has not been played counts with the next one up, or else with the last.
    complete = np.diff([0.0, *map(matches_up_to, [*levels[:-1], max(shares)])])
    by_match: Floats = (complete / played)[kind]
    return by_match
