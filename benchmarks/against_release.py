"""This checkout's speed beside the last release's, in one run: `make bench`.

The two take turns, so that a change in the machine's speed hits both alike, and each figure is the
median of the pairs' ratios. Whole commands are timed, with their builds already cached.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

from benchmarks.running import REFEREE, instant_tournament, show, timed

RELEASE = "cd8d563"
PAIRS = 3
GAMES = 3_840

_ROOT = Path(__file__).resolve().parent.parent


def install_release(folder: Path) -> str:
    """Its `referee` command, on this Python."""
    source, environment = folder / "source", folder / "environment"
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", _ROOT, source], check=True)
    subprocess.run(["git", "-C", source, "checkout", "--quiet", RELEASE], check=True)
    uv = (sys.executable, "-m", "uv", "--quiet")
    subprocess.run([*uv, "venv", "--python", sys.executable, environment], check=True)
    install = ("pip", "install", "--compile-bytecode", "--python", str(environment))
    subprocess.run([*uv, *install, source], check=True)
    return str(environment / "bin/referee")


def decisions_a_second(referee: str) -> float:
    one_core = sorted(os.sched_getaffinity(0))[-1:]
    return instant_tournament(GAMES, one_core, referee).decisions_a_second


def compare_ms_a_game(referee: str, *flags: object) -> float:
    run = timed(
        referee,
        "compare",
        "sample:shark",
        "sample:counter",
        "--rules",
        "standard",
        "--format",
        "json",
        *flags,
    )
    return float(1000 * run.seconds / json.loads(run.output)["games"])


def side_by_side(title: str, measure: Callable[[str], float], release: str) -> float:
    pairs = [(measure(release), measure(REFEREE)) for _ in range(PAIRS)]
    show(f"{title}, release", f"{median(old for old, _ in pairs):,.0f}")
    show(f"{title}, this checkout", f"{median(new for _, new in pairs):,.0f}")
    show("  each pair's ratio", " ".join(f"{new / old:.2f}" for old, new in pairs))
    return median(new / old for old, new in pairs)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["REFEREE_CACHE"] = f"{folder}/cache"
        release = install_release(Path(folder))
        for referee in (release, REFEREE):
            instant_tournament(192, os.sched_getaffinity(0), referee)
            compare_ms_a_game(referee, "--max-games", 10)
        ratio = side_by_side("decisions a second", decisions_a_second, release)
        show("  against the release", f"{ratio:.2f}", "at least 0.9", ratio >= 0.9)
        ratio = side_by_side("compare, ms a game", compare_ms_a_game, release)
        show("  against the release", f"{ratio:.2f}")


if __name__ == "__main__":
    main()
