"""Trying a bot out as the contest would, at each table size, until it faults.

At each table the first game is guided through the protocol. Ordinary games follow for as long
as they are cheap, to find the mistakes that only an unusual hand brings out.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import get_args

from msgspec.structs import replace

from referee.authoring.check.buffering import sits_on_its_answer
from referee.authoring.check.guided_game import Guide, Quitter
from referee.authoring.debugging import Reproduction, reproduce
from referee.bots.bot import Bot
from referee.bots.building.builder import Builder, Built
from referee.errors import SubmissionError
from referee.failures import Code, Failure
from referee.match.bot_player import BotPlayer, hello_line
from referee.match.deals import dealer
from referee.match.game_record import TICKS_PER_MS, Fault, Usage
from referee.match.players import ForfeitError, Player
from referee.match.spec import MatchSpec
from referee.match.table import play_game, seated
from referee.results.naming import derive_key
from referee.results.plan import whole_circuits
from referee.sandbox.limits import Limits, SandboxName
from referee.sandbox.log import Log
from referee.tournament.config.settings import Config
from referee.tournament.contest import Contest
from referee.tournament.runner import Runner
from referee.valepaska.game.events import Event, Out
from referee.valepaska.game.moves import IllegalMoveError, Move
from referee.valepaska.game.rules import TABLE_SIZES, Rules
from referee.valepaska.game.state import Game

OPENING = "play (opening)"
OWN_OUT = "out (its own)"
REQUESTS = ("hello", OPENING, "play", "challenge", "bye")
EVENTS = (*(str(event.__struct_config__.tag) for event in get_args(Event)), OWN_OUT)
_REQUEST_IN_PHASE = {"opening": OPENING, "turn": "play", "answer": "challenge"}

_GAMES = 8  # at each table, at most
_THINKING_MS = 500  # at each table, beyond which nothing is played that is not needed
LONG_GAME = 200  # decisions of one seat


@dataclass
class CheckedTable:
    """What happened at one table. Requests and events count once they have been answered."""

    players: int
    in_contest: bool
    requests: set[str] = field(default_factory=set)
    events: set[str] = field(default_factory=set)
    times: list[list[float]] = field(default_factory=list)  # milliseconds, by game and decision
    usage: Usage = field(default_factory=Usage)
    fault: Fault | None = None
    log: Log = field(default_factory=Log)
    input: list[bytes] = field(default_factory=list)  # up to its fault

    @property
    def decisions(self) -> list[float]:
        return [ms for game in self.times for ms in game]

    @property
    def unmet(self) -> list[str]:
        requests = [f"the request {name}" for name in REQUESTS if name not in self.requests]
        return requests + [f"the event {name}" for name in EVENTS if name not in self.events]


@dataclass
class CheckResult:
    rules: Rules
    limits: Limits
    bot: Bot | None = None
    sandbox: SandboxName | None = None
    broken: str | None = None  # why it cannot be read or built
    tables: list[CheckedTable] = field(default_factory=list)
    reproduction: Reproduction | None = None  # of its last fault, for a command line

    @property
    def passed(self) -> bool:
        return not self.broken and not any(t.fault and t.in_contest for t in self.tables)


def check_argument(argument: str, contest: Contest) -> CheckResult:
    """Check the BOT of a command line."""
    config = contest.config
    try:
        bot = contest.read(argument)
    except SubmissionError as error:
        return CheckResult(config.rules, config.limits, broken=str(error))
    runner = contest.start(config.seed or "")
    result = check_bot(bot, runner)
    for table in reversed(result.tables):
        if table.fault and result.bot:
            lines = table.input or [f"{table.fault.request}\n".encode()]
            result.reproduction = reproduce(
                result.bot, lines, table.fault, runner.builder, config.limits
            )
            break
    return result


def check_bot(bot: Bot, runner: Runner) -> CheckResult:
    config, builder = runner.setup.config, runner.builder
    result = CheckResult(config.rules, config.limits, bot)
    try:
        (bot,) = runner.build([bot], warn=False)
    except SubmissionError as error:
        result.broken = str(error)
        return result
    built = builder.build(bot.program, config.limits)
    result.bot, result.sandbox = bot, built.sandbox.name

    in_contest = config.table_sizes or TABLE_SIZES
    for players in sorted(TABLE_SIZES, key=lambda players: players not in in_contest):
        table, spec = CheckedTable(players, players in in_contest), _spec(bot, players, config)
        first = not result.tables
        result.tables.append(table)
        table.fault = _unflushed(spec, bot, built) if first else None
        if not table.fault:
            _try_table(table, spec, spec.seats.index(bot), builder, may_go_long=first)
        if not result.passed:
            break
    return result


def overdraft(times: list[float], limits: Limits) -> float:
    """What these decisions took from the bank, in milliseconds."""
    return sum(max(0, int(ms) - limits.decision_ms) for ms in times)


def strains_the_bank(times: list[float], limits: Limits) -> bool:
    """Whether a long game at this pace would empty it."""
    return overdraft(times, limits) * LONG_GAME > limits.bank_ms * len(times)


def _spec(bot: Bot, players: int, config: Config) -> MatchSpec:
    key = derive_key(config.seed or "", "check", players)
    seat = dealer(key, 0, players)  # the last to be asked to open, so it sees the others pass
    seats = tuple(bot if other == seat else None for other in range(players))
    games = whole_circuits(config.games_per_match, players)
    return MatchSpec("check", seats, games, config.rules, config.limits, key)


def _unflushed(spec: MatchSpec, bot: Bot, built: Built) -> Fault | None:
    seat = spec.seats.index(bot)
    hello = hello_line(spec, seat)
    with suppress(SubmissionError):  # it cannot start, and its first table will say so
        if sits_on_its_answer(built, hello, spec.limits):
            flush = f", as in {built.language.flush}" if built.language else ""
            failure = Failure.of(Code.UNFLUSHED, flush=flush)
            return Fault(seat, "timeout", 0, failure, True, hello.decode().strip())
    return None


def _try_table(
    table: CheckedTable, spec: MatchSpec, seat: int, builder: Builder, *, may_go_long: bool
) -> None:
    with seated(spec, builder) as players, suppress(_Enough):
        bot = players[seat]
        assert isinstance(bot, BotPlayer)
        table.usage, table.log, bot.input = bot.usage, bot.log, table.input
        examinee = _Examinee(bot, table, spec.limits, may_go_long)
        for number, opponents in zip(
            range(spec.games), _opponents(table, seat, players), strict=False
        ):
            opponents[seat] = examinee
            play_game(spec, number, opponents)
    if not table.fault:
        table.requests.add("bye")


def _opponents(table: CheckedTable, seat: int, sparring: list[Player]) -> Iterator[list[Player]]:
    """The players of each game. The second has a forfeit before the bot's first request."""
    guides: list[Player] = [Guide(seat, table.players)] * table.players
    yield guides.copy()
    with_quitter = sparring.copy()
    with_quitter[(seat + 2) % table.players] = Quitter()
    yield with_quitter
    for number in range(2, _GAMES):
        yield (guides if number % 2 == 0 and not _has_met_all(table) else sparring).copy()


