"""The real command, in a process of its own."""

import json
import subprocess
import sys
import time
from pathlib import Path

from referee.sandbox import procfs
from tests.support.tools import need

ROOT = Path(__file__).resolve().parents[2]
COMMAND = [sys.executable, "-P", "-m", "referee"]
SEED = "a fixed seed that is long enough"


def referee(*arguments, status=0, **options):
    """Runs it to the end, and checks its exit status and that it did not crash."""
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=240, **options)
    assert 'File "' + str(ROOT / "referee") not in done.stderr, done.stderr
    assert done.returncode == status, done.stdout + done.stderr
    return done


def start_referee(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, **pipes | options)


def with_mounts(mounts, *arguments):
    """Mounts hold for root too, unlike permissions."""
    need("bwrap")
    view = ["bwrap", "--dev-bind", "/", "/", *map(str, mounts)]
    done = subprocess.run([*view, *COMMAND, *map(str, arguments)], capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done


def worker_of(run):
    """The process id of a running referee's only worker."""

    def workers():
        pids = procfs.running("referee.match.workers.worker")
        return [pid for pid in pids if (found := procfs.stat(pid)) and found.parent == run.pid]

    return wait_until(workers)[0]


def write_config(folder, bots, **settings):
    """A small, repeatable tournament. A bot is a config entry, a Path, or a sample's name."""
    entries = [
        {"sample": bot} if isinstance(bot, str) else str(bot) if isinstance(bot, Path) else bot
        for bot in bots
    ]
    config = {"seed": SEED, "games_per_match": 3, "bots": entries} | settings
    path = folder / "cup.yaml"
    folder.mkdir(parents=True, exist_ok=True)
    kept = {key: value for key, value in config.items() if value is not None}
    path.write_text(json.dumps(kept, default=str, ensure_ascii=False), encoding="utf-8")
    return path


def quick_bots(*names):
    """Copies of the C sample, for tests that need many matches."""
    need("cc")
    return [{"sample": "c", "name": name} for name in names]


def run_tournament(folder, bots, *flags, **settings):
    """Plays into folder/out. Returns the leaderboard's JSON, and what the run said."""
    config = write_config(folder, bots, **settings)
    done = referee("tournament", config, "--out", folder / "out", "--format", "json", *flags)
    return json.loads(done.stdout), done.stderr


def exported(results, *flags):
    return [json.loads(line) for line in referee("export", results, *flags).stdout.splitlines()]


def wait_until(condition, seconds=60):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s: {condition}"
        time.sleep(0.02)
    return value
