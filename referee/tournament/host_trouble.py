"""What the organiser is told, and the results keep, of machines that were not up to the job."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from referee.records.match import MatchResult
from referee.store.writer import WritableStore
from referee.text import count, duration
from referee.tournament.contest import Contest

_NOTICEABLE = 0.25  # of a match's time


@contextmanager
def noting_host_trouble(
    contest: Contest, store: WritableStore
) -> Iterator[Callable[[MatchResult], None]]:
    """Yields the function to call with each match. The notes are made however play ends."""
    matches, slowed, waited = 0, 0, 0.0

    def watch(result: MatchResult) -> None:
        nonlocal matches, slowed, waited
        seconds = sum(usage.waited_ms for usage in result.usage) / 1000
        matches += 1
        if seconds > max(1, _NOTICEABLE * result.seconds):
            slowed += 1
            waited += seconds

    def note(text: str) -> None:
        contest.display.warn(text)
        store.add_host_note(store.runs(), text)

    try:
        yield watch
    finally:
        if slowed:
            note(
                f"The host was overloaded in {slowed:,} of {count(matches, 'match')}: "
                f"bots waited {duration(waited)} for a core. That was not charged, but a bot "
                "that watches the clock thought less. Use fewer workers, or a quieter machine."
            )
        for reason, times in contest.executor.failures.items():
            note(f"The host failed {count(times, 'time')}, and no bot was charged: {reason}")
        contest.executor.failures.clear()  # or a final would note them again
