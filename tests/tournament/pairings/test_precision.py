from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.simulation import Effects, World, play_to_precision
from referee.results.plan import Format
from referee.results.stats.standings import standings
from referee.tournament.pairings.precision import Batches


def batches(bots, precision, rounds=1, most=5000, baseline=None, sizes=(3, 4, 5)):
    format = Format(sizes, 30, rounds, most, baseline, precision=precision)
    return Batches([f"bot{bot:02}" for bot in range(bots)], [None] * bots, format, b"key")


def play(batches):
    world = World(len(batches.names), Effects(), np.random.default_rng(0))
    return play_to_precision(world, batches)


@pytest.mark.parametrize("bots", [10, 20])
def test_a_sample_stops_soon_after_every_interval_is_narrow_enough(bots):
    drawn, rows = play(batches(bots, 25))
    assert 20 < max(row.margin for row in rows) <= 25
    assert len(drawn.matches) < 30 * bots


def test_it_ends_with_max_matches_and_rounds():
    drawn, rows = play(batches(12, 2, rounds=2, most=70))
    assert Counter(round for round, _ in drawn.matches) == {0: 70, 1: 70}
    assert min(row.margin for row in rows) > 2


def test_a_small_field_plays_whole_rounds_and_a_late_entry_all_of_them():
    drawn, _ = play(batches(5, 12, rounds=50))
    rounds = Counter(round for round, _ in drawn.matches)
    assert 1 < len(rounds) < 10 and set(rounds.values()) == {54} and not drawn.sampled
    assert batches(5, 12, rounds=50).after(drawn, [30] * 5)[1] % 54 == 0
    assert len(batches(6, 12, rounds=50).first(drawn.matches).matches) == 154 * len(rounds)


def test_intervals_hold_after_stopping_with_a_bot_that_nearly_always_loses():
    world = World(20, Effects(company=0.2, stalls=0), np.random.default_rng(0))
    world.strengths[:2] = -5.5, -3
    field, rng = batches(20, 30, sizes=(5,)), np.random.default_rng(0)
    by_lot = [tuple(rng.permutation(20)[:5].tolist()) for _ in range(10_000)]
    truth = standings(20, world.play(by_lot, field.format), "places", True).rows
    covered = []
    for key in range(4):
        drawn, rows = play_to_precision(world, replace(field, key=bytes([key])))
        assert drawn.shares[0] > 1 and len(drawn.matches) < 1000
        covered += [rows[true.bot].low <= true.rating <= rows[true.bot].high for true in truth]
    assert np.mean(covered) >= 0.92


def test_a_share_never_falls():
    field = batches(20, 25)
    drawn, _ = field.after(field.first(), [120 if bot == 4 else 30 for bot in range(20)])
    later, _ = field.after(drawn, [10 if bot == 4 else 30 for bot in range(20)])
    assert later.shares == drawn.shares == tuple(8 if bot == 4 else 1 for bot in range(20))


@pytest.mark.parametrize("baseline", [None, "bot09"])
def test_a_wide_bot_gets_more_matches_and_so_does_the_baseline(baseline):
    field = batches(20, 25, baseline=baseline)
    drawn = first = field.first()
    for _ in range(2):
        drawn, in_all = field.after(drawn, [80 if bot == 4 else 30 for bot in range(20)])
    assert set(first.matches) < set(drawn.matches) and in_all > len(drawn.matches)
    loads = Counter(bot for _, seats in drawn.matches for bot in seats)
    needy = {4, 9} if baseline else {4}
    assert min(loads[bot] for bot in needy) > 1.6 * max(loads[bot] for bot in loads.keys() - needy)
