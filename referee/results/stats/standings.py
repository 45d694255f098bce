"""The figures of a leaderboard, from the outcomes of matches."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from referee.results.plan import Scoring
from referee.results.stats.design import luck_left
from referee.results.stats.finishes import (
    WHOLE,
    Finish,
    Floats,
    Ints,
    Played,
    Tables,
    by_seat,
    by_table_size,
    place_shares,
    sum_by_pair,
)
from referee.results.stats.intervals import Intervals, Sampling
from referee.results.stats.plackett_luce import ELO, Draws, fit
from referee.results.stats.sequential import Verdict

MEAN_RATING = 1500

Weighing = Callable[[Tables], Floats]  # how much each match counts, on any one scale


@dataclass(frozen=True)
class Standing:
    """One bot's row. Without games, its score and rates are 0."""

    bot: int
    rank: int
    rating: float
    low: float
    high: float
    games: int
    score: float  # from 0 (always last) to 1 (always first)
    win_rate: float
    loss_rate: float
    faults: int
    places: dict[int, list[float]]  # by table size: the games that ended in each place
    close_to_next: bool  # the 95% interval of the difference from the next row includes 0
    vs_baseline: Verdict | None = None  # None for the baseline itself, and where there is none

    @property
    def margin(self) -> float:
        """How far the interval reaches from the rating, on its longer side."""
        return max(self.high - self.rating, self.rating - self.low)


@dataclass(frozen=True)
class Standings:
    rows: list[Standing]  # best first; bots without games come last
    method: str  # completes "The intervals come from …"


def standings(
    bots: int,
    matches: Iterable[Played],
    scoring: Scoring,
    sampled: bool,
    *,
    baseline: int | None = None,
    ranked: Sequence[int] | None = None,
    mean: float = MEAN_RATING,
    weigh: Weighing | None = None,
) -> Standings:
    """Rates bots 0 to `bots - 1`. The order of `matches` makes no difference.

    `sampled` says that the matches are less than a complete round robin. Ratings and intervals are
    measured from the `baseline`, at 1500, or else from the `mean` of those who played. Only the
    `ranked` bots get a row, and equals keep that order. A sample of single matches comes
    with a way to `weigh` them.
    """
    sizes = by_table_size(matches)
    by_match = [Draws.by_match(tables, scoring) for tables in sizes]
    weights = [weigh(tables) for tables in sizes] if weigh else []
    if weights:
        # The usual game counts once, so the prior and the score test weigh as without weights.
        usual = sum(each @ each for each in weights) / sum(map(np.sum, weights))
        weights = [each / usual for each in weights]
        by_match = list(map(Draws.weighted, by_match, weights))
    by_set = [draws.by_set() for draws in by_match]
    fitted = fit(bots, by_set)
    sampling = None
    if weights:
        sampling = Sampling(weights, luck_left(fitted.strengths, sizes, by_match, weights))
    intervals = Intervals(fitted, by_set, by_match, sampled, sampling)
    totals = _Totals(bots, sizes)
    played = totals.games > 0

    strengths = fitted.strengths
    ends = np.stack([strengths - intervals.of_bot, strengths + intervals.of_bot], axis=1)
    if baseline is not None:
        strengths, mean = np.where(played, strengths - strengths[baseline], 0), MEAN_RATING
        for bot in np.flatnonzero(played).tolist():
            ends[bot] = intervals.lead(bot, baseline)
    lows, highs = (mean + ELO * ends).T.tolist()

    def is_ahead(bot: int, other: int) -> bool:
        return bool(played[bot] and played[other]) and intervals.is_ahead(bot, other)

    def vs_baseline(bot: int) -> Verdict | None:
        if baseline is None or bot == baseline:
            return None
        if is_ahead(bot, baseline):
            return "better"
        return "worse" if is_ahead(baseline, bot) else "undecided"

    # Rounded, so that bots with the same results are not parted by the noise of arithmetic.
    ratings = np.round(mean + ELO * strengths, 6).tolist()
    merit = {bot: (bool(played[bot]), ratings[bot]) for bot in ranked or range(bots)}
    order = sorted(merit, key=merit.__getitem__, reverse=True)
    close = {bot for bot, below in pairwise(order) if played[below] and not is_ahead(bot, below)}
    rows = [
        Standing(
            bot=bot,
            rank=1 + sum(other > merit[bot] for other in merit.values()),
            rating=ratings[bot],
            low=lows[bot],
            high=highs[bot],
            games=int(totals.games[bot]),
            score=totals.per_game(totals.points, bot),
            win_rate=totals.per_game(totals.wins, bot),
            loss_rate=totals.per_game(totals.losses, bot),
            faults=int(totals.faults[bot]),
            places={players: places[bot].tolist() for players, places in totals.places.items()},
            close_to_next=bot in close,
            vs_baseline=vs_baseline(bot),
        )
        for bot in order
    ]
    return Standings(rows, intervals.method)


def head_to_head(bots: int, matches: Iterable[Played]) -> tuple[Floats, Ints]:
    """`ahead[a, b]` of the `met[a, b]` games of a and b ended with a ahead. Ties count half."""
    ahead = np.zeros((bots, bots))
    for tables in by_table_size(matches):
        ahead += sum_by_pair(bots, tables.bots, tables.by_match(_halves_ahead)) / 2
    np.fill_diagonal(ahead, 0)
    return ahead, (ahead + ahead.T).astype(np.int64)


def seat_scores(places: bytes, players: int) -> Floats:
    """Games x players: 0 for last and 1 for first, with tied places averaged."""
    table = by_seat(places, players).astype(np.int8)
    lead = np.sign(table[:, None, :] - table[:, :, None]).sum(axis=2)
    scores: Floats = (lead + players - 1) / (2 * (players - 1))
    return scores


def _halves_ahead(finish: Finish) -> Ints:
    places = np.array(finish.places)
    halves: Ints = 1 + np.sign(places[None, :] - places[:, None])
    return halves


class _Totals:
    """Sums by bot."""

    def __init__(self, bots: int, sizes: list[Tables]) -> None:
        self.games, self.faults = np.zeros((2, bots), np.int64)
        self.points, self.wins, self.losses = np.zeros((3, bots))
        self.places: dict[int, Floats] = {}
        for tables in sizes:
            shares = np.zeros((bots, tables.players), np.int64)
            np.add.at(shares, tables.bots, tables.by_match(place_shares))
            np.add.at(self.faults, tables.bots, tables.faults)
            self.places[tables.players] = places = shares / WHOLE
            self.games += shares.sum(axis=1) // WHOLE
            self.points += shares @ np.arange(tables.players)[::-1] / (WHOLE * (tables.players - 1))
            self.wins += places[:, 0]
            self.losses += places[:, -1]

    def per_game(self, sums: Floats, bot: int) -> float:
        return float(sums[bot] / max(self.games[bot], 1))
