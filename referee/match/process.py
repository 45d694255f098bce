"""One running bot and its pipes.

Invariants: no pipe blocks; every wait has a deadline; every buffer has a cap. Whatever the bot
does, `ask` returns a line or raises NoReplyError or BadMessageError. OverloadError is the host's.
"""

from contextlib import suppress
from time import thread_time_ns
from typing import Literal

from referee.match.protocol.framing import LineReader
from referee.sandbox.base import Confined
from referee.sandbox.guarantees import Guarantee
from referee.sandbox.log import Log
from referee.sandbox.stopwatch import MS, Stopwatch
from referee.sandbox.systems import monotonic_ns, system

_PATROL_EVERY = 50 * MS
_SPARE_CPU_PER_GAME = 1000 * MS  # for JIT and GC threads
_TIME_TO_EXIT = 250 * MS

_SHORT_READ = 448  # bytes: small enough for Python's own allocator
_BRACE = ord("{")

Silence = Literal["ended", "busy", "idle", "unfinished", "not_reading"]


class NoReplyError(Exception):
    def __init__(self, why: Silence) -> None:
        self.why = why


class Watchdog:
    """Checks a table's processes against their limits, now and then rather than at every move."""

    def __init__(self) -> None:
        self.processes: list[BotProcess] = []
        self.due = 0

    def patrol(self) -> None:
        before = thread_time_ns()
        for process in self.processes:
            process.read_log()
            process.inspect()
        # No clock runs during a long patrol, so a bot that makes them long gets them rarely.
        self.due = monotonic_ns() + max(_PATROL_EVERY, 20 * (thread_time_ns() - before))


