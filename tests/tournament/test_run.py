"""The main job, through the real command."""

import json
import re
import sys
import venv

import pytest

from referee.match.workers.worker import tables_in
from referee.sandbox.limits import MB, Limits
from tests.support.cli import exported, quick_bots, referee, run_tournament, write_config
from tests.support.submissions import write_folder
from tests.support.table import BAD_BOTS, bad_entry

SAMPLES = ["random", "honest", "bluffer", "sceptic", "counter"]


@pytest.mark.slow
def test_one_worker_and_two_give_the_same_results(tmp_path):
    (one, said), (two, _) = (
        run_tournament(tmp_path / str(workers), SAMPLES, "--workers", workers, table_sizes=[3, 5])
        for workers in (1, 2)
    )
    assert one == two
    assert exported(tmp_path / "1/out") == exported(tmp_path / "2/out")
    assert (one["matches"], one["games"], one["complete"]) == (24, 20 * 3 + 4 * 5, True)
    assert [bot["rank"] for bot in one["bots"]] == [1, 2, 3, 4, 5]
    assert one["bots"][-1]["name"] == "random"
    assert all(bot["low"] < bot["rating"] < bot["high"] for bot in one["bots"])
    assert f"Seed hash (SHA-256): {one['seed_hash']}" in said
    assert re.search(r"Expect about .* on 1 worker, and .* of disk.\nSlowest.*: \w+ \(\d+%\)", said)
    assert "referee report" in said and "warning" not in said


def test_a_dry_run_shows_the_plan_and_writes_nothing(tmp_path):
    config = write_config(tmp_path, [*SAMPLES, "shark"], games_per_match=None)
    shown = referee("tournament", config, "--dry-run", cwd=tmp_path).stdout
    assert "6 bots at tables of 3, 4 and 5; 154 matches, 4,800 games" in shown
    assert "sample:shark" in shown
    data = json.loads(referee("tournament", config, "--dry-run", "--format", "json").stdout)
    assert (data["matches"], data["games"], len(data["bots"])) == (154, 4800, 6)
    assert list(tmp_path.iterdir()) == [config]


def test_a_large_field_is_a_sample_that_says_so(tmp_path):
    bots = [{"sample": "honest", "name": f"bot{n}", "owner": f"team{n // 2}"} for n in range(40)]
    config = write_config(tmp_path, bots, max_matches=600)
    shown = referee("tournament", config, "--dry-run", cwd=tmp_path).stdout
    assert "balanced sample" in shown and "one owner never share a table" in shown


def test_broken_submissions_are_left_out_and_tried_again(tmp_path):
    unbuilt = write_folder(
        tmp_path / "unbuilt", {"bot.py": "", "bot.yaml": "build: echo no; false"}
    )
    unread = write_folder(tmp_path / "unread", {"bot.py": "", "bot.yaml": "limits: {}"})
    unfit = write_folder(tmp_path / "unfit", {"bot.py": "print('\\x1b[2J[bold]')\n1 / 0"})
    bots = ["honest", "bluffer", "counter", unbuilt, unread, unfit]
    board, said = run_tournament(tmp_path, bots, table_sizes=[3])
    reasons = {left["name"]: left["reason"] for left in board["excluded"]}
    assert reasons["unbuilt"].startswith("build failed") and reasons["unbuilt"].endswith("\nno")
    assert "bot.yaml:1" in reasons["unread"]
    assert "did not qualify" in reasons["unfit"]
    assert all(f"{name} is left out" in said for name in reasons)
    assert "\x1b" not in said and "[bold]" in said
    table = referee("tournament", tmp_path / "cup.yaml", "--out", tmp_path / "out")
    assert (table.stdout + table.stderr).count("build failed") == 1

    (unfit / "bot.py").write_text((BAD_BOTS / "plain.py").read_text())
    board, said = run_tournament(tmp_path, bots, table_sizes=[3])
    assert len(board["bots"]) == 4 and "Added: unfit." in said


