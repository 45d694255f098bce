"""A finished match, as a worker hands it to the store."""

import hashlib
import zlib
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from referee.match.game_record import TICKS_PER_MS, GameRecord, Usage
from referee.match.tally import Outcomes, SeatTally

SEAL_SIZE = 16

# Stored tallies are only a cache. Raise this when `SeatTally` gains a counter or counts otherwise.
TALLY_VERSION = 3


class SeatedMatch(Struct, frozen=True):
    """Who sat where in a stored match, and when."""

    round: int
    seats: list[tuple[str, str | None]]  # each bot's name, and the digest of its source
    finished: str | None  # ISO 8601, in UTC; format 1 did not keep it


class MatchProgress(Struct, frozen=True):
    """How far a match has come."""

    games: int
    seconds: float
    thought: list[float]  # seconds, by seat

    @classmethod
    def of(cls, games: int, seconds: float, tallies: Sequence[SeatTally]) -> "MatchProgress":
        return cls(games, seconds, [tally.ticks / TICKS_PER_MS / 1000 for tally in tallies])


class MatchResult(Struct, frozen=True):
    name: str
    outcomes: Outcomes
    tallies: list[SeatTally]
    usage: list[Usage]
    packed: bytes  # the games, compressed where they were played so that the store has no work
    seals: bytes  # a hash of each game, by which `verify` can name the one that changed
    logs: list[str]  # by seat
    seconds: float
    public_hash: str | None = None  # for the results digest; None: to be taken from the games

    def games(self) -> list[GameRecord]:
        return unpack_games(self.packed)


def encode_game(record: GameRecord) -> bytes:
    return msgspec.msgpack.encode(record)


def seal(encoded_game: bytes) -> bytes:
    return hashlib.sha256(encoded_game).digest()[:SEAL_SIZE]


def pack_games(encoded_games: Sequence[bytes]) -> bytes:
    return zlib.compress(msgspec.msgpack.encode([msgspec.Raw(game) for game in encoded_games]), 1)


def split_games(packed: bytes) -> list[bytes]:
    """Each game's bytes, as they were sealed. Raises ValueError on damage."""
    try:
        games = msgspec.msgpack.decode(zlib.decompress(packed), type=list[msgspec.Raw])
    except (zlib.error, msgspec.DecodeError) as error:
        raise ValueError(str(error)) from None
    return [bytes(game) for game in games]


def decode_game(encoded_game: bytes) -> GameRecord:
    """Raises ValueError on damage."""
    try:
        return msgspec.msgpack.decode(encoded_game, type=GameRecord)
    except msgspec.DecodeError as error:
        raise ValueError(str(error)) from None


def unpack_games(packed: bytes) -> list[GameRecord]:
    return [decode_game(game) for game in split_games(packed)]
