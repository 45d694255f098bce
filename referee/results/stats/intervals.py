"""95% intervals for strengths and their differences.

The model takes games to be independent, but those of one set of bots share a line-up, and those
of one match share whatever the bots learned in it. A jackknife measures the real spread: it sees
how far the fit moves when one batch of games is left out.

Such an interval reaches equally far both ways. A bot that almost always wins may be far better than
it seems but hardly worse, so a large lead that seems unsure is put to a score test too. That takes
the spread where the lead would be 0, and not where the fit is.
"""

from dataclasses import dataclass

import numpy as np

from referee.results.stats.finishes import Floats, sum_by_pair
from referee.results.stats.plackett_luce import Draws, Fit, fit_with_lead, slope

# The sets that each bot needs for a jackknife over sets. A sample of sets makes do with fewer,
# since the luck of its line-ups is part of its error, and only whole sets show that.
_ENOUGH_SETS = 10
_ENOUGH_SAMPLED_SETS = 4

# Over a shorter lead the spread changes little, so a score test is not worth a fit of its own.
_LARGE_LEAD = 0.5
_HALVINGS = 8  # in the search for the end of an interval

# The 97.5th percentile of Student's t, by degrees of freedom. It stops at 2, as the 12.7 of a
# single degree would leave a three-bot round robin unable to tell any bots apart.
_STUDENT = {np.inf: 1.960, 20: 2.086, 10: 2.228, 6: 2.447, 4: 2.776, 3: 3.182, 2: 4.303}


@dataclass(frozen=True)
class _Spread:
    covariance: Floats
    reach: Floats  # by bot: the standard errors from the middle of its interval to an end


@dataclass(frozen=True)
class Sampling:
    """Of a sample that has single matches, and not whole sets."""

    weights: list[Floats]  # which the matches have been given
    luck_left: Floats  # see `design`


class Intervals:
    """In units of strength. `sets` and `matches` batch the same games."""

    def __init__(
        self,
        fit: Fit,
        sets: list[Draws],
        matches: list[Draws],
        sampled: bool,
        sampling: Sampling | None = None,
    ) -> None:
        self._fit, self._sets = fit, sets
        bots = len(fit.strengths)
        sets_played = np.zeros(bots)
        for draws in sets:
            sets_played += np.bincount(draws.bots.ravel(), minlength=bots)
        played = sets_played > 0

        self._batches: list[Draws] = []
        if sum(len(draws.bots) for draws in matches) < 2:
            self.method = "the model alone (too few matches for a jackknife)"
        elif sampling:
            self._batches = matches
            self.method = "a jackknife over matches, less what even seating takes out"
        elif sets_played[played].min() >= (_ENOUGH_SAMPLED_SETS if sampled else _ENOUGH_SETS):
            self._batches, self.method = sets, "a jackknife over sets of bots"
        else:
            self._batches = matches
            self.method = "a jackknife over matches (too few sets of bots)"

        modelled = fit.covariance
        if sampling:  # a game's weight counts twice in its variance
            twice = map(Draws.weighted, matches, sampling.weights)
            modelled = modelled @ slope(fit.strengths, twice)[1] @ modelled
        # With the model's own among them, no interval is narrower than that.
        spreads = [_Spread(modelled, np.full(bots, _STUDENT[np.inf]))]
        if self._batches:
            spreads.append(_jackknife(fit, self._batches, sampling.luck_left if sampling else 1.0))
        centring = np.eye(bots) - np.outer(played, played) / max(played.sum(), 1)
        # Half the widths. A bot's is measured from the mean of the bots that have played.
        self.of_bot: Floats = np.max([_of_bot(spread, centring) for spread in spreads], axis=0)
        self.of_difference: Floats = np.max(list(map(_of_difference, spreads)), axis=0)

    def is_ahead(self, bot: int, other: int) -> bool:
        """Whether the interval of its `lead` is above 0."""
        lead = self._fit.strengths[bot] - self._fit.strengths[other]
        if lead > self.of_difference[bot, other]:
            return True
        return bool(lead > _LARGE_LEAD) and self._leads_by_over(bot, other, 0)

    def lead(self, bot: int, other: int) -> tuple[float, float]:
        """The ends of the interval of its lead over the other."""
        return self._least_lead(bot, other), -self._least_lead(other, bot)

    def _least_lead(self, bot: int, other: int) -> float:
        lead = float(self._fit.strengths[bot] - self._fit.strengths[other])
        least = lead - float(self.of_difference[bot, other])
        if least > 0 or not self.is_ahead(bot, other):
            return least
        low, high = 0.0, lead
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            low, high = (middle, high) if self._leads_by_over(bot, other, middle) else (low, middle)
        return (low + high) / 2

    def _leads_by_over(self, bot: int, other: int, lead: float) -> bool:
        """The score test: from a fit held to `lead`, is one free Newton step surely upward?"""
        pair = np.zeros(len(self._fit.strengths))
        pair[[bot, other]] = 1, -1
        held = fit_with_lead(self._fit, self._sets, pair, lead)
        step = held.covariance @ slope(held.strengths, self._sets)[0]
        along = held.covariance @ pair
        margin = _STUDENT[np.inf] * float(pair @ along) ** 0.5
        if self._batches:
            margin = max(margin, _jackknife_of_lead(held, step, along, self._batches))
        return bool(pair @ step > margin)


