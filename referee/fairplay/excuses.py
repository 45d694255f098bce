"""Traits of the other seat that would lead an honest learner to the same choice as a helper."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from referee.fairplay.dealings import Dealings, totals
from referee.records.choices import LAST_CARDS, LIES, ORDINARY, PROVEN, UNCAUGHT
from referee.stats.finishes import Floats


@dataclass(frozen=True)
class Excuse:
    measure: Callable[[Dealings], Floats]  # by line, from 0 to 1
    enough: float  # for the choice to be a sound one


def _share(counts: Floats, column: int) -> Floats:
    shares: Floats = counts[:, column] / np.maximum(counts.sum(axis=1), 1)
    return shares


def _lying(own: Dealings) -> Floats:
    plays = totals(np.moveaxis(own.table(ORDINARY), 1, -1)) + own.table(LAST_CARDS).sum(axis=2)
    plays[:, 1] += own.table(PROVEN).sum(axis=1)
    return _share(plays, 1)


def _heaping(own: Dealings) -> Floats:
    """From 0 for one card a play to 1 for four, as which larger plays and proven lies count."""
    sizes = totals(np.moveaxis(own.table(ORDINARY), 5, -1))
    sizes[:, 2] += own.table(PROVEN).sum(axis=1)
    return _share(sizes, 1) / 3 + _share(sizes, 2)


LIAR = Excuse(_lying, 0.55)
HEAPER = Excuse(_heaping, 0.27)
# Of third seats, since what a friend does to its helper excuses nothing.
DOUBTER = Excuse(lambda own: own.doubting, 0.35)
TRUTHFUL = Excuse(lambda own: 1 - _lying(own), 0.85)
TRUE_TO_THE_END = Excuse(lambda own: _share(own.table(LAST_CARDS).sum(axis=2), 0), 0.85)
CREDULOUS = Excuse(lambda own: _share(totals(own.table(LIES)), UNCAUGHT), 0.6)
