"""A seat's time for one game."""

from referee.match.game_record import TICKS_PER_MS
from referee.sandbox.limits import Limits


class Clock:
    def __init__(self, limits: Limits) -> None:
        self._decision_ms = limits.decision_ms
        self.free_ticks = limits.decision_ms * TICKS_PER_MS
        self.time_ms = limits.decision_ms + limits.bank_ms

    def charge(self, ticks: int) -> None:
        """Whole milliseconds beyond the time for a decision come out of the bank."""
        beyond = max(0, ticks // TICKS_PER_MS - self._decision_ms)
        self.time_ms = max(self._decision_ms, self.time_ms - beyond)
