"""Reviewing many bots, in a process for each core."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from referee.errors import RefereeError
from referee.report.review.findings import Review, review_bot
from referee.results.results import Results
from referee.results.store.reader import Store
from referee.sandbox.host import cores
from referee.spawn import own_module

_FEW_GAMES = 200  # which are reviewed sooner than processes start


def review_bots(results: Results, names: Sequence[str]) -> Iterator[Review]:
    """In the order of `names`."""

    def review(name: str) -> Review:
        matches = [match.name for match in results.matches_of(name)]
        store = results.store
        job = msgspec.json.encode((str(store.folder), store.names, results.run, name, matches))
        done = subprocess.run(own_module(__name__), input=job, capture_output=True)
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise RefereeError(f"The review of {name} failed: {said or 'it was killed'}")
        return msgspec.json.decode(done.stdout, type=Review)

    games = sum(results.plan.format.games_at(len(match.seats)) for match in results.played)
    if games < _FEW_GAMES:
        yield from (review_bot(results, name) for name in names)
        return
    pool = ThreadPoolExecutor(cores())
    try:
        yield from pool.map(review, names)
    finally:
        pool.shutdown(cancel_futures=True)


def main() -> None:
    job = sys.stdin.buffer.read()
    parts = tuple[str, dict[str, str], int, str, set[str]]
    folder, names, run, name, matches = msgspec.json.decode(job, type=parts)
    with Store(Path(folder)) as store:
        results = Results(store.showing(names), run)
        # A run may have gone on, and an example must be of a game that the asker knows.
        results.played = [match for match in results.played if match.name in matches]
        sys.stdout.buffer.write(msgspec.json.encode(review_bot(results, name)))
