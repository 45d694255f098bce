"""What a bot scored beside another, against what the other tables would lead one to expect."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from referee.results.stats.finishes import Played
from referee.results.stats.standings import seat_scores

_SEATS = 5
_ENOUGH_MATCHES = 3  # for a standard error


@dataclass(frozen=True)
class Gain:
    matches: int
    score: float  # at those tables, from 0 to 1
    expected: float | None  # None where the other tables cannot tell
    standard_error: float | None


class Scores:
    """A seat's mean score in a match is taken as a half, plus its bot's strength, less the mean
    strength of its opponents."""

    def __init__(self, bots: int, matches: Iterable[Played]) -> None:
        seats, scores = [], []
        for table, outcomes in matches:
            empty = _SEATS - len(table)
            seats.append([*table, *[bots] * empty])  # one more bot stands for an empty seat
            scores.append([*seat_scores(outcomes.places, len(table)).mean(axis=0), *[0.5] * empty])
        self._bots = bots
        self._seats, self._leads = np.array(seats), np.array(scores) - 0.5
        taken = self._seats < bots
        pairs = taken[:, :, None] & taken[:, None, :]
        rivals = (taken.sum(axis=1) - 1)[:, None, None]
        self._weights = pairs * np.where(np.eye(_SEATS, dtype=bool), 1, -1 / rivals)

    def gain(self, bot: int, beside: int) -> Gain | None:
        """None if they never met."""
        own, other = (self._seats == bot), (self._seats == beside)
        shared = own.any(axis=1) & other.any(axis=1)
        if not shared.any():
            return None
        leads = self._leads[shared][own[shared]]
        score = 0.5 + float(leads.mean())
        if len(leads) < _ENOUGH_MATCHES or not (own[~shared].any() and other[~shared].any()):
            return Gain(len(leads), score, None, None)

        seats, weights, size = self._seats[~shared], self._weights[~shared], self._bots + 1
        normal, sums = np.zeros((size, size)), np.zeros(size)
        np.add.at(normal, (seats[:, :, None], seats[:, None, :]), weights @ weights)
        np.add.at(sums, seats, np.einsum("mij,mj->mi", weights, self._leads[~shared]))
        strengths = np.linalg.lstsq(normal, sums, rcond=None)[0]

        due = (self._weights[shared][own[shared]] * strengths[self._seats[shared]]).sum(axis=1)
        due = due.clip(-0.5, 0.5)
        error = float((leads - due).std(ddof=1) / np.sqrt(len(leads)))
        return Gain(len(leads), score, 0.5 + float(due.mean()), error)
