"""Telling an author what their bot sent, what was wrong with it, and the likely cure.

These messages can quote the bot. `referee.report.public` retells them for everyone else.
"""

import json
import re
import signal
from dataclasses import dataclass
from functools import cached_property

from referee.bots.building.builder import Built
from referee.bots.building.missing import explain_module
from referee.bots.languages.failures import known_cause
from referee.match.clock import Clock
from referee.match.game_record import Fault, FaultKind
from referee.match.process import NoReplyError, Silence
from referee.match.protocol.framing import BadMessageError
from referee.sandbox.base import FILE_TOO_LARGE
from referee.sandbox.guarantees import Guarantee
from referee.sandbox.limits import Limits
from referee.text import one_line, shorten
from referee.valepaska.game.moves import IllegalMoveError

EVIDENCE_BYTES = 2000  # each of the reply and the log

Failure = NoReplyError | BadMessageError | IllegalMoveError

_LIMIT_CURES = {
    "memory": "Files in its scratch folder can count as memory too.",
    "processes": "Threads count as processes.",
    "disk": "Write less to its scratch folder.",
}

# A runtime that runs into a limit often dies of it before the referee has looked. But a bot can
# print these at will, so they alone make only a hint.
_LAST_WORDS: dict[Guarantee, str] = {
    "memory": r"java\.lang\.OutOfMemoryError: Java heap|JavaScript heap out of memory",
    "processes": r"(?s)fork.*temporarily unavailable|can't start new thread|[Cc]an(no|')t fork",
    "disk": r"No space left on device|File too large",
}

_MISSING_MODULE = r"(?:No module named|Cannot find \w+) '(\w[\w.-]{0,60}|@[\w./-]{1,60})(/.*)?'"


def excerpt(sent: bytes) -> str:
    return sent[:EVIDENCE_BYTES].decode(errors="backslashreplace").strip()


def was_killed(fault: Fault) -> bool:
    """By a signal that may have come from outside, or from the bot itself."""
    return fault.kind == "crash" and bool(
        re.match("It was killed by SIG(KILL|TERM) ", fault.message)
    )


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

    def explain(self, failure: Failure, breach: Guarantee | None) -> tuple[FaultKind, str]:
        limit, language = breach or self._limit_died_of(), self.built.language
        if limit == "cpu":
            return "resource", (
                "It went over the cpu limit: its own turns, and 1 s a game. "
                "Think only when asked, and in one thread."
            )
        if limit:
            return "resource", f"It {self.built.launch.caps.exceeded(limit)}. {_LIMIT_CURES[limit]}"
        if isinstance(failure, NoReplyError):
            if failure.why == "ended":
                return "crash", self._crash()
            return "timeout", self._timeout(failure.why)
        sent = f"It sent `{_quote(self.reply)}`, but {one_line(str(failure))}."
        if isinstance(failure, IllegalMoveError):
            return "illegal_move", f"{sent} {_legal_cure(str(failure))}"
        logging = f" Log with {language.log}." if language else " Log to standard error."
        return "bad_message", f"{sent} {failure.cure}{logging if failure.stray_output else ''}"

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

    def _timeout(self, why: Silence) -> str:
        flush = f", as in {self.built.language.flush}" if self.built.language else ""
        causes = {
            "busy": "It was still working. Keep within the request's `time_ms`.",
            "idle": f"It was not working. If it has answered, flush its output{flush}.",
            "unfinished": f"It sent `{_quote(self.reply)}`. End each reply with a newline.",
            "not_reading": "It does not read its input. Read each request before answering it.",
        }
        time_ms = time_allowed(self.request, self.limits)
        if self.request_id and time_ms < Clock(self.limits).time_ms:
            causes["busy"] = causes["idle"] = (
                "It is too slow: earlier replies had drawn on its bank."
            )
        return f"No reply to {self._asked} within {time_ms} ms. {causes[why]}"

    def _crash(self) -> str:
        status = self.status
        if status is None:
            what = "closed its output"
        elif status - 128 in set(signal.Signals):
            what = f"was killed by {signal.Signals(status - 128).name}"
        else:
            what = f"exited with status {status}"
        if cause := known_cause(self.built.sandbox.name, status, self.log):
            cure = cause
        elif module := re.search(_MISSING_MODULE, self.log):
            language = "python" if module[0].startswith("No") else "javascript"
            cure = explain_module(module[1], language, self.built.supply)
        elif limit := self._limit_named:
            exceeded = self.built.launch.caps.exceeded(limit)
            cure = f"The referee saw no limit broken, but by its log it perhaps {exceeded}."
        elif status in (126, 127):
            cure = "Its program or interpreter was not found, or cannot run here. Check `run`."
        elif re.search("Read-only file system|Permission denied", self.log):
            cure = "A bot may read only its own files, and write only to $TMPDIR."
        elif status:
            cure = "The end of its log may say why."
        else:
            cure = "Keep reading and answering until `bye`."
        return f"It {what} before answering {self._asked}. {cure}"


def _quote(reply: str) -> str:
    return shorten(one_line(re.sub(r"""(?s)(["']note["']).*""", r"\1…", reply)), 120)


def _legal_cure(problem: str) -> str:
    if "'10" in problem:
        return "A ten is written T, as in TH."
    if "is not a card" in problem:
        return "A card is its rank and suit in capitals, as in the request's `hand`."
    return "Keep to the request's `actions`, `claims`, `hand` and `max_cards`."
