"""95% intervals for strengths and their differences.

The model takes games to be independent, but those of one set of bots share a line-up, and those
of one match share whatever the bots learned in it. A jackknife measures the real spread: it sees
how far the fit moves when one batch of games is left out.
"""

from dataclasses import dataclass

import numpy as np

from referee.stats.finishes import Floats, sum_by_pair
from referee.stats.plackett_luce import Draws, Fit

# The sets that each bot needs for a jackknife over sets. A sample makes do with fewer, since the
# luck of its line-ups is part of its error, and only whole sets show that.
ENOUGH_SETS = 10
ENOUGH_SAMPLED_SETS = 4

# The 97.5th percentile of Student's t, by degrees of freedom. It stops at 2, as the 12.7 of a
# single degree would leave a three-bot round robin unable to tell any bots apart.
_STUDENT = {np.inf: 1.960, 20: 2.086, 10: 2.228, 6: 2.447, 4: 2.776, 3: 3.182, 2: 4.303}


@dataclass(frozen=True)
class _Spread:
    covariance: Floats
    reach: Floats  # by bot: the standard errors from the middle of its interval to an end


@dataclass(frozen=True)
class Margins:
    """Half the widths of the intervals, in units of strength."""

    of_bot: Floats  # measured from the mean of the bots that have played
    of_difference: Floats  # bots x bots
    method: str


def margins(fit: Fit, sets: list[Draws], matches: list[Draws], sampled: bool) -> Margins:
    """Never narrower than the model's own. `sets` and `matches` batch the same games."""
    bots = len(fit.strengths)
    sets_played = np.zeros(bots)
    for draws in sets:
        sets_played += np.bincount(draws.bots.ravel(), minlength=bots)
    played = sets_played > 0

    spreads = [_Spread(fit.covariance, np.full(bots, _STUDENT[np.inf]))]
    if sum(len(draws.bots) for draws in matches) < 2:
        method = "the model alone (too few matches for a jackknife)"
    elif sets_played[played].min() >= (ENOUGH_SAMPLED_SETS if sampled else ENOUGH_SETS):
        spreads.append(_jackknife(fit, sets))
        method = "a jackknife over sets of bots"
    else:
        spreads.append(_jackknife(fit, matches))
        method = "a jackknife over matches (too few sets of bots)"

    centring = np.eye(bots) - np.outer(played, played) / max(played.sum(), 1)
    return Margins(
        of_bot=np.max([_of_bot(spread, centring) for spread in spreads], axis=0),
        of_difference=np.max([_of_difference(spread) for spread in spreads], axis=0),
        method=method,
    )


def _jackknife(fit: Fit, sizes: list[Draws]) -> _Spread:
    """Each fit without a batch is taken to be one Newton step from the whole fit."""
    bots = len(fit.strengths)
    scatter = np.zeros((bots, bots))
    weight, squared_weight = np.zeros(bots), np.zeros(bots)
    for draws in sizes:
        gradients, information = draws.derivatives(fit.strengths)
        # By Woodbury's identity the step is `fit.covariance @ pull`, where the pull is on the
        # batch's own bots alone. That leaves a system of at most 5 x 5 to solve for each batch.
        leverage = information @ fit.covariance[draws.bots[:, :, None], draws.bots[:, None, :]]
        pulls = np.linalg.solve(np.eye(draws.bots.shape[1]) - leverage, gradients[:, :, None])
        scatter += sum_by_pair(bots, draws.bots, pulls * pulls.transpose(0, 2, 1))
        own = np.diagonal(information, axis1=1, axis2=2).ravel()
        weight += np.bincount(draws.bots.ravel(), own, bots)
        squared_weight += np.bincount(draws.bots.ravel(), own**2, bots)

    # A few heavy batches among light ones tell less about the spread than their number suggests.
    effective = np.divide(weight**2, squared_weight, out=np.zeros(bots), where=squared_weight > 0)
    freedom = np.maximum(effective - 1, 1)
    student = np.interp(1 / freedom, [1 / degrees for degrees in _STUDENT], [*_STUDENT.values()])
    # The jackknife's factor (n - 1) / n, where n counts only the batches that bear on the bot.
    reach = student * np.sqrt(freedom / (freedom + 1))
    return _Spread(fit.covariance @ scatter @ fit.covariance, reach)


def _of_bot(spread: _Spread, centring: Floats) -> Floats:
    variances = np.diag(centring @ spread.covariance @ centring)
    margins: Floats = spread.reach * np.sqrt(variances.clip(0))
    return margins


def _of_difference(spread: _Spread) -> Floats:
    own = np.diag(spread.covariance)
    variances = np.add.outer(own, own) - 2 * spread.covariance
    margins: Floats = np.maximum.outer(spread.reach, spread.reach) * np.sqrt(variances.clip(0))
    return margins
