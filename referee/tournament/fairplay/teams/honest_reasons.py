"""Traits of the other seat that would lead an honest learner to the same choice as a helper."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from referee.match.choices import LAST_CARDS, LIES, ORDINARY, PROVEN, UNCAUGHT
from referee.results.stats.finishes import Floats
from referee.tournament.fairplay.teams.choice_table import ChoiceTable, totals


@dataclass(frozen=True)
class HonestReason:
    measure: Callable[[ChoiceTable], Floats]  # by line, from 0 to 1
    enough: float  # for the choice to be a sound one


def _share(counts: Floats, column: int) -> Floats:
    shares: Floats = counts[:, column] / np.maximum(counts.sum(axis=1), 1)
    return shares


def _lying(own: ChoiceTable) -> Floats:
    plays = totals(np.moveaxis(own.table(ORDINARY), 1, -1)) + own.table(LAST_CARDS).sum(axis=2)
    plays[:, 1] += own.table(PROVEN).sum(axis=1)
    return _share(plays, 1)


def _heaping(own: ChoiceTable) -> Floats:
    """From 0 for one card a play to 1 for four, as which larger plays and proven lies count."""
    sizes = totals(np.moveaxis(own.table(ORDINARY), 5, -1))
    sizes[:, 2] += own.table(PROVEN).sum(axis=1)
    return _share(sizes, 1) / 3 + _share(sizes, 2)


LIAR = HonestReason(_lying, 0.55)
HEAPER = HonestReason(_heaping, 0.27)
# Of third seats, since what a friend does to its helper is no reason.
DOUBTER = HonestReason(lambda own: own.doubting, 0.35)
TRUTHFUL = HonestReason(lambda own: 1 - _lying(own), 0.85)
TRUE_TO_THE_END = HonestReason(lambda own: _share(own.table(LAST_CARDS).sum(axis=2), 0), 0.85)
CREDULOUS = HonestReason(lambda own: _share(totals(own.table(LIES)), UNCAUGHT), 0.6)
