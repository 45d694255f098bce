"""What a field of 200 bots costs to schedule and to rate.

Run as `python -m benchmarks.large_field`. Times are processor time.
"""

import time
import tracemalloc

import numpy as np

from benchmarks.simulation import Effects, World
from referee.results.plan import Format
from referee.results.stats.standings import standings
from referee.tournament.pairings.round_robin import round_robin
from referee.tournament.pairings.weights import weighing

BOTS = 200
KEY = b"large field"


def measure(max_matches: int) -> None:
    names, owners = [f"bot{bot:03}" for bot in range(BOTS)], [None] * BOTS
    format = Format((3, 4, 5), 30, 1, max_matches)
    start = time.process_time()
    planned = round_robin(names, owners, format, KEY)
    print(f"{max_matches:,} matches planned in {time.process_time() - start:.1f} s")
    seatings = [seating for _, seating in planned.matches]

    late = round_robin([*names, "late"], [*owners, None], format, KEY, planned.matches)
    print(f"  a late entry adds {len(late.matches) - len(planned.matches):,} matches")

    matches = World(BOTS, Effects(), np.random.default_rng(0)).play(seatings, format)
    weigh, start = weighing(owners, planned.shares), time.process_time()
    standings(BOTS, matches, "places", sampled=True, weigh=weigh)
    seconds = time.process_time() - start
    tracemalloc.start()
    standings(BOTS, matches, "places", sampled=True, weigh=weigh)
    megabytes = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    games = sum(format.games_at(len(seating)) for seating in seatings)
    print(f"  {games:,} games rated in {seconds:.2f} s, with {megabytes:.0f} MB at the peak")


if __name__ == "__main__":
    measure(5_000)
    measure(35_000)
