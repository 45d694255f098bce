"""How many games `tune` saves on a planted optimum, and whether the gain that it reports is biased.

Run as `python -m benchmarks.tuning`. The real race is fed made-up scores: a variant's edge, the
luck of the round, which all share, and luck of its own. Equal play gives every variant the same
rounds and picks the highest mean; the games that it needs for the race's chance of success are
calculated. It exits with 1 if the race needs more than half of those, or the gain is biased.

With `--real` it runs the command once instead, on a bot in which one combination is planted.
"""

import argparse
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import sqrt
from pathlib import Path
from statistics import NormalDist, fmean, stdev
from tempfile import TemporaryDirectory

import numpy as np

from referee.authoring.tune.race import Race
from referee.authoring.tune.variants import Variant
from referee.bots.bot import Bot, Program
from referee.bots.sample_bots import sample_folders

VARIANTS = 16
MAX_GAMES = 20_000  # the command's default
MATCH = 11  # games, about the mean over the table sizes
SHARED_LUCK, OWN_LUCK = 0.15, 0.09  # standard deviations of a match's score

_BOT = Bot("made up", Program())

# `honest`, but a tenth of its plays are made at random, and each variant has its own such slips.
_PLANTED = """\
import random, sys
import honest

own, careful = random.Random(str(sys.argv[1:])), honest.choose_play


def choose_play(request):
    if sys.argv[1:] == ["--x", "2", "--y", "1"] or own.random() >= 0.1:
        return careful(request)
    claim, card = own.choice(request["claims"]), own.choice(request["hand"])
    return {"action": "play", "claim": claim, "cards": [card]}


honest.choose_play = choose_play
honest.main()
"""


def needle(gap: float) -> list[float]:
    """One variant is ahead, and all the others are equal: the hardest case for dropping any."""
    return [gap] + [0.0] * (VARIANTS - 1)


def hill(gap: float) -> list[float]:
    """Two parameters with four values each, where every step from the best costs `gap`."""
    steps = sorted(abs(x - 1) + abs(y - 1) for x, y in product(range(4), repeat=2))
    return [gap * (1 - step) for step in steps]


def simulate(edges: Sequence[float], rng: np.random.Generator, max_games: int = MAX_GAMES) -> Race:
    """The edges are over the bot without arguments. Each variant has its own as a value."""

    def play(variants: Sequence[Variant], rounds: int, games: int) -> None:
        rounds = min(rounds, games // (MATCH * len(variants)))
        first = len(variants[0].scores)
        for variant in variants:
            edge = float(variant.values.get("edge", 0))
            scores = rng.normal(edge + luck[first : first + rounds], OWN_LUCK).tolist()
            variant.scores += scores
            variant.moves += map(hash, scores)
            variant.games += rounds * MATCH

    def play_fresh(variants: Sequence[Variant], rounds: int, games: int) -> None:
        luck[:] = rng.normal(0.5, SHARED_LUCK, len(luck))
        play(variants, rounds, games)

    luck = rng.normal(0.5, SHARED_LUCK, max_games // MATCH)
    variants = [Variant.of(_BOT, {"edge": str(edge)}) for edge in rng.permutation(edges)]
    race = Race(variants, Variant.of(_BOT, {}), max_games)
    race.run(play, play_fresh)
    return race


def equal_play(edges: Sequence[float], chance: float) -> float:
    """The games in which it finds the first of `edges` with that chance."""
    normal, points = NormalDist(), np.linspace(-6, 6, 121)
    gaps = [(edges[0] - edge) / OWN_LUCK for edge in edges[1:]]
    low, high = 0.0, 1e5  # rounds
    for _ in range(30):
        rounds = (low + high) / 2
        found = sum(
            normal.pdf(x) * np.prod([normal.cdf(x + gap * sqrt(rounds)) for gap in gaps])
            for x in points
        ) * (points[1] - points[0])
        low, high = (rounds, high) if found < chance else (low, rounds)
    return rounds * MATCH * len(edges)


@dataclass(frozen=True)
class Figures:
    found: float  # the share of runs
    race: float  # games, on average
    after: float  # games after the race, to confirm its winner
    bias: float  # the reported gain minus the winner's true one
    bias_error: float
    race_bias: float  # the same for the winner's lead over the other variants in the race
    covered: float  # the share of intervals that held the true gain
    better: float  # the share of such verdicts


def measure(edges: Sequence[float], runs: int, seed: int, max_games: int = MAX_GAMES) -> Figures:
    rng, rows = np.random.default_rng(seed), []
    for _ in range(runs):
        race = simulate(edges, rng, max_games)
        best, gain = race.best, race.gain
        assert best and gain
        true = float(best.values["edge"])
        lead = fmean(fmean(best.leads(other)) for other in race.variants if other is not best)
        rows.append(
            (
                true == max(edges),
                race.race_games,
                race.games - race.race_games,
                gain.mean - true,
                lead - (true - (sum(edges) - true) / (len(edges) - 1)),
                gain.low <= true <= gain.high,
                gain.verdict == "better",
            )
        )
    found, games, after, bias, race_bias, covered, better = map(fmean, zip(*rows, strict=True))
    error = stdev(row[3] for row in rows) / sqrt(runs)
    return Figures(found, games, after, bias, error, race_bias, covered, better)


def run_real() -> int:
    with TemporaryDirectory() as folder:
        shutil.copy(sample_folders()["honest"] / "bot.py", Path(folder, "honest.py"))
        Path(folder, "bot.py").write_text(_PLANTED)
        Path(folder, "bot.yaml").write_text("run: python3 bot.py")
        options = "--param x=0,1,2,3 --param y=0,1,2,3 --rules contest"
        return subprocess.call([sys.executable, "-m", "referee", "tune", folder, *options.split()])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000, help="for each case")
    parser.add_argument("--real", action="store_true", help="tune a real bot")
    options = parser.parse_args()
    if options.real:
        return run_real()
    runs, worst = options.runs, 0.0
    cases = [(needle, 0.02), (needle, 0.03), (needle, 0.04), (hill, 0.01), (hill, 0.02)]
    for seed, (shape, gap) in enumerate(cases):
        seen = measure(shape(gap), runs, seed)
        equal = equal_play(shape(gap), min(seen.found, 1 - 1 / runs))
        worst = max(worst, seen.race / equal)
        print(
            f"{shape.__name__} {gap}: found in {seen.found:.1%}, with {seen.race:,.0f} games "
            f"against {equal:,.0f}, ratio {seen.race / equal:.2f}; "
            f"{(seen.race + seen.after) / (equal + seen.after):.2f} with {seen.after:,.0f} more "
            f"for both to confirm; bias {seen.bias:+.4f}, covered {seen.covered:.1%}",
            flush=True,
        )
    seen = measure([0.0] * VARIANTS, runs, len(cases))
    print(
        f"all equal: gain {seen.bias:+.4f} (standard error {seen.bias_error:.4f}), where the lead "
        f"in the race was {seen.race_bias:+.4f}; covered {seen.covered:.1%}, "
        f"called better {seen.better:.1%}"
    )
    return int(worst > 0.5 or abs(seen.bias) > 3 * seen.bias_error)


if __name__ == "__main__":
    sys.exit(main())
