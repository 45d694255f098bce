"""The process that reviews the entrants' bots, one at a time. No other page waits for it."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from referee.arena.children import read_argument
from referee.arena.refresh import Refresh, keep_refreshing
from referee.arena.scores import Scoreboard
from referee.arena.showing import Showing
from referee.arena.uploads import version_of
from referee.report.review.findings import MOST_GAMES, Review, review_bot
from referee.results.results import Results

FEWEST_GAMES = 100
_GROWTH = 2  # of a version's games, after which it is reviewed again
_NICENESS = 5  # a quarter of a core that it shares. With 19, a busy ladder would starve it


class Reviewed(Struct, frozen=True):
    version: int
    review: Review


def review_of(scores: Scoreboard, entrant: str, version: int) -> Review | None:
    """For the entrant's own page."""
    found = msgspec.json.decode(
        scores.published(f"review/{entrant}") or b"null", type=Reviewed | None
    )
    return found.review if found and found.version == version else None


def review_one(scores: Scoreboard, results: Results) -> bool:
    """Of those that are due, the bot with the least reviewed. Returns whether others wait."""
    plan, games = results.plan, Counter[int]()
    for match in results.played:
        games.update(dict.fromkeys(match.seats, plan.format.games_at(len(match.seats))))
    due = []
    for index, bot in enumerate(plan.bots):
        if version := version_of(bot.origin):
            last = review_of(scores, bot.name, version)
            seen = last.games + last.forfeits if last else 0
            if seen < MOST_GAMES and games[index] >= max(FEWEST_GAMES, _GROWTH * seen):
                due.append((seen, bot.name, version))
    if due:
        _, name, version = min(due)
        scores.publish({f"review/{name}": Reviewed(version, review_bot(results, name))})
    return len(due) > 1


def main() -> None:
    folder: Path = read_argument()
    os.nice(_NICENESS)
    with suppress(OSError):  # many kernels share the cores among sessions, and this is one
        Path("/proc/self/autogroup").write_text(str(_NICENESS))
    scores = Scoreboard(folder)
    review = Refresh(lambda results: review_one(scores, results), 1 / 4)
    keep_refreshing(Showing(folder), [], [review])
