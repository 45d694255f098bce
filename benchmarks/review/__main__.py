"""How good is `referee review`'s advice? Plants leaks in bots, and finds the truth by playing.

    python -m benchmarks.review [--seed TEXT] [--only tuned-on|held-out]

Each bot plays 500 games against the samples at tables of 3 to 5, which are reviewed. On other
deals it then plays as it is, without its leak, and following the first finding's advice. The
first finding *is the leak* if most of the moves that it counts are the leak's, or if it counts
most of the leak's moves. Advice *loses* if the bot scores less with it, by however little.
"""

import argparse
import random
import time
from collections.abc import Iterator
from statistics import fmean, stdev
from typing import NamedTuple

import msgspec

from benchmarks.review.leaks import HELD_OUT, TUNED_ON, Leak
from benchmarks.teams.fields import Seat
from benchmarks.teams.honest import SAMPLES, Message, Policy, Style, start
from referee.match.bot_player import hello_line
from referee.match.spec import MatchSpec
from referee.match.table import play_game
from referee.report.review.costs import SeatedGame, costs_of
from referee.report.review.habits import Habit
from referee.results.stats.standings import seat_scores
from referee.sandbox.limits import Limits
from referee.valepaska.game.moves import Move
from referee.valepaska.game.rules import PRESETS
from referee.valepaska.game.state import Game

_GAMES = 20  # in a match
_REVIEWED, _MEASURED = 25, 40  # matches


class Outcome(NamedTuple):
    cost: float  # of the leak, by playing
    first: bool
    named: bool
    followed: float | None  # the gain from the first finding's advice
    seconds: float


class _Planted(Seat):
    """Its note marks each move that the leak changed."""

    def __init__(self, policy: Policy, leak: Leak | None, advice: Habit | None) -> None:
        super().__init__(self._leaking)
        self._sound, self._leak, self._advice = policy, leak, advice

    def _leaking(self, request: Message) -> Message:
        reply, leak = self._sound(request), self._leak
        other = leak.overrule(request, reply) if leak and request["type"] == leak.asked else None
        self.note = "leak" if other and other != reply else None
        return other or reply

    def decide(self, game: Game) -> Move:
        move = super().decide(game)
        return self._advice.follow(game, move, random.random()) if self._advice else move


def play(
    leak: Leak, seed: str, matches: int, *, mended: bool = False, advice: Habit | None = None
) -> Iterator[SeatedGame]:
    for match in range(matches):
        key, players = f"{seed} {leak.name} {match}", 3 + match % 3
        chance = random.Random(key)
        bots, own = chance.sample(SAMPLES, players - 1), chance.randrange(players)
        bots.insert(own, "planted")
        spec = MatchSpec(
            key, (None,) * players, _GAMES, PRESETS[leak.preset], Limits(), key.encode()
        )
        seats = []
        for seat, name in enumerate(bots):
            hello = msgspec.json.decode(hello_line(spec, seat))
            seats.append(
                _Planted(start(leak.bot, hello), None if mended else leak, advice)
                if seat == own
                else Seat(start(Style(name, name), hello))
            )
        for number in range(_GAMES):
            random.seed(f"{key} {number}")  # the samples draw from the shared generator
            yield SeatedGame(key, number, bots, own, play_game(spec, number, seats)[1])


def by_match(games: Iterator[SeatedGame]) -> list[float]:
    scores = [seat_scores(bytes(g.record.places), len(g.bots))[0, g.seat] for g in games]
    return [fmean(scores[at : at + _GAMES]) for at in range(0, len(scores), _GAMES)]


def gain(after: list[float], before: list[float]) -> tuple[float, float]:
    gains = [one - other for one, other in zip(after, before, strict=True)]
    return fmean(gains), 2.02 * stdev(gains) / len(gains) ** 0.5


def measure(leak: Leak, seed: str) -> Outcome:
    games = list(play(leak, f"{seed} reviewed", _REVIEWED))
    began = time.process_time()
    found = costs_of(games, PRESETS[leak.preset])
    seconds = time.process_time() - began
    before = by_match(play(leak, seed, _MEASURED))
    cost, reach = gain(by_match(play(leak, seed, _MEASURED, mended=True)), before)
    print(f"{leak.bot.play}: {leak.name}. It costs {cost:.3f} ± {reach:.3f}; {seconds:.0f} s")
    leaked = {(number, move) for number, game in enumerate(games) for move in game.record.notes}
    is_leak = [2 * len(leaked & {*f.places}) > min(len(leaked), len(f.places)) for f in found]
    for finding, is_it in zip(found, is_leak, strict=True):
        figures = f"{finding.cost:.3f} ± {finding.high - finding.cost:.3f}"
        print(f"  {'LEAK' if is_it else '    '} {figures}  {finding.habit.sentence}")
    if not found:
        return Outcome(cost, False, False, None, seconds)
    followed, reach = gain(by_match(play(leak, seed, _MEASURED, advice=found[0].habit)), before)
    print(f"  Following the first gains {followed:+.3f} ± {reach:.3f}", flush=True)
    return Outcome(cost, is_leak[0], any(is_leak), followed, seconds)


def main() -> None:
    sets = {"tuned-on": TUNED_ON, "held-out": HELD_OUT}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", default="benchmark")
    parser.add_argument("--only", choices=sets)
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else sets:
        outcomes = [measure(leak, arguments.seed) for leak in sets[name]]
        for least in 0.1, 0.05:
            costly = [outcome for outcome in outcomes if outcome.cost >= least]
            first, named = sum(o.first for o in costly), sum(o.named for o in costly)
            print(f"{name}: of {len(costly)} leaks from {least}, {first} first and {named} named")
        gains = [outcome.followed for outcome in outcomes if outcome.followed is not None]
        print(f"{name}: of {len(gains)} first findings, {sum(g >= 0 for g in gains)} do not lose")
        seconds = [outcome.seconds for outcome in outcomes]
        print(f"{name}: a review takes {min(seconds):.0f} to {max(seconds):.0f} s of CPU\n")


if __name__ == "__main__":
    main()
