import numpy as np
import pytest

from benchmarks import too_close
from benchmarks.interval_coverage import CASES, LEAST, MOST_IF_SAMPLED, measure
from benchmarks.simulation import Effects, World
from referee.match.tally import Outcomes
from referee.results.plan import Format
from referee.results.stats.standings import standings
from referee.tournament.pairings.order import order_of_play
from referee.tournament.pairings.round_robin import round_robin


def simulated(bots, max_matches=5000, largest=5):
    format = Format(tuple(range(3, min(bots, largest) + 1)), 30, 1, max_matches)
    names = [f"{bot:02}" for bot in range(bots)]
    planned = round_robin(names, [None] * bots, format, b"key")
    world = World(bots, Effects(), np.random.default_rng(2))
    return world.play(
        [seats for _, seats in order_of_play(len(names), planned.matches, b"key")], format
    )


def test_intervals_of_a_sample_cover_the_truth_as_often_as_they_say():
    assert LEAST <= measure(CASES["30 bots, 600 matches"], tournaments=20).share <= MOST_IF_SAMPLED


@pytest.mark.parametrize("case", ["3 bots", "4 bots", "6 bots"])
def test_intervals_of_a_small_round_robin_cover_the_truth(case):
    assert measure(CASES[case], tournaments=30).share >= LEAST


def test_one_step_comes_close_to_fitting_again_without_each_set():
    matches = simulated(10, 100, largest=3)
    sets = {frozenset(seats) for seats, _ in matches}

    def rows(matches):
        return sorted(standings(10, matches, "places", True).rows, key=lambda row: row.bot)

    refits = [
        [row.rating for row in rows([match for match in matches if set(match[0]) != left_out])]
        for left_out in sets
    ]
    errors = np.sqrt(np.var(refits, axis=0) * len(sets) * 14 / 15)  # each bot is in 15 sets
    margins = np.array([row.high - row.rating for row in rows(matches)])
    student_for_15_sets = 2.145
    assert margins == pytest.approx(student_for_15_sets * errors, rel=0.03)


def test_matches_that_agree_exactly_keep_the_models_own_interval():
    games = bytes([1, 2, 3, 2, 1, 3, 1, 3, 2, 3, 2, 1])
    twenty = standings(3, [((0, 1, 2), Outcomes(games, bytes(12), 0, 0))] * 20, "places", False)
    one = standings(3, [((0, 1, 2), Outcomes(games * 20, bytes(240), 0, 0))], "places", False)
    assert "jackknife over matches" in twenty.method
    assert "the model alone" in one.method
    assert [row.low for row in twenty.rows] == pytest.approx([row.low for row in one.rows])


@pytest.mark.parametrize(
    ("bots", "sampled", "over"),
    [(3, False, "matches"), (4, False, "matches"), (4, True, "sets"), (5, False, "sets")],
)
def test_the_method_is_stated(bots, sampled, over):
    method = standings(bots, simulated(bots), "places", sampled).method
    assert method.startswith(f"a jackknife over {over}")


def test_intervals_from_a_baseline_cover_the_truth():
    assert measure(CASES["4 bots, baseline"], tournaments=30).share >= LEAST


def test_a_runaway_winner_is_ahead_although_its_interval_is_wide():
    wins, swapped, upset = (1, 2, 3), (1, 3, 2), (3, 1, 2)
    games = [[wins] * 14 + [swapped] * 13, [wins] * 12 + [swapped] * 11 + [upset] * 4]
    matches = [((0, 1, 2), Outcomes(bytes(sum(each, ())), bytes(81), 0, 0)) for each in games]
    first, second, _ = standings(3, matches, "places", False).rows
    assert first.win_rate == 50 / 54 and first.low < second.rating
    assert not first.close_to_next and second.close_to_next

    winner = standings(3, matches, "places", False, baseline=1).rows[0]
    assert winner.vs_baseline == "better"
    assert 0 < winner.rating - winner.low < min(winner.rating - 1500, winner.high - winner.rating)
    loser = standings(3, matches, "places", False, baseline=0).rows[1]
    assert loser.vs_baseline == "worse" and loser.high == pytest.approx(3000 - winner.low)


def test_two_equal_runaways_are_seldom_told_apart():
    case = too_close.Case((500, 500, 0), Format((3,), 9, 3, 5000))
    assert too_close.told_apart(case, 100) <= too_close.MOST_FALSE
