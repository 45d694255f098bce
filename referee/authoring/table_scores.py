"""What `match` ends with: each bot's score, and how sure that is."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import hypot

import numpy as np

from referee.results.results import StoredGame
from referee.results.stats.standings import seat_scores
from referee.text import count

_BATCHES = 10
_STUDENT = 2.262  # the 97.5th percentile of t for that many batches
_UNSEEN = 3  # games that may go the other way although none did, at 95%


@dataclass(frozen=True)
class TableScore:
    name: str
    score: float
    low: float
    high: float
    faults: int


def interval(scores: Sequence[float]) -> tuple[float, float]:
    """The 95% interval of the mean. Neighbouring games share what the bots have learned, so the
    spread is taken between batches of them, and is never less than between single games."""
    games = len(scores)
    if games < _BATCHES:
        return 0.0, 1.0
    batches = [batch.mean() for batch in np.array_split(np.array(scores), _BATCHES)]
    variance = max(np.var(batches, ddof=1) / _BATCHES, np.var(scores, ddof=1) / games)
    mean, radius = float(np.mean(scores)), hypot(_STUDENT * variance**0.5, _UNSEEN / games)
    return max(mean - radius, 0.0), min(mean + radius, 1.0)


def table_scores(names: Sequence[str], games: Sequence[StoredGame]) -> list[TableScore]:
    """In the order of `names`."""
    scores: dict[str, list[float]] = {name: [] for name in names}
    # By number, so that each batch has its share of every seating.
    for game in sorted(games, key=lambda game: game.number):
        (by_seat,) = seat_scores(bytes(game.record.places), len(names))
        for name, score in zip(game.bots, by_seat, strict=True):
            scores[name].append(float(score))
    faults = Counter(game.bots[fault.seat] for game in games for fault in game.record.faults)
    return [
        TableScore(name, float(np.mean(own)), *interval(own), faults[name])
        for name, own in scores.items()
    ]


def describe_scores(names: Sequence[str], games: Sequence[StoredGame]) -> Iterator[str]:
    stalled = sum(game.record.stalled for game in games)
    seatings = len({game.match.seats for game in games})
    rotated = f" in {seatings} seatings" if seatings > 1 else ""
    stalls = f", of which {stalled:,} stalled" if stalled else ""
    yield f"After {count(len(games), 'game')}{rotated}{stalls}:"
    width = max(map(len, names))
    for bot in sorted(table_scores(names, games), key=lambda bot: -bot.score):
        sure = f" (95% interval {bot.low:.3f} to {bot.high:.3f})" * (len(games) >= _BATCHES)
        faulted = f"  {count(bot.faults, 'fault')}" if bot.faults else ""
        yield f"  {bot.name:{width}}  score {bot.score:.3f}{sure}{faulted}"
