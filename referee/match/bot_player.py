"""A bot in a seat for a whole match: its process, its clock and its faults."""

from typing import Any, NoReturn

from referee.bots.building.builder import Built
from referee.errors import RefereeError, SubmissionError
from referee.failures import Code, Failure
from referee.match.clock import Clock
from referee.match.diagnosis import Misstep
from referee.match.evidence import diagnose, inventory_of
from referee.match.game_record import TICKS_PER_MS, Fault, Usage
from referee.match.players import ForfeitError, Player
from referee.match.process import BotProcess, NoReplyError, Watchdog
from referee.match.protocol.framing import BadMessageError
from referee.match.protocol.messages import (
    MAX_NOTE,
    PROTOCOL_VERSION,
    Bye,
    Hello,
    HelloLimits,
    encode,
    request_line,
)
from referee.match.protocol.replies import move_of, parse_reply
from referee.match.spec import MatchSpec
from referee.sandbox.limits import MB
from referee.sandbox.log import Log
from referee.sandbox.stopwatch import MS
from referee.valepaska.game.events import Event
from referee.valepaska.game.moves import IllegalMoveError, Move
from referee.valepaska.game.state import Game

_STRIKES = 3
_NS_PER_TICK = MS // TICKS_PER_MS


def hello_line(spec: MatchSpec, seat: int) -> bytes:
    limits = spec.limits
    told = HelloLimits(limits.startup_ms, limits.decision_ms, limits.bank_ms, limits.memory // MB)
    hello = Hello(0, PROTOCOL_VERSION, seat, len(spec.seats), spec.games, spec.rules, told)
    return encode(hello) + b"\n"


class BotPlayer(Player):
    def __init__(self, spec: MatchSpec, seat: int, built: Built, watchdog: Watchdog) -> None:
        self._spec = spec
        self._seat = seat
        self._built = built
        self._watchdog = watchdog
        self._process: BotProcess | None = None
        self._strikes = 0
        self._id = 0
        self._clock = Clock(spec.limits)
        self._untold: list[Event] = []
        self._accept = Move(seat, "accept")
        self.log = Log()
        self.usage = Usage()
        self.input: list[bytes] | None = None  # given a list, it keeps its process's lines there
        inventory_of(built)

    def begin(self, game: Game, seat: int) -> None:
        if self._strikes >= _STRIKES:
            raise ForfeitError(Fault(seat, "retired", 0, Failure.of(Code.RETIRED)))
        if self._process is None:
            self._process = self._start()
        else:
            self._strikes = 0
            game.seen[seat][:0] = self._untold
        self._untold = game.seen[seat]
        self._clock = Clock(self._spec.limits)
        self._process.begin_game()

    def _start(self) -> BotProcess:
        self._id, limits = 0, self._spec.limits
        try:
            confined = self._built.start()
        except SubmissionError as error:
            self._strikes += 1
            failure = Failure.of(Code.CANNOT_START).because(error.failure)
            fault = Fault(self._seat, "crash", 0, failure, at_hello=True)
            raise ForfeitError(fault) from None
        process = self._process = BotProcess(confined, self.log, self._watchdog, limits.decision_ms)
        hello = hello_line(self._spec, self._seat)
        if self.input is not None:
            self.input[:] = [hello]
        try:
            parse_reply(process.ask(hello, limits.startup_ms), 0)
            if process.inspect():
                raise NoReplyError("ended")
        except (NoReplyError, BadMessageError) as error:
            self._forfeit(error)
        self.usage.startup_ms = max(self.usage.startup_ms, process.charged // MS)
        process.greeted()
        return process

    def decide(self, game: Game) -> Move:
        process, clock = self._process, self._clock
        assert process is not None
        self._id = request_id = self._id + 1
        request = request_line(game, request_id, clock.time_ms)
        if self.input is not None:
            self.input.append(request)
        try:
            reply = parse_reply(process.ask(request, clock.time_ms), request_id)
        except (NoReplyError, BadMessageError) as error:
            self._forfeit(error)
        self.ticks = ticks = process.charged // _NS_PER_TICK
        if ticks > clock.free_ticks:
            clock.charge(ticks)
        self.note = reply.note and reply.note[:MAX_NOTE]
        return self._accept if reply.action == "accept" else move_of(reply, self._seat)

    def refused(self, error: IllegalMoveError) -> NoReturn:
        self._forfeit(error)

    def _forfeit(self, misstep: Misstep) -> NoReturn:
        assert self._process is not None
        fault = diagnose(self._process, misstep, self._built, self._spec.limits, self._seat)
        self.close()
        self._strikes += 1
        raise ForfeitError(fault) from None

    def __getstate__(self) -> dict[str, Any]:
        """A copy has no process until `revive` is called."""
        running = self.input if self._process else []
        return vars(self) | {"_process": None, "_built": None, "_watchdog": None, "input": running}

    def revive(self, built: Built, watchdog: Watchdog) -> None:
        """Start a copy's process, and tell it all that the original's was told."""
        self._built, self._watchdog = built, watchdog
        if not (lines := list(self.input or ())):
            return
        request_id, limits = self._id, self._spec.limits
        try:
            process = self._start()
            for line in lines[1:]:
                process.begin_game()  # its spare CPU, since the games' bounds are not kept
                process.ask(line, limits.decision_ms + limits.bank_ms)
        except (ForfeitError, NoReplyError, BadMessageError):
            self.close()
            raise RefereeError(
                f"The bot in seat {self._seat} failed on the input that it had answered before."
            ) from None
        self._id, self.input = request_id, lines

    def say_bye(self) -> None:
        if self._process:
            self._process.say_bye(encode(Bye(self._untold)) + b"\n")

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.close()
            self.usage.cpu_ms += process.cpu_ms
            self.usage.waited_ms += process.waited // MS
            self.usage.peak_memory = max(self.usage.peak_memory, process.peak_memory)
