"""What was played."""

from typing import Literal, get_args

from msgspec import Struct, field

from referee.failures import Code, Failure
from referee.valepaska.game.cards import Card
from referee.valepaska.game.moves import Move

FaultKind = Literal["timeout", "crash", "bad_message", "illegal_move", "resource", "retired"]
FAULT_KINDS: tuple[FaultKind, ...] = get_args(FaultKind)

# Decision times are kept in ticks, since finer ones are noise that does not compress.
TICKS_PER_MS = 100


class Fault(Struct, frozen=True):
    """Others than the bot's author may be told only `failure.public` of its text."""

    seat: int
    kind: FaultKind
    move: int  # the first decision that the bot did not make
    stored: Failure | str = field(name="message")  # formats 1 and 2 have the private words
    at_hello: bool = False
    request: str = ""
    reply: str = ""
    log: str = ""  # the end of standard error

    @property
    def failure(self) -> Failure:
        return Failure.stored(self.stored, Code[f"SOME_{self.kind.upper()}"])

    @property
    def message(self) -> str:
        return str(self.failure)


class GameRecord(Struct, frozen=True, array_like=True):
    dealer: int
    deck: list[Card]
    moves: list[Move]
    ticks: list[int]  # the time charged for each move; 0 where no bot made it
    notes: dict[int, str]  # by move
    faults: list[Fault]
    places: list[int]
    stalled: bool


class Usage(Struct, array_like=True):
    """What one seat's processes took from the machine in one match; 0 where it is unknown."""

    cpu_ms: int = 0
    peak_memory: int = 0
    startup_ms: int = 0  # the slowest answer to `hello`
    waited_ms: int = 0  # for a core, in slow replies; it was not charged


def game_id(match: str, game: int) -> str:
    return f"{match}-{game}"
