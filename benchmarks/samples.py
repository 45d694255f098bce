"""How much ratings vary between seeds in samples of real games, here and in the last release.

Run as `python -m benchmarks.samples FOLDER`, which keeps the games in FOLDER for the next run. Both
draw samples of one size, and this checkout plays and rates them. Variance falls as one over the
games, so the ratio of the two variances is that of the games that one precision takes.

The design was tuned on other fields. An interval *covers* if it holds the mean of the other seeds,
allowing for that mean's own error.
"""

import argparse
import json
import pickle
import random
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from msgspec.structs import replace

from benchmarks.teams.fields import Match, play_table
from benchmarks.teams.honest import Style, draw_field
from referee.results.plan import Format
from referee.results.stats.finishes import Floats
from referee.results.stats.standings import standings
from referee.tournament.fairplay.teams.choice_table import ChoiceTables
from referee.tournament.fairplay.teams.suspects import handovers, suspects
from referee.tournament.pairings.precision import Batches
from referee.tournament.pairings.round_robin import round_robin
from referee.tournament.pairings.seating import Seating
from referee.tournament.pairings.weights import weighing
from referee.valepaska.game.rules import PRESETS

RELEASE = "cd8d563"
DEFAULTS = Format((3, 4, 5), 30, 1, 5_000)
PRECISION, PRECISION_SEEDS = 25, 3

_RELEASES_SAMPLE = """
import json, sys
from referee.records.plan import Format
from referee.schedule.round_robin import round_robin
names, matches, key = json.load(sys.stdin)
drawn = round_robin(names, [None] * len(names), Format((3, 4, 5), 30, 1, matches), key.encode())
json.dump([seats for _, seats in drawn.matches], sys.stdout)
"""


@dataclass(frozen=True)
class Field:
    title: str
    styles: list[Style]
    preset: str
    matches: int
    seeds: int

    @property
    def names(self) -> list[str]:
        return [f"bot{bot:03}" for bot in range(len(self.styles))]


def mixed(bots: int) -> list[Style]:
    """With bad bots and learners."""
    return draw_field(bots, 0, random.Random(f"held out {bots}"))


def simple_habits(bots: int) -> list[Style]:
    """Bots that are much alike, so that seat order is most of what parts them."""
    chance = random.Random(f"held out {bots}")
    plays = ("honest", "highest", "clearer", "bluffer", "dumper")
    doubts = ("honest", "whim", "size", "small pile", "leader", "unsure")
    return [
        Style(chance.choice(plays), chance.choice(doubts), chance.random()) for _ in range(bots)
    ]


CLASS = Field("30 mixed", mixed(30), "contest", 240, 4)
FIELDS = [
    Field("12 mixed", mixed(12), "finnish", 96, 8),
    Field("20 of simple habits", simple_habits(20), "standard", 156, 6),
    CLASS,
    Field("100 mixed", mixed(100), "contest", 480, 3),
]


@dataclass(frozen=True)
class Run:
    ratings: Floats
    margins: Floats
    games: int
    flagged: bool  # by `fairplay`, although all its bots are honest


def play(
    kept: Path, field: Field, seed: str, tables: Sequence[Seating], shares: Sequence[int] = ()
) -> Run:
    path, rules, bots = kept / f"{seed}.pickle", PRESETS[field.preset], len(field.styles)
    played: dict[Seating, Match] = pickle.loads(path.read_bytes()) if path.exists() else {}
    for seats in set(tables) - played.keys():
        games = DEFAULTS.games_at(len(seats))
        played[seats] = play_table(f"{seed} {seats}", seats, games, field.styles, rules, None)
    path.write_bytes(pickle.dumps(played))
    outcomes = [(seats, played[seats].outcomes) for seats in tables]
    rated = standings(bots, outcomes, "places", True, weigh=weighing([None] * bots, shares))
    rows = sorted(rated.rows, key=lambda row: row.bot)
    choices = ChoiceTables((seats, played[seats].choices) for seats in tables)
    return Run(
        np.array([row.rating for row in rows]),
        np.array([row.margin for row in rows]),
        sum(DEFAULTS.games_at(len(seats)) for seats in tables),
        bool(suspects(choices, rules, bots)) or any(handovers(choices, rules)),
    )


