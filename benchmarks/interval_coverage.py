"""How often the 95% interval of a rating holds the rating of an endless complete round robin.

Run as `python -m benchmarks.interval_coverage`. It exits with 1 if a case misses its target.
"""

import argparse
import sys
from dataclasses import dataclass, field, replace
from math import comb

import numpy as np

from benchmarks.simulation import Effects, World, play_to_precision
from referee.results.plan import Format, Scoring
from referee.results.stats.finishes import Floats, by_table_size
from referee.results.stats.plackett_luce import ELO, Draws, fit
from referee.results.stats.standings import MEAN_RATING, standings
from referee.tournament.pairings.order import order_of_play
from referee.tournament.pairings.precision import Batches
from referee.tournament.pairings.round_robin import round_robin
from referee.tournament.pairings.seating import ORDERS, Seating
from referee.tournament.pairings.weights import weighing

LEAST, MOST_IF_SAMPLED = 0.92, 0.98
ENDLESS = 20  # times the games of the tournament; what error is left counts against the intervals


@dataclass(frozen=True)
class Case:
    bots: int
    max_matches: int = 5000
    rounds: int = 1
    played: float = 1.0  # the share of the schedule after which the tournament stops
    scoring: Scoring = "places"
    effects: Effects = field(default_factory=Effects)
    has_target: bool = True
    baseline: bool = False  # whether the intervals are those of differences from one bot
    precision: int | None = None

    @property
    def format(self) -> Format:
        sizes = tuple(size for size in ORDERS if size <= self.bots)
        baseline = "bot000" if self.baseline else None
        return Format(sizes, 30, self.rounds, self.max_matches, baseline, precision=self.precision)


@dataclass(frozen=True)
class Coverage:
    share: float
    margin: float  # the median half-width of the intervals, in rating points
    sampled: bool


_COMPANY = Effects(company=0.1)
CASES = {
    "3 bots": Case(3),
    "3 bots, 5 rounds": Case(3, rounds=5),
    "4 bots": Case(4),
    "5 bots": Case(5),
    "6 bots": Case(6),
    "6 bots, stopped at 30%": Case(6, played=0.3),
    "12 bots, 300 matches": Case(12, 300),
    "30 bots, 80 matches": Case(30, 80),
    "30 bots, 150 matches": Case(30, 150),
    "30 bots, 600 matches": Case(30, 600),
    "30 bots, 600 matches, scoring: loser": Case(30, 600, scoring="loser"),
    "200 bots, 5,000 matches": Case(200),
    "5 bots, precision: 10": Case(5, rounds=50, precision=10),
    "12 bots, precision: 15": Case(12, precision=15),
    "30 bots, precision: 25": Case(30, precision=25, effects=Effects(strength=1.2)),
    "4 bots, baseline": Case(4, baseline=True),
    "30 bots, 600 matches, baseline": Case(30, 600, baseline=True),
    "30 bots, 150 matches, baseline": Case(30, 150, baseline=True, has_target=False),
    "30 bots, 80 matches, company matters": Case(30, 80, effects=_COMPANY, has_target=False),
    "30 bots, 600 matches, company matters": Case(30, 600, effects=_COMPANY, has_target=False),
    "30 bots whose strength varies by size": Case(30, 600, effects=Effects(size=0.2)),
}


def measure(case: Case, tournaments: int, seed: int = 0) -> Coverage:
    rng = np.random.default_rng(seed)
    names = [f"bot{bot:03}" for bot in range(case.bots)]
    per_field = max(10, case.bots // 2)  # a large field's truth is slow to find
    covered, margins = [], []
    for tournament in range(tournaments):
        if tournament % per_field == 0:
            key = rng.bytes(16)
            batches = Batches(names, [None] * case.bots, case.format, key)
            planned = (
                batches.first()
                if case.precision
                else round_robin(names, [None] * case.bots, case.format, key)
            )
            sampled = bool(planned.sampled) or case.played < 1
            seatings = [seating for _, seating in order_of_play(case.bots, planned.matches, key)]
            seatings = seatings[: round(len(seatings) * case.played)]
            world = World(case.bots, case.effects, rng)
            truth = _endless_ratings(case, world, seatings, rng)
        # With the bots shuffled, a sampled schedule is a new sample, and far quicker to come by.
        shuffled = rng.permutation(case.bots).tolist()
        tables = [tuple(shuffled[bot] for bot in seating) for seating in seatings]
        matches = world.play(tables, case.format)
        baseline = shuffled[0] if case.baseline else None
        shift = 0 if baseline is None else MEAN_RATING - truth[baseline]
        weigh = weighing(batches.owners, planned.shares)
        rows = standings(
            case.bots, matches, case.scoring, sampled, baseline=baseline, weigh=weigh
        ).rows
        if case.precision:
            rows = play_to_precision(world, replace(batches, key=rng.bytes(16)))[1]
        for row in rows:
            if row.bot != baseline:
                covered.append(row.low <= truth[row.bot] + shift <= row.high)
                margins.append((row.high - row.low) / 2)
    return Coverage(float(np.mean(covered)), float(np.median(margins)), sampled)


def _endless_ratings(
    case: Case, world: World, seatings: list[Seating], rng: np.random.Generator
) -> Floats:
    """Fits many short matches at tables drawn at random, with no help from the schedule."""
    sizes = case.format.table_sizes
    matches = {size: comb(case.bots, size) * ORDERS[size] for size in sizes}
    games = {size: matches[size] * case.format.games_at(size) for size in sizes}
    wanted = ENDLESS * 30 * max(len(seatings), 100)
    short = Format(sizes, 15, 1, 0)
    tables: list[Seating] = []
    for size in sizes:
        count = wanted * games[size] // (sum(games.values()) * short.games_at(size))
        seats = rng.integers(case.bots, size=(count, size))
        while (twice := (np.diff(np.sort(seats)) == 0).any(axis=1)).any():
            seats[twice] = rng.integers(case.bots, size=(twice.sum(), size))
        tables += map(tuple, seats.tolist())
    played = by_table_size(world.play(tables, short))
    draws = [Draws.by_match(of_size, case.scoring).by_set() for of_size in played]
    return MEAN_RATING + ELO * fit(case.bots, draws).strengths


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tournaments", type=int, default=300, help="for each case")
    parser.add_argument("--only", default="", help="a part of the names of the cases to run")
    options = parser.parse_args()
    missed = False
    for name, case in CASES.items():
        if options.only in name:
            coverage = measure(case, options.tournaments)
            met = LEAST <= coverage.share <= (MOST_IF_SAMPLED if coverage.sampled else 1)
            missed |= case.has_target and not met
            verdict = "no target" if not case.has_target else "ok" if met else "MISSED"
            print(f"{name:42}{coverage.share:7.1%}  ±{coverage.margin:<5.0f}{verdict}", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