class BotProcess:
    def __init__(self, confined: Confined, log: Log, watchdog: Watchdog, decision_ms: int) -> None:
        self.cpu_ms = self.peak_memory = 0  # known once it is closed
        self._confined = confined
        self._log = log
        self._log_began = log.length
        self._watchdog = watchdog
        self._decision_ns = decision_ms * MS
        self._lap_ms = max(1, min(10, decision_ms // 4))
        self._lap_ns = self._lap_ms * MS
        self.lines = LineReader()
        self.request = self.reply = b""  # the last one, and the reply to it if that has come
        self.charged = 0  # nanoseconds, for the last reply
        self.waited = 0  # nanoseconds of slow replies that were not charged
        self._cpu_read = 0
        self.breach: Guarantee | None = None
        self._may_use = 0  # nanoseconds of CPU
        self._startup_cpu: int | None = None
        self._thinking_since = 0

        self._stdin, self._stdout, self._stderr = confined.stdin, confined.stdout, confined.stderr
        self._poller = system.poller()
        confined.unblock_pipes()
        for pipe in (self._stdout, self._stderr):
            self._poller.register(pipe, system.READABLE)
        self._read = system.reader(self._stdout)
        self._only_a_reply = [(self._stdout, system.READABLE)]
        watchdog.processes.append(self)

    def ask(self, request: bytes, time_ms: int) -> bytes:
        """Send a line and return the next one. The fast path is a write and a read."""
        self.request, self.reply = request, b""
        started = monotonic_ns()
        if started > self._watchdog.due:
            self._watchdog.patrol()
            started = monotonic_ns()
        try:
            sent = system.write(self._stdin, request)
        except (BlockingIOError, BrokenPipeError):
            sent = 0
        if sent == len(request) and not self.lines.pending:
            # On one core, a quick bot has often answered by the time that the write returns.
            read = self._read
            chunk = read(_SHORT_READ)
            if chunk is None and self._poller.poll(self._lap_ms) == self._only_a_reply:
                chunk = read(_SHORT_READ)
            if chunk:
                elapsed = monotonic_ns() - started
                _, newline, more = chunk.partition(b"\n")
                if newline and not more and chunk[0] == _BRACE and elapsed < self._lap_ns:
                    self.reply, self.charged = chunk, elapsed
                    self._may_use += elapsed
                    return chunk
                self.lines.feed(chunk)
        self._thinking_since = started
        try:
            return self._await_reply(request[sent:], started, time_ms)
        finally:
            self._thinking_since = 0

    def _await_reply(self, unsent: bytes, started: int, time_ms: int) -> bytes:
        stopwatch = Stopwatch(
            self._confined, started, self._lap_ms, time_ms, self._cpu_read, self._rivals_cpu
        )
        line = None
        while True:
            stopwatch.lap()
            unsent = self._send(unsent)
            line = line or self.lines.next_line()
            if line and not unsent:
                break
            if stopwatch.is_up():
                raise NoReplyError(self._explain_silence(unsent, stopwatch))
            if monotonic_ns() > self._watchdog.due:
                self._watchdog.patrol()
            if not self._receive(stopwatch.next_lap_ms(), unsent, wanted=not line):
                raise NoReplyError("ended")

        slow = stopwatch.is_over(self._decision_ns)
        self.charged = stopwatch.charge() if slow else stopwatch.counted
        self.waited += max(0, stopwatch.counted - self.charged)
        self._thinking_since = 0
        # What it used while the referee was held up was not charged, but was in its own turn.
        used = min(stopwatch.cpu, stopwatch.wall) if slow else stopwatch.wall
        self._may_use += max(self.charged, used)
        if self.charged // MS > time_ms:
            raise NoReplyError("busy")
        if stopwatch.counted > self._lap_ns and self.inspect():
            raise NoReplyError("ended")
        self.reply = line
        return line

    def _rivals_cpu(self) -> int:
        return sum(other._confined.cpu() for other in self._watchdog.processes if other is not self)

    def _send(self, unsent: bytes) -> bytes:
        try:
            return unsent[system.write(self._stdin, unsent) :] if unsent else unsent
        except BlockingIOError:
            return unsent
        except BrokenPipeError:  # its output will tell whether it has died
            return b""

    def _receive(self, wait_ms: int, unsent: bytes, *, wanted: bool) -> bool:
        """Wait for any pipe, and take in output if it is `wanted`. False once output has closed."""
        self._poller.modify(self._stdout, system.READABLE if wanted else 0)
        if unsent:
            self._poller.register(self._stdin, system.WRITABLE)
        ready = dict(self._poller.poll(wait_ms))
        if unsent:
            self._poller.unregister(self._stdin)
        self._poller.modify(self._stdout, system.READABLE)
        if self._stderr in ready and not self._log.read_from(self._stderr):
            self._poller.unregister(self._stderr)
        if self._stdout not in ready:
            return True
        chunk = system.read(self._stdout, 65536) if wanted else b""
        self.lines.feed(chunk)
        return bool(chunk)

    def _explain_silence(self, unsent: bytes, stopwatch: Stopwatch) -> Silence:
        if self._confined.exit_status(0) is not None:
            return "ended"
        if unsent:
            return "not_reading"
        if self.lines.pending.strip():
            return "unfinished"
        return "busy" if stopwatch.busy else "idle"

    def greeted(self) -> None:
        """Start-up is over, and from here on CPU time counts."""
        self._startup_cpu = self._cpu_read = self._confined.cpu()
        self._may_use = 0

    def begin_game(self) -> None:
        self._may_use += _SPARE_CPU_PER_GAME

    def read_log(self) -> None:
        """For a bot that is out of turn, or so quick that nobody waits on its pipes."""
        self._log.read_from(self._stderr)

    def inspect(self) -> Guarantee | None:
        """The limit that the bot has broken, if any. It is killed for it."""
        self._cpu_read = self._confined.cpu()  # also so that no stopwatch counts earlier turns
        if self.breach is None and self._confined.limited:
            self.breach = self._confined.breach() or ("cpu" if self._overuses_cpu() else None)
            if self.breach:
                self._confined.kill()
        return self.breach

    def _overuses_cpu(self) -> bool:
        if self._startup_cpu is None:
            return False
        used = self._cpu_read - self._startup_cpu
        this_turn = self._thinking_since and monotonic_ns() - self._thinking_since
        return used > self._may_use + this_turn

    def has_filled(self, memory: int) -> bool:
        """At its limit, a process can page its own code in and out for long before it is killed."""
        confined = self._confined
        reached = confined.limited and confined.peak_memory() >= 0.99 * memory
        return reached and confined.held_memory() >= 0.9 * memory

    def check_host(self) -> None:
        """Raises HostError if its failure may be the host's."""
        self._confined.check_host()

    def exit_status(self) -> int | None:
        return self._confined.exit_status(0.25)

    def last_words(self, count: int) -> str:
        """The end of this process's own log."""
        return self._log.last(min(count, self._log.length - self._log_began))

    def say_bye(self, line: bytes) -> None:
        """Give it a moment to exit by itself."""
        self._measure()  # a process takes its figures with it
        with suppress(OSError):
            system.write(self._stdin, line)
        self._confined.close_input()
        deadline = monotonic_ns() + _TIME_TO_EXIT
        while monotonic_ns() < deadline and self._receive(self._lap_ms, b"", wanted=True):
            self.lines.pending.clear()

    def _measure(self) -> None:
        self.cpu_ms, self.peak_memory = self._confined.cpu() // MS, self._confined.peak_memory()

    def close(self) -> None:
        """Kill all that is left of it. A second call does nothing."""
        if self not in self._watchdog.processes:
            return
        self._watchdog.processes.remove(self)
        try:
            self._measure()
        finally:
            self._confined.close()
            self._log.drain(self._stderr)
            self._confined.close_pipes()
