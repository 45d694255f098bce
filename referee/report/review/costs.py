"""What each of a bot's habits costs it.

1. The stored games teach a stand-in for every bot in them, and show which habits this bot has.
2. A habit is tried at the first move of a game that shows it. From there stand-ins finish the game
   twice, with the same luck: once as it was played, and once with the habit dropped for good. So
   a cost is that of the whole habit, not a sum over its moves, and is against these opponents.
3. Half of the games choose a few habits, with most tries going to those that may cost most.
4. The other half measure those, so that no habit is named for the luck that got it chosen.

Work is counted in moves and luck is seeded, so the same games always give the same costs.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import sqrt
from random import Random
from statistics import fmean
from typing import NamedTuple

from referee.match.game_record import GameRecord
from referee.match.recorded import dealt, step_through
from referee.report.review import choices
from referee.report.review.habits import Habit, habits_of
from referee.report.review.imitation import Mended, StandIn, play_on
from referee.valepaska.game.rules import Rules
from referee.valepaska.game.state import Game

_CHOOSING, _MEASURING = 750_000, 450_000  # moves, for 500 games or more
_FULL = 500
_MEASURED = 4  # habits
_FEWEST = 8  # games in each half that must show a habit
_BATCH = 12  # tries
_MOST = 320  # tries that one habit gets in the choosing
_SPREAD = 0.45  # about the standard deviation of one try
_OVERLAP = 0.5  # of their moves, from which two habits are the same finding
_ENOUGH_MATCHES = 8  # for an interval over matches; with fewer it is over games


class SeatedGame(NamedTuple):
    """A stored game, and the seat in it of the bot under review."""

    match: str
    number: int
    bots: Sequence[str]
    seat: int
    record: GameRecord


class Place(NamedTuple):
    game: int  # among those reviewed
    move: int


@dataclass(frozen=True)
class Cost:
    """In score a game, with its 95% interval."""

    habit: Habit
    places: list[Place]  # every move that shows the habit
    cost: float
    low: float
    high: float
    examples: list[Place]  # one of a game; first where the advice gained and the game was lost


def costs_of(games: Sequence[SeatedGame], rules: Rules) -> list[Cost]:
    """The habits that surely cost score, costliest first."""
    study = _Study(games, rules)
    effort = min(1, len(games) / _FULL)
    trials = [_Trial(study, habit) for habit in study.habits()]
    trials = [trial for trial in trials if min(map(len, trial.halves)) >= _FEWEST]
    while study.work < effort * _CHOOSING:
        if not (unsettled := [trial for trial in trials if len(trial.gains[0]) < _MOST]):
            break
        max(unsettled, key=lambda trial: trial.bound(2)).go_on(0)

    chosen: list[_Trial] = []
    for trial in sorted(trials, key=lambda trial: -trial.bound(-1)):
        if trial.bound(0) > 0 and not any(map(trial.overlaps, chosen)):
            chosen.append(trial)
    del chosen[_MEASURED:]
    study.work = 0
    while chosen and study.work < effort * _MEASURING:
        for trial in chosen:
            trial.go_on(1)
    costs = [trial.cost() for trial in chosen]
    return sorted((cost for cost in costs if cost.low > 0), key=lambda cost: -cost.cost)


class _Study:
    """The games, and what they teach."""

    def __init__(self, games: Sequence[SeatedGame], rules: Rules) -> None:
        self.games, self._rules = games, rules
        self.stand_ins: defaultdict[str, StandIn] = defaultdict(StandIn)
        self.decisions: defaultdict[int, list[Place]] = defaultdict(list)  # by their facts
        self.work = 0
        self._positions: dict[Place, Game] = {}
        self._as_played: dict[tuple[Place, int], float] = {}
        for number, (_, _, bots, seat, record) in enumerate(games):
            game = dealt(record, rules)
            for index in step_through(game, record):
                situation = choices.situation(game)
                manner = choices.manner_of(game, record.moves[index])
                self.stand_ins[bots[game.seat]].learn(game, situation, manner)
                if game.seat == seat:
                    facts = situation | choices.move_facts(manner)
                    self.decisions[facts].append(Place(number, index))

    def habits(self) -> Iterator[Habit]:
        return habits_of(Counter({facts: len(at) for facts, at in self.decisions.items()}))

    def gain(self, place: Place, habit: Habit, mended: Mended, attempt: int) -> float:
        _, _, bots, seat, record = self.games[place.game]
        game, move = self._position(place), record.moves[place.move]
        seed = attempt * len(self.games) + place.game
        seats: list[StandIn | Mended] = [self.stand_ins[bot] for bot in bots]
        if (place, attempt) not in self._as_played:
            self._as_played[place, attempt], moves = play_on(game, move, seats, seed)
            self.work += moves
        seats[seat] = mended
        better = habit.follow(game, move, Random(~seed).random())
        score, moves = play_on(game, better, seats, seed)
        self.work += moves + 20  # copying a game is work too
        return score - self._as_played[place, attempt]

    def _position(self, place: Place) -> Game:
        if place not in self._positions:
            record = self.games[place.game].record
            game = self._positions[place] = dealt(record, self._rules)
            next(index for index in step_through(game, record) if index == place.move)
            game.history, game.moves = [], []  # so that copies are cheap
            game.seen = [[] for _ in game.seen]
        return self._positions[place]


class _Trial:
    """One habit's tries, in each half of the games."""

    def __init__(self, study: _Study, habit: Habit) -> None:
        self._study, self._habit = study, habit
        wanted = habit.facts
        found = (at for facts, at in study.decisions.items() if facts & wanted == wanted)
        self._places = sorted(place for places in found for place in places)
        firsts = list({place.game: place for place in reversed(self._places)}.values())
        firsts.sort(key=lambda place: place.game * 0.6180339887 % 1)  # spread over the matches
        self.halves = [[place for place in firsts if place.game % 2 == half] for half in (0, 1)]
        self.gains: tuple[list[float], list[float]] = [], []
        self._share = len(firsts) / len(study.games)
        game = study.games[0]
        self._mended = Mended(study.stand_ins[game.bots[game.seat]], habit)

    def go_on(self, half: int) -> None:
        places, gains = self.halves[half], self.gains[half]
        for _ in range(_BATCH):
            attempt, at = divmod(len(gains), len(places))
            gains.append(self._study.gain(places[at], self._habit, self._mended, attempt))

    def bound(self, errors: float) -> float:
        """The cost that the first half suggests, plus so many standard errors."""
        tries = len(self.gains[0]) + 1
        return self._share * (sum(self.gains[0]) / tries + errors * _SPREAD / sqrt(tries))

    def overlaps(self, other: "_Trial") -> bool:
        shared = len(set(self._places) & set(other._places))
        fewer = min(len(self._places), len(other._places))
        return self._habit.does == other._habit.does or shared > _OVERLAP * fewer

    def cost(self) -> Cost:
        games, places, gains = self._study.games, self.halves[1], self.gains[1]
        tried = {
            place: fmean(gains[at :: len(places)]) for at, place in enumerate(places[: len(gains)])
        }
        # A game without the habit costs nothing. Those that were tried stand for all that have it.
        weight = len(places) / len(tried)
        by_game = dict.fromkeys(range(1, len(games), 2), 0.0)
        by_game |= {place.game: gain * weight for place, gain in tried.items()}
        by_match = len({games[game].match for game in by_game}) >= _ENOUGH_MATCHES
        groups: defaultdict[str | int, list[float]] = defaultdict(list)
        for game, gain in by_game.items():
            groups[games[game].match if by_match else game].append(gain)
        cost, freedom = fmean(by_game.values()), len(groups) - 1
        squares = sum((sum(group) - cost * len(group)) ** 2 for group in groups.values())
        student = 1.96 + 2.8 / freedom  # within 1% from 7 degrees of freedom on
        reach = student * sqrt(squares * len(groups) / freedom) / len(by_game)

        def telling(place: Place) -> tuple[bool, int, float]:
            game = games[place.game]
            return tried[place] <= 0, len(game.bots) - game.record.places[game.seat], -tried[place]

        examples = sorted(tried, key=telling)
        return Cost(self._habit, self._places, cost, cost - reach, cost + reach, examples)
