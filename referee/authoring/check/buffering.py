"""Proving that a bot does not flush, without waiting out the start-up limit.

Silence alone proves nothing, since the bot may just be slow to start. But if a second process
answers at once when it is made to empty its buffer, then the first has an answer and is sitting
on it.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from referee.bots.building.builder import Built
from referee.match.process import BotProcess, NoReplyError, Watchdog
from referee.match.protocol.framing import BadMessageError
from referee.match.protocol.messages import Bye, encode
from referee.match.protocol.replies import parse_reply
from referee.sandbox.limits import Limits
from referee.sandbox.log import Log

_PATIENCE_MS = 1500
_AT_ONCE_MS = 600
_ANSWERS_TO_FILL_A_BUFFER = 2000  # Java's holds 16 kB


def sits_on_its_answer(built: Built, hello: bytes, limits: Limits) -> bool:
    if limits.startup_ms <= _PATIENCE_MS + 2 * _AT_ONCE_MS:
        return False  # the real thing is as quick
    with _running(built, limits) as first:
        if not _stays_idle(first, hello, _PATIENCE_MS):
            return False
        with _running(built, limits) as second:
            flood = hello * _ANSWERS_TO_FILL_A_BUFFER + encode(Bye([])) + b"\n"
            try:
                parse_reply(second.ask(flood, _AT_ONCE_MS), 0)
            except (NoReplyError, BadMessageError):
                return False
        return _stays_idle(first, b"", _AT_ONCE_MS)


def _stays_idle(process: BotProcess, line: bytes, time_ms: int) -> bool:
    try:
        process.ask(line, time_ms)
    except (NoReplyError, BadMessageError) as error:
        return isinstance(error, NoReplyError) and error.why == "idle"
    return False


@contextmanager
def _running(built: Built, limits: Limits) -> Iterator[BotProcess]:
    process = BotProcess(built.start(), Log(), Watchdog(), limits.decision_ms)
    try:
        yield process
    finally:
        process.close()
