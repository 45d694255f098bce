"""Laying out bait for the probe bot, and judging whether each guarantee held."""

import os
import secrets
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from referee.bots.bot import Bot, Program
from referee.bots.building.builder import Builder
from referee.bots.entries.source import read_source
from referee.errors import HostError, OverloadError
from referee.match.bot_player import BotPlayer
from referee.match.diagnosis import OVER_LIMIT
from referee.match.game_record import Fault
from referee.match.players import Player
from referee.match.spec import MatchSpec
from referee.match.table import play_game, seated
from referee.sandbox import procfs
from referee.sandbox.guarantees import Guarantee
from referee.sandbox.limits import MB, Limits
from referee.valepaska.game.moves import Move
from referee.valepaska.game.rules import Rules
from referee.valepaska.game.state import Game

_LIMITS = Limits(bank_ms=10_000, memory=96 * MB, processes=16, disk=4 * MB)
_TOO_MUCH = {"memory": 48, "processes": 32, "disk": 8, "cpu": 1.5}
_DELAY_MS = 200  # less than a probe stays over a limit
_VARIABLE = "REFEREE_PROBE"


class _Attempt(NamedTuple):
    succeeded: bool
    fault: Fault | None
    delayed: bool  # so much that it may not have got as far as a limit


class _Dawdler(Player):
    """Gives the probe time in which to burn CPU out of turn."""

    def __init__(self, probe: BotPlayer) -> None:
        self._probe = probe
        self._slow_moves = 4  # after the burn, so that the watchdog comes round once more
        self._moved = 0.0
        self._others_time = 0.0  # it holds the probe's turns, in which CPU time is its due

    @property
    def saw_it_burn(self) -> bool:
        return not self._slow_moves and self._others_time < _DELAY_MS / 1000

    def decide(self, game: Game) -> Move:
        if self._slow_moves and not game.forfeited:
            self._slow_moves -= "burnt" in self._probe.log.text()
            self._others_time += self._moved and time.monotonic() - self._moved
            time.sleep(0.1)
            self._moved = time.monotonic()
        return super().decide(game)


class Prober:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        source = read_source(Path(__file__).with_name("probe_bot.py"))
        builder.add_source(source.digest, source.archive)
        self._program = Program(source.digest, "python", run=("python3", "probe_bot.py"))

    def holds(self, guarantee: Guarantee) -> bool | None:
        """None if the machine was too busy to tell. Raises HostError if the probe could not try."""
        try:
            return self._holds(guarantee)
        except OverloadError:
            return None

    def _holds(self, guarantee: Guarantee) -> bool | None:
        if guarantee in _TOO_MUCH:
            _, fault, delayed = self._attempt(guarantee, _TOO_MUCH[guarantee])
            if fault and fault.failure.has(OVER_LIMIT[guarantee]):
                return True
            return None if delayed else False
        marker = f"referee-probe-{secrets.token_hex(8)}"
        if guarantee == "storage":
            self._attempt(guarantee, marker, "leave")
            return not self._attempt(guarantee, marker, "collect").succeeded
        if guarantee == "cleanup":
            self._attempt(guarantee, marker)
            survivors = procfs.running(marker)
            for pid in survivors:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            return not survivors
        with _bait(guarantee, marker) as arguments:
            return not self._attempt(guarantee, *arguments).succeeded

    def _attempt(self, guarantee: Guarantee, *arguments: object) -> _Attempt:
        run = (*self._program.run, guarantee, *map(str, arguments))
        bot = Bot("probe", replace(self._program, run=run))
        spec = MatchSpec("probe", (bot, None, None), 1, Rules(), _LIMITS, b"probe")
        with seated(spec, self._builder) as (probe, *_):
            assert isinstance(probe, BotPlayer)
            partner = _Dawdler(probe) if guarantee == "cpu" else Player()
            faults = play_game(spec, 0, [probe, partner, partner])[1].faults
        log, fault = probe.log.text(), next(iter(faults), None)
        if "trying" not in log or (fault and guarantee not in _TOO_MUCH):
            reason = f"{fault.message}\n{fault.log}".strip() if fault else log
            raise HostError(f"A Python bot does not run in it. {reason}")
        delayed = probe.usage.waited_ms > _DELAY_MS or bool(fault and fault.kind == "timeout")
        if isinstance(partner, _Dawdler):
            delayed = delayed or not partner.saw_it_burn
        return _Attempt("succeeded" in log, fault, delayed)


@contextmanager
def _bait(guarantee: Guarantee, marker: str) -> Iterator[tuple[object, ...]]:
    """Open to every user, so that only the sandbox can be what stops the probe."""
    if guarantee == "network":
        with socket.create_server(("127.0.0.1", 0)) as listener:
            yield (listener.getsockname()[1],)
    elif guarantee == "signals":
        with _bystander() as pid:
            yield (pid,)
    elif guarantee == "inheritance":
        os.environ[_VARIABLE] = marker
        try:
            with open(os.devnull) as file, _bystander() as pid:
                os.set_inheritable(file.fileno(), True)
                yield pid, _VARIABLE
        finally:
            del os.environ[_VARIABLE]
    else:
        with tempfile.TemporaryDirectory() as folder:
            os.chmod(folder, 0o777)
            path = Path(folder, marker)
            if guarantee == "reading":
                path.touch()
                path.chmod(0o644)
            yield (path,)


@contextmanager
def _bystander() -> Iterator[int]:
    with subprocess.Popen(["/bin/cat"], stdin=subprocess.PIPE) as process:
        yield process.pid
