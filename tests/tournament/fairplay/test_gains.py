from itertools import combinations

import pytest

from referee.match.tally import Outcomes
from referee.tournament.fairplay.teams.gains import Scores

TABLES = list(combinations(range(5), 3))


def match(seats, winner=None):
    """Three games in which each has each place once, or the winner wins all."""
    games = [(1, 2, 3), (2, 3, 1), (3, 1, 2)]
    if winner is not None:
        games = [[1 if seat == winner else 2 for seat in seats]] * 3
    return seats, Outcomes(b"".join(map(bytes, games)), bytes(9), 0, 0)


def test_a_bot_that_wins_only_beside_its_helper_has_gained():
    scores = Scores(5, [match(seats, 0 if {0, 1} <= set(seats) else None) for seats in TABLES])
    gain = scores.gain(0, 1)
    assert (gain.matches, gain.score, gain.expected) == (3, 1, pytest.approx(0.5))


def test_a_bot_that_wins_anywhere_has_not():
    gain = Scores(5, [match(seats, 0 if 0 in seats else None) for seats in TABLES]).gain(0, 1)
    assert (gain.score, gain.expected) == (1, pytest.approx(1))


def test_without_other_tables_nothing_is_expected():
    scores = Scores(4, [match((0, 1, 2), 0)] * 4)
    assert scores.gain(0, 1).expected is None and scores.gain(0, 3) is None
