"""Bots at one table, with their games told move by move as they are played."""

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from itertools import permutations
from math import ceil
from pathlib import Path

from msgspec import structs
from msgspec.structs import replace

from referee.authoring.compare.opponents import told_apart
from referee.authoring.compare.stored import begin_run, check_folder, stored_result
from referee.authoring.debugging import Reproduction, reproduce
from referee.authoring.echo import EchoedLog
from referee.authoring.table_scores import table_scores
from referee.bots.bot import Bot
from referee.bots.building.builder import Builder
from referee.errors import UsageError
from referee.match.bot_player import BotPlayer
from referee.match.deals import deal
from referee.match.game_record import GameRecord
from referee.match.players import Player
from referee.match.process import Watchdog
from referee.match.recorded import transcript
from referee.match.result import MatchResult
from referee.match.spec import MatchSpec
from referee.match.table import GameInPlay, play_game, play_match
from referee.report.narration import tell_deal, tell_moves
from referee.results.naming import namer_of, spec_of
from referee.results.plan import Format, Plan, PlannedMatch, whole_circuits
from referee.results.results import StoredGame
from referee.results.store.writer import WritableStore
from referee.text import count, one_line
from referee.tournament.admission import Admitted
from referee.tournament.config.models import written_rules
from referee.tournament.contest import Contest
from referee.tournament.planning import plan_without_matches
from referee.tournament.setup import Setup
from referee.valepaska.game.moves import IllegalMoveError, Move
from referee.valepaska.game.rules import TABLE_SIZES
from referee.valepaska.game.state import Game


def plan_table(setup: Setup, seated: Sequence[Bot], games: int, rotate: bool) -> Plan:
    """One match for each seating. Turning the table changes nothing, so the first bot stays put."""
    bots, players = sorted(seated, key=lambda bot: bot.name), len(seated)
    first, *rest = map(bots.index, seated)
    seatings = [(first, *order) for order in (permutations(rest) if rotate else [rest])]
    if rotate:
        games = whole_circuits(ceil(games / len(seatings)), players)
    plan = replace(
        plan_without_matches(setup, Admitted(bots, [])),
        kind="match",
        name="match",
        format=Format((players,), games, len(seatings), max_matches=1, exact_games=True),
        sampled=(players,),
        finals=None,
    )
    name_of = namer_of(plan)
    matches = [PlannedMatch(name_of(*place), *place) for place in enumerate(seatings)]
    return replace(plan, matches=matches)


class WatchedMatch:
    """Building it builds the bots."""

    def __init__(
        self, arguments: Sequence[str], seed: str, contest: Contest, out: Path | None
    ) -> None:
        if len(arguments) not in TABLE_SIZES:
            hint = " Samples can fill it, as in sample:honest." * (len(arguments) < TABLE_SIZES[0])
            raise UsageError(
                f"A table has {TABLE_SIZES[0]} to {TABLE_SIZES[-1]} bots, "
                f"not {len(arguments)}.{hint}"
            )
        if out:
            check_folder(out, arguments)
        named = list(map(contest.read, arguments))
        self._contest, self._out = contest, out
        self._runner = contest.start(seed, private=[out] if out else [])
        self.bots = told_apart(self._runner.build(named))
        contest.display.say(f"Rules: {written_rules(contest.config.rules)}.")
        self.games: list[StoredGame] = []
        self.logs: dict[int, str] = {}  # by seat, unless the seats change
        self.reproductions: dict[str, Reproduction] = {}  # of each bot's first fault, by its name

    def play(self, games: int, *, rotate: bool, log: bool, quiet: bool) -> None:
        plan = plan_table(self._runner.setup, self.bots, games, rotate)
        teller, display = _Teller(log, quiet), self._contest.display
        with ExitStack() as stack:
            store, run, earlier = None, 0, set()
            if self._out:
                store = stack.enter_context(WritableStore(self._out, display.warn))
                run, earlier = begin_run(store, plan, self._contest), store.played()
            for match in plan.matches:
                spec, bots = spec_of(plan, match), [plan.bots[index] for index in match.seats]
                if store and match.name in earlier:
                    result = stored_result(store, match.name)
                    teller.retell(spec, result.games())
                else:
                    result = teller.play(spec, self._runner.builder)
                    if store:
                        store.add_match(run, match.round, bots, result)
                self._take_in(match, spec, bots, result, quiet)
        if not rotate:
            self.logs = {seat: text for seat, text in enumerate(result.logs) if text}
        if reused := sum(match.name in earlier for match in plan.matches):
            display.say(f"The folder already had {count(reused, 'match')} of these.")

    def data(self) -> dict[str, object]:
        """What `--format json` prints."""
        scores = table_scores([bot.name for bot in self.bots], self.games)
        saved = {name: asdict(found) for name, found in self.reproductions.items()}
        return {
            "games": len(self.games),
            "seatings": len({game.match.seats for game in self.games}),
            "stalled": sum(game.record.stalled for game in self.games),
            "seed": self._runner.setup.conditions.seed,
            "rules": structs.asdict(self._contest.config.rules),
            "bots": [
                {"bot": bot.origin, **asdict(score), "debug": saved.get(bot.name)}
                for bot, score in zip(self.bots, scores, strict=True)
            ],
        }

    def _take_in(
        self,
        match: PlannedMatch,
        spec: MatchSpec,
        bots: list[Bot],
        result: MatchResult,
        quiet: bool,
    ) -> None:
        records, names = result.games(), [bot.name for bot in bots]
        for number, record in enumerate(records):
            self.games.append(StoredGame(match, number, names, record))
            for fault in record.faults:
                if (bot := bots[fault.seat]).name not in self.reproductions:
                    lines = [sent.line for sent in transcript(spec, records, fault.seat, number)]
                    found = reproduce(bot, lines, fault, self._runner.builder, spec.limits)
                    self.reproductions[bot.name] = found
                    if quiet:  # otherwise the story has told of it
                        self._contest.display.warn(f"{bot.name}, {fault.kind}: {fault.message}")


