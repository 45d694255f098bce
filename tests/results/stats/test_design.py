import numpy as np

from benchmarks.simulation import Effects, World
from referee.results.plan import Format
from referee.results.stats.standings import standings
from referee.tournament.pairings.round_robin import round_robin

BOTS = 14
NAMES = [f"bot{bot:02}" for bot in range(BOTS)]


def tables(matches, shares=()):
    format = Format((3, 4, 5), 30, 1, matches)
    drawn = round_robin(NAMES, [None] * BOTS, format, b"key", shares=shares)
    return [seats for _, seats in drawn.matches]


def rate(world, tables, shares):
    played = world.play(tables, Format((3, 4, 5), 30, 1, 0))
    rows = sorted(standings(BOTS, played, "places", True, shares=shares).rows, key=lambda r: r.bot)
    return np.array([row.rating for row in rows]), np.array([row.margin for row in rows])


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
    for _ in range(30):
        shuffled = rng.permutation(BOTS).tolist()
        runs.append(rate(world, [tuple(shuffled[bot] for bot in at) for at in seatings], even))
    ratings, margins = np.array(runs).transpose(1, 0, 2)
    assert 0.92 <= (abs(ratings - ratings.mean(axis=0)) <= margins).mean() <= 0.985
    assert margins.mean() < 0.8 * rate(world, list(seatings), ())[1].mean()
