"""The referee's own costs. Run it on a quiet machine: `make bench`."""

import os
import subprocess
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.running import INSTANT_BOT, REFEREE, instant_tournament, show, timed
from referee.bots.building.builder import Builder
from referee.bots.entries.field import read_bot
from referee.bots.host_settings import HostSettings
from referee.sandbox.choose import choose_sandbox
from referee.sandbox.limits import Limits

REPEATS = 3
GAMES = 10_000


def throughput() -> None:
    cores = sorted(os.sched_getaffinity(0))[-2:]
    single, double = [], []
    for _ in range(REPEATS):  # in turn, so that a change in the machine's speed hits both alike
        single.append(instant_tournament(GAMES, cores[-1:]).decisions_a_second)
        last = instant_tournament(GAMES, cores)
        double.append(last.decisions_a_second)
    gain = median(double) / median(single)
    show(f"decisions a second, one worker ({last.board['sandbox']})", f"{median(single):,.0f}")
    show(f"{len(cores)} workers on {len(cores)} cores", f"{median(double):,.0f}")
    show("  against one", f"{gain:.2f}", "at least 1.8", gain >= 1.8)
    stored = last.stored / last.board["decisions"] * 300
    show("stored for 300 decisions", f"{stored:,.0f} bytes", "under 1,500", stored < 1500)


def seat_cost(bot: Path) -> None:
    """From starting a seat, through its first answer, to its removal; less the same unconfined."""
    builder = Builder(HostSettings(choose_sandbox(print)))
    entrant = read_bot(str(INSTANT_BOT), lambda src: builder.add_source(src.digest, src.archive))
    built = builder.build(entrant.program, Limits())
    hello = b'{"type":"hello","id":0}\n'
    confined, plain = [], []
    for _ in range(100):
        started = perf_counter()
        seat = built.start()
        os.write(seat.stdin, hello)
        assert os.read(seat.stdout, 100)
        seat.close()
        seat.close_pipes()
        confined.append(perf_counter() - started)
        started = perf_counter()
        subprocess.run([bot], input=hello, capture_output=True, check=True)
        plain.append(perf_counter() - started)
    cost = (median(confined) - median(plain)) * 1000
    show("starting and ending a sandboxed seat", f"{cost:.1f} ms", "under 15", cost < 15)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        bot = Path(folder, "bot")
        subprocess.run(["cc", "-O2", "-o", bot, INSTANT_BOT], check=True)
        seat_cost(bot)
        throughput()
    seconds = median(timed(REFEREE, "--help").seconds for _ in range(11))
    show("referee --help", f"{seconds:.2f} s", "under 0.3", seconds < 0.3)


if __name__ == "__main__":
    main()