def _has_met_all(table: CheckedTable) -> bool:
    return table.requests | {"bye"} >= set(REQUESTS) and table.events >= set(EVENTS)


class _Enough(Exception):
    """Leaves a table in the middle of a game."""


class _Examinee(Player):
    """Stands between the table and the bot, and notes down what passes."""

    def __init__(
        self, bot: BotPlayer, table: CheckedTable, limits: Limits, may_go_long: bool
    ) -> None:
        self._bot = bot
        self._table = table
        self._limits = limits
        self._may_go_long = may_go_long
        self._thought = 0.0

    def begin(self, game: Game, seat: int) -> None:
        self._game = game
        self._table.times.append([])
        try:
            self._bot.begin(game, seat)
        except ForfeitError as error:
            raise self._fail(error) from None
        self._table.requests.add("hello")

    def decide(self, game: Game) -> Move:
        table = self._table
        if self._thought > _THINKING_MS and _has_met_all(table) and not self._needs_a_whole_game():
            raise _Enough
        told = game.seen[game.seat].copy()
        try:
            move = self._bot.decide(game)
        except ForfeitError as error:
            raise self._fail(error) from None
        table.requests.add(_REQUEST_IN_PHASE[game.phase])
        for event in told:
            own = isinstance(event, Out) and event.seat == game.seat
            table.events.add(OWN_OUT if own else str(event.__struct_config__.tag))
        table.times[-1].append(self._bot.ticks / TICKS_PER_MS)
        self._thought += table.times[-1][-1]
        return move

    def refused(self, error: IllegalMoveError) -> None:
        try:
            self._bot.refused(error)
        except ForfeitError as forfeit:
            raise self._fail(forfeit) from None

    def _needs_a_whole_game(self) -> bool:
        """The guided game is too short to empty the bank of a bot that is a little too slow."""
        table = self._table
        in_first_ordinary_game = len(table.times) == 2
        return (
            self._may_go_long
            and in_first_ordinary_game
            and strains_the_bank(table.decisions, self._limits)
        )

    def _fail(self, error: ForfeitError) -> _Enough:
        self._table.fault = replace(error.fault, move=len(self._game.moves))
        return _Enough()
