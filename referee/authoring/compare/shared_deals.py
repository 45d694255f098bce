"""Measuring bots in short matches that are alike in all but the bot.

Such matches make a *round*: they have the same table, seat, opponents, deals and bot seeds. Rounds
are given back in order, however the workers finish them, so no answer depends on their number.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, cycle, islice, tee
from statistics import fmean

from msgspec.structs import replace

from referee.authoring.compare.opponents import told_apart
from referee.bots.bot import Bot
from referee.match.game_record import Fault, FaultKind
from referee.match.result import MatchResult
from referee.match.spec import MatchSpec
from referee.match.workers.schedules import FixedSchedule
from referee.results.naming import MatchNamer, shared_key
from referee.results.plan import Scoring, whole_circuits
from referee.results.stats.finishes import WHOLE, Finish, by_seat, place_shares
from referee.results.stats.standings import seat_scores
from referee.tournament.pairings.random_stream import RandomStream
from referee.tournament.runner import Runner
from referee.valepaska.game.rules import TABLE_SIZES

# Starting a table's bots costs about as much as this many games. Longer matches would put off
# the first look, and shorter ones would spend most of the time on starting.
_MATCH_LENGTH = 10

Earlier = Callable[[str], MatchResult | None]  # a match by its name, if it need not be played


@dataclass(eq=False)
class Side:
    """A bot that is being measured, and its figures so far. Its name is no opponent's."""

    label: str
    bot: Bot
    scores: list[float] = field(default_factory=list)  # its mean in each match
    games: int = 0
    stalled: int = 0
    faults: Counter[FaultKind] = field(default_factory=Counter)
    first_fault: Fault | None = None

    @property
    def score(self) -> float | None:
        return fmean(self.scores) if self.scores else None


@dataclass(frozen=True)
class Round:
    number: int
    seat: int
    matches: dict[Side, MatchSpec]

    @property
    def games(self) -> int:
        return sum(match.games for match in self.matches.values())


class SharedDeals:
    def __init__(self, runner: Runner, opponents: Sequence[Bot], seed: str, length: int) -> None:
        """A match has at most `length` games, before they are rounded up to whole circuits."""
        config = runner.setup.config
        fillable = tuple(size for size in TABLE_SIZES if size - 1 <= len(opponents))
        self.sizes = config.table_sizes or fillable or TABLE_SIZES[:1]
        self.usual_length = min(_MATCH_LENGTH, config.games_per_match)
        self.length = max(1, min(self.usual_length, length))
        self.conditions = replace(runner.setup.conditions, seed=seed, shared_deals=True)
        self.opponents = opponents
        self.runner = runner
        self._namer = MatchNamer(self.conditions, {})
        self._faulted: set[str] = set()  # the origins of such opponents

    def rounds(self, sides: Sequence[Side], max_games: int, first: int = 0) -> Iterator[Round]:
        """As many as `max_games` allows."""
        for number in count(first):
            round = self._draw(number, sides)
            max_games -= round.games
            if max_games < 0:
                return
            yield round

    def _draw(self, number: int, sides: Sequence[Side]) -> Round:
        conditions = self.conditions
        key = shared_key(conditions.seed, number)
        stream = RandomStream(key, "table")
        players = self.sizes[stream.numbers(1, len(self.sizes))[0]]
        seat = int(stream.numbers(1, players)[0])
        drawn = islice(cycle(stream.order(len(self.opponents))), players - 1)
        others = told_apart(self.opponents[index] for index in drawn)
        games = whole_circuits(self.length, players)

        def match(bot: Bot) -> MatchSpec:
            seats = (*others[:seat], bot, *others[seat:])
            name = self._namer.name(games, number, seats)
            return MatchSpec(name, seats, games, conditions.rules, conditions.limits, key)

        return Round(number, seat, {side: match(side.bot) for side in sides})

    def play(
        self, rounds: Iterable[Round], advance: Callable[[], None], earlier: Earlier | None = None
    ) -> Iterator[tuple[Round, dict[Side, MatchResult]]]:
        """Each round, once its sides have been credited. `advance` is called for each game."""
        rounds, upcoming = tee(rounds)
        matches = (match for round in upcoming for match in round.matches.values())
        missing = (match for match in matches if not (earlier and earlier(match.name)))
        playing = self.runner.play(FixedSchedule(missing))
        finished: dict[str, MatchResult] = {}
        for round in rounds:
            results = {}
            for side, match in round.matches.items():
                if stored := earlier and earlier(match.name):
                    finished[match.name] = stored
                while match.name not in finished:
                    spec, result = next(playing)
                    finished[spec.name] = result
                results[side] = finished.pop(match.name)
                for _ in range(match.games):
                    advance()
            for side, result in results.items():
                self._credit(side, round, result)
            yield round, results

    def _credit(self, side: Side, round: Round, result: MatchResult) -> None:
        match = round.matches[side]
        side.scores.append(mean_score(result, round.seat, self.runner.setup.config.scoring))
        side.games += match.games
        side.stalled += result.outcomes.stalled
        games = result.games() if any(result.outcomes.forfeits) else []
        for fault in (fault for game in games for fault in game.faults):
            if fault.seat == round.seat:
                side.faults[fault.kind] += 1
                side.first_fault = side.first_fault or fault
            elif (bot := match.seats[fault.seat]) and bot.origin not in self._faulted:
                self._faulted.add(bot.origin)
                self.runner.display.warn(
                    f"The opponent {bot.origin} faulted. {fault.kind}: {fault.message}"
                )


def mean_score(result: MatchResult, seat: int, scoring: Scoring) -> float:
    """The leaderboard's score; or with `loser`, the share of games in which it was not last."""
    places, players = result.outcomes.places, len(result.usage)
    if scoring == "places":
        return float(seat_scores(places, players)[:, seat].mean())
    finishes = (Finish(tuple(game), 0) for game in by_seat(places, players).tolist())
    return 1 - fmean(place_shares(finish)[seat, -1] / WHOLE for finish in finishes)
