import json

import pytest

from tests.support.cli import quick_bots, referee, run_tournament, start_referee, write_config

SAMPLED = {"table_sizes": [3], "max_matches": 100, "qualify": False}


def test_precision_ends_the_rounds_early_and_the_final_follows(tmp_path):
    settings = {"rounds": 40, "precision": 110, "finals": {"top": 2}, "qualify": False}
    board, said = run_tournament(tmp_path, quick_bots(*"abc"), **settings)
    assert (board["complete"], board["precise"], board["sampled"]) == (True, True, False)
    assert 4 < board["matches"] < 80 and board["finals"]["matches"] == 2
    assert all(bot["high"] - bot["low"] <= 220 for bot in board["bots"])
    assert "more to play, with about" in said and "The precision is reached" in said
    assert said.count("of disk for this batch.") == 1
    referee("verify", tmp_path / "out")
    again, said = run_tournament(tmp_path, quick_bots(*"abc"), **settings)
    assert again == board and "Nothing to play" in said


def test_the_dry_run_of_a_large_plan_suggests_precision_and_says_once_that_it_is_a_sample(tmp_path):
    config = write_config(tmp_path, quick_bots(*"abcdefghijkl"), max_matches=1001)
    said = referee("tournament", config, "--dry-run").stdout
    assert "`precision: 25`" in said and said.count("sample of the round robin") == 1
    assert "Tables of 3:" not in said


@pytest.mark.slow
def test_a_sample_says_when_its_matches_are_used_up_and_goes_on_with_more(tmp_path):
    bots = quick_bots(*"abcdefghijkl")
    board, said = run_tournament(tmp_path, bots, **SAMPLED, precision=5)
    assert (board["matches"], board["complete"], board["precise"]) == (100, True, False)
    assert "max_matches and rounds are used up" in said
    assert "not reached" in referee("leaderboard", tmp_path / "out").stdout
    board, said = run_tournament(tmp_path, bots, **SAMPLED | {"max_matches": 120}, precision=5)
    assert board["matches"] == 120 and len(said.split("After 1")) == 3


@pytest.mark.slow
def test_workers_and_kills_change_no_match(tmp_path):
    bots, out = quick_bots(*"abcdefghijklmnop"), tmp_path / "killed"
    settings = SAMPLED | {"max_matches": 1000, "precision": 100}
    board, _ = run_tournament(tmp_path, bots, "--workers", 1, **settings)
    assert board["precise"] and 64 < board["matches"] < 1000
    config = write_config(tmp_path, bots, **settings)
    run = start_referee("tournament", config, "--out", out, "--workers", 2)
    next(line for line in run.stderr if line.startswith("After"))
    run.kill()
    run.communicate()
    assert not json.loads(referee("leaderboard", out, "--format", "json").stdout)["complete"]
    resumed = referee("tournament", config, "--out", out, "--workers", 2, "--format", "json")
    assert json.loads(resumed.stdout) == board
    referee("verify", out)