def _jackknife(fit: Fit, sizes: list[Draws], luck_left: Floats | float) -> _Spread:
    """Each fit without a batch is taken to be one Newton step from the whole fit."""
    bots = len(fit.strengths)
    scatter = np.zeros((bots, bots))
    weight, squared_weight = np.zeros(bots), np.zeros(bots)
    for draws in sizes:
        gradients, information = draws.derivatives(fit.strengths)
        pulls = _pulls(fit, draws, gradients, information)
        scatter += sum_by_pair(bots, draws.bots, pulls * pulls.transpose(0, 2, 1))
        own = np.diagonal(information, axis1=1, axis2=2).ravel()
        weight += np.bincount(draws.bots.ravel(), own, bots)
        squared_weight += np.bincount(draws.bots.ravel(), own**2, bots)

    # A few heavy batches among light ones tell less about the spread than their number suggests.
    effective = np.divide(weight**2, squared_weight, out=np.zeros(bots), where=squared_weight > 0)
    freedom = np.maximum(effective - 1, 1)
    # The jackknife's factor (n - 1) / n, where n counts only the batches that bear on the bot.
    reach = _student(freedom) * np.sqrt(freedom / (freedom + 1))
    scatter *= np.sqrt(np.outer(luck_left, luck_left))
    return _Spread(fit.covariance @ scatter @ fit.covariance, reach)


def _jackknife_of_lead(fit: Fit, step: Floats, along: Floats, sizes: list[Draws]) -> float:
    """The margin of one difference after `step`. A pull moves that difference by `along`."""
    scatter = modelled = 0.0
    weights = []  # each batch's share of the difference's variance
    for draws in sizes:
        gradients, information = draws.derivatives(fit.strengths)
        gradients -= np.einsum("bij,bj->bi", information, step[draws.bots])
        own = along[draws.bots]
        informed = np.einsum("bij,bj->bi", information, own)
        moves = (own * _pulls(fit, draws, gradients, information)[:, :, 0]).sum(axis=1)
        scatter += moves @ moves
        modelled += (own * _pulls(fit, draws, informed, information)[:, :, 0]).sum()
        weights.append((own * informed).sum(axis=1))
    weight = np.concatenate(weights)
    freedom = np.maximum(weight.sum() ** 2 / (weight @ weight) - 1, 1)
    # In place of (n - 1) / n, the factor that would make the jackknife exact if the model were.
    return float(_student(freedom) * np.sqrt(scatter * weight.sum() / modelled))


def _pulls(fit: Fit, draws: Draws, gradients: Floats, information: Floats) -> Floats:
    """Batches x players x 1. Leaving a batch out moves the fit by `fit.covariance @ pull`."""
    # By Woodbury's identity the pull is on the batch's own bots alone. That leaves a system of at
    # most 5 x 5 to solve for each batch.
    leverage = information @ fit.covariance[draws.bots[:, :, None], draws.bots[:, None, :]]
    pulls = np.linalg.solve(np.eye(draws.bots.shape[1]) - leverage, gradients[:, :, None])
    return np.asarray(pulls, np.float64)


def _student(freedom: Floats) -> Floats:
    known = [1 / degrees for degrees in _STUDENT]
    percentiles: Floats = np.interp(1 / freedom, known, [*_STUDENT.values()])
    return percentiles


def _of_bot(spread: _Spread, centring: Floats) -> Floats:
    variances = np.diag(centring @ spread.covariance @ centring)
    margins: Floats = spread.reach * np.sqrt(variances.clip(0))
    return margins


def _of_difference(spread: _Spread) -> Floats:
    own = np.diag(spread.covariance)
    variances = np.add.outer(own, own) - 2 * spread.covariance
    margins: Floats = np.maximum.outer(spread.reach, spread.reach) * np.sqrt(variances.clip(0))
    return margins
