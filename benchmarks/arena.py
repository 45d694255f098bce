"""A large arena under load: `python -m benchmarks.arena`.

It fills a folder with 200 entrants' Python bots and a million synthetic games, and starts the real
server on it, with `bank: 0` so that one late reply is a timeout. While the ladder plays, it times
an upload to its verdict and first rating, and 50 clients that ask for the leaderboard for 20 s.
Then it sends 1,000 uploads, one in 20 of which works, and watches the server's memory.

Last, in a small arena with one worker, it times a newcomer's upload behind a bot that takes 90 ms
for every decision.
"""

import argparse
import asyncio
import io
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import quantiles
from time import monotonic, sleep
from typing import Any

import requests

from benchmarks.running import REFEREE, show
from benchmarks.synthetic import add_matches
from referee.arena import plans
from referee.arena.people import People
from referee.arena.quiet import Quiet
from referee.arena.register import Register
from referee.arena.scores import Scoreboard
from referee.arena.uploads import Uploads, Verdict
from referee.bots.sample_bots import sample_folders
from referee.results.store.reader import Store
from referee.results.store.writer import WritableStore
from referee.sandbox import procfs
from referee.sandbox.limits import MB
from referee.tournament.admission import Admitted
from referee.tournament.config.settings import load_config
from referee.tournament.contest import Contest, Machines

CLIENTS = 50
BATCHES = 10  # of uploads, each with its own peak of memory
WORKING_EVERY = 20  # of the many uploads. The rest fail at once, or the run would take an hour.
# Without a bank, a single late reply is a timeout.
CONFIG = {
    "rules": "contest",
    "rounds": 100,
    "limits": {"bank": 0},
    "arena": {"uploads_per_day": 10_000},
}
HONEST = (sample_folders()["honest"] / "bot.py").read_text()
SLOW = HONEST.replace(
    "print(json.dumps(reply)", "__import__('time').sleep(0.09); print(json.dumps(reply)"
)


