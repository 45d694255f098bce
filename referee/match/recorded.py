"""Going through stored games again."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from referee.match.bot_player import hello_line
from referee.match.clock import Clock
from referee.match.deals import deal
from referee.match.game_record import Fault, GameRecord
from referee.match.protocol.messages import request_line
from referee.match.spec import MatchSpec
from referee.valepaska.game.events import Event
from referee.valepaska.game.moves import Move
from referee.valepaska.game.rules import Rules
from referee.valepaska.game.state import Game


def dealt(record: GameRecord, rules: Rules) -> Game:
    return Game(rules, len(record.places), record.dealer, record.deck)


def step_through(game: Game, record: GameRecord) -> Iterator[int]:
    """Make the record's moves that `game` lacks, pausing before each with its index.

    A forfeit takes effect after the pause, with the move. Raises IllegalMoveError.
    """
    for index in range(len(game.moves), len(record.moves) + 1):
        if index < len(record.moves):
            yield index
        for fault in record.faults:
            if fault.move == index:
                game.forfeit(fault.seat)
        if index < len(record.moves):
            game.apply(record.moves[index])


def fault_of(record: GameRecord, seat: int) -> Fault | None:
    return next((fault for fault in record.faults if fault.seat == seat), None)


class Exchange(NamedTuple):
    """A line that a bot got, and what came of it: a move, a fault, or for `hello` neither."""

    line: bytes
    game: int
    move_index: int | None = None  # in the game's moves
    move: Move | None = None
    fault: Fault | None = None


def transcript(
    spec: MatchSpec, records: Sequence[GameRecord], seat: int, last_game: int
) -> Iterator[Exchange]:
    """The exact lines sent to the process that played `last_game`, from its `hello` to the end
    of that game. Empty if the seat had retired."""
    first_game = last_game
    while first_game and not fault_of(records[first_game - 1], seat):
        first_game -= 1
    fault = fault_of(records[first_game], seat)
    if fault and fault.kind == "retired":
        return
    at_hello = fault if fault and fault.at_hello else None
    yield Exchange(hello_line(spec, seat), first_game, fault=at_hello)
    if at_hello:
        return
    request_id = 0
    untold: list[Event] = []
    for number in range(first_game, last_game + 1):
        record, (game, _), clock = records[number], deal(spec, number), Clock(spec.limits)
        fault = fault_of(record, seat)
        game.seen[seat][:0] = untold
        untold = game.seen[seat]
        for index in step_through(game, record):
            if game.seat == seat:
                request_id += 1
                line = request_line(game, request_id, clock.time_ms)
                if fault and fault.move == index:
                    yield Exchange(line, number, index, fault=fault)
                    return
                yield Exchange(line, number, index, record.moves[index])
                clock.charge(record.ticks[index])
