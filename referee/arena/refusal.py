"""What the arena answers when it will not do as it is asked."""

from collections.abc import Callable, Sequence
from time import time

from referee.text import count, duration

DAY = 24 * 3600


class Refused(Exception):
    """The message is for whoever asked."""

    def __init__(self, status: int, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status = status  # of HTTP
        self.retry_after = retry_after


def refusal_of(check: Callable[[], None]) -> str:
    """For a page that says it beforehand. Empty if there is none."""
    try:
        check()
    except Refused as refused:
        return str(refused)
    return ""


def check_daily_limit(times: Sequence[float], limit: int, noun: str) -> None:
    """`times` are those of the last 24 hours, oldest first."""
    if len(times) >= limit:
        wait = max(1, times[-limit] + DAY - time())
        sentence = f"The limit is {count(limit, noun)} in 24 hours."
        raise Refused(429, f"{sentence} You can have the next in {duration(wait)}.", wait)
