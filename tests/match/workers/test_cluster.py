"""A real Dask scheduler and real workers, on loopback."""

import json
import os
import secrets
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from distributed import Client

from referee.sandbox import procfs
from tests.support.cli import (
    exported,
    referee,
    run_tournament,
    start_referee,
    wait_until,
    write_config,
)
from tests.support.submissions import write_folder
from tests.support.table import BAD_BOTS, bad_entry
from tests.support.tools import need
from tests.tournament.test_cost import config_with

DASK = Path(sys.executable).with_name("dask")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def scheduler(tmp_path):
    file = tmp_path / "scheduler.json"
    with running(DASK, "scheduler", *LOOPBACK, "--port", "0", "--scheduler-file", file) as process:
        address = json.loads(wait_until(lambda: file.exists() and file.read_text()))["address"]
        yield address, process


@pytest.fixture
def start_workers(scheduler, tmp_path):
    """One for each environment given. Each has a cache of its own, as on another machine."""
    address, _ = scheduler

    def start(*environments):
        workers = []
        for number, environment in enumerate(environments):
            home = tmp_path / f"machine{number}"
            home.mkdir()
            command = (DASK, "worker", address, *LOOPBACK, "--no-nanny", "--nthreads", "1")
            variables = os.environ | {"REFEREE_CACHE": str(home)} | environment
            workers.append(stack.enter_context(running(*command, env=variables, cwd=home)))
        with Client(address) as client:
            client.wait_for_workers(len(workers), timeout=60)
        return workers

    with ExitStack() as stack:
        yield start


def descends_from(pid, ancestor):
    while pid > 1 and pid != ancestor and (found := procfs.stat(pid)):
        pid = found.parent
    return pid == ancestor


@pytest.mark.slow
def test_a_cluster_gives_the_local_results_even_if_a_worker_is_killed(
    scheduler, start_workers, tmp_path
):
    marker = f"0.001{secrets.randbelow(10**9)}"
    bots = ["honest", "bluffer", "counter", bad_entry("dawdles", "sleep", marker)]
    config = write_config(tmp_path, bots, qualify=False, table_sizes=[3])
    victim, _ = start_workers({}, {})
    out = tmp_path / "cluster"
    run = start_referee("tournament", config, "--out", out, "--scheduler", scheduler[0])
    its_bots = wait_until(
        lambda: {pid for pid in procfs.running(marker) if descends_from(pid, victim.pid)}
    )
    victim.kill()
    wait_until(lambda: not its_bots & set(procfs.running(marker)), seconds=20)
    _, said = run.communicate(timeout=120)
    assert run.returncode == 0 and "being done again" in said, said
    assert len(list((tmp_path / "machine1" / "sources").iterdir())) == 4

    run_tournament(tmp_path, bots, qualify=False, table_sizes=[3])
    assert exported(out) == exported(tmp_path / "out")


@pytest.mark.slow
def test_unfit_workers_are_reported_and_no_bot_is_blamed(scheduler, start_workers, tmp_path):
    need("bwrap")
    metadata = "Metadata-Version: 2.1\nName: referee\nVersion: 0.0.1\n"
    old = write_folder(tmp_path / "old", {"referee-0.0.1.dist-info/METADATA": metadata})
    tools = write_folder(tmp_path / "tools", {"rare": '#!/bin/sh\nexec python3 "$@"\n'})
    (tools / "rare").chmod(0o755)
    bot = write_folder(tmp_path / "odd", {"bot.rare": (BAD_BOTS / "plain.py").read_text()})
    equipped = {"PATH": f"{tools}:{os.environ['PATH']}"}
    _, plain, _, fit = start_workers({"PYTHONPATH": str(old)}, {}, {"PATH": "/none"}, equipped)
    flags = ("--scheduler", scheduler[0], "--sandbox", "bubblewrap")
    rare = {"rare": {"endings": ".rare", "run": "rare {main}"}}
    board, said = run_tournament(tmp_path, ["honest", "bluffer", bot], *flags, languages=rare)
    assert "it has referee 0.0.1" in said
    assert "rare is not installed" in said and "bwrap is not installed" in said
    assert board["complete"] and not board["excluded"]
    assert not any(bot["faults"] for bot in board["bots"])

    fit.kill()
    fit.wait()
    bots = ["honest", "bluffer", "counter", bot]
    board, _ = run_tournament(tmp_path / "again", bots, *flags, table_sizes=3, languages=rare)
    (left,) = board["excluded"]
    assert board["complete"] and "rare is not installed" in left["reason"]

    plain.kill()
    plain.wait()
    said = referee("tournament", tmp_path / "cup.yaml", *flags, cwd=tmp_path, status=1).stderr
    assert "is fit to play. No bot is to blame" in said


@pytest.mark.slow
def test_a_paused_worker_is_named_and_its_matches_are_played_elsewhere(
    scheduler, start_workers, tmp_path
):
    def pause(dask_worker):
        dask_worker.memory_manager.memory_pause_fraction = 1e-9  # as if it were short of memory

    start_workers({}, {})
    config = write_config(tmp_path, ["honest", "bluffer", "counter"], rounds=10)
    with Client(scheduler[0]) as client:
        run = start_referee("tournament", config, "--scheduler", scheduler[0], cwd=tmp_path)
        while "Expect about" not in (line := run.stderr.readline()):
            assert line
        client.run(pause, workers=list(client.nthreads())[:1])
    said = run.stderr.read()
    assert run.wait() == 0 and "Dask has paused the worker" in said, said
    assert len(exported(tmp_path / "results/cup")) == 60


@pytest.mark.slow
def test_a_lost_scheduler_is_a_clear_error(scheduler, start_workers, tmp_path):
    start_workers({})
    config = write_config(tmp_path, ["honest", "bluffer", "counter"], rounds=500)
    run = start_referee("tournament", config, "--scheduler", scheduler[0], cwd=tmp_path)
    while "Expect about" not in (line := run.stderr.readline()):
        assert line
    scheduler[1].kill()
    _, said = run.communicate(timeout=120)
    assert run.returncode == 1 and "Lost the scheduler" in said and "Traceback" not in said


@pytest.mark.slow
def test_an_unreachable_scheduler_is_a_clear_error(tmp_path):
    config = write_config(tmp_path, ["honest", "bluffer", "counter"])
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        said = referee("tournament", config, "--scheduler", address, cwd=tmp_path, status=1).stderr
    assert f"Cannot reach a Dask scheduler at {address}" in said


@pytest.mark.slow
def test_a_cluster_tells_of_matches_in_play(scheduler, start_workers, tmp_path):
    start_workers({})
    config = config_with(tmp_path, "time.sleep(0.02 * (game > 2))", games_per_match=600)
    flags = "--scheduler", scheduler[0], "--for", "60s"
    with start_referee("tournament", config, *flags, cwd=tmp_path) as run:
        said = ""
        while "sly takes" not in said:
            line = run.stderr.readline()
            assert line, said
            said += line
        run.terminate()
