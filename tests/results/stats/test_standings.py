import math
import random
from itertools import permutations

import choix
import numpy as np
import pytest

from benchmarks.simulation import Effects, World
from referee.match.tally import Outcomes
from referee.results.plan import Format
from referee.results.stats.plackett_luce import ELO, PRIOR_SD
from referee.results.stats.standings import head_to_head, seat_scores, standings
from referee.tournament.pairings.round_robin import round_robin


def match(seats, *games, forfeits=None):
    places = bytes(place for game in games for place in game)
    return seats, Outcomes(places, bytes(forfeits or len(places)), 0, 0)


def simulated(bots, games=5, **effects):
    format = Format((3, 4, 5), games, 1, 5000)
    planned = round_robin([str(bot) for bot in range(bots)], [None] * bots, format, b"key")
    world = World(bots, Effects(**effects), np.random.default_rng(1))
    return world.play([seats for _, seats in planned.matches], format)


def by_bot(bots, matches, scoring="places"):
    return sorted(standings(bots, matches, scoring, False).rows, key=lambda row: row.bot)


def ratings(bots, matches, scoring="places"):
    return [row.rating for row in by_bot(bots, matches, scoring)]


def worst_first(matches):
    for seats, outcomes in matches:
        for places in np.frombuffer(outcomes.places, np.uint8).reshape(-1, len(seats)):
            yield [seats[seat] for seat in np.argsort(places)[::-1]]


def choix_ratings(optimise, bots, data):
    weakness = optimise(bots, data, alpha=1 / (2 * PRIOR_SD**2), tol=1e-8)
    return pytest.approx(1500 - ELO * weakness, abs=0.01)


def test_ratings_match_choix():
    matches = simulated(5, stalls=0)
    assert ratings(5, matches) == choix_ratings(choix.opt_rankings, 5, list(worst_first(matches)))


@pytest.mark.slow
def test_loser_scoring_matches_choix():
    matches = simulated(5, stalls=0)
    losers = [(order[0], order[1:]) for order in worst_first(matches)]
    assert ratings(5, matches, "loser") == choix_ratings(choix.opt_top1, 5, losers)


def test_after_a_forfeit_loser_scoring_also_counts_the_last_who_played_on():
    matches = [match((0, 1, 2, 3), (1, 4, 2, 3), forfeits=(0, 1, 0, 0))]
    losers = [(1, [0, 2, 3]), (3, [0, 2])]
    assert ratings(4, matches, "loser") == choix_ratings(choix.opt_top1, 4, losers)


@pytest.mark.parametrize("scoring", ["places", "loser"])
@pytest.mark.parametrize(
    ("tie", "orders"),
    [
        ((1, 2, 3, 3, 3), [(1, 2, *rest) for rest in permutations((3, 4, 5))]),
        ((1, 1, 3, 4, 5), [(1, 2, 3, 4, 5), (2, 1, 3, 4, 5)]),
        ((1, 1, 1, 1, 1), list(permutations(range(1, 6)))),
    ],
)
def test_tied_games_weigh_as_each_of_their_orders_once(scoring, tie, orders):
    others = simulated(5)
    seats = (3, 0, 4, 1, 2)
    tied = ratings(5, [*others, match(seats, *[tie] * len(orders))], scoring)
    assert tied == pytest.approx(ratings(5, [*others, match(seats, *orders)], scoring), abs=1e-5)


def test_two_forfeits_weigh_as_a_tie_for_last():
    forfeited = match((0, 1, 2, 3), (4, 1, 4, 2), forfeits=(1, 0, 1, 0))
    assert ratings(4, [forfeited]) == ratings(4, [match((0, 1, 2, 3), (3, 1, 3, 2))])


def test_the_order_of_matches_changes_no_bit():
    for bots, matches in ((6, simulated(6)), (5, simulated(5)[:4] + simulated(5, stalls=0.5)[:4])):
        expected = standings(bots, matches, "places", False)
        random.Random(0).shuffle(matches)
        assert standings(bots, iter(matches), "places", False) == expected