def test_too_few_qualified_bots_stop_the_run(tmp_path):
    config = write_config(tmp_path, ["honest", "bluffer", bad_entry("missing_module")])
    said = referee("tournament", config, cwd=tmp_path, status=1).stderr
    assert "no_such_module" in said and "Too few bots can play" in said


def test_a_wrong_config_or_flag_stops_before_anything_is_written(tmp_path):
    config = tmp_path / "cup.yaml"
    config.write_text("bots: [{sample: honest}, {sample: random}, {sample: counter}]\nround: 2\n")
    said = referee("tournament", "cup.yaml", cwd=tmp_path, status=2).stderr
    assert "cup.yaml:2" in said and "Did you mean 'rounds'?" in said
    config = write_config(tmp_path, SAMPLES)
    assert "no unit" in referee("tournament", config, "--for", "8", cwd=tmp_path, status=2).stderr
    assert not (tmp_path / "results").exists()
    said = referee("tournament", config, "--redo", "honst", cwd=tmp_path, status=2).stderr
    assert "Did you mean 'honest'?" in said


@pytest.mark.slow
def test_the_default_seed_is_secret_and_kept_and_a_short_one_is_warned_of(tmp_path):
    def seed_hash(folder, seed):
        board, said = run_tournament(tmp_path / folder, quick_bots(*"abc"), seed=seed)
        assert ("for development only" in said) == (seed is not None)
        return board["seed_hash"]

    first = seed_hash("a", None)
    assert len({first, seed_hash("b", None), seed_hash("a", 7)}) == 3
    assert seed_hash("a", None) == first


@pytest.mark.slow
def test_redo_plays_a_bot_again_after_the_organisers_mistake(tmp_path):
    venv.create(tmp_path / "course")
    code = "import course_module, plain\nplain.run()"
    plain = (BAD_BOTS / "plain.py").read_text()
    needy = write_folder(tmp_path / "needy", {"bot.py": code, "plain.py": plain})
    languages = {"python": {"interpreter": "course/bin/python"}}
    settings = {"qualify": False, "table_sizes": [3], "languages": languages}
    bots = [needy, *SAMPLES[1:4]]

    def faults_of_needy(*flags):
        board, said = run_tournament(tmp_path, bots, *flags, **settings)
        return next(bot["faults"] for bot in board["bots"] if bot["name"] == "needy"), board, said

    assert faults_of_needy()[0] == 18
    decks = [game["deck"] for game in exported(tmp_path / "out")]
    packages = tmp_path / "course/lib/python{}.{}/site-packages".format(*sys.version_info)
    (packages / "course_module.py").touch()
    assert faults_of_needy()[0] == 18

    faults, board, said = faults_of_needy("--redo", "needy")
    assert (faults, board["redone"]) == (0, {"needy": 1})
    assert "2 matches already played, 6 to play" in said
    assert [game["deck"] for game in exported(tmp_path / "out")] == decks
    assert "Nothing to play" in faults_of_needy()[2]
    assert "needy played again" in referee("leaderboard", tmp_path / "out").stdout
    assert len([game for game in exported(tmp_path / "out", "--run", 1) if game["faults"]]) == 18
    referee("verify", tmp_path / "out")


@pytest.mark.parametrize(("gigabytes", "tables"), [(64, 18), (8, 2), (1, 1)])
def test_workers_are_as_many_as_memory_holds(gigabytes, tables):
    assert tables_in(gigabytes * 1024 * MB, Limits()) == tables


def test_a_plan_beyond_the_limit_is_refused_before_anything_is_built(tmp_path, monkeypatch):
    monkeypatch.setenv("REFEREE_CACHE", str(tmp_path / "cache"))
    bots = [{"sample": "honest", "name": f"bot{number}"} for number in range(10)]
    config = write_config(tmp_path, bots, rounds=10_000)
    said = referee("tournament", config, cwd=tmp_path, status=2).stderr
    assert "25,080,000 matches" in said and "Lower `rounds` to 398" in said
    assert not (tmp_path / "cache").exists()
