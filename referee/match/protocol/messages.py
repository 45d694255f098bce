"""The messages, and a seat's view of the game as a request."""

import msgspec
from msgspec import Struct

from referee.valepaska.game.cards import Card, Rank
from referee.valepaska.game.events import Event
from referee.valepaska.game.rules import Rules
from referee.valepaska.game.state import Game
from referee.valepaska.game.view import LastPlay

PROTOCOL_VERSION = 1
MAX_NOTE = 200


class _Request(Struct, tag_field="type", gc=False):
    pass


class HelloLimits(Struct):
    startup_ms: int
    decision_ms: int
    bank_ms: int
    memory_mb: int


class Hello(_Request, tag="hello"):
    """The first line that a process gets. Answer `{"id":0}`."""

    id: int
    protocol: int
    seat: int
    players: int
    games: int
    rules: Rules
    limits: HelloLimits


class _View(_Request):
    id: int
    events: list[Event]
    hand: list[Card]
    hand_sizes: list[int]
    pile_size: int
    stock_size: int
    last_play: LastPlay | None
    actions: tuple[str, ...]


class ChallengeRequest(_View, tag="challenge"):
    """Accept or challenge `last_play`."""

    time_ms: int


class PlayRequest(_View, tag="play"):
    """Take a turn, or open."""

    claims: tuple[Rank, ...]
    max_cards: int
    time_ms: int


class Bye(_Request, tag="bye"):
    """The last line. It needs no answer."""

    events: list[Event]


Request = Hello | PlayRequest | ChallengeRequest | Bye


class Reply(Struct, gc=False):
    """`action` is needed except for `hello`; `claim` and `cards` only for the action `play`."""

    id: int
    action: str | None = None
    claim: Rank | None = None
    cards: tuple[Card, ...] | None = None
    note: str | None = None


encode = msgspec.json.Encoder().encode
_encode_lines = msgspec.json.Encoder().encode_lines


def request_line(game: Game, request_id: int, time_ms: int) -> bytes:
    """The request for the seat that decides next. Its events are then told, and are dropped."""
    request = next_request(game, request_id, time_ms)
    line = _encode_lines((request,))
    request.events.clear()
    return line


def next_request(game: Game, request_id: int, time_ms: int) -> _View:
    """It shares the game's lists. Whoever tells it to the seat empties its `events`."""
    seat = game.seat
    if game.phase == "answer":
        return ChallengeRequest(
            request_id,
            game.seen[seat],
            game.hands[seat],
            game.hand_sizes,
            len(game.pile),
            len(game.stock),
            game.last_play,
            game.actions,
            time_ms,
        )
    return PlayRequest(
        request_id,
        game.seen[seat],
        game.hands[seat],
        game.hand_sizes,
        len(game.pile),
        len(game.stock),
        game.last_play,
        game.actions,
        game.claims,
        game.max_cards,
        time_ms,
    )
