"""Playing a match."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from time import monotonic
from typing import NoReturn

from msgspec.structs import replace

from referee.bots.building.builder import Builder
from referee.match.arguments import with_arguments
from referee.match.bot_player import BotPlayer
from referee.match.deals import deal
from referee.match.game_record import Fault, GameRecord, Usage
from referee.match.players import ForfeitError, Player, SparringPartner
from referee.match.process import Watchdog
from referee.match.public_game import public_hash
from referee.match.result import MatchProgress, MatchResult, encode_game, pack_games, seal
from referee.match.spec import MatchSpec
from referee.match.tally import Tallier
from referee.valepaska.game.moves import IllegalMoveError
from referee.valepaska.game.state import Game

_AUTOPILOT = Player()
_REPORT_SECONDS = 2

Report = Callable[[MatchProgress], None]
PlayGame = Callable[[MatchSpec, int, Sequence[Player]], tuple[Game, GameRecord]]


def play_match(
    spec: MatchSpec,
    builder: Builder,
    report: Report | None = None,
    *,
    watchdog: Watchdog | None = None,
    play: PlayGame | None = None,
) -> MatchResult:
    """Play all its games, and `report` now and then between them.

    A bot's fault is part of the result. Only the host's failure raises.
    """
    started = reported = monotonic()
    tallier = Tallier(len(spec.seats), spec.limits.decision_ms)
    records = []
    with seated(spec, builder, watchdog) as players:
        for number in range(spec.stop_after or spec.games):
            game, record = (play or play_game)(spec, number, players)
            tallier.add(record, game.history)
            records.append(record)
            if report and len(records) < spec.games and monotonic() > reported + _REPORT_SECONDS:
                reported = monotonic()
                report(MatchProgress.of(len(records), reported - started, tallier.seats))
    encoded = list(map(encode_game, records))
    return MatchResult(
        name=spec.name,
        outcomes=tallier.outcomes(),
        tallies=tallier.seats,
        usage=[player.usage if isinstance(player, BotPlayer) else Usage() for player in players],
        packed=pack_games(encoded),
        seals=b"".join(map(seal, encoded)),
        logs=[player.log.text() if isinstance(player, BotPlayer) else "" for player in players],
        seconds=monotonic() - started,
        public_hash=public_hash(records),
    )


@contextmanager
def seated(
    spec: MatchSpec, builder: Builder, watchdog: Watchdog | None = None
) -> Iterator[list[Player]]:
    """The match's players. No process of theirs outlives the block."""
    watchdog, bots = watchdog or Watchdog(), {}
    for seat, bot in enumerate(spec.seats):
        if bot:
            built = with_arguments(builder.build(bot.program, spec.limits), bot.arguments)
            bots[seat] = BotPlayer(spec, seat, built, watchdog)
    with ExitStack() as stack:
        for player in bots.values():
            stack.callback(player.close)
        yield [bots.get(seat) or SparringPartner() for seat in range(len(spec.seats))]
        for player in bots.values():
            player.say_bye()


def play_game(spec: MatchSpec, number: int, seats: Sequence[Player]) -> tuple[Game, GameRecord]:
    playing = GameInPlay(spec, number, seats)
    playing.play()
    return playing.game, playing.record()


class GameInPlay:
    """A match's game `number`, dealt and begun."""

    def __init__(self, spec: MatchSpec, number: int, seats: Sequence[Player]) -> None:
        self.game, self._deck = deal(spec, number)
        self.faults: list[Fault] = []
        self._players = list(seats)
        self._ticks: list[int] = []
        self._notes: dict[int, str] = {}
        for seat, player in enumerate(seats):
            try:
                player.begin(self.game, seat)
            except ForfeitError as error:
                self._players[seat] = _Absent(error.fault)

    def play(self) -> None:
        """To the end, or until a player raises something other than ForfeitError.

        That leaves the game as it was, and the next call asks the same player again.
        """
        game, players, ticks = self.game, self._players, self._ticks
        while game.actions:
            player = players[game.seat]
            try:
                try:
                    game.apply(player.decide(game))
                except IllegalMoveError as error:
                    player.refused(error)
                    continue
            except ForfeitError as error:
                self._forfeit(error.fault)
                continue
            if player.note:
                self._notes[len(ticks)] = player.note
            ticks.append(player.ticks)

        for player in players:
            if isinstance(player, _Absent):  # the game was over before its first decision
                self._forfeit(player.fault)

    def _forfeit(self, fault: Fault) -> None:
        self.faults.append(replace(fault, move=len(self.game.moves)))
        self.game.forfeit(fault.seat)
        self._players[fault.seat] = _AUTOPILOT

    def record(self) -> GameRecord:
        game = self.game
        return GameRecord(
            game.dealer,
            self._deck,
            game.moves,
            self._ticks,
            self._notes,
            self.faults,
            game.places,
            game.stalled,
        )


class _Absent(Player):
    """A bot that did not start. It forfeits when its first decision comes."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault

    def decide(self, game: Game) -> NoReturn:
        raise ForfeitError(self.fault)