class _Teller:
    """The story goes to standard output, and with `log` the bots' own lines to standard error."""

    def __init__(self, log: bool, quiet: bool) -> None:
        self._log, self._quiet = log, quiet
        self._watchdog = Watchdog()
        self._told = 0  # games
        self._unfinished: str | None = None  # whose line of log is still open

    def play(self, spec: MatchSpec, builder: Builder) -> MatchResult:
        result = play_match(spec, builder, watchdog=self._watchdog, play=self._play_game)
        self._end_line()
        return result

    def retell(self, spec: MatchSpec, records: Iterable[GameRecord]) -> None:
        for number, record in enumerate(() if self._quiet else records):
            self._say(*tell_moves(self._begin(spec, number), record, _names(spec)), "")

    def _play_game(
        self, spec: MatchSpec, number: int, bots: Sequence[Player]
    ) -> tuple[Game, GameRecord]:
        def catch_up() -> None:
            self._say(*tell_moves(told, playing.record(), names))

        names = _names(spec)
        if self._log and not number:
            for name, bot in zip(names, bots, strict=True):
                assert isinstance(bot, BotPlayer)
                bot.log = EchoedLog(partial(self._echo, name))
        if self._quiet:
            return play_game(spec, number, bots)
        playing = GameInPlay(spec, number, [_Announced(bot, catch_up) for bot in bots])
        told = self._begin(spec, number)  # the game as far as it has been told
        playing.play()
        catch_up()
        self._say("")
        return playing.game, playing.record()

    def _begin(self, spec: MatchSpec, number: int) -> Game:
        game, _ = deal(spec, number)
        self._told += 1
        self._say(f"Game {self._told}", *tell_deal(game, _names(spec)))
        return game

    def _say(self, *lines: str) -> None:
        """What a bot logged while it decided comes before its move."""
        for process in self._watchdog.processes:
            process.read_log()
        self._end_line()
        for line in lines:
            print(line, flush=True)

    def _echo(self, name: str, text: str) -> None:
        for piece in text.splitlines(keepends=True):
            if self._unfinished != name:
                self._end_line()
                piece = f"[{name}] {piece}"
            self._unfinished = None if piece.endswith("\n") else name
            print(piece, end="", file=sys.stderr, flush=True)

    def _end_line(self) -> None:
        if self._unfinished is not None:
            print(file=sys.stderr, flush=True)
            self._unfinished = None


def _names(spec: MatchSpec) -> list[str]:
    return [one_line(bot.name) for bot in spec.seats if bot]


class _Announced(Player):
    """A bot that is asked for a move only once the moves before it have been told."""

    def __init__(self, bot: Player, catch_up: Callable[[], None]) -> None:
        self._bot = bot
        self._catch_up = catch_up

    def begin(self, game: Game, seat: int) -> None:
        self._bot.begin(game, seat)

    def decide(self, game: Game) -> Move:
        self._catch_up()
        move = self._bot.decide(game)
        self.ticks, self.note = self._bot.ticks, self._bot.note
        return move

    def refused(self, error: IllegalMoveError) -> None:
        self._bot.refused(error)
