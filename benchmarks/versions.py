"""How often an arena's `vs_playing` is wrong, in real games: `python -m benchmarks.versions`.

Each arena has two house bots and eight entrants, who start among the weakest third of 24 styles of
play. An entrant who is drawn by lot sends the same style again or, as often, a stronger one. The
ladder then plays 6, 12 or 48 matches in its own order, and everyone looks at their versions.
The rule for a verdict was settled on other arenas.
"""

import argparse
import random
from collections import Counter
from dataclasses import replace
from statistics import fmean

from benchmarks.running import show
from benchmarks.teams.fields import play_table
from benchmarks.teams.honest import Style, draw_field
from referee.arena import plans
from referee.arena.quiet import Quiet
from referee.arena.turns import Turns
from referee.arena.versions import Match, Version, rate_versions
from referee.bots.bot import Bot, Program
from referee.results.stats.standings import standings
from referee.tournament.admission import Admitted
from referee.tournament.config.settings import default_config
from referee.tournament.contest import Contest, Machines
from referee.tournament.planning import make_plan

CONFIG = replace(default_config(), games_per_match=15, max_matches=2_000)
STYLES, UPLOADS, FAR_APART = 24, 24, 150
HOUSE, ENTRANTS = ["house0", "house1"], [f"entrant{number}" for number in range(8)]


def ranked_styles() -> list[tuple[float, Style]]:
    """With their ratings among each other, the weakest first."""
    chance = random.Random("styles")
    styles, played = draw_field(STYLES, 0, chance), []
    for number in range(10 * STYLES):
        seats = tuple(chance.sample(range(STYLES), 3 + number % 3))
        match = play_table(f"styles {number}", seats, 15, styles, CONFIG.rules, None)
        played.append((seats, match.outcomes))
    rows = standings(STYLES, played, CONFIG.scoring, True).rows
    return [(row.rating, styles[row.bot]) for row in reversed(rows)]


def play_arena(seed: str, ranked: list[tuple[float, Style]], found: Counter[str]) -> None:
    chance, names = random.Random(seed), sorted(HOUSE + ENTRANTS)
    playing = dict.fromkeys(names, "0")
    place = {(name, "0"): chance.randrange(STYLES // 3) for name in names}

    def field() -> Admitted:
        return Admitted([Bot(name, Program(playing[name])) for name in names], [])

    def strength() -> float:
        return fmean(ranked[place[name, playing[name]]][0] for name in ENTRANTS)

    contest = Contest(CONFIG, Machines(), Quiet())
    plan = make_plan(contest.settle(seed, "none"), field(), contest.history, Quiet(), kind="ladder")
    played: dict[str, Match] = {}
    told: dict[tuple[Version, Version], bool] = {}  # of each equal pair: ever, at any look
    found["at first"] += round(strength())
    for upload in range(UPLOADS + 1):
        if upload:
            name = chance.choice(ENTRANTS)
            step = chance.choice((0, chance.randint(1, STYLES // 2)))
            place[name, str(upload)] = min(STYLES - 1, place[name, playing[name]] + step)
            playing[name] = str(upload)
            plan = plans.with_versions(plan, field())
        turns, styles = Turns(plan, played, {}), [ranked[place[n, playing[n]]][1] for n in names]
        for _ in range(chance.choice((6, 12, 48))):
            match = turns.take()
            assert match
            games = plan.format.games_at(len(match.seats))
            outcomes = play_table(
                match.name, match.seats, games, styles, CONFIG.rules, None
            ).outcomes
            played[match.name] = [(name, playing[name]) for name in plan.names(match)], outcomes
        for old, rated in rate_versions([*played.values()], playing, plan.scoring, None).items():
            new, verdict = (old[0], playing[old[0]]), rated.vs_playing
            if old != new and place[old] == place[new]:
                found.update(["equal", f"equal {verdict}"])
                told[old, new] = told.get((old, new), False) or verdict != "undecided"
            elif ranked[place[new]][0] - ranked[place[old]][0] >= FAR_APART:
                found.update(["weaker", f"weaker {verdict}"])
    found.update({"pairs": len(told), "told": sum(told.values()), "at last": round(strength())})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arenas", type=int, default=16)
    arenas, ranked, found = parser.parse_args().arenas, ranked_styles(), Counter[str]()
    for number in range(arenas):
        play_arena(f"held out {number}", ranked, found)
    gain = (found["at last"] - found["at first"]) / arenas
    show("the entrants improve by", f"{gain:.0f} points")
    wrong, ever = 1 - found["equal undecided"] / found["equal"], found["told"] / found["pairs"]
    show(f"a verdict on equals, in {found['equal']:,} looks", f"{wrong:.1%}", "5%", wrong <= 0.05)
    show(f"  at any look, of {found['pairs']:,} pairs", f"{ever:.1%}", "5%", ever <= 0.05)
    print(f"Versions {FAR_APART} points or more weaker, in {found['weaker']:,} looks:")
    for verdict in ("worse", "undecided", "better"):
        show(f"  {verdict}", f"{found[f'weaker {verdict}'] / found['weaker']:.1%}")


if __name__ == "__main__":
    main()
