"""How time and memory grow with the number of games. Part of `make bench`."""

import os
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.running import REFEREE, instant_tournament, show, timed
from benchmarks.synthetic import write_results
from referee.sandbox.limits import MB


def ten_times_the_games() -> None:
    cores = sorted(os.sched_getaffinity(0))[-2:]
    small, large = (instant_tournament(games, cores).run for games in (10_000, 100_000))
    time, memory = large.seconds / small.seconds, large.peak_memory / small.peak_memory
    show("100,000 games", f"{large.seconds:.0f} s")
    show("  time against 10,000 games", f"{time:.1f}", "at most 11", time <= 11)
    show("  peak memory against 10,000 games", f"{memory:.2f}", "at most 1.5", memory <= 1.5)
    peak = large.peak_memory / MB
    show("  peak memory of the largest process", f"{peak:.0f} MB", "under 200", peak < 200)


def large_leaderboard() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_results(Path(folder), bots=200, games=1_000_000)
        seconds = median(timed(REFEREE, "leaderboard", folder).seconds for _ in range(5))
    show("leaderboard of 1,000,000 games, 200 bots", f"{seconds:.1f} s", "under 5", seconds < 5)


if __name__ == "__main__":
    ten_times_the_games()
    large_leaderboard()
