"""A game as anyone may see it. Published digests depend on every byte here: see docs/audit.md."""

import hashlib
from collections.abc import Iterable

import msgspec
from msgspec import Struct

from referee.match.game_record import Fault, FaultKind, GameRecord
from referee.valepaska.game.cards import Card
from referee.valepaska.game.moves import Move


class PublicFault(Struct, frozen=True):
    seat: int
    kind: FaultKind
    move: int


class PublicGame(Struct, frozen=True):
    """It has no times, and nothing that a bot wrote but its moves."""

    dealer: int
    deck: list[Card]
    moves: list[Move]
    faults: list[PublicFault]
    places: list[int]
    stalled: bool

    def record(self) -> GameRecord:
        faults = [Fault(fault.seat, fault.kind, fault.move, "") for fault in self.faults]
        ticks = [0] * len(self.moves)
        return GameRecord(
            self.dealer, self.deck, self.moves, ticks, {}, faults, self.places, self.stalled
        )


def public_line(game: GameRecord) -> bytes:
    faults = [PublicFault(fault.seat, fault.kind, fault.move) for fault in game.faults]
    public = PublicGame(game.dealer, game.deck, game.moves, faults, game.places, game.stalled)
    return msgspec.json.encode(public) + b"\n"


def public_hash(games: Iterable[GameRecord]) -> str:
    """Of one match."""
    return hashlib.sha256(b"".join(map(public_line, games))).hexdigest()
