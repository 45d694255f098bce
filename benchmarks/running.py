"""Timing the real command."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Any

INSTANT_BOT = Path(__file__).with_name("instant_bot.c")
REFEREE = str(Path(sys.executable).with_name("referee"))
GAMES_PER_ROUND = 6 * 32  # four bots at tables of four

# An installed referee is compiled, so a checkout must be allowed to be.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@dataclass(frozen=True)
class Timed:
    output: str
    seconds: float
    peak_memory: int  # of the largest process


def timed(*command: object, cores: Collection[int] | None = None) -> Timed:
    pin = ["taskset", "-c", ",".join(map(str, cores))] if cores else []
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = monotonic()
        process = subprocess.Popen([*pin, *map(str, command)], stdout=output, stderr=errors)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = monotonic() - started
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise RuntimeError(errors.read())
        return Timed(output.read(), seconds, usage.ru_maxrss * 1024)


@dataclass(frozen=True)
class Tournament:
    run: Timed
    board: dict[str, Any]
    stored: int  # bytes

    @property
    def decisions_a_second(self) -> float:
        return float(self.board["decisions"] / self.run.seconds)


def instant_tournament(games: int, cores: Collection[int], referee: str = REFEREE) -> Tournament:
    """The whole command, with the default sandbox and limits and a worker on each of `cores`."""
    bots = [{"name": name, "path": str(INSTANT_BOT)} for name in "abcd"]
    settings = {"table_sizes": [4], "rounds": round(games / GAMES_PER_ROUND), "bots": bots}
    settings["rules"] = "standard"  # the same games in every release
    with tempfile.TemporaryDirectory() as folder:
        config, out = Path(folder, "bench.yaml"), Path(folder, "out")
        config.write_text(json.dumps(settings))
        flags = ("--out", out, "--workers", len(cores), "--format", "json")
        run = timed(referee, "tournament", config, *flags, cores=cores)
        board = json.loads(run.output)
        if not board["complete"] or any(bot["faults"] for bot in board["bots"]):
            raise RuntimeError("the benchmark's bots did not play cleanly")
        return Tournament(run, board, sum(file.stat().st_size for file in out.iterdir()))


def show(what: str, figure: str, target: str = "", met: bool = True) -> None:
    verdict = f"{'met' if met else 'MISSED'}: {target}" if target else ""
    print(f"{what:52} {figure:>12}  {verdict}", flush=True)
