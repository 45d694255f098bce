"""Finding the best of many variants within a budget, and what it gains. No I/O.

All that are left in the race have played the same rounds. One is dropped when it trails the leader
by more than some standard errors: three at first, and fewer as the budget is spent, so that the
last games go to the last contenders. The winner's lead in the race is partly the luck that made it
win. So its gain comes from fresh deals alone, and their number is fixed before the first is played.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil, sqrt
from statistics import fmean, pvariance

import numpy as np

from referee.authoring.tune.variants import Variant
from referee.results.stats.sequential import FIRST_LOOK, Verdict
from referee.valepaska.game.rules import TABLE_SIZES

# The variants play up to so many more rounds, in up to so many games, and are credited.
Play = Callable[[Sequence[Variant], int, int], None]

FIRST_CUT = 5  # rounds
_DOUBT = 3.0  # standard errors
_SAME_AFTER = 10  # rounds without a different move
_BETWEEN_CUTS = 16  # matches at least, to keep the workers busy
_POOLED = 20  # rounds' worth of trust in the whole field's spread, beside a variant's own
_PILOT = 10  # rounds of the race that the baseline plays
_LONGEST_MATCH = 12  # games
_SMALL_GAIN = 0.02  # in score; the confirmation is not sized for less
_UNSEEN = 0.75  # a difference that the variance counts though it was not seen, as in `compare`


@dataclass(frozen=True)
class Budget:
    """In games."""

    race: int
    pilot: int
    confirmation: int

    @classmethod
    def of(cls, games: int, variants: int) -> "Budget":
        """Even a small one leaves enough pairs for an interval, if half of it can."""
        confirmation = max(games // 4, min(games // 2, 2 * max(TABLE_SIZES) * FIRST_LOOK))
        pilot = min((games - confirmation) // (variants + 1), _LONGEST_MATCH * _PILOT)
        return cls(games - confirmation - pilot, pilot, confirmation)


@dataclass(frozen=True)
class Lead:
    """A mean difference of scores, and its 95% interval."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, leads: Sequence[float]) -> "Lead":
        mean = fmean(leads)
        radius = _radius(pvariance(leads), len(leads)) if len(leads) >= FIRST_LOOK else 2
        return cls(mean, max(mean - radius, -1.0), min(mean + radius, 1.0))

    @property
    def verdict(self) -> Verdict:
        return "better" if self.low > 0 else "worse" if self.high < 0 else "undecided"


class Race:
    """It holds the answer so far, also if `run` is interrupted."""

    def __init__(self, variants: Sequence[Variant], default: Variant, max_games: int) -> None:
        """`default` is the bot without arguments."""
        self.variants = variants
        self.default = default
        self.budget = Budget.of(max_games, len(variants))
        self.fresh: list[Variant] = []  # the winner and its baseline, as they play fresh deals

    @property
    def left(self) -> list[Variant]:
        return [variant for variant in self.variants if not variant.dropped]

    @property
    def best(self) -> Variant | None:
        played = (variant for variant in self.left if variant.scores)
        return max(played, key=lambda variant: fmean(variant.scores), default=None)

    @property
    def race_games(self) -> int:
        return sum(variant.games for variant in self.variants)

    @property
    def games(self) -> int:
        return self.race_games + sum(variant.games for variant in (self.default, *self.fresh))

    @property
    def gain(self) -> Lead | None:
        leads = self.fresh[0].leads(self.fresh[1]) if self.fresh else []
        return Lead.of(leads) if leads else None

    @property
    def winner_is_plain(self) -> bool:
        """Whether it made the moves of the bot without arguments, which leaves no gain to find."""
        return bool(self.best and self.best.plays_like(self.default))

    def run(self, play: Play, play_fresh: Play) -> None:
        self._race(play)
        if not (best := self.best):
            return
        play([self.default], min(_PILOT, len(best.scores)), self.budget.pilot)
        if self.winner_is_plain:
            return
        # A bot may need its arguments, and beating one that cannot start is no gain.
        others = (each for each in (self.default, *self.variants) if each is not best)
        if baseline := next((each for each in others if not each.never_works), None):
            self.fresh = [Variant.of(each.bot, each.values) for each in (best, baseline)]
            most = self.budget.confirmation
            play_fresh(self.fresh, _pairs(best.leads(baseline), most), most)

    def _race(self, play: Play) -> None:
        rounds, played = 1, 0  # a variant that cannot start is found at once
        while left := self.left:
            play(left, rounds, self.budget.race - self.race_games)
            if len(left[0].scores) == played:  # the budget is spent
                return
            played = len(left[0].scores)
            self._cut(played)
            if len(self.left) < 2 and played >= FIRST_CUT:
                return
            rounds = FIRST_CUT - played
            if rounds <= 0:
                rounds = ceil(_BETWEEN_CUTS / len(self.left))

    def _cut(self, rounds: int) -> None:
        seen = set()
        for variant in self.left:
            if variant.never_works:
                variant.dropped = "faults"
            elif rounds >= _SAME_AFTER and tuple(variant.moves) in seen:
                variant.dropped = "same"
            seen.add(tuple(variant.moves))
        if rounds < FIRST_CUT or len(left := self.left) < 2:
            return
        scores = np.array([variant.scores for variant in left])
        lags = scores[scores.mean(axis=1).argmax()] - scores
        # The variance of a difference between any two, with the round's own luck taken out.
        pooled = 2 * (scores - scores.mean(axis=0)).var(axis=1, ddof=1).sum() / (len(left) - 1)
        variance = (rounds * lags.var(axis=1, ddof=1) + _POOLED * pooled) / (rounds + _POOLED)
        allowed = _DOUBT * (1 - self.race_games / self.budget.race) * np.sqrt(variance / rounds)
        for variant, behind in zip(left, lags.mean(axis=1) > allowed, strict=True):
            if behind:
                variant.dropped = "behind"


def _radius(variance: float, pairs: int) -> float:
    return 1.96 * sqrt((pairs * variance + _UNSEEN**2) / (pairs - 1) / pairs)


def _pairs(leads: Sequence[float], most: int) -> int:
    """Enough for the interval to reach half way to 0, from the least gain that `leads` suggest."""
    if len(leads) < FIRST_CUT:
        return most
    variance = pvariance(leads)
    least = max(abs(fmean(leads)) - 2 * sqrt(variance / (len(leads) - 1)), _SMALL_GAIN)
    return next((n for n in range(FIRST_LOOK, most) if _radius(variance, n) < least / 2), most)
