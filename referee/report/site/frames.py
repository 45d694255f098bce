"""A game as the viewer draws it. The engine plays it here, so the viewer knows no rules.

Sentences name seats as `{0}`, which the viewer fills in. Cards are parted by spaces.
"""

from collections.abc import Iterator, Mapping
from itertools import chain

from msgspec import Struct

from referee.match.game_record import TICKS_PER_MS, Fault, FaultKind, GameRecord
from referee.match.recorded import dealt, step_through
from referee.report.site.audience import Audience
from referee.results.results import Results, StoredGame
from referee.text import one_line, printable
from referee.valepaska.game.cards import Card, Rank
from referee.valepaska.game.events import Challenge, Event, Play
from referee.valepaska.game.moves import is_lie
from referee.valepaska.game.rules import Rules
from referee.valepaska.game.state import Game
from referee.valepaska.words.narration import narrate

FACE_DOWN = "??"


class _Compact(Struct, array_like=True, gc=False):
    """A report holds a million of these. js/moments.js reads their fields by position."""


class Line(_Compact):
    text: str
    seat: int | None = None  # the one that knew more
    secret: str | None = None  # what it knew


class Laid(_Compact):
    """A play on the pile."""

    claim: Rank
    cards: str
    false: str = ""


class Shown(_Compact):
    """What a challenge turned up."""

    truthful: bool
    cards: str
    false: str = ""


class Frame(_Compact):
    """A move, and what it changed. The first frame is the deal."""

    seat: int
    action: str
    ms: float | None = None  # None where no bot made the move
    lines: list[Line] = []
    hands: dict[int, str] = {}  # by seat
    plays: int | None = None  # how many of the latest plays make up the pile
    laid: Laid | None = None
    stock: int | None = None
    shown: Shown | None = None
    aside: int | None = None
    out: list[int] | None = None
    note: str | None = None


BareFrame = tuple[int, str, float | None]  # a frame's first fields, if the move changed nothing


class ShownFault(Struct, omit_defaults=True):
    seat: int
    kind: FaultKind
    move: int
    message: str = ""
    request: str = ""
    reply: str = ""
    log: str = ""


class Replay(Struct):
    id: str
    bots: list[str]
    seat: int | None  # if it holds only what this seat knew
    frames: list[Frame | BareFrame]
    faults: list[ShownFault]
    places: list[int]
    stalled: bool
    logs: dict[int, str]  # by seat, of the whole match


def stored_replay(
    results: Results, game: StoredGame, audience: Audience, seat: int | None = None
) -> Replay:
    logs = results.store.logs(game.match.name) if audience.private else {}
    return replay_of(game, results.plan.conditions.rules, logs, audience, seat)


def replay_of(
    game: StoredGame,
    rules: Rules,
    logs: Mapping[int, str],
    audience: Audience,
    seat: int | None = None,
) -> Replay:
    """With `seat`, nothing is in it that the other seats kept to themselves."""
    record = game.record
    open_seats = [other for other in range(len(game.bots)) if seat in (None, other)]
    private_seats = [other for other in open_seats if audience.may_read(game.bots[other])]
    frames = list(_frames(dealt(record, rules), record, seat))
    for index, note in record.notes.items():
        if record.moves[index].seat in private_seats:
            frames[index + 1].note = one_line(note)
    return Replay(
        id=game.id,
        bots=game.bots,
        seat=seat,
        frames=list(map(_shortened, frames)),
        faults=[
            _shown_fault(fault, fault.seat in open_seats, fault.seat in private_seats)
            for fault in record.faults
        ],
        places=record.places,
        stalled=record.stalled,
        logs={other: printable(logs[other]) for other in private_seats if logs.get(other)},
    )


def _shortened(frame: Frame) -> Frame | BareFrame:
    """Most moves are accepts, and msgspec would write out their empty fields."""
    bare = frame.seat, frame.action, frame.ms
    return bare if frame == Frame(*bare) else frame


def _shown_fault(fault: Fault, explained: bool, private: bool) -> ShownFault:
    if private:
        evidence = map(printable, (fault.request, fault.reply, fault.log))
        return ShownFault(fault.seat, fault.kind, fault.move, fault.message, *evidence)
    message = fault.failure.public if explained else ""
    return ShownFault(fault.seat, fault.kind, fault.move, message)


def _frames(game: Game, record: GameRecord, seat: int | None) -> Iterator[Frame]:
    camera = _Camera(game, seat)
    forfeits = {fault.seat: fault.move for fault in record.faults}
    for made in chain(step_through(game, record), [len(record.moves)]):
        if made == 0:
            frame = Frame(record.dealer, "deal")
        else:
            move = record.moves[made - 1]
            frame = Frame(move.seat, move.action)
            if made <= forfeits.get(move.seat, made):
                frame.ms = record.ticks[made - 1] / TICKS_PER_MS
        if made == 0 or camera.has_news():
            camera.record(frame)
        yield frame


class _Camera:
    """Watches a game over one seat's shoulder, or from above, and notes what changes."""

    def __init__(self, game: Game, seat: int | None) -> None:
        self._game = game
        self._seat = seat
        self._names = [f"{{{other}}}" for other in range(game.players)]
        self._events = game.history if seat is None else game.seen[seat]
        self._told = 0
        self._claim = ""  # the latest
        self._play_sizes: list[int] = []
        self._hands: dict[int, str] = {}
        self._table: dict[str, object] = {}

    def has_news(self) -> bool:
        return self._told < len(self._events)

    def record(self, frame: Frame) -> None:
        for index in range(self._told, len(self._events)):
            self._record_event(frame, index)
        self._told = len(self._events)

        game = self._game
        hands = {seat: self._hand(seat) for seat in range(game.players)}
        frame.hands = {seat: hand for seat, hand in hands.items() if hand != self._hands.get(seat)}
        while sum(self._play_sizes) > len(game.pile):  # plays leave the pile whole, oldest first
            del self._play_sizes[0]
        table: dict[str, object] = {
            "plays": len(self._play_sizes),
            "stock": len(game.stock),
            "aside": len(game.aside),
            "out": game.out.copy(),
        }
        for name, value in table.items():
            if value != self._table.get(name):
                setattr(frame, name, value)
        self._hands, self._table = hands, table

    def _hand(self, seat: int) -> str:
        hand = self._game.hands[seat]
        return " ".join(hand if self._seat in (None, seat) else [FACE_DOWN] * len(hand))

    def _record_event(self, frame: Frame, index: int) -> None:
        event = self._events[index]
        frame.lines.append(self._line(event, index))
        if isinstance(event, Play):
            cards = event.cards or [FACE_DOWN] * event.count
            self._claim = event.claim
            frame.laid = Laid(event.claim, " ".join(cards), self._false(event.cards or []))
            self._play_sizes.append(event.count)
        elif isinstance(event, Challenge):
            frame.shown = Shown(event.truthful, " ".join(event.cards), self._false(event.cards))

    def _false(self, cards: list[Card]) -> str:
        return " ".join(card for card in cards if is_lie(self._claim, [card]))

    def _line(self, event: Event, index: int) -> Line:
        text = narrate(event, self._names)
        as_seen = [seen[index] for seen in self._game.seen]
        public = next((other for other in as_seen if other != event), None)
        if self._seat is not None or public is None:
            return Line(text)
        return Line(narrate(public, self._names), as_seen.index(event), text)
