"""The time and space that a report of 100,000 games takes.

Run as `python -m benchmarks.report_size`. It exits with status 1 if a target is missed.
"""

import re
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.synthetic import write_results

GAMES = 100_000
FIELDS = (10, 200)
MAX_SECONDS = 30
MAX_BYTES = 50_000_000
MAX_FIRST_PAGE_BYTES = 1_000_000


def first_page_bytes(report: Path) -> int:
    """index.html and all that it loads before the first click."""
    index = report / "index.html"
    html = index.read_text("utf-8")
    loaded = re.findall(r'(?:src|rel="stylesheet" href)="(.+?)\?', html)
    loaded += (f"data/{name}.js" for name in re.findall('data-first="(.+?)"', html)[0].split())
    return sum(path.stat().st_size for path in (index, *(report / name for name in loaded)))


def measure(bots: int) -> bool:
    """Whether it met the targets."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_results(folder, bots, GAMES)
        command = [sys.executable, "-m", "referee", "report", scratch]
        start = time.monotonic()
        subprocess.run(command, check=True, capture_output=True)
        seconds = time.monotonic() - start
        report = folder / "report"
        total = sum(path.stat().st_size for path in report.rglob("*") if path.is_file())
        first_page = first_page_bytes(report)
        replays = len(list((report / "data/games").iterdir()))
    met = seconds < MAX_SECONDS and total < MAX_BYTES and first_page < MAX_FIRST_PAGE_BYTES
    print(
        f"{bots} bots, {GAMES:,} games, {replays:,} replays: {seconds:.1f} s, "
        f"{total / 1e6:.1f} MB, first page {first_page / 1e3:.0f} kB"
        + ("" if met else " (target missed)")
    )
    return met


if __name__ == "__main__":
    verdicts = [measure(bots) for bots in FIELDS]
    sys.exit(0 if all(verdicts) else 1)
