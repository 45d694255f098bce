"""What the leaderboard says of a season, in each format."""

import csv
import re
from dataclasses import replace

import pytest
from rich.console import Console

from referee.bots.bot import Excluded
from referee.failures import Code, Failure
from referee.report.leaderboard.board import Leaderboard
from referee.report.leaderboard.board_data import as_csv, as_data
from referee.report.leaderboard.board_text import as_markdown
from referee.report.leaderboard.terminal import leaderboard_table
from referee.results.plan import Finals, Kept
from referee.tournament.finals import with_final
from referee.tournament.plan_summary import summary
from tests.support.season import outcomes, planned

UNBUILT = Failure.of(Code.BUILD_FAILED).because(
    Failure.of(Code.DOCKER_SAYS, problem="/home/me, =1")
)
LEFT = Excluded("zed", UNBUILT.with_output("error"), "uploads/zed", owner="pair", late=True)


def board_of(order, **settings):
    plan = planned(order, **settings)
    return Leaderboard.of(plan, outcomes(plan, order))


def terminal(board):
    console = Console(width=80)
    with console.capture() as capture:
        console.print(leaderboard_table(board, 80))
    return capture.get()


def column(board, key):
    return {row["name"]: row[key] for row in as_data(board)["bots"]}


def csv_rows(board):
    return list(csv.DictReader(as_csv(board).splitlines()))


def test_the_baseline_stays_at_1500_and_the_others_are_judged_against_it():
    board = board_of("abcde", baseline="b")
    assert [column(board, key)["b"] for key in ("low", "rating", "high")] == [1500] * 3
    verdicts = ["better", None, "worse", "worse", "worse"]
    assert list(column(board, "vs_baseline").values()) == verdicts
    assert [row["vs_baseline"] or None for row in csv_rows(board)] == verdicts
    assert re.search(r"a .* better", terminal(board)) and "| better |" in as_markdown(board)
    unpinned = column(board_of("abcde"), "rating")
    shifted = {name: rating - unpinned["b"] + 1500 for name, rating in unpinned.items()}
    assert column(board, "rating") == pytest.approx(shifted, abs=0.11)


def test_finalists_rank_by_the_final_and_a_filler_that_wins_it_stays_below():
    plan = planned("abcde", finals=Finals(2, 5))
    first = outcomes(plan, "abcde")
    plan = with_final(plan, first)
    board = Leaderboard.of(plan, first, None, outcomes(plan, "cba", final=True))
    assert column(board, "rank") == {"b": 1, "a": 2, "c": 3, "d": 4, "e": 5}
    assert list(column(board, "round_robin_rank").values()) == [2, 1, 3, 4, 5]
    assert [row["final_rank"] for row in csv_rows(board)] == ["1", "2", "", "", ""]
    assert column(board, "rating") == column(board_of("abcde"), "rating")
    finals = as_data(board)["finals"]
    assert ([bot["name"] for bot in finals["bots"]], finals["fillers"]) == (["b", "a"], ["c"])
    assert board.complete and board.matches == len(first) + 10
    assert re.findall(r"(?m)^ ?\d\W+(\w) ", terminal(board)) == list("baabcde")
    assert re.findall("### (.*)", as_markdown(board)) == ["Final", "Round robin"]

    unplayed = Leaderboard.of(plan, first)
    assert list(column(unplayed, "rank")) == list("abcde")
    assert "Partial: 0 of 10 matches played in the final" in terminal(unplayed)


def test_changes_since_an_earlier_run():
    before, now = board_of("abcx", baseline="b"), board_of("cabd", baseline="b")
    board = replace(now, since=before, run=2, runs=2)
    assert column(board, "rank_change") == {"c": 2, "a": -1, "b": -1, "d": None}
    gain = column(now, "rating")["c"] - column(before, "rating")["c"]
    assert column(board, "rating_change")["c"] == pytest.approx(gain, abs=0.11)
    assert csv_rows(board)[1]["rank_change"] == "-1"
    text = terminal(board)
    assert re.search(rf"c .* \+{board.rows[0].rating_change:.0f} +\+2", text) and re.search(
        "d .* new", text
    )
    assert "No longer ranked: x." in text and "also moves" not in text
    assert "also moves" in terminal(replace(board, since=board_of("abcx")))


def test_long_names_stay_whole_beside_the_added_columns():
    names = ["student_2026_0417", "student_2026_0471", "student_2026_0741"]
    board = board_of(names, baseline=names[0])
    text = terminal(replace(board, since=board))
    assert all(re.search(rf"\d\W+{name} ", text) for name in names) and "…" not in text


def test_those_left_out_get_a_row_and_a_reason_only_if_asked_for():
    plain = board_of("abc", excluded=[LEFT], baseline="a")
    assert list(column(plain, "rank")) == [row["name"] for row in csv_rows(plain)] == list("abc")
    board = replace(plain, with_excluded=True)
    first, *_, last = as_data(board)["bots"]
    assert list(first) == list(last) and (first["excluded"], last["excluded"]) == (False, True)
    assert (last["rank"], last["rating"], last["reason"]) == (None, None, LEFT.summary)
    row = csv_rows(board)[-1]
    assert (row["name"], row["rank"], row["reason"]) == ("zed", "", LEFT.summary)
    assert (row["source"], row["owner"], row["late"]) == ("uploads/zed", "pair", "true")
    assert re.search("zed +left out", terminal(board)) and LEFT.summary in terminal(board)
    assert re.search(r"\| zed \|.*\| Its build failed. \|", as_markdown(board))


def test_markdown_quotes_no_bot():
    board = board_of("abc", excluded=[LEFT], kept={"a": Kept(LEFT, 3)})
    assert "Kept from run 3: a" in as_markdown(board) and "/home" not in as_markdown(board)
    assert column(board, "kept_from_run") == {"a": 3, "b": None, "c": None}


def test_an_earlier_run_says_so():
    board = replace(board_of("abc"), run=1, runs=3)
    assert "(run 1 of 3)" in terminal(board) and "Earlier run" in as_markdown(board)
    assert "run" not in terminal(replace(board, run=3))


def test_bots_without_games_come_last_with_no_figures_and_are_never_close():
    plan = planned("abcde", table_sizes=(3,), baseline="e")
    last = outcomes(plan, "edcba")[-1:]
    board = Leaderboard.of(plan, last)
    rows = as_data(board)["bots"]
    assert [bool(row["games"]) for row in rows] == [True] * 3 + [False] * 2
    assert not any(row["close_to_next"] for row in rows[2:])
    assert [row["vs_baseline"] for row in rows[3:]] == ["undecided"] * 2
    assert len(re.findall(r"–\s+\w +– +– +0 ", terminal(board))) == 2


@pytest.mark.parametrize(
    ("most", "balanced", "words"),
    [
        (2, False, "Tables of 3 and 4 are an uneven sample of the round robin. No table of 5"),
        (3, False, "Tables of 3, 4 and 5 are an uneven sample"),
        (30, True, "Tables of 3, 4 and 5 are a balanced sample"),
    ],
)
def test_a_sample_is_called_balanced_only_if_it_is(most, balanced, words):
    board = board_of("abcde", max_matches=most)
    assert as_data(board)["balanced"] == balanced
    for text in (as_markdown(board), " ".join(summary(board.plan, board.plan.matches, None))):
        assert words in text and ("balanced" in text) == balanced
