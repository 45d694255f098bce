"""Feeding a bot the lines that a seat once got, and comparing its replies with the record."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from math import inf
from time import monotonic

import msgspec

from referee.authoring.echo import EchoedLog
from referee.authoring.recording import Recording
from referee.bots.bot import Bot
from referee.bots.building.builder import Built
from referee.errors import HostError
from referee.match.diagnosis import excerpt, time_allowed
from referee.match.evidence import diagnose
from referee.match.game_record import Fault, game_id
from referee.match.process import BotProcess, NoReplyError, Watchdog
from referee.match.protocol.framing import BadMessageError
from referee.match.protocol.replies import move_of, parse_reply
from referee.match.recorded import Exchange
from referee.match.workers.executor import Warn
from referee.sandbox.choose import lacks_sandbox, open_sandbox
from referee.sandbox.limits import SandboxName
from referee.sandbox.log import Log
from referee.sandbox.stopwatch import MS
from referee.text import count, duration
from referee.tournament.contest import Contest
from referee.valepaska.game.moves import IllegalMoveError, Move

_FOR_EVER_MS = 10**12
_GRACE_MS = 3000  # beyond its time, before a bot is taken to be stuck


def sandbox_like(stored: SandboxName, warn: Warn) -> str:
    """The stored source may be a stranger's, so only the command line can ask for `none`."""
    if stored == "none" or lacks_sandbox(stored):
        return "auto"
    try:
        open_sandbox(stored)
    except HostError as error:
        warn(f"The game was played under {stored}, which does not work here: {error}")
        return "auto"
    return stored


@dataclass(frozen=True)
class Response:
    """What the bot made of one line this time."""

    request_id: int
    exchange: Exchange
    line: str  # as it was sent
    move: Move | None = None
    fault: Fault | None = None

    @property
    def as_recorded(self) -> bool:
        was, now = self.exchange.fault, self.fault
        if was or now:
            return bool(was and now and was.kind == now.kind)
        return self.move == self.exchange.move


def rerun(
    recording: Recording, bot: Bot, contest: Contest, echo: Callable[[str], None]
) -> Response:
    """The first response that differs, or the last. `echo` gets its log, made harmless."""
    runner = contest.start("", private=[recording.results.store.folder])
    (bot,) = runner.build([bot], warn=False)
    built = runner.builder.build(bot.program, recording.spec.limits)
    contest.display.say(
        f"Feeding {count(len(recording.exchanges), 'line')} to {bot.name}, with the clocks off. "
        f"Sandbox: {built.sandbox.name}."
    )
    with closing(_Feeder(recording, built, EchoedLog(echo), contest.display.warn)) as feeder:
        for request_id, exchange in enumerate(recording.exchanges):
            if not (response := feeder.feed(request_id, exchange)).as_recorded:
                break
    return response


class _Feeder(Watchdog):
    """It is its bot's watchdog too, since with the clocks off nothing else would end a wait."""

    def __init__(self, recording: Recording, built: Built, log: Log, warn: Warn) -> None:
        super().__init__()
        self._recording = recording
        self._built = built
        self._warn = warn
        self._overdue = inf  # on the monotonic clock
        self._reminder = ""
        self._process = BotProcess(built.start(), log, self, recording.spec.limits.decision_ms)
        self.close = self._process.close

    def patrol(self) -> None:
        super().patrol()
        if monotonic() > self._overdue:
            if self._process.has_filled(self._built.launch.caps.memory):
                raise NoReplyError("busy")
            if self._reminder:
                self._warn(self._reminder)
                self._reminder = ""

    def feed(self, request_id: int, exchange: Exchange) -> Response:
        process, seat, limits = self._process, self._recording.seat, self._recording.spec.limits
        try:
            line = self._ask(request_id, exchange, time_allowed(exchange.line, limits))
            reply = parse_reply(line, request_id)
            if exchange.fault and process.inspect():
                raise NoReplyError("ended")
            move = move_of(reply, seat) if request_id else None
            if move and move != exchange.move:
                self._recording.try_move(exchange, move)
        except (NoReplyError, BadMessageError, IllegalMoveError) as failure:
            fault = diagnose(process, failure, self._built, limits, seat)
            return Response(request_id, exchange, fault.reply, fault=fault)
        return Response(request_id, exchange, excerpt(line), move)

    def _ask(self, request_id: int, exchange: Exchange, time_ms: int) -> bytes:
        """Time counts only where the record has a timeout, to tell whether it comes again."""
        timed = exchange.fault is not None and exchange.fault.kind == "timeout"
        self._overdue = inf if timed else monotonic() + (time_ms + _GRACE_MS) / 1000
        self._reminder = f"Still waiting for the reply to request {request_id}. Ctrl-C stops it."
        line = self._process.ask(exchange.line, time_ms + _GRACE_MS if timed else _FOR_EVER_MS)
        if timed and (taken := self._process.charged // MS) > time_ms:
            self._warn(f"The reply to request {request_id} took {duration(taken / 1000)}.")
            raise NoReplyError("busy")
        return line


def describe_response(recording: Recording, response: Response) -> Iterator[str]:
    exchange = response.exchange
    if response.as_recorded and not exchange.fault:
        yield f"All {count(response.request_id + 1, 'answer')} are as recorded."
        return
    game = game_id(recording.game.match.name, exchange.game)
    where = f"hello (game {game})"
    if response.request_id:
        where = f"request {response.request_id} (game {game}, move {exchange.move_index})"
    if not exchange.fault:
        yield f"The first reply that differs is to {where}."
    elif response.as_recorded:
        yield f"The fault at {where} happens again."
    elif response.fault:
        yield f"The fault at {where} does not happen again, but another does."
    else:
        yield f"The fault at {where} does not happen again."
    yield f"  request:  {exchange.line.decode().strip()}"
    if exchange.fault:
        yield f"  recorded: {exchange.fault.reply or '(no reply)'}"
        yield f"            {exchange.fault.kind}: {exchange.fault.message}"
    else:
        yield f"  recorded: {_as_reply(response.request_id, exchange.move)}"
    yield f"  now:      {response.line or '(no reply)'}"
    if response.fault:
        yield f"            {response.fault.kind}: {response.fault.message}"
    if response.request_id:
        yield f"The {count(response.request_id, 'answer')} before it were as recorded."
    if exchange.game != recording.game.number:
        yield "That is an earlier game of the match: the same process played both."
    if exchange.fault and exchange.fault.kind == "resource" and not response.fault:
        yield "With the clocks off, the cpu limit is not checked."


def _as_reply(request_id: int, move: Move | None) -> str:
    fields: dict[str, object] = {"id": request_id}
    if move:
        fields["action"] = move.action
    if move and move.cards:
        fields |= {"claim": move.claim, "cards": move.cards}
    return msgspec.json.encode(fields).decode()
