"""The game record that `referee export` prints, one JSON line per game."""

from collections.abc import Collection, Iterator

import msgspec
from msgspec import Struct

from referee.match.game_record import TICKS_PER_MS, Fault, FaultKind, GameRecord
from referee.results.results import Results, StoredGame
from referee.valepaska.game.cards import Card, Rank
from referee.valepaska.game.rules import Rules


class ExportedMove(Struct, omit_defaults=True):
    """`ms` comes with `--times`, and `note` with `--private`."""

    seat: int
    action: str
    claim: Rank | None = None
    cards: tuple[Card, ...] = ()
    ms: float | None = None
    note: str | None = None


class ExportedFault(Struct, omit_defaults=True):
    """`request`, `reply`, the end of the `log` and a `message` that quotes need `--private`."""

    seat: int
    kind: FaultKind
    move: int
    message: str
    request: str | None = None
    reply: str | None = None
    log: str | None = None


class ExportedLog(Struct):
    seat: int
    text: str


class ExportedGame(Struct, omit_defaults=True):
    """With `--private`, a match's first game has the `logs` of the whole match."""

    game: str
    match: str
    bots: list[str]
    rules: Rules
    dealer: int
    deck: list[Card]
    moves: list[ExportedMove]
    faults: list[ExportedFault]
    places: list[int]
    stalled: bool
    logs: list[ExportedLog] = []
    aliases: list[str | None] = []  # by seat, where `bots` has real names


def export_lines(
    results: Results, bot: str | None, *, times: bool, private: bool
) -> Iterator[bytes]:
    """With `bot`, only its games, and nothing private of anyone else's."""
    aliases = results.aliases
    for match in results.matches_of(bot):
        names = results.plan.names(match)
        seats = [seat for seat, name in enumerate(names) if private and bot in (None, name)]
        for game in results.games_of(match):
            exported = _export(game, results.plan.conditions.rules, times, seats)
            if aliases.keys() & names:
                exported.aliases = list(map(aliases.get, names))
            if seats and game.number == 0:
                logs = results.store.logs(match.name)
                exported.logs = [ExportedLog(seat, logs[seat]) for seat in seats if seat in logs]
            yield msgspec.json.encode(exported) + b"\n"


def export_moves(record: GameRecord, times: bool, private: Collection[int]) -> list[ExportedMove]:
    """With the notes of the `private` seats."""
    moves = [ExportedMove(move.seat, move.action, move.claim, move.cards) for move in record.moves]
    if times:
        for move, ticks in zip(moves, record.ticks, strict=True):
            move.ms = ticks / TICKS_PER_MS
    for index, note in record.notes.items():
        if moves[index].seat in private:
            moves[index].note = note
    return moves


def _export(game: StoredGame, rules: Rules, times: bool, private: Collection[int]) -> ExportedGame:
    record = game.record
    return ExportedGame(
        game=game.id,
        match=game.match.name,
        bots=game.bots,
        rules=rules,
        dealer=record.dealer,
        deck=record.deck,
        moves=export_moves(record, times, private),
        faults=[_export_fault(fault, fault.seat in private) for fault in record.faults],
        places=record.places,
        stalled=record.stalled,
    )


def _export_fault(fault: Fault, private: bool) -> ExportedFault:
    evidence = (fault.request, fault.reply, fault.log) if private else ()
    message = fault.message if private else fault.failure.public
    return ExportedFault(fault.seat, fault.kind, fault.move, message, *evidence)
