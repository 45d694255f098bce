"""Bots at one table, with their games told move by move as they are played."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import fmean

from referee.authoring.compare.opponents import told_apart
from referee.authoring.echo import EchoedLog
from referee.errors import UsageError
from referee.match.bot_player import BotPlayer
from referee.match.deals import deal
from referee.match.players import Player
from referee.match.process import Watchdog
from referee.match.spec import MatchSpec
from referee.match.table import GameInPlay, seated
from referee.report.narration import tell_deal, tell_moves
from referee.results.naming import derive_key
from referee.results.plan import PlannedMatch
from referee.results.results import StoredGame
from referee.results.stats.standings import seat_scores
from referee.text import count, one_line
from referee.tournament.config.models import written_rules
from referee.tournament.contest import Contest
from referee.valepaska.game.moves import IllegalMoveError, Move
from referee.valepaska.game.rules import TABLE_SIZES
from referee.valepaska.game.state import Game


class WatchedMatch:
    """The story goes to standard output, and with `log` the bots' own lines to standard error."""

    def __init__(self, arguments: Sequence[str], games: int, seed: str, contest: Contest) -> None:
        if len(arguments) not in TABLE_SIZES:
            hint = " Samples can fill it, as in sample:honest." * (len(arguments) < TABLE_SIZES[0])
            raise UsageError(
                f"A table has {TABLE_SIZES[0]} to {TABLE_SIZES[-1]} bots, "
                f"not {len(arguments)}.{hint}"
            )
        named = list(map(contest.read, arguments))
        runner = contest.start(seed)
        bots = told_apart(runner.build(named))
        config, key = contest.config, derive_key(seed, "watch")
        contest.display.say(f"Rules: {written_rules(config.rules)}.")
        name = derive_key(seed, "watch", "name")[:4].hex()
        self.spec = MatchSpec(name, tuple(bots), games, config.rules, config.limits, key)
        self.games: list[StoredGame] = []
        self.logs: dict[int, str] = {}  # by seat
        self._names = [one_line(bot.name) for bot in bots]
        self._builder = runner.builder
        self._watchdog = Watchdog()
        self._unfinished: str | None = None  # whose line of log is still open

    def play(self, *, log: bool) -> None:
        with seated(self.spec, self._builder, self._watchdog) as players:
            bots = [player for player in players if isinstance(player, BotPlayer)]
            for name, bot in zip(self._names, bots, strict=True):
                if log:
                    bot.log = EchoedLog(partial(self._echo, name))
            for number in range(self.spec.games):
                self._play_game(number, bots)
        self._end_line()
        self.logs = {seat: bot.log.text() for seat, bot in enumerate(bots) if bot.log.length}

    def _play_game(self, number: int, bots: Sequence[Player]) -> None:
        def catch_up() -> None:
            self._say(*tell_moves(told, playing.record(), self._names))

        playing = GameInPlay(self.spec, number, [_Announced(bot, catch_up) for bot in bots])
        told, _ = deal(self.spec, number)  # the game as far as it has been told
        self._say(f"Game {number + 1}", *tell_deal(told, self._names))
        playing.play()
        catch_up()
        self._say("")
        match = PlannedMatch(self.spec.name, 0, tuple(range(len(bots))))
        self.games.append(StoredGame(match, number, self._names, playing.record()))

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

    def totals(self) -> Iterator[str]:
        records = [game.record for game in self.games]
        stalled = sum(record.stalled for record in records)
        stalls = f", of which {stalled:,} stalled" if stalled else ""
        yield f"After {count(len(records), 'game')}{stalls}:"
        places = b"".join(bytes(record.places) for record in records)
        scores = list(map(fmean, seat_scores(places, len(self._names)).T))
        faults = Counter(fault.seat for record in records for fault in record.faults)
        width = max(map(len, self._names))
        for seat in sorted(range(len(scores)), key=lambda seat: -scores[seat]):
            faulted = f"  {count(faults[seat], 'fault')}" if faults[seat] else ""
            yield f"  {self._names[seat]:{width}}  score {scores[seat]:.3f}{faulted}"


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
