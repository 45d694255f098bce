"""Finding the code of a fault: what the bot sent or left in its log, and what was wrong with it."""

import json
import re
import signal
from dataclasses import dataclass
from functools import cached_property

from referee.bots.building.builder import Built
from referee.bots.building.missing import lacking_module
from referee.bots.languages.failures import known_cause
from referee.failures import Code, Failure
from referee.match.clock import Clock
from referee.match.game_record import Fault, FaultKind
from referee.match.process import NoReplyError, Silence
from referee.match.protocol.framing import BadMessageError
from referee.sandbox.base import FILE_TOO_LARGE
from referee.sandbox.guarantees import Guarantee
from referee.sandbox.limits import Limits
from referee.text import one_line, shorten
from referee.valepaska.game.moves import IllegalMoveError, Mistake

EVIDENCE_BYTES = 2000  # each of the reply and the log

Misstep = NoReplyError | BadMessageError | IllegalMoveError

OVER_LIMIT = {
    "cpu": Code.OVER_CPU,
    "memory": Code.OVER_MEMORY,
    "processes": Code.OVER_PROCESSES,
    "disk": Code.OVER_DISK,
}
_MISTAKES: dict[Mistake, Code] = {
    "action": Code.WRONG_ACTION,
    "claim": Code.WRONG_CLAIM,
    "no_card": Code.NOT_A_CARD,
    "not_in_hand": Code.NOT_IN_HAND,
    "twice": Code.CARD_TWICE,
    "count": Code.WRONG_COUNT,
}

# A runtime that runs into a limit often dies of it before the referee has looked. But a bot can
# print these at will, so they alone make only a hint.
_LAST_WORDS: dict[Guarantee, str] = {
    "memory": r"java\.lang\.OutOfMemoryError: Java heap|JavaScript heap out of memory",
    "processes": r"(?s)fork.*temporarily unavailable|can't start new thread|[Cc]an(no|')t fork",
    "disk": r"No space left on device|File too large",
}


def excerpt(sent: bytes) -> str:
    return sent[:EVIDENCE_BYTES].decode(errors="backslashreplace").strip()


def was_killed(fault: Fault) -> bool:
    """By a signal that may have come from outside, or from the bot itself."""
    return fault.failure.details.get("signal") in ("SIGKILL", "SIGTERM")


def time_allowed(request: bytes, limits: Limits) -> int:
    """For the reply to this line, in milliseconds."""
    return int(json.loads(request).get("time_ms", limits.startup_ms))


@dataclass(frozen=True)
class Diagnosis:
    built: Built
    limits: Limits
    request: bytes
    reply: str
    log: str
    status: int | None
    peak_memory: int

    @cached_property
    def request_id(self) -> int:
        return int(json.loads(self.request)["id"])

    @property
    def _asked(self) -> str:
        return f"request {self.request_id}" if self.request_id else "hello"

    def explain(self, misstep: Misstep, breach: Guarantee | None) -> tuple[FaultKind, Failure]:
        limit = breach or self._limit_died_of()
        if limit:
            amount = "" if limit == "cpu" else self.built.launch.caps.amount(limit)
            return "resource", Failure.of(OVER_LIMIT[limit], limit=amount)
        if isinstance(misstep, BadMessageError):
            return "bad_message", self._bad_message(misstep.failure)
        if isinstance(misstep, IllegalMoveError):
            return "illegal_move", self._illegal_move(misstep)
        if misstep.why == "ended":
            return "crash", self._ending().because(self._cause_of_ending())
        return "timeout", self._timeout(misstep.why)

    def _bad_message(self, problem: Failure) -> Failure:
        failure = Failure.of(Code.BAD_MESSAGE, reply=_quote(self.reply)).because(problem)
        if not problem.has(Code.NOT_AN_OBJECT, Code.LINE_TOO_LONG):
            return failure
        how = f"with {self.built.language.log}" if self.built.language else "to standard error"
        return failure.because(Failure.of(Code.LOG_ELSEWHERE, how=how))

    def _illegal_move(self, error: IllegalMoveError) -> Failure:
        code = Code.TEN_IN_DIGITS if error.sent.startswith("10") else _MISTAKES[error.mistake]
        problem = Failure.of(code, problem=one_line(str(error)))
        return Failure.of(Code.ILLEGAL_MOVE, reply=_quote(self.reply)).because(problem)

    @cached_property
    def _limit_named(self) -> Guarantee | None:
        named = (limit for limit, words in _LAST_WORDS.items() if re.search(words, self.log))
        return next(named, None) if self.status else None

    def _limit_died_of(self) -> Guarantee | None:
        if self.status == FILE_TOO_LARGE:
            return "disk"
        # A runtime's heap is set to two thirds of the limit.
        filled_heap = self._limit_named == "memory" and self.peak_memory > self.limits.memory / 2
        return "memory" if filled_heap else None

    def _timeout(self, why: Silence) -> Failure:
        flush = f", as in {self.built.language.flush}" if self.built.language else ""
        causes = {
            "busy": Failure.of(Code.STILL_WORKING),
            "idle": Failure.of(Code.IDLE, flush=flush),
            "unfinished": Failure.of(Code.UNFINISHED, reply=_quote(self.reply)),
            "not_reading": Failure.of(Code.NOT_READING),
        }
        time_ms = time_allowed(self.request, self.limits)
        if self.request_id and time_ms < Clock(self.limits).time_ms:
            causes["busy"] = causes["idle"] = Failure.of(Code.BANK_SPENT)
        return Failure.of(Code.NO_REPLY, asked=self._asked, ms=time_ms).because(causes[why])

    def _ending(self) -> Failure:
        if self.status is None:
            return Failure.of(Code.CLOSED_OUTPUT, asked=self._asked)
        if self.status - 128 in set(signal.Signals):
            name = signal.Signals(self.status - 128).name
            return Failure.of(Code.KILLED, signal=name, asked=self._asked)
        return Failure.of(Code.EXITED, status=self.status, asked=self._asked)

    def _cause_of_ending(self) -> Failure:
        if cause := known_cause(self.built.sandbox.name, self.status, self.log):
            return cause
        if lacking := lacking_module(self.log, self.built.packages):
            return lacking
        if limit := self._limit_named:
            return Failure.of(Code.PERHAPS_OVER_LIMIT, limit=self.built.launch.caps.named(limit))
        if self.status in (126, 127):
            return Failure.of(Code.PROGRAM_NOT_FOUND)
        if re.search("Read-only file system|Permission denied", self.log):
            return Failure.of(Code.FILE_DENIED)
        return Failure.of(Code.SEE_ITS_LOG if self.status else Code.ENDED_EARLY)


def _quote(reply: str) -> str:
    return shorten(one_line(re.sub(r"""(?s)(["']note["']).*""", r"\1…", reply)), 120)
