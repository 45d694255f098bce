"""Ctrl-C in two steps: first finish what is in play, then stop at once."""

import os
import signal
from collections.abc import Callable

from referee.sandbox.systems import system


def interrupt_on_termination() -> None:
    """So that `kill`, or a closed terminal, clears the tables as Ctrl-C would."""
    for number in system.TERMINATIONS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, signal.default_int_handler)


class GentleStop:
    def __init__(self) -> None:
        self.requested = False

    def __enter__(self) -> Callable[[], bool]:
        self._usual = signal.signal(signal.SIGINT, self._request)
        return lambda: self.requested

    def __exit__(self, *_: object) -> None:
        signal.signal(signal.SIGINT, self._usual)

    def _request(self, *_: object) -> None:
        self.requested = True
        signal.signal(signal.SIGINT, signal.default_int_handler)
        # Written directly, since the signal may have come in the middle of other output.
        os.write(2, b"\nFinishing the matches in play. Press Ctrl-C again to stop at once.\n")
