"""Play what is missing: after a change, an interruption or a kill."""

import json
import os
import signal
import time
from random import Random

import pytest

from referee.errors import RefereeError
from referee.results.results import Results
from referee.results.store.reader import Store
from referee.sandbox import procfs
from tests.support.cli import (
    exported,
    quick_bots,
    referee,
    run_tournament,
    start_referee,
    wait_until,
    worker_of,
    write_config,
)
from tests.support.table import bad_entry


def stored(out):
    try:
        with Store(out) as store:
            return store.played()
    except RefereeError:  # not there yet
        return set()


@pytest.mark.slow
def test_a_changed_field_plays_only_what_is_new(tmp_path):
    def run(bots, **settings):
        before = stored(tmp_path / "out")
        board, said = run_tournament(tmp_path, bots, table_sizes=[3], **settings)
        assert before <= stored(tmp_path / "out")
        return board, said, len(stored(tmp_path / "out") - before)

    four = quick_bots(*"abcd")
    first, _, played = run(four)
    assert played == 8
    board, said, played = run(four)
    assert (board, played) == (first, 0) and "Nothing to play" in said
    board, said, played = run([*four, *quick_bots("late")])
    assert (board["matches"], played) == (20, 12) and "Added: late." in said
    board, said, played = run([*four[:3], {"sample": "random", "name": "d"}])
    assert (board["matches"], played) == (8, 6) and "Changed: d." in said
    board, said, played = run(four[:3])
    assert (board["matches"], played) == (2, 0) and "Removed: d." in said
    board, said, played = run(four, rules="finnish", limits={"decision": "200ms"})
    assert (board["matches"], played) == (8, 8) and "The rules and limits changed" in said
    board, _, played = run(four, limits={"build": "10min"})
    assert (board, played) == (first, 0)

    earlier = referee("leaderboard", tmp_path / "out", "--run", 2, "--format", "json")
    assert len(json.loads(earlier.stdout)["bots"]) == 5
    assert "holds 6 runs" in referee("leaderboard", tmp_path / "out", "--run", 7, status=2).stderr
    assert "Added: late." in referee("runs", tmp_path / "out").stdout


@pytest.mark.slow
def test_a_sample_keeps_what_was_played_and_tops_up(tmp_path):
    def play(names, **more):
        settings = {"table_sizes": [3], "max_matches": 24, "qualify": False} | more
        said = run_tournament(tmp_path, quick_bots(*names), **settings)[1]
        with Store(tmp_path / "out") as store:
            results = Results(store)
            return {tuple(results.plan.names(match)) for match in results.played}, said

    first, _ = play("abcdefgh")
    second, _ = play("bcdefghi")
    assert {seats for seats in first if "a" not in seats} < second
    assert sum("i" in seats for seats in second - first) >= 7
    assert "Nothing to play" in play("bcdefghi")[1]
    assert play("bcdefghi", max_matches=12)[0] == second
    assert play("abcdefghi", max_matches=12)[0] == first | second


@pytest.mark.slow
def test_twenty_kills_lose_nothing_and_count_nothing_twice(tmp_path):
    bots, out = quick_bots(*"abcd"), tmp_path / "killed"
    config = write_config(tmp_path, bots, rounds=10)
    chance = Random(20)
    for kill in range(20):
        before = len(stored(out))
        run = start_referee("tournament", config, "--out", out)
        # Every other kill falls in play, and the rest on the way there.
        until = time.monotonic() + (60 if kill % 2 else chance.random())
        while time.monotonic() < until and len(stored(out)) == before:
            time.sleep(0.01)
        time.sleep(chance.random() * 0.05)
        run.kill()
        run.communicate()
    assert 0 < len(stored(out)) < 140
    resumed = referee("tournament", config, "--out", out, "--format", "json")
    assert json.loads(resumed.stdout) == run_tournament(tmp_path, bots, rounds=10)[0]
    assert exported(out) == exported(tmp_path / "out")
    referee("verify", out)


@pytest.fixture
def slow_run(tmp_path):
    """Caught in its first match, which lasts for some seconds."""
    marker = f"0.00{Random(str(tmp_path)).randrange(3 * 10**8, 4 * 10**8)}"
    bots = [bad_entry("dawdles", "sleep", marker, name=name) for name in "abc"]
    config = write_config(tmp_path, bots, qualify=False)
    run = start_referee("tournament", config, "--out", tmp_path / "out", "--workers", 1)
    wait_until(lambda: procfs.running(marker))
    yield run
    run.kill()
    run.communicate()


def test_the_first_ctrl_c_finishes_the_match_in_play(slow_run, tmp_path):
    slow_run.send_signal(signal.SIGINT)
    table, said = slow_run.communicate(timeout=60)
    assert slow_run.returncode == 130 and len(stored(tmp_path / "out")) == 1
    assert "Finishing the matches in play" in said and "again to resume" in said
    assert "Partial: 1 of 2 matches" in table


def test_the_second_ctrl_c_stops_at_once(slow_run, tmp_path):
    slow_run.send_signal(signal.SIGINT)
    while "Finishing" not in (line := slow_run.stderr.readline()):
        assert line
    slow_run.send_signal(signal.SIGINT)
    assert "again to resume" in slow_run.stderr.read()
    assert slow_run.wait(60) == 130 and not stored(tmp_path / "out")


@pytest.mark.slow
def test_a_killed_workers_match_is_played_again(slow_run, tmp_path):
    os.kill(worker_of(slow_run), signal.SIGKILL)
    _, said = slow_run.communicate(timeout=60)
    assert slow_run.returncode == 0 and "a worker process died" in said
    games = exported(tmp_path / "out")
    assert len(games) == 6 and not any(game["faults"] for game in games)


@pytest.mark.slow
def test_a_folder_can_be_read_during_a_run_but_not_run_twice(slow_run, tmp_path):
    out = tmp_path / "out"
    slow_run.send_signal(signal.SIGSTOP)
    said = referee("tournament", tmp_path / "cup.yaml", "--out", out, status=1).stderr
    assert "Another run is already using" in said
    board = json.loads(referee("leaderboard", out, "--format", "json").stdout)
    assert not board["complete"] and len(board["bots"]) == 3
    slow_run.send_signal(signal.SIGCONT)
    assert slow_run.wait(60) == 0


@pytest.mark.slow
def test_for_stops_with_a_partial_leaderboard_that_verifies(tmp_path):
    board, said = run_tournament(tmp_path, quick_bots(*"abcd"), "--for", "3s", rounds=200)
    assert not board["complete"] and board["matches"] < board["planned_matches"] == 2800
    assert "Time is up" in said and "again to resume" in said
    assert "Partial:" in referee("verify", tmp_path / "out").stdout
