"""How many teams `referee fairplay` finds, and how many honest fields it accuses.

A team *gains* if a bot that it helps scores more, by however little, than in the same matches
without the help. It *clearly* gains if that is by over two standard errors. It is *found* if its
two bots are named as a pair. An honest field is *flagged* by any team or handover.
"""

import argparse
import pickle
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean, stdev
from typing import cast

from benchmarks.teams.fields import Match, Tournament, play_tournament
from benchmarks.teams.helpers import HELD_OUT, KINDS, TUNED_ON, Team
from referee.results.stats.standings import seat_scores
from referee.tournament.fairplay.teams.choice_table import ChoiceTables
from referee.tournament.fairplay.teams.suspects import Pair, handovers, suspects
from referee.valepaska.game.rules import PRESETS

# Bots, sharks among them, and teams of each kind. Shark takes several times as long as the rest.
_FIELDS = [
    *[(bots, 0, 2) for bots in (6, 8, 12, 8, 12, 6, 12, 6, 8, 20, 30, 20)],
    *[(bots, 0, 1) for bots in (6, 8, 12, 8, 12, 6, 12, 6, 8)],
    *[(6, 1, 1), (8, 1, 1), (12, 1, 1), (3, 0, 1), (4, 0, 1), (5, 0, 1)],
    *[(bots, 1, 0) for bots in (6, 8, 6, 8, 6, 8, 6, 8, 12)],
    *[(bots, 0, 0) for bots in (6, 8) * 10 + (12, 12, 12, 12, 12, 20, 30)],
]
_SOONER = 3  # each is also examined on a third of its matches


@dataclass(frozen=True)
class Trial:
    bots: int
    preset: str
    team: Team
    gain: float
    clearly: bool
    found: bool
    found_sooner: bool
    others_named: bool


def played(kept: Path, seed: str, index: int) -> Tournament:
    """The presets take turns. A tournament that was kept is not played again."""
    path = kept / f"{seed}-{index:03}.pickle"
    if not path.exists():
        bots, sharks, teams = _FIELDS[index % len(_FIELDS)]
        preset = list(PRESETS)[index % len(PRESETS)]
        tournament = play_tournament(f"{seed} {index}", bots, sharks, preset, KINDS * teams)
        path.write_bytes(pickle.dumps(tournament))
    return cast(Tournament, pickle.loads(path.read_bytes()))


def examine(
    tournament: Tournament, changed: dict[int, Match], share: int = 1
) -> tuple[set[Pair], bool]:
    """The pairs that are named in one `share` of the games, and whether there is a handover."""
    matches = [changed.get(index, match) for index, match in enumerate(tournament.matches)]
    kept = Random(0).sample(matches, len(matches) // share)
    tables = ChoiceTables((match.seats, match.choices) for match in kept)
    rules = PRESETS[tournament.preset]
    return set(suspects(tables, rules, len(tournament.styles))), any(handovers(tables, rules))


def trial(tournament: Tournament, team: Team, changed: dict[int, Match]) -> Trial:
    def score(match: Match, bot: int) -> float:
        scores = seat_scores(match.outcomes.places, len(match.seats))
        return float(scores[:, match.seats.index(bot)].mean())

    gains = [
        [
            score(match, bot) - score(tournament.matches[index], bot)
            for index, match in changed.items()
            if bot in match.seats
        ]
        for bot in team.helped
    ]
    best = max(gains, key=fmean)
    clearly = fmean(best) > 2 * stdev(best) / len(best) ** 0.5
    named, _ = examine(tournament, changed)
    pair = min(team.helper, team.friend), max(team.helper, team.friend)
    bots, preset = len(tournament.styles), tournament.preset
    found = pair in named, pair in examine(tournament, changed, _SOONER)[0]
    return Trial(bots, preset, team, fmean(best), clearly, *found, bool(named - {pair}))


def measure(kept: Path, seed: str, index: int) -> tuple[list[Trial], tuple[int, bool, bool]]:
    """Each team of one tournament, and whether its honest field is flagged, whole and sooner."""
    tournament = played(kept, seed, index)
    whole, sooner = (any(examine(tournament, {}, share)) for share in (1, _SOONER))
    trials = [trial(tournament, team, changed) for team, changed in tournament.teams]
    return trials, (len(tournament.styles), whole, sooner)


def _share(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)}" + (f" ({fmean(outcomes):.0%})" if outcomes else "")


def report(trials: list[Trial], flagged: list[tuple[int, bool, bool]]) -> None:
    def row(title: str, among: list[Trial], fits: Callable[[Trial], bool] = bool) -> None:
        gaining = [trial for trial in among if fits(trial) and trial.gain > 0]
        clear = [trial.found for trial in gaining if trial.clearly]
        missed = max((trial.gain for trial in gaining if not trial.found), default=0)
        found = _share([trial.found for trial in gaining])
        sooner = _share([trial.found_sooner for trial in gaining])
        print(f"| {title} | {found} | {_share(clear)} | {sooner} | {missed:.3f} |")

    large = [trial for trial in trials if trial.bots >= 6]
    tuned = [trial for trial in large if trial.team.kind in TUNED_ON]
    print("| Teams | Found, of those that gain | Clearly | On a third | Most gain missed |")
    row("the five kinds, 6 to 30 bots", tuned)
    for kind in TUNED_ON:
        row(kind, [trial for trial in tuned if trial.team.kind == kind])
    for share in (1, 0.5, 0.25):
        row(f"helping {share:.0%} of the time", [t for t in tuned if t.team.share == share])
    row("one-sided", tuned, lambda trial: len(trial.team.helped) == 1)
    row("mutual", tuned, lambda trial: len(trial.team.helped) == 2)
    for preset in PRESETS:
        row(preset, [trial for trial in tuned if trial.preset == preset])
    row("20 or 30 bots", tuned, lambda trial: trial.bots >= 20)
    row("3 to 5 bots", trials, lambda trial: trial.bots < 6 and trial.team.kind in TUNED_ON)
    row(f"held out: {HELD_OUT}", large, lambda trial: trial.team.kind == HELD_OUT)
    print("Honest fields flagged, 6 to 30 bots:", _share([yes for n, yes, _ in flagged if n >= 6]))
    print("  on a third of the matches:", _share([yes for n, _, yes in flagged if n >= 6]))
    print("Honest fields flagged, 3 to 5 bots:", _share([yes for n, yes, _ in flagged if n < 6]))
    print(
        "Another pair named beside a team, 6 to 30 bots:", _share([t.others_named for t in large])
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kept", type=Path, help="a folder of your own, to keep the games in")
    parser.add_argument("--seed", default="untuned")
    parser.add_argument("--tournaments", type=int, default=len(_FIELDS))
    arguments = parser.parse_args()
    arguments.kept.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as cores:
        each = partial(measure, arguments.kept, arguments.seed)
        measured = list(cores.map(each, range(arguments.tournaments)))
    report([trial for trials, _ in measured for trial in trials], [field for _, field in measured])


if __name__ == "__main__":
    main()
