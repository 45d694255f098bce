"""Storage that fails gives a clear error, and harms nothing."""

import os
import resource
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from msgspec.structs import replace

from referee.bots.bot import Bot, Program
from referee.results.store.reader import LOG_GONE, Store
from referee.results.store.writer import LOGS_PER_BOT, WritableStore
from tests.support.cli import (
    exported,
    quick_bots,
    referee,
    run_tournament,
    with_mounts,
    write_config,
)
from tests.support.table import builder, play
from tests.support.tools import need

BOTS = ["honest", "bluffer", "counter"]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    run_tournament(folder, BOTS)
    return folder / "out"


@pytest.fixture
def out(original, tmp_path):
    return shutil.copytree(original, tmp_path / "out")


def test_a_finished_run_leaves_one_private_file(original):
    (file,) = original.iterdir()
    assert file.name == "results.sqlite" and file.stat().st_mode & 0o077 == 0


def make_newer(file):
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 999")


def make_foreign(file):
    file.unlink()
    with closing(sqlite3.connect(file)) as database:
        database.execute("CREATE TABLE recipes (name)")


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (make_newer, "written by a newer referee"),
        (make_foreign, "some other program's database"),
        (lambda file: file.write_text("not a database" * 100), "is damaged"),
        (lambda file: os.truncate(file, 3 * 4096), "is damaged"),
    ],
)
def test_an_unreadable_database_is_refused_and_left_alone(out, harm, message):
    harm(file := out / "results.sqlite")
    before = file.read_bytes()
    config = write_config(out.parent, BOTS)
    for command in (("leaderboard", out), ("export", out), ("tournament", config, "--out", out)):
        assert message in referee(*command, status=1).stderr
    assert file.read_bytes() == before


def test_a_folder_without_results_is_a_wrong_command(tmp_path):
    assert "no results in" in referee("leaderboard", tmp_path, status=2).stderr
    assert not any(tmp_path.iterdir())


def test_a_read_only_folder_can_be_read_and_not_played_into(out):
    mounts = ("--ro-bind", out, out)
    assert with_mounts(mounts, "verify", out).returncode == 0
    done = with_mounts(mounts, "tournament", write_config(out.parent, BOTS), "--out", out)
    assert done.returncode == 1 and "Read-only" in done.stderr


def test_a_full_disk_is_named(tmp_path):
    config = write_config(tmp_path, BOTS, rounds=50, sandbox="none")
    mounts = ("--size", 300_000, "--tmpfs", tmp_path / "out")
    done = with_mounts(mounts, "tournament", config, "--out", tmp_path / "out")
    assert done.returncode == 1 and "the disk is full" in done.stderr


@pytest.mark.slow
def test_a_folder_that_cannot_map_files_holds_results_all_the_same(tmp_path):
    need("cc")
    (tmp_path / "unmappable.c").write_text(
        "#include <errno.h>\n#include <sys/syscall.h>\nlong syscall(long, ...);\n"
        "long mmap64(long at, long size, int use, int flags, int file, long from) {\n"
        "    if (flags == 1 && size == 32768) return errno = ENODEV, -1;  /* the log's index */\n"
        "    return syscall(SYS_mmap, at, size, use, flags, file, from);\n}\n"
    )
    subprocess.run(["cc", "-shared", "-fPIC", "unmappable.c"], cwd=tmp_path, check=True)
    shared_folder = os.environ | {"LD_PRELOAD": str(tmp_path / "a.out")}
    config, out = write_config(tmp_path, BOTS, qualify=False), tmp_path / "out"
    referee("tournament", config, "--out", out, env=shared_folder)
    assert "Verified 6 games" in referee("verify", out, env=shared_folder).stdout

    with closing(sqlite3.connect(out / "results.sqlite")) as database:
        database.execute("PRAGMA journal_mode = WAL")  # as a run that was killed elsewhere left it
    assert "shared folders" in referee("verify", out, env=shared_folder, status=1).stderr


@pytest.mark.slow
def test_a_run_that_ran_out_of_room_resumes_with_nothing_lost(tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    config, out = write_config(tmp_path, quick_bots(*"abc"), rounds=8), tmp_path / "cramped"
    said = referee("tournament", config, "--out", out, status=1, preexec_fn=little_room).stderr
    assert "Finished matches are safe" in said
    assert "Resuming" in referee("tournament", config, "--out", out).stderr
    run_tournament(tmp_path, quick_bots(*"abc"), rounds=8)
    assert exported(out) == exported(tmp_path / "out")


@pytest.mark.parametrize(("kind", "kept"), [("tournament", 80), ("ladder", 50)])
def test_a_bot_that_logs_much_keeps_its_newest_logs(out, kind, kept):
    """Only on a ladder do they push out those of matches that are no longer in the plan."""
    result, loud = play(builder()), "\0" + "x" * (LOGS_PER_BOT // 50 - 1)
    bots = [Bot(name, Program()) for name in ("loud", "quiet", "c")]
    for numbers in (range(30), range(30, 100)):
        with WritableStore(out) as store:
            store.amend_plan(replace(store.plan(1), kind=kind))
            for number in numbers:
                logs = [loud, "hello", ""]
                store.add_match(1, 0, bots, replace(result, name=str(number), logs=logs))
    with Store(out) as store:
        logs = [store.logs(str(number)) for number in range(100)]
    assert [log[0] for log in logs[30:]] == [LOG_GONE] * 20 + [loud] * 50
    assert sum(log[0] == loud for log in logs) == kept
    assert all(log[1] == "hello" and 2 not in log for log in logs)