def test_figures_of_a_row():
    matches = [
        match((2, 0, 1), (1, 2, 3), (1, 2, 2)),
        match((3, 2, 1, 0), (1, 2, 4, 4), forfeits=(0, 0, 1, 1)),
    ]
    row = by_bot(4, matches)[0]
    assert (row.games, row.faults, row.win_rate) == (3, 1, 0)
    assert row.places == {3: [0, 1.5, 0.5], 4: [0, 0, 0.5, 0.5]}
    assert row.loss_rate == pytest.approx(1 / 3)
    assert row.score == pytest.approx((1 / 2 + 1 / 4 + 1 / 6) / 3)


def test_no_games():
    rows = standings(3, [match((0, 1, 2))], "places", True).rows
    assert [(row.bot, row.rank, row.rating, row.games) for row in rows] == [
        (bot, 1, 1500, 0) for bot in range(3)
    ]
    assert all(0 < row.low < 1000 and 2000 < row.high < 3000 for row in rows)
    assert standings(0, [], "places", False).rows == []


def test_a_bot_without_games_comes_last_and_changes_nothing():
    matches = simulated(5)
    *others, absent = standings(6, matches, "places", False).rows
    assert (absent.bot, absent.rank, absent.rating, absent.score) == (5, 6, 1500, 0)
    for row, alone in zip(others, standings(5, matches, "places", False).rows, strict=True):
        assert (row.low, row.high) == pytest.approx((alone.low, alone.high))


@pytest.mark.parametrize("scoring", ["places", "loser"])
def test_a_pecking_order_that_never_changes_is_rated_finitely(scoring):
    matches = [match((top, top + 1, top + 2), *[(1, 2, 3)] * 3000) for top in range(58)] * 2
    rows = standings(60, matches, scoring, True).rows
    assert all(math.isfinite(row.low) and row.low < row.rating < row.high for row in rows)
    assert [row.bot for row in rows[2:]] == list(range(2, 60))  # neither 0 nor 1 is ever last
    assert (rows[0].loss_rate, rows[-1].loss_rate) == (0, 1)


def test_all_ties_share_the_first_rank_in_order_of_index():
    matches = [match(seats, *[(1, 1, 1)] * 30) for seats in ((2, 1, 0), (1, 2, 0))]
    rows = standings(3, matches, "places", False).rows
    assert [(row.bot, row.rank, row.rating, row.score) for row in rows] == [
        (bot, 1, 1500, 0.5) for bot in range(3)
    ]
    assert all(row.low < 1490 for row in rows)
    assert [row.close_to_next for row in rows] == [True, True, False]


def test_neighbours_are_told_apart_by_their_difference_even_if_their_intervals_overlap():
    # Nobody knows by how much bot 3 is the worst, which blurs the mean that ratings hang on.
    games = [(1, 2, 3, 4)] * 3 + [(2, 1, 3, 4), (3, 2, 1, 4), (2, 3, 1, 4), (1, 3, 2, 4)]
    rows = standings(4, [match((0, 1, 2, 3), *games * 3)] * 12, "places", False).rows
    assert rows[0].low < rows[1].high
    assert not rows[0].close_to_next


def test_head_to_head():
    ahead, met = head_to_head(4, [match((2, 0, 1), (1, 2, 3), (1, 2, 2), (3, 1, 2))])
    assert ahead.tolist() == [[0, 2.5, 1, 0], [0.5, 0, 1, 0], [2, 2, 0, 0], [0, 0, 0, 0]]
    assert met.tolist() == [[0, 3, 3, 0], [3, 0, 3, 0], [3, 3, 0, 0], [0, 0, 0, 0]]


def test_seat_scores_average_ties_from_stalls_and_forfeits_alike():
    scores = seat_scores(bytes([4, 3, 2, 1, 1, 2, 3, 3, 1, 2, 4, 4, 4, 4, 4, 4]), 4)
    assert (scores * 6).round(9).tolist() == [[0, 2, 4, 6], [6, 4, 1, 1], [6, 4, 1, 1], [3] * 4]
