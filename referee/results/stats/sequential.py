"""Whether one bot beats another, by a test that may be looked at after every observation.

The interval is the asymptotic confidence sequence of Waudby-Smith, Arbour, Sinha, Kennedy and
Ramdas: in about 95% of runs it holds the true difference at all times at once.
"""

from math import log, sqrt
from typing import Literal

Verdict = Literal["better", "worse", "undecided"]

FIRST_LOOK = 20  # observations; the variance of fewer is not to be trusted

_ERROR_RATE = 0.05
_MIXTURE = 0.04  # the sequence's rho squared, which makes it tightest near 200 observations
# Two bots may differ much in few matches, and a run of small differences does not rule that out.
# So the variance counts one more difference of this size than was seen.
_UNSEEN = 0.75


class PairedTest:
    """Takes differences between two bots' mean scores in matches that were otherwise alike."""

    def __init__(self, margin: float) -> None:
        """A difference within ±`margin` is too small to be worth more games."""
        if not margin >= 0:
            raise ValueError(f"the margin must be 0 or more, not {margin}")
        self._margin = margin
        self._observations = 0
        self._sum = self._squares = 0.0

    def add(self, difference: float) -> None:
        if not -1 <= difference <= 1:
            raise ValueError(f"a difference of scores lies between -1 and 1, unlike {difference}")
        self._observations += 1
        self._sum += difference
        self._squares += difference**2

    @property
    def observations(self) -> int:
        return self._observations

    @property
    def difference(self) -> float:
        return self._sum / max(self._observations, 1)

    @property
    def low(self) -> float:
        return max(self.difference - self._radius(), -1.0)

    @property
    def high(self) -> float:
        return min(self.difference + self._radius(), 1.0)

    @property
    def verdict(self) -> Verdict:
        return "better" if self.low > 0 else "worse" if self.high < 0 else "undecided"

    @property
    def settled(self) -> bool:
        """Whether to stop: the answer is sure, or the difference is surely within the margin."""
        negligible = -self._margin <= self.low and self.high <= self._margin
        return self._observations >= FIRST_LOOK and (self.verdict != "undecided" or negligible)

    def _radius(self) -> float:
        seen = self._observations
        if seen < FIRST_LOOK:
            return float("inf")
        variance = (self._squares - self._sum * self.difference + _UNSEEN**2) / (seen - 1)
        growth = seen * _MIXTURE + 1
        return sqrt(2 * variance * growth / _MIXTURE * log(sqrt(growth) / _ERROR_RATE)) / seen
