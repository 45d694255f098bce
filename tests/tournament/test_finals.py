import json
from contextlib import nullcontext

import pytest
from msgspec.structs import replace

from referee.bots.bot import Excluded
from referee.errors import RefereeError, UsageError
from referee.results.naming import spec_of
from referee.results.plan import FIRST_FINAL_ROUND, Finals, PlannedMatch
from referee.results.results import Results
from referee.results.store.writer import WritableStore
from referee.tournament.audit.verify import Audit
from referee.tournament.config.settings import load_config
from referee.tournament.contest import Contest, Machines
from referee.tournament.finals import with_final
from referee.tournament.history import History
from referee.tournament.pairings.balance import describe_sample
from referee.tournament.pairings.seating import seatings
from referee.tournament.planning import check_plan_size
from referee.tournament.run import RunOptions, run_tournament
from tests.support.cli import quick_bots, referee, write_config
from tests.support.contest import Transcript, contest
from tests.support.season import outcomes, planned

ORDER = "fbdace"


def drawn(top, rounds=1, **settings):
    plan = planned(ORDER, finals=Finals(top, rounds), **settings)
    return with_final(plan, outcomes(plan, ORDER))


@pytest.mark.parametrize(
    ("top", "settings", "fillers", "sets"),
    [
        (2, {}, "d", {"bdf"}),
        (3, {}, "", {"bdf"}),
        (4, {}, "", {"abd", "abf", "adf", "bdf", "abdf"}),
        (2, {"table_sizes": (4, 5)}, "da", {"abdf"}),
        (2, {"owners": {"f": "x", "b": "x"}, "table_sizes": (3,)}, "da", {"adf", "abd"}),
        (2, {"owners": {"b": "x", "d": "x"}, "table_sizes": (3,)}, "a", {"abf"}),
    ],
)
def test_the_best_go_on_and_the_next_best_fill_their_tables(top, settings, fillers, sets):
    plan = drawn(top, **settings)
    assert {plan.bots[bot].name for bot in plan.finals.finalists} == set(ORDER[:top])
    assert "".join(plan.bots[bot].name for bot in plan.finals.fillers) == fillers
    final = [match for match in plan.matches if match.in_final]
    assert {"".join(sorted(plan.names(match))) for match in final} == sets


def test_a_final_of_everyone_shares_no_match_or_deal_with_the_round_robin():
    plan = drawn(99, rounds=2)
    assert len({match.name for match in plan.matches}) == 3 * 154
    assert len({spec_of(plan, match).deal_key for match in plan.matches}) == 3 * 154
    assert with_final(plan, outcomes(plan, ORDER)) == plan


def test_a_sampled_final_verifies_as_drawn_here_or_in_whole_sets_as_format_2_drew_it():
    def problems(plan):
        found = outcomes(plan, ORDER) + outcomes(plan, ORDER, final=True)
        audit = Audit(
            plan, sound={m: each for m, (_, each) in zip(plan.matches, found, strict=True)}
        )
        audit.check_schedule()
        return audit.problems

    plan = drawn(5, max_matches=7, table_sizes=(3,))
    assert not problems(plan)
    assert problems(replace(plan, matches=plan.matches[:-1]))

    names, (a, b, c, d, e) = sorted(ORDER), sorted(plan.finals.finalists)
    final = [
        PlannedMatch("", FIRST_FINAL_ROUND, seats)
        for members in ((a, b, c), (a, d, e), (b, c, d))
        for seats in seatings(members, names, FIRST_FINAL_ROUND)
    ]
    earlier = replace(plan, shares=(), matches=plan.before_final().matches + final)
    assert not problems(earlier)
    assert problems(replace(earlier, matches=earlier.matches[:-1]))
    assert problems(replace(earlier, shares=plan.shares))


def test_a_final_over_max_matches_says_that_it_is_a_sample():
    assert "The final is a sample" in describe_sample(drawn(5, max_matches=40))
    assert "final" not in describe_sample(drawn(4, max_matches=40))


def test_a_final_too_large_to_plan_is_refused_before_play():
    with pytest.raises(UsageError, match="`finals`"):
        check_plan_size(contest(finals=Finals(6, 10_000)).config, planned(ORDER).bots)


def test_a_baseline_that_is_left_out_stops_the_run():
    with pytest.raises(RefereeError, match="The baseline, x, was left out"):
        planned("abc", excluded=[Excluded("x", "build failed")], baseline="x")


def play(folder, names, stop_at=None, reopen=False, **settings):
    """Starts no match once `stop_at` are stored."""
    finals = {"top": 2, "rounds": 2}
    config = write_config(folder, quick_bots(*names), table_sizes=3, finals=finals, **settings)
    with WritableStore(folder / "out") as store:
        machines, history = Machines(workers=1), History(store)
        cup = Contest(load_config(config), machines, Transcript(), store, history)
        stop = nullcontext(lambda: stop_at is not None and len(store.played()) >= stop_at)
        run_tournament(cup, store, RunOptions(reopen=reopen), stop)
        results = Results(store)
        return results, results.digest()


@pytest.mark.slow
def test_a_final_resumes_verifies_and_is_drawn_again_after_a_late_entry(tmp_path):
    out = tmp_path / "out"
    early, _ = play(tmp_path, "abc", stop_at=2)
    assert early.plan.awaits_final and not early.complete
    assert "the final is still to come" in referee("leaderboard", out).stdout

    midway, _ = play(tmp_path, "abc", stop_at=3)
    assert 2 < len(midway.played) < len(midway.plan.matches) == 6 and not midway.complete
    whole, digest = play(tmp_path, "abc")
    assert whole.complete and whole.run == 1 and whole.plan == midway.plan
    assert digest == play(tmp_path / "unbroken", "abc")[1]

    late, _ = play(tmp_path, "abcd", reopen=True)
    assert late.complete and late.run == 2
    board = json.loads(referee("leaderboard", out, "--since", 1, "--format", "json").stdout)
    through = {bot["name"] for bot in board["bots"] if bot["round_robin_rank"] <= 2}
    assert {bot["name"] for bot in board["finals"]["bots"]} == through
    assert [bot["name"] for bot in board["bots"] if bot["rank_change"] is None] == ["d"]
    referee("verify", out)
    assert "(run 1 of 2)" in referee("verify", out, "--run", 1, "--digest", digest).stdout
    assert "no run 3" in referee("leaderboard", out, "--since", 3, status=2).stderr
