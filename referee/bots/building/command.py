"""Running a build command in a sandbox, and making its folder fit to play from."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from referee.bots.building.inventory import Inventory
from referee.bots.languages.common.files import is_program
from referee.bots.languages.failures import known_cause
from referee.errors import SubmissionError
from referee.failures import Code, Failure
from referee.sandbox.base import NOBODY, Caps, Confined, Launch, Sandbox
from referee.sandbox.guarantees import Guarantee
from referee.sandbox.limits import MB, Limits
from referee.sandbox.log import Log
from referee.sandbox.scratch import walk
from referee.sandbox.shortage import check_complaints
from referee.sandbox.stopwatch import MS, Stopwatch
from referee.sandbox.systems import monotonic_ns, system
from referee.text import duration

_LAP_MS = 50
_INSPECT_EVERY = 100 * MS


def build_caps(limits: Limits) -> Caps:
    """Compilers need more room than bots."""
    return Caps(
        max(limits.memory, 2048 * MB), max(limits.processes, 512), max(limits.disk, 1024 * MB)
    )


def over_limit(caps: Caps, limit: Guarantee) -> Failure:
    code = Code.BUILD_OVER_DISK if limit == "disk" else Code.BUILD_OVER_LIMIT
    return Failure.of(code, limit=caps.named(limit))


def run_build(sandbox: Sandbox, launch: Launch, seconds: float) -> None:
    """Raises SubmissionError with both of the command's outputs, or HostError."""
    if sandbox.runs_as_nobody and launch.folder:
        for path in walk(launch.folder):
            os.lchown(path, NOBODY, NOBODY)
    inventory = Inventory(launch, launch.command[-1].split()[:1], read_only=False)
    confined = sandbox.start(launch)
    logs = {confined.stdout: Log(), confined.stderr: Log()}
    try:
        confined.unblock_pipes()
        confined.close_input()
        failure = _follow(confined, launch.caps, logs, seconds)
        status, breach = confined.exit_status(0), failure and confined.breach()
    finally:
        confined.close()
        for pipe, log in logs.items():
            log.drain(pipe)
        confined.close_pipes()
    if failure:
        outputs = [text for log in logs.values() if (text := log.text().strip())]
        inventory.check()
        if not breach:
            check_complaints("\n".join(outputs), launch.caps)
        cause = known_cause(sandbox.name, status, "\n".join(outputs), building=True)
        output = "\n".join([f"$ {launch.command[-1]}", *outputs])
        raise SubmissionError(failure.because(cause).with_output(output))


def _follow(confined: Confined, caps: Caps, logs: dict[int, Log], seconds: float) -> Failure | None:
    poller = system.poller()
    for pipe in logs:
        poller.register(pipe, system.READABLE)
    open_pipes = len(logs)
    due = started = monotonic_ns()
    stopwatch = Stopwatch(confined, started, _LAP_MS, round(seconds * 1000))
    while True:
        lap_ms = stopwatch.next_lap_ms()
        for pipe, _ in poller.poll(lap_ms if open_pipes else 0):
            if not logs[pipe].read_from(pipe):
                poller.unregister(pipe)
                open_pipes -= 1
        ended = not open_pipes and confined.exit_status(lap_ms / 1000) is not None
        stopwatch.lap()
        is_up = not ended and stopwatch.is_up()
        if ended or is_up or monotonic_ns() > due:
            began = monotonic_ns()
            status = confined.exit_status(0)
            if limit := confined.breach():
                return over_limit(caps, limit)
            if status == 0:
                return None
            if status or is_up:
                confined.check_host()
                too_slow = Failure.of(Code.BUILD_TOO_SLOW, limit=duration(seconds))
                return Failure.of(Code.BUILD_EXITED, status=status) if status else too_slow
            # Measuring a large folder is slow, and must leave time in which the clock runs.
            due = monotonic_ns() + max(_INSPECT_EVERY, monotonic_ns() - began)


def settle(folder: Path, program: str | None) -> None:
    """Give everything the usual modes, and a run bit to `program` and whatever looks runnable."""
    for path in walk(folder):
        with suppress(OSError):
            mode = path.lstat().st_mode
            if stat.S_ISDIR(mode):
                path.chmod(0o755)
            elif stat.S_ISREG(mode):
                runnable = mode & 0o100 or path == folder / (program or "") or _is_program(path)
                path.chmod(0o755 if runnable else 0o644)


def _is_program(path: Path) -> bool:
    with path.open("rb") as file:
        return is_program(file.read(100))
