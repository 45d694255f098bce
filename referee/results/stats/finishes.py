"""Games in bulk, reduced to how they finished.

A table has only some hundreds of ways to finish. So whatever is wanted of a game is worked out
once for each way, in plain Python, and NumPy adds it up over a million games.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from referee.match.tally import Outcomes

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Played = tuple[tuple[int, ...], Outcomes]  # a match: its bots by seat, and how its games ended

# Fractions of a game are counted in sixtieths. Every tie splits into whole ones, so sums are
# exact and cannot depend on the order of the games.
WHOLE = 60


class Finish(NamedTuple):
    places: tuple[int, ...]
    forfeits: int  # how many of the players forfeited


@dataclass(frozen=True)
class Tables:
    """All the matches of one table size. Players are listed by bot index, not by seat."""

    bots: Ints  # matches x players
    seats: Ints  # the same, in the order that they sat
    games: Ints  # by match
    faults: Ints  # matches x players
    finishes: list[Finish]  # each once
    finish_of_game: NDArray[np.uint16]

    @property
    def players(self) -> int:
        return int(self.bots.shape[1])

    def by_match(self, measure: Callable[[Finish], Ints]) -> Ints:
        """The sum of `measure` over each match's games."""
        measures = np.array([measure(finish) for finish in self.finishes])
        starts = np.cumsum(self.games) - self.games
        sums = [
            np.add.reduceat(column[self.finish_of_game], starts)
            for column in measures.reshape(len(measures), -1).T
        ]
        return np.stack(sums, axis=1).reshape(len(starts), *measures.shape[1:])


def by_table_size(matches: Iterable[Played]) -> list[Tables]:
    """The same result for any order of `matches`."""
    by_size: defaultdict[int, list[Played]] = defaultdict(list)
    for seats, outcomes in matches:
        if outcomes.places:
            by_size[len(seats)].append((seats, outcomes))
    return [
        _gather(sorted(played, key=lambda match: (match[0], match[1].places, match[1].forfeits)))
        for _, played in sorted(by_size.items())
    ]


def by_seat(packed: bytes, players: int) -> NDArray[np.uint8]:
    """A field of `Outcomes` as games x players."""
    return np.frombuffer(packed, np.uint8).reshape(-1, players)


def _gather(matches: list[Played]) -> Tables:
    seats = np.array([seats for seats, _ in matches])
    players = seats.shape[1]
    games = np.array([len(outcomes.places) // players for _, outcomes in matches])
    seat_of_player = np.repeat(np.argsort(seats, axis=1).astype(np.uint8), games, axis=0)

    def by_player(parts: Iterable[bytes]) -> NDArray[np.uint8]:
        return np.take_along_axis(by_seat(b"".join(parts), players), seat_of_player, axis=1)

    places = by_player(outcomes.places for _, outcomes in matches)
    forfeits = by_player(outcomes.forfeits for _, outcomes in matches)
    starts = np.cumsum(games) - games
    # A player at a time, since NumPy first widens all that it is given to eight bytes.
    faults = [np.add.reduceat(own, starts, dtype=np.int64) for own in forfeits.T]

    # A finish fits in eight bytes, and numbers are far quicker to sort than rows.
    rows = np.zeros((len(places), 8), np.uint8)
    rows[:, :players] = places
    rows[:, -1] = forfeits.sum(axis=1)
    codes = rows.view(np.uint64).ravel()
    distinct = np.unique(codes)  # `return_inverse` would take four times the memory
    return Tables(
        bots=np.sort(seats, axis=1),
        seats=seats,
        games=games,
        faults=np.stack(faults, axis=1),
        finishes=[
            Finish(tuple(row[:players]), row[-1])
            for row in distinct.view(np.uint8).reshape(-1, 8).tolist()
        ],
        finish_of_game=np.searchsorted(distinct, codes).astype(np.uint16),
    )


def place_shares(finish: Finish) -> Ints:
    """Players x places, in sixtieths: tied players share the places that they span.

    Only the order of the places is used, since a stall numbers a tie by its best place and a
    forfeit by its worst.
    """
    shares = np.zeros((len(finish.places),) * 2, np.int64)
    for player, place in enumerate(finish.places):
        ahead = sum(other < place for other in finish.places)
        tied = finish.places.count(place)
        shares[player, ahead : ahead + tied] = WHOLE // tied
    return shares


def sum_by_pair(size: int, bots: Ints, blocks: Floats | Ints) -> Floats:
    """Adds up players x players blocks, one for each row of `bots`, in a size x size matrix."""
    cells = bots[:, :, None] * size + bots[:, None, :]
    sums = np.bincount(cells.ravel(), blocks.ravel(), size * size)
    return sums.astype(np.float64).reshape(size, size)
