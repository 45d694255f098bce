import pytest

from benchmarks.false_verdicts import EQUAL, MOST_FALSE, ahead_by, measure
from referee.results.stats.sequential import PairedTest


def fed(differences, margin=0.01):
    test = PairedTest(margin)
    for difference in differences:
        test.add(difference)
    return test


def test_nothing_is_known_at_first():
    test = fed([])
    assert (test.observations, test.difference, test.low, test.high) == (0, 0, -1, 1)
    assert (test.verdict, test.settled) == ("undecided", False)


@pytest.mark.parametrize(("difference", "verdict"), [(1, "better"), (-1, "worse")])
def test_the_first_look_comes_after_twenty_observations(difference, verdict):
    test = fed([difference] * 19, margin=1)
    assert (test.verdict, test.settled) == ("undecided", False)
    test.add(difference)
    assert (test.verdict, test.settled) == (verdict, True)
    assert -1 <= test.low < test.high <= 1


def test_the_interval_is_about_three_standard_errors_at_its_tightest():
    # sqrt(2 * 9 / 8 * ln(3 / 0.05)) = 3.035, and the variance is (18 + 0.75**2) / 199.
    test = fed([0.4, -0.2] * 100)
    assert (test.low, test.high) == pytest.approx((0.1 - 0.06555, 0.1 + 0.06555), abs=1e-5)


def test_identical_bots_settle_as_undecided_but_not_at_once():
    assert not fed([0] * 100).settled
    test = fed([0] * 250)
    assert (test.verdict, test.settled, test.difference) == ("undecided", True, 0)


def test_a_few_differences_among_zeros_prove_nothing_and_many_do():
    now_and_then = [0] * 19 + [0.2]
    assert fed(now_and_then * 3).verdict == "undecided"
    assert fed(now_and_then * 30).verdict == "better"


@pytest.mark.parametrize("case", EQUAL)
def test_equal_bots_seldom_get_a_verdict(case):
    found = measure(EQUAL[case], runs=200, longest=300)
    assert found.better + found.worse <= MOST_FALSE


def test_a_better_bot_is_found_early():
    found = measure(ahead_by(0.1), runs=100, longest=300)
    assert found.better == 1
    assert found.observations < 60


@pytest.mark.parametrize("difference", [1.5, float("nan")])
def test_impossible_differences_are_refused(difference):
    with pytest.raises(ValueError, match="between -1 and 1"):
        fed([difference])
