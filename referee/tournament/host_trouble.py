"""What the organiser is told, and the results keep, of machines that were not up to the job."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from referee.match.diagnosis import was_killed
from referee.match.result import MatchResult
from referee.results.store.writer import WritableStore
from referee.sandbox.systems import system
from referee.text import count, duration, listing
from referee.tournament.runner import Runner

_NOTICEABLE = 0.25  # of a match's time


@contextmanager
def noting_host_trouble(
    runner: Runner, store: WritableStore
) -> Iterator[Callable[[MatchResult], None]]:
    """Yields the function to call with each match. The notes are made however play ends."""
    matches, slowed, waited = 0, 0, 0.0
    killed: set[str] = set()

    def watch(result: MatchResult) -> None:
        nonlocal matches, slowed, waited
        seconds = sum(usage.waited_ms for usage in result.usage) / 1000
        matches += 1
        if seconds > max(1, _NOTICEABLE * result.seconds):
            slowed += 1
            waited += seconds
        crashed = any(mark.kind == "crash" for tally in result.tallies for mark in tally.faults)
        if crashed and (seating := store.seating(result.name)):
            faults = (fault for game in result.games() for fault in game.faults)
            killed.update(seating.seats[fault.seat][0] for fault in faults if was_killed(fault))

    def note(text: str) -> None:
        runner.display.warn(text)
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
        if killed:
            flags = " ".join(f"--redo {system.quote(name)}" for name in sorted(killed))
            runner.display.warn(
                f"A signal killed {listing(sorted(killed))}, which counted as a crash. A bot can "
                f"send that itself. If it came from you or another program, run again with: {flags}"
            )
        for reason, times in runner.executor.failures.items():
            note(f"The host failed {count(times, 'time')}, and no bot was charged: {reason}")
        runner.executor.failures.clear()  # or a final would note them again
