"""How often `compare` names a winner between equal bots, and how soon it finds a real one.

Run as `python -m benchmarks.false_verdicts`. It exits with 1 if false verdicts pass 5% by more than
chance explains.
"""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass
from math import sqrt

import numpy as np

from referee.results.stats.finishes import Floats
from referee.results.stats.sequential import PairedTest

MOST_FALSE = 0.05

Differences = Callable[[np.random.Generator, int], Floats]


def by_line_up(rng: np.random.Generator, count: int) -> Floats:
    """Each bot is the better in some of 40 line-ups."""
    edges = rng.normal(0, 0.15, 40)
    expected: Floats = rng.choice(edges - edges.mean(), count)
    return rng.normal(expected, 0.12, count).clip(-1, 1)


def lopsided(rng: np.random.Generator, count: int) -> Floats:
    """One bot is a little better in most line-ups, and far worse in one of ten."""
    expected: Floats = rng.choice([0.05, -0.45], count, p=[0.9, 0.1])
    return expected + rng.uniform(-0.1, 0.1, count)


def nearly_identical(rng: np.random.Generator, count: int) -> Floats:
    """The bots play alike in 19 matches of 20."""
    return rng.uniform(-0.4, 0.4, count) * (rng.random(count) < 0.05)


def all_or_nothing(rng: np.random.Generator, count: int) -> Floats:
    """The widest spread that scores allow."""
    return rng.choice([-1.0, 1.0], count)


def ahead_by(edge: float) -> Differences:
    return lambda rng, count: (by_line_up(rng, count) + edge).clip(-1, 1)


EQUAL: dict[str, Differences] = {
    "differing by line-up": by_line_up,
    "lopsided by line-up": lopsided,
    "nearly identical": nearly_identical,
    "all or nothing": all_or_nothing,
}


@dataclass(frozen=True)
class Verdicts:
    better: float  # shares of the runs
    worse: float
    observations: float  # the median


def measure(differences: Differences, runs: int, longest: int, seed: int = 0) -> Verdicts:
    """With no margin, which gives a wrong verdict the most chances."""
    rng = np.random.default_rng(seed)
    tests = [PairedTest(margin=0) for _ in range(runs)]
    for test in tests:
        for difference in differences(rng, longest).tolist():
            test.add(difference)
            if test.settled:
                break
    verdicts = [test.verdict for test in tests]
    return Verdicts(
        better=verdicts.count("better") / runs,
        worse=verdicts.count("worse") / runs,
        observations=float(np.median([test.observations for test in tests])),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="for each case")
    parser.add_argument("--longest", type=int, default=5000, help="observations in a run")
    options = parser.parse_args()
    worst = 0.0
    for name, differences in EQUAL.items():
        found = measure(differences, options.runs, options.longest)
        worst = max(worst, found.better + found.worse)
        print(f"equal, {name}: {found.better + found.worse:.1%} false verdicts", flush=True)
    for edge in (0.1, 0.05, 0.02):
        found = measure(ahead_by(edge), options.runs, options.longest)
        print(
            f"ahead by {edge}: {found.better:.1%} better, {found.worse:.1%} worse, "
            f"after a median of {found.observations:.0f} observations"
        )
    chance = 2 * sqrt(MOST_FALSE * (1 - MOST_FALSE) / options.runs)
    return int(worst > MOST_FALSE + chance)


if __name__ == "__main__":
    sys.exit(main())
