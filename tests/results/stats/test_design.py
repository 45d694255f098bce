from itertools import combinations

import numpy as np
import pytest

from benchmarks.simulation import Effects, World
from referee.results.plan import Format
from referee.results.stats.finishes import by_table_size
from referee.results.stats.standings import standings
from referee.tournament.pairings.round_robin import round_robin
from referee.tournament.pairings.seating import ORDERS
from referee.tournament.pairings.weights import weighing

BOTS = 14
NAMES = [f"bot{bot:02}" for bot in range(BOTS)]


def tables(matches, shares=(), sizes=(3, 4, 5)):
    format = Format(sizes, 30, 1, matches)
    drawn = round_robin(NAMES, [None] * BOTS, format, b"key", shares=shares)
    return [seats for _, seats in drawn.matches]


def rate(world, tables, shares):
    played = world.play(tables, Format((3, 4, 5), 30, 1, 0))
    weigh = weighing([None] * BOTS, shares)
    rows = sorted(standings(BOTS, played, "places", True, weigh=weigh).rows, key=lambda r: r.bot)
    return np.array([row.rating for row in rows]), np.array([row.margin for row in rows])


@pytest.mark.parametrize("drawn", ["as now", "in equal parts, as by an earlier release"])
def test_a_sample_rates_as_the_complete_round_robin_where_strength_varies_by_table_size(drawn):
    world = World(BOTS, Effects(size=0.5), np.random.default_rng(0))
    truth, _ = rate(world, tables(100_000), ())
    sample = tables(300)
    if drawn != "as now":
        sample = [seats for size in (3, 4, 5) for seats in tables(100, sizes=(size,))]
    ratings, margins = np.array([rate(world, sample, (1,) * BOTS) for _ in range(8)]).swapaxes(0, 1)
    assert (abs(ratings - truth) <= margins).mean() >= 0.92
    assert np.std(ratings.mean(axis=0) - truth) < 10


def test_each_kind_of_table_weighs_as_in_the_round_robin_that_the_owners_allow():
    owners, shares = ["ann"] * 5 + [None] * (BOTS - 5), (4,) + (1,) * (BOTS - 2) + (2,)
    format = Format((3, 4, 5), 1, 1, 200)
    drawn = round_robin(NAMES, owners, format, b"key", shares=shares)
    world = World(BOTS, Effects(), np.random.default_rng(0))
    for played in by_table_size(world.play([seats for _, seats in drawn.matches], format)):
        size, weights = played.players, weighing(owners, shares)(played)
        sets = [at for at in combinations(range(BOTS), size) if at[1] >= 5]
        assert weights.sum() == pytest.approx(ORDERS[size] * len(sets))
        with_first = weights[played.bots[:, 0] == 0].sum()
        assert with_first == pytest.approx(ORDERS[size] * sum(at[0] == 0 for at in sets))


def test_extra_matches_for_one_bot_do_not_help_those_who_do_well_against_it():
    world = World(BOTS, Effects(seating=0, company=0.4, match=0), np.random.default_rng(0))
    even, shares = (1,) * BOTS, (4,) + (1,) * (BOTS - 1)
    truth, _ = rate(world, tables(900), even)
    uneven = tables(900, shares)
    weighted, unweighted = (
        np.std(rate(world, uneven, given)[0] - truth) for given in (shares, even)
    )
    assert weighted < 8 and unweighted > 2 * weighted


def test_intervals_leave_out_the_neighbours_that_a_sample_evens_out():
    rng, even, seatings = np.random.default_rng(0), (1,) * BOTS, np.array(tables(210), object)
    world = World(BOTS, Effects(seating=0.6), rng)
    runs = []
    for _ in range(60):
        shuffled = rng.permutation(BOTS).tolist()
        runs.append(rate(world, [tuple(shuffled[bot] for bot in at) for at in seatings], even))
    ratings, margins = np.array(runs).transpose(1, 0, 2)
    assert 0.92 <= (abs(ratings - ratings.mean(axis=0)) <= margins).mean() <= 0.985
    assert margins.mean() < 0.8 * rate(world, list(seatings), ())[1].mean()