def as_released(kept: Path, source: str, field: Field, seed: str) -> Run:
    asked = json.dumps([field.names, field.matches, seed])
    command = [sys.executable, "-c", _RELEASES_SAMPLE]
    answer = subprocess.check_output(command, cwd=source, input=asked, text=True)
    return play(kept, field, seed, list(map(tuple, json.loads(answer))))


def as_here(kept: Path, field: Field, seed: str) -> Run:
    format, owners = replace(DEFAULTS, max_matches=field.matches), [None] * len(field.styles)
    drawn = round_robin(field.names, owners, format, seed.encode())
    return play(kept, field, seed, [seats for _, seats in drawn.matches], drawn.shares)


def to_precision(kept: Path, field: Field, seed: str) -> Run:
    format, owners = replace(DEFAULTS, precision=PRECISION), [None] * len(field.styles)
    batches = Batches(field.names, owners, format, seed.encode())
    drawn = batches.first()
    while True:
        run = play(kept, field, seed, [seats for _, seats in drawn.matches], drawn.shares)
        print(f"  {run.games:,} games, ±{run.margins.max():.1f}", file=sys.stderr, flush=True)
        if run.margins.max() <= PRECISION or len(drawn.matches) >= batches.most:
            return run
        drawn, _ = batches.after(drawn, run.margins.tolist())


def variances(runs: Sequence[Run]) -> Floats:
    """By bot, between the seeds."""
    by_bot: Floats = np.var([run.ratings for run in runs], axis=0, ddof=1)
    return by_bot


def coverage(runs: Sequence[Run]) -> float:
    covered = []
    for run in runs:
        others = [other for other in runs if other is not run]
        gap = run.ratings - np.mean([other.ratings for other in others], axis=0)
        their_error = np.mean([other.margins**2 for other in others], axis=0) / len(others)
        covered.append(gap**2 <= run.margins**2 + their_error)
    return float(np.mean(covered))


def ratios(old: Sequence[Run], new: Sequence[Run]) -> tuple[float, Floats]:
    """Of the games for one precision; and the same for the field's bots drawn again by lot."""
    before, after = variances(old) * old[0].games, variances(new) * new[0].games
    bots = np.random.default_rng(0).integers(len(before), size=(2_000, len(before)))
    return before.sum() / after.sum(), before[bots].sum(axis=1) / after[bots].sum(axis=1)


def _range(resampled: Floats) -> str:
    return "{:.1f} to {:.1f}".format(*np.quantile(resampled, [0.05, 0.95]))


def compare(kept: Path, source: str, most_seeds: int) -> None:
    print("| Field | Matches, seeds | Error | Times fewer games (90%) | Coverage | False alarms |")
    found = []
    for field in FIELDS:
        seeds = [f"{field.title} {seed}" for seed in range(min(field.seeds, most_seeds))]
        old = [as_released(kept, source, field, f"{seed} release") for seed in seeds]
        new = [as_here(kept, field, seed) for seed in seeds]
        ratio, resampled = ratios(old, new)
        found.append((ratio, resampled))
        cells = [
            f"{field.title}, `{field.preset}`",
            f"{field.matches}, {len(seeds)}",
            " → ".join(f"{variances(runs).mean() ** 0.5:.1f}" for runs in (old, new)),
            f"{ratio:.1f} ({_range(resampled)})",
            " → ".join(f"{coverage(runs):.1%}" for runs in (old, new)),
            " → ".join(str(sum(run.flagged for run in runs)) for runs in (old, new)),
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
    together = np.exp(np.mean([np.log(resampled) for _, resampled in found], axis=0))
    print(f"Geometric mean: {geometric_mean(ratio for ratio, _ in found):.1f} ({_range(together)})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kept", type=Path, help="a folder of your own, to keep the games in")
    parser.add_argument("--seeds", type=int, default=8, help="for a field, at most")
    options = parser.parse_args()
    kept: Path = options.kept
    kept.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as source:
        archive = subprocess.check_output(["git", "archive", RELEASE, "referee"])
        subprocess.run(["tar", "-xC", source], input=archive, check=True)
        compare(kept, source, options.seeds)
    runs = [to_precision(kept, CLASS, f"precision {seed}") for seed in range(PRECISION_SEEDS)]
    print(
        f"precision: {PRECISION} for {CLASS.title}: games {[run.games for run in runs]}, "
        f"error {variances(runs).mean() ** 0.5:.1f}, coverage {coverage(runs):.1%}, "
        f"false alarms {sum(run.flagged for run in runs)}"
    )


if __name__ == "__main__":
    main()
