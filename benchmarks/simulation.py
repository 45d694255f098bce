"""Tournaments among made-up bots, whose true ratings are known, and which break the model.

A bot's showing in a game is its strength, plus effects that the model knows nothing of, plus luck.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from referee.match.tally import Outcomes
from referee.results.plan import Format
from referee.results.stats.finishes import Floats, Ints, Played
from referee.results.stats.standings import Standing, standings
from referee.tournament.pairings.precision import Batches
from referee.tournament.pairings.round_robin import RoundRobin
from referee.tournament.pairings.seating import Seating
from referee.tournament.pairings.weights import weighing


@dataclass(frozen=True)
class Effects:
    """Standard deviations are in units of strength, each of which is 174 rating points."""

    strength: float = 0.6
    seating: float = 0.3  # of playing after one particular bot
    company: float = 0.0  # of one particular bot's being at the table, wherever it sits
    match: float = 0.2  # of a bot's form in one match
    size: float = 0.0  # of a bot's liking for one table size
    stalls: float = 0.1  # the share of games in which the last two or more are tied


class World:
    """One field of bots."""

    def __init__(self, bots: int, effects: Effects, rng: np.random.Generator) -> None:
        self._effects = effects
        self._rng = rng
        self.strengths = rng.normal(0, effects.strength, bots)
        self._after = rng.normal(0, effects.seating, (bots, bots))
        self._with = rng.normal(0, effects.company, (bots, bots))
        self._at_size = {size: rng.normal(0, effects.size, bots) for size in (3, 4, 5)}

    def play(self, seatings: Sequence[Seating], format: Format) -> list[Played]:
        matches = []
        for players in format.table_sizes:
            tables = [seating for seating in seatings if len(seating) == players]
            seats = np.array(tables, np.int64).reshape(-1, players)
            places = self._places(seats, format.games_at(players)).astype(np.uint8)
            matches += [
                (seating, Outcomes(games.tobytes(), bytes(games.size), 0, 0))
                for seating, games in zip(tables, places, strict=True)
            ]
        return matches

    def _places(self, seats: Ints, games: int) -> Ints:
        """Matches x games x seats."""
        matches, players = seats.shape
        form: Floats = self.strengths[seats] + self._at_size[players][seats]
        form += self._after[seats, np.roll(seats, 1, axis=1)]
        form += self._with[seats[:, :, None], seats[:, None, :]].sum(axis=2)
        form += self._rng.normal(0, self._effects.match, seats.shape)
        # Gumbel luck, taken away, makes the order Plackett-Luce from the last place upward.
        showing = form[:, None, :] - self._rng.gumbel(size=(matches, games, players))
        places = 1 + (-showing).argsort(axis=2).argsort(axis=2)
        stalled = self._rng.random((matches, games, 1)) < self._effects.stalls
        last = np.where(stalled, self._rng.integers(1, players, stalled.shape), players)
        tied: Ints = np.minimum(places, last)
        return tied


def play_to_precision(world: World, batches: Batches) -> tuple[RoundRobin, list[Standing]]:
    """What a tournament with `precision` plays, and its rows by bot."""
    format, drawn, played = batches.format, batches.first(), []
    news = drawn.matches
    while True:
        played += world.play([seats for _, seats in news], format)
        weigh = weighing(batches.owners, drawn.shares)
        rated = standings(len(batches.names), played, "places", True, weigh=weigh)
        rows = sorted(rated.rows, key=lambda row: row.bot)
        margins, before = [row.margin for row in rows], drawn
        if max(margins) <= (format.precision or 0) or len(played) >= batches.most:
            return drawn, rows
        drawn, _ = batches.after(before, margins)
        news = sorted(set(drawn.matches) - set(before.matches))
