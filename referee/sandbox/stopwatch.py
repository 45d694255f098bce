"""Timing one slow reply or one build, without charging for the host's own delays.

The referee waits in short laps. A lap counts for no more than its planned length, so time in which
the referee was stopped or starved is not charged. Of the rest, a bot is charged for what it spent
running, which the kernel counts, and asleep, which is looked at after each lap. So it is never
charged for waiting for a core, and neither threads nor sleep gain it anything.
"""

from collections.abc import Callable
from random import randint

from referee.errors import OverloadError
from referee.sandbox.base import Confined
from referee.sandbox.systems import monotonic_ns

MS = 1_000_000  # nanoseconds

# The host has failed once a bot has waited for a core this many times its allowance, and a second.
_PATIENCE = 20
_OVERLOADED = "The machine is too busy to time bots fairly."


class Stopwatch:
    def __init__(
        self,
        confined: Confined,
        started: int,
        lap_ms: int,
        time_ms: int,
        cpu_before: int = 0,
        rivals_cpu: Callable[[], int] = lambda: 0,
    ) -> None:
        """`cpu_before` is a recent reading of the bot's CPU time, and may be a little low."""
        self._confined = confined
        self._started = self._previous = self._last = started
        self._lap_ms = lap_ms
        self._allowed = time_ms * MS
        self._cpu_read = cpu_before
        self._rivals_cpu = rivals_cpu
        self._rivals_before: int | None = None
        self._waits_before: dict[int, int] | None = None  # by thread
        self._waits: dict[int, int] = {}
        self._exact = False
        self._silent = 0  # wall time in which it had certainly not answered
        self._looked = 0  # how much had been counted at the last look
        self._asleep = 0
        self.counted = 0
        self.busy = False  # at the last look
        self.cpu = 0

    def lap(self) -> None:
        now = monotonic_ns()
        self.counted += min(now - self._last, (self._lap_ms + 1) * MS)
        self._previous, self._last = self._last, now

    def next_lap_ms(self) -> int:
        """Uneven, so that a bot cannot arrange to be awake for every look."""
        lap_ms = randint(self._lap_ms // 2 + 1, self._lap_ms)
        left = self._allowed - self.counted
        return lap_ms if left <= 0 else min(lap_ms, left // MS + 1)

    @property
    def wall(self) -> int:
        return self._last - self._started

    def is_over(self, limit: int) -> bool:
        return max(self.counted, self._silent) > limit

    def is_up(self) -> bool:
        """Call after each lap that brought no reply. Raises OverloadError."""
        self._silent = self._previous - self._started
        is_over = self.is_over(self._allowed)
        if is_over or self.counted - self._looked >= self._lap_ms * MS // 2:
            self._look()
        if not is_over:
            return False
        # A wait for a core is booked only when it ends, so a bot in the queue gets the doubt.
        if self._charge() > self._allowed and (not self.busy or self._used() > self._allowed):
            return True
        return self._has_waited_too_long()

    def charge(self) -> int:
        """For a reply that has come."""
        self._look()
        return self._charge()

    def _look(self) -> None:
        """A lap is slept if it began asleep. At its end a bot may be asleep for having answered."""
        lap, self._looked = self.counted - self._looked, self.counted
        first, was_busy = self._waits_before is None, self.busy
        cpu = self._confined.cpu()
        ran, self._cpu_read = max(0, cpu - self._cpu_read), cpu
        self.cpu += min(ran, self.wall) if first else ran
        self.busy = ran > 0.9 * lap
        if not (self.busy and self._exact):  # else the threads' slow accounts would add nothing
            activity = self._confined.activity()
            self.busy, self._exact = self.busy or activity.runnable, activity.exact
            self._waits |= activity.waited
            self._waits_before = activity.waited if first else self._waits_before
        if not (self.busy if first else was_busy):
            self._asleep += lap

    def _delays(self) -> list[int]:
        before = self._waits_before or {}
        return [waited - before.get(thread, 0) for thread, waited in self._waits.items()]

    def _used(self) -> int:
        return self.cpu + self._asleep

    def _charge(self) -> int:
        """Where CPU time can escape counting, only waits that the kernel booked are forgiven."""
        used = (
            self._used() if self._exact else max(self._used(), self.counted - sum(self._delays()))
        )
        return min(used, max(self.counted, self._silent))

    def _has_waited_too_long(self) -> bool:
        """A wait behind its own threads or its rivals' is not the host's doing."""
        if self._rivals_before is None:
            self._rivals_before = self._rivals_cpu()
        patience = _PATIENCE * self._allowed + 1000 * MS
        if self._exact:
            waited = self.counted - self._used()
        else:
            waited = max(self._delays(), default=0) - self.cpu
        if waited <= patience and self.counted <= 2 * patience:
            return False
        rivals = self._rivals_cpu() - self._rivals_before
        if waited - rivals > patience:
            raise OverloadError(_OVERLOADED)
        return not self._exact and self.counted - rivals > 2 * patience
