"""How often two bots are told apart, when they are equal and when one runs away.

Run as `python -m benchmarks.too_close`. It exits with 1 if equals are told apart too often.
"""

import argparse
import sys
from dataclasses import dataclass

import numpy as np

from benchmarks.simulation import Effects, World
from referee.results.plan import Format
from referee.results.stats.plackett_luce import ELO
from referee.results.stats.standings import standings
from referee.tournament.pairings.round_robin import round_robin
from referee.tournament.pairings.weights import weighing

MOST_FALSE = 0.05
# Nothing but their strength favours one bot for good, so that equals really are equal.
_EFFECTS = Effects(seating=0, stalls=0)


@dataclass(frozen=True)
class Case:
    ratings: tuple[int, ...]  # the first two bots are compared
    format: Format


_SCHEDULES = {
    "3 bots, 2 matches of 27": (3, Format((3,), 27, 1, 5000)),
    "3 bots, 6 matches of 9": (3, Format((3,), 9, 3, 5000)),
    "4 bots, 14 matches of 3 or 4": (4, Format((3, 4), 3, 1, 5000)),
    "5 bots, 8 matches of 9 or 12": (5, Format((3, 4), 9, 1, 9)),
    "12 bots, 24 matches of 9": (12, Format((3,), 9, 1, 24)),
    "30 bots, 90 matches of 6": (30, Format((3,), 6, 1, 90)),
}
_FIELDS = {"all equal": (0, 0), "two equal runaways": (500, 500), "one runaway": (600, 300)}


def told_apart(case: Case, tournaments: int, seed: int = 0) -> float:
    rng, bots = np.random.default_rng(seed), len(case.ratings)
    world = World(bots, _EFFECTS, rng)
    world.strengths = np.array(case.ratings) / ELO
    names = [f"bot{bot:02}" for bot in range(bots)]
    planned = round_robin(names, [None] * bots, case.format, b"key")
    apart, weigh = 0, weighing([None] * bots, planned.shares)
    for _ in range(tournaments):
        shuffled = rng.permutation(bots).tolist()
        tables = [tuple(shuffled[bot] for bot in seats) for _, seats in planned.matches]
        matches = world.play(tables, case.format)
        rows = standings(
            bots, matches, "places", bool(planned.sampled), ranked=(0, 1), weigh=weigh
        ).rows
        apart += not rows[0].close_to_next
    return apart / tournaments


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tournaments", type=int, default=500, help="for each case")
    tournaments = parser.parse_args().tournaments
    print(" " * 32 + "".join(f"{field:>20}" for field in _FIELDS))
    missed = False
    for name, (bots, format) in _SCHEDULES.items():
        cases = [Case((*pair, *[0] * (bots - 2)), format) for pair in _FIELDS.values()]
        shares = [told_apart(case, tournaments) for case in cases]
        missed |= max(shares[:2]) > MOST_FALSE
        print(f"{name:32}" + "".join(f"{share:20.1%}" for share in shares), flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
