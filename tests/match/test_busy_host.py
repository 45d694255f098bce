"""A bot that waits for a core is not charged for it, and cannot pretend to."""

import os
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from referee.match.game_record import TICKS_PER_MS
from referee.sandbox import procfs
from referee.sandbox.cgroups import Cgroup, parent_cgroup
from referee.sandbox.limits import Limits
from tests.support.cli import exported, referee, start_referee, wait_until, write_config
from tests.support.submissions import write_folder
from tests.support.table import BAD_BOTS, bad_bot, bad_entry, bot_from, builder, faults, play
from tests.support.tools import missing

TIGHT = Limits(startup_ms=60_000, decision_ms=100, bank_ms=0)


@contextmanager
def crowded_core(loops):
    """This process and what it starts share one core with busy loops."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    with ExitStack() as stack:
        stack.callback(os.sched_setaffinity, 0, cores)
        for _ in range(loops):
            loop = subprocess.Popen(["sh", "-c", "while :; do :; done"], start_new_session=True)
            stack.enter_context(loop)
            stack.callback(loop.kill)
        yield


def thinker(builds, folder, thought):
    """It runs `thought` for its first decision."""
    code = f"import os, time, plain\nplain.run(lambda r: r['id'] == 1 and exec({thought!r}))"
    files = {"bot.py": code, "plain.py": (BAD_BOTS / "plain.py").read_text()}
    return bot_from(builds, write_folder(folder, files), "python3", "bot.py")


@pytest.mark.parametrize("sandbox", [None, "none"], ids=["cgroup if any", "polled"])
def test_a_bot_within_its_cpu_time_does_not_time_out_among_seven_busy_loops(sandbox):
    builds = builder(sandbox)
    steady = bad_bot(builds, "dawdles", "work", 0.06, 1, 2, 3)
    builds.build(steady.program, TIGHT)
    with crowded_core(7):
        result = play(builds, steady, limits=TIGHT)
    assert not faults(result) and result.usage[0].waited_ms > 300


@pytest.mark.slow
def test_without_a_sandbox_earlier_turns_are_not_charged_again():
    builds = builder("none")
    steady = bad_bot(builds, "dawdles", "work", 0.06, *range(1, 21))
    builds.build(steady.program, TIGHT)
    with crowded_core(7):
        result = play(builds, steady, limits=Limits(startup_ms=60_000, decision_ms=100))
    moves = [each for game in result.games() for each in zip(game.moves, game.ticks, strict=True)]
    charged = sorted(ticks // TICKS_PER_MS for move, ticks in moves if move.seat == 0)
    assert 1000 < sum(charged[-20:]) < 1.1 * result.usage[0].cpu_ms


@pytest.mark.parametrize(
    "thought",
    [
        "time.sleep(0.3)",
        # It waits for them first, since while a child queues for a core the bot is not asleep.
        "for _ in range(8): os.fork() or (sum(range(10**5)), os._exit(0))\n"
        "for _ in range(8): os.wait()\ntime.sleep(0.3)",
        "for _ in range(8): os.fork() or (sum(range(10**8)), os._exit(0))\nos.wait()",
        "os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0)); sum(range(10**9))",
    ],
    ids=["sleep", "children then sleep", "children", "lowest priority"],
)
def test_its_own_sleep_and_processes_earn_it_neither_time_nor_another_match(tmp_path, thought):
    builds = builder()
    bot = thinker(builds, tmp_path / "bot", thought)
    builds.build(bot.program, TIGHT)
    with crowded_core(2):
        (fault,) = faults(play(builds, bot, limits=TIGHT))
    assert fault.kind == "timeout"


@pytest.mark.slow
def test_a_delay_too_great_to_judge_means_fewer_workers_and_no_fault(tmp_path):
    """Once, a bot gets next to no share of its core: the organiser's doing, from outside."""
    if parent_cgroup() is None:
        missing("only a cgroup can take a bot's share of a core away")
    marker = "0.0700001"
    bots = [bad_entry("dawdles", "work", marker, *range(1, 9), name="steady"), "honest", "counter"]
    config = write_config(tmp_path, bots, qualify=False, limits={"decision": "150ms", "bank": 0})
    with crowded_core(2):
        run = start_referee("tournament", config, "--out", tmp_path / "out", "--workers", 2)
        group = wait_until(lambda: thinking_group(marker))
        share = "cpu.weight" if group.unified else "cpu.shares"
        procfs.write(f"{group.folders['cpu']}/{share}", 1 if group.unified else 4)
        while "Going on" not in (line := run.stderr.readline()):
            assert line
    assert "Going on with 1 worker" in line
    said = run.stderr.read()
    assert run.wait() == 0 and "The host failed 1 time" in said
    assert not any(game["faults"] for game in exported(tmp_path / "out"))
    assert "too busy to time bots fairly" in referee("runs", tmp_path / "out").stdout


def thinking_group(marker):
    """Of the bot, once it has answered `hello` and is at work."""
    for pid in procfs.running(f"work\0{marker}"):
        if (found := procfs.stat(pid)) and found.cpu > 250 * 10**6:
            return Cgroup.of(pid)
    return None
