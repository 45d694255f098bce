"""Time is charged to a bot only when it was the bot's."""

import os
import signal
import time

import pytest

from referee.match.game_record import TICKS_PER_MS
from referee.sandbox import procfs
from referee.sandbox.limits import Limits
from tests.support.cli import (
    exported,
    run_tournament,
    start_referee,
    wait_until,
    worker_of,
    write_config,
)
from tests.support.table import bad_bot, bad_entry, builder, faults, play


def test_time_beyond_a_decision_comes_out_of_a_bank_that_each_game_refills():
    builds = builder()
    limits = Limits(decision_ms=200, bank_ms=5000)
    ids = (1, 2, *range(500, 503))
    result = play(builds, bad_bot(builds, "dawdles", "sleep", 0.4, *ids), games=14, limits=limits)
    told = dict(map(int, line.split()) for line in result.logs[0].splitlines())
    first = result.games()[0]
    charged = next(t for move, t in zip(first.moves, first.ticks, strict=True) if move.seat == 0)
    assert charged > 200 * TICKS_PER_MS
    assert told[1] == 5200
    assert told[2] == 5200 - (charged // TICKS_PER_MS - 200)
    assert told[500] == 5200


def test_an_empty_bank_means_a_timeout():
    builds = builder()
    limits = Limits(decision_ms=50, bank_ms=500)
    (fault,) = faults(play(builds, bad_bot(builds, "dawdles", "sleep", 0.3), limits=limits))
    assert fault.kind == "timeout" and "had drawn on its bank" in fault.message


def test_times_cpu_and_memory_are_recorded():
    builds = builder()
    result = play(builds, bad_bot(builds, "dawdles", "work", 0.15, 2))
    tally, usage = result.tallies[0], result.usage[0]
    assert tally.ticks >= tally.worst_ticks > 100 * TICKS_PER_MS
    assert tally.time_bins[-1] >= 1 and sum(tally.time_bins) == tally.decisions
    assert usage.cpu_ms >= 140 and usage.peak_memory > 2**20


@pytest.mark.slow
def test_a_stopped_referee_charges_nobody(tmp_path):
    bots = [bad_entry("dawdles", "sleep", 0.004, name=name) for name in "abc"]
    limits = {"decision": "400ms", "bank": "0ms"}
    config = write_config(tmp_path, bots, limits=limits, qualify=False)
    out = tmp_path / "out"
    run = start_referee("tournament", config, "--out", out, "--workers", 1)
    worker = worker_of(run)
    for _ in range(2):
        wait_until(lambda: len(procfs.running("\0".join(bots[0]["run"][1:]))) >= 3)
        for pid in (run.pid, worker):
            os.kill(pid, signal.SIGSTOP)
        time.sleep(1.5)  # beyond even what is forgiven for a busy host
        for pid in (run.pid, worker):
            os.kill(pid, signal.SIGCONT)
        time.sleep(0.3)
    run.communicate(timeout=120)
    games = exported(out, "--times")
    assert run.returncode == 0 and len(games) == 6
    assert not any(game["faults"] for game in games)
    assert max(move["ms"] for game in games for move in game["moves"]) < 400


def test_a_cpu_burner_is_caught_and_a_crowded_core_causes_no_timeout(tmp_path):
    """Two tables share a core, so a bot that needs 30% of its time waits for three others.

    However busy the machine is, a burner gets as much of that core as the working bots of its
    table do. They work for 3 s, and it may spend 1 s a game out of turn.
    """
    needy = [bad_entry("dawdles", "work", 0.15, *range(1, 11), name=name) for name in "ab"]
    bots = [*needy, bad_entry("burns_out_of_turn")]
    settings = {"limits": {"decision": "500ms", "bank": "0ms"}, "rounds": 1, "qualify": False}
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        run_tournament(tmp_path, bots, "--workers", 2, **settings)
    finally:
        os.sched_setaffinity(0, cores)
    found = [
        [(game["bots"][fault["seat"]], fault["kind"]) for fault in game["faults"]]
        for game in exported(tmp_path / "out")
    ]
    caught = [("burns_out_of_turn", "resource")]
    assert len(found) == 6 and found[0] == found[3] == caught  # each table's first game
    assert all(game in ([], caught, [("burns_out_of_turn", "retired")]) for game in found)