def prepare(config_path: Path, out: Path, entrants: int, games: int) -> dict[str, str]:
    """Tokens by name. Everyone has a Python bot, but for a newcomer."""
    register = Register(out)
    uploads, names = Uploads(register), [f"entrant{number:03}" for number in range(entrants)]
    tokens = People(register).invite([*names, "newcomer"])
    for name in names:
        upload = uploads.add(name, "bot.py", io.BytesIO(f"{HONEST}# {name}\n".encode()), 1)
        uploads.end_check(upload, Verdict([]))
    field = tuple(map(uploads.as_entrant, uploads.field().values()))
    config = replace(load_config(config_path, whole_field=False), entrants=field)
    with WritableStore(out) as store:
        contest = Contest(config, Machines(), Quiet(), store)
        everyone = Admitted(contest.read_field().bots, [])
        with contest.start(store.secret_seed()) as runner:
            setup = runner.setup
        a_round = plans.matches_a_round(config, [None] * entrants) * config.games_per_match
        plan = plans.draw(setup, out, everyone, games // a_round + 1)
        register.change(ladder_run=store.add_plan(plan))
        add_matches(store, plan, games)
    return tokens


@dataclass
class Served:
    url: str
    pid: int
    peak: int = 0

    def ask(self, path: str, token: str = "", source: str | None = None) -> Any:
        response = requests.request(
            "POST" if source else "GET",
            f"{self.url}/api/{path}",
            headers={"Authorization": f"Bearer {token}"},
            files={"file": ("bot.py", source)} if source else None,
            timeout=120,
        )
        response.raise_for_status()
        return response.json()

    def wait_for(self, condition: Callable[[], object]) -> None:
        """Meanwhile it notes the memory of the director, web server, scorer and checkers."""
        while True:
            children = procfs.stats(procfs.running("referee.arena."))
            own = [*procfs.stats([self.pid]), *(c for c in children if c.parent == self.pid)]
            self.peak = max(self.peak, sum(process.resident for process in own))
            if condition():
                return
            sleep(0.2)


@contextmanager
def served(config: Path, out: Path, *flags: str) -> Iterator[Served]:
    log = out.with_name("serve.log")
    with log.open("w") as file:
        command = [REFEREE, "serve", str(config), "--out", str(out), "--port", "0", *flags]
        process = subprocess.Popen(command, stderr=file)
    try:
        while not (found := re.search(r"http://[\d.:]+", log.read_text())):
            if process.poll() is not None:
                raise RuntimeError(log.read_text())
            sleep(0.1)
        yield Served(found[0], process.pid)
    finally:
        process.terminate()
        process.wait()


def time_upload(arena: Served, scores: Scoreboard, name: str, token: str) -> tuple[float, float]:
    """Seconds to its verdict, and to its first rating."""
    started = monotonic()
    sent = arena.ask("submissions", token, f"{HONEST}# {name} again\n")

    def accepted() -> bool:
        found = arena.ask(f"submissions/{sent['id']}", token)
        if found["status"] == "rejected":
            raise RuntimeError(found["reason"])
        return bool(found["status"] == "accepted")

    def rated() -> bool:
        bot = scores.standing().bots.get(name)  # as the entrant's page has it
        return bool(bot and bot.version == sent["version"] and bot.games)

    arena.wait_for(accepted)
    verdict = monotonic() - started
    arena.wait_for(rated)
    return verdict, monotonic() - started


async def crowd(url: str, seconds: float) -> list[float]:
    """Each client asks again as soon as it has its answer. Bare sockets leave the cores free."""
    host, port = url.removeprefix("http://").split(":")
    end, times = monotonic() + seconds, []

    async def client() -> None:
        reader, writer = await asyncio.open_connection(host, port)
        while (asked := monotonic()) < end:
            writer.write(b"GET /api/leaderboard HTTP/1.1\r\nHost: arena\r\n\r\n")
            head = await reader.readuntil(b"\r\n\r\n")
            length = re.search(rb"content-length: (\d+)", head)
            if not head.startswith(b"HTTP/1.1 200") or not length:
                raise RuntimeError(head)
            await reader.readexactly(int(length[1]))
            times.append(monotonic() - asked)
        writer.close()

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return times


def peaks_of_memory(arena: Served, out: Path, tokens: list[str], uploads: int) -> list[float]:
    """In MB, for each batch, from its first upload to its last verdict."""
    peaks, waiting = [], Uploads(Register(out)).waiting
    for batch in range(BATCHES):
        arena.peak = 0
        for number in range(batch * uploads // BATCHES, (batch + 1) * uploads // BATCHES):
            source = "raise SystemExit(1)\n" if number % WORKING_EVERY else HONEST
            token = tokens[(number + number // len(tokens)) % len(tokens)]
            arena.ask("submissions", token, f"{source}# upload {number}\n")
        arena.wait_for(lambda: not waiting())
        peaks.append(arena.peak / MB)
    return peaks


def played(out: Path) -> set[str]:
    with Store(out) as store:
        return store.played()


def timeouts(out: Path, matches: set[str]) -> int:
    with Store(out) as store:
        tallies = [tally for match in matches for tally in store.tallies(match) or ()]
    return sum(fault.kind == "timeout" for tally in tallies for fault in tally.faults)


def measure(folder: Path, entrants: int, games: int, uploads: int, seconds: float) -> None:
    config, out = folder / "arena.yaml", folder / "out"
    config.write_text(json.dumps(CONFIG))
    tokens = prepare(config, out, entrants, games)
    synthetic, scores = played(out), Scoreboard(out)
    with served(config, out) as arena:
        # Until it has caught up with the stored games, and plays.
        arena.wait_for(lambda: scores.value("SELECT count(*) FROM matches") > len(synthetic))
        names = ["entrant000", "newcomer"]
        timings = [time_upload(arena, scores, name, tokens[name]) for name in names]
        verdict, rating = map(max, zip(*timings, strict=True))
        show("a Python upload to its verdict", f"{verdict:.1f} s", "15 s", verdict <= 15)
        show("  to its first rating", f"{rating:.0f} s", "120 s", rating <= 120)

        before = played(out)
        times = asyncio.run(crowd(arena.url, seconds))
        meanwhile, slow = len(played(out) - before), 1000 * quantiles(times, n=20)[-1]
        show("the leaderboard, 95th percentile", f"{slow:.0f} ms", "200 ms", slow <= 200)
        show("  answers a second", f"{len(times) / seconds:,.0f}")
        show("  matches played meanwhile", f"{meanwhile:,}", "some", meanwhile > 0)

        peaks = peaks_of_memory(arena, out, list(tokens.values()), uploads)
        growth = max(peaks[BATCHES // 2 :]) / max(peaks[: BATCHES // 2])
        what = f"peak memory during {uploads:,} uploads"
        show(what, f"{max(peaks):.0f} MB", "under 500", max(peaks) < 500)
        show("  second half against first", f"{growth:.2f}", "at most 1.1", growth <= 1.1)
        print("  by tenths:", *(f"{peak:.0f}" for peak in peaks))
    real = played(out) - synthetic
    late = timeouts(out, real)
    show(f"timeouts in {len(real):,} matches", f"{late:,}", "none", not late)


def measure_behind_a_slow_bot(folder: Path) -> None:
    config, out = folder / "slow.yaml", folder / "slow"
    config.write_text(json.dumps({"bots": [{"sample": "honest"}, {"sample": "counter"}]}))
    tokens, scores = People(Register(out)).invite(["slow", "newcomer"]), Scoreboard(out)
    with served(config, out, "--workers", "1") as arena:
        arena.ask("submissions", tokens["slow"], SLOW)
        arena.wait_for(lambda: scores.activity().tables)
        verdict, rating = time_upload(arena, scores, "newcomer", tokens["newcomer"])
    show("behind a slow bot, an upload to its verdict", f"{verdict:.1f} s")
    show("  to its first rating", f"{rating:.0f} s", "120 s", rating <= 120)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entrants", type=int, default=200)
    parser.add_argument("--games", type=int, default=1_000_000)
    parser.add_argument("--uploads", type=int, default=1_000)
    parser.add_argument("--seconds", type=float, default=20, help="of the crowd")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["REFEREE_CACHE"] = f"{scratch}/cache"
        measure(Path(scratch), **vars(parser.parse_args()))
        measure_behind_a_slow_bot(Path(scratch))
