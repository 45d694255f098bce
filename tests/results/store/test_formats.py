"""Results that a release has stored open in every later one. Never regenerate these files."""

import gzip
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from referee.bots.entries.source import unpack
from referee.results.store.formats import FORMAT_VERSION
from referee.results.store.reader import Store
from referee.results.store.writer import WritableStore
from tests.support.cli import exported, referee, with_mounts

FORMATS = Path(__file__).parents[1] / "formats"


def holds(found, expected):
    """Equal, but for keys that have been added since."""
    if isinstance(expected, dict):
        return all(key in found and holds(found[key], value) for key, value in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(holds, found, expected))
    return found == expected


def restore(version, folder):
    """Returns the config and the published digest."""
    kept = FORMATS / str(version)
    database = gzip.decompress((kept / "results.sqlite.gz").read_bytes())
    (folder / "results.sqlite").write_bytes(database)
    with Store(folder) as store:
        unpack(store.source(store.plan(1).bots[0].program.source), folder / "b")
    return Path(shutil.copy(kept / "cup.yaml", folder)), (kept / "digest.txt").read_text()


def dump(folder, *tables):
    with closing(sqlite3.connect(folder / "results.sqlite")) as database:
        return [database.execute(f"SELECT * FROM {table}").fetchall() for table in tables]


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_stored_results_open_verify_export_and_resume(version, tmp_path):
    config, digest = restore(version, tmp_path)
    untouched = (tmp_path / "results.sqlite").read_bytes()
    referee("verify", tmp_path, "--digest", digest)
    lines = gzip.decompress((FORMATS / f"{version}/export.jsonl.gz").read_bytes()).splitlines()
    assert holds(exported(tmp_path, "--private", "--times"), [json.loads(line) for line in lines])
    referee("report", tmp_path)
    assert (tmp_path / "results.sqlite").read_bytes() == untouched

    said = referee("tournament", config, "--out", tmp_path).stderr
    assert "Nothing to play" in said and digest.strip() in said


def test_format_1_opens_in_a_read_only_folder(tmp_path):
    _, digest = restore(1, tmp_path)
    done = with_mounts(("--ro-bind", tmp_path, tmp_path), "verify", tmp_path, "--digest", digest)
    assert done.returncode == 0, done.stderr


def test_format_1_takes_a_late_entry_and_a_longer_build_without_playing_anything_again(tmp_path):
    config, digest = restore(1, tmp_path)
    (games,) = dump(tmp_path, "games")
    config.write_text(f"{config.read_text()}  - sample: honest\nlimits: {{build: 10min}}\n")
    said = referee("tournament", config, "--out", tmp_path).stderr
    assert "Resuming: 2 matches already played, 6 to play" in said
    assert dump(tmp_path, "games")[0][:2] == games
    referee("verify", tmp_path)
    referee("verify", tmp_path, "--run", 1, "--digest", digest)
    with Store(tmp_path) as store:
        plan = store.plan(2)
        for match in plan.matches:
            row = store.seating(match.name)
            assert [name for name, _ in row.seats] == plan.names(match)
            assert (row.finished is None) == (match.name in dict(games))


def test_format_1_keeps_its_digest_in_a_new_run_of_the_same_matches(tmp_path):
    config, digest = restore(1, tmp_path)
    config.write_text(f"{config.read_text()}name: renamed\n")
    assert digest.strip() in referee("tournament", config, "--out", tmp_path).stderr
    with Store(tmp_path) as store:
        first, second = store.plans()
    assert second.matches == first.matches


def test_a_migration_that_is_killed_halfway_loses_nothing(tmp_path):
    _, digest = restore(1, tmp_path)
    tables = ("pragma_user_version", "runs", "matches", "games")
    before = dump(tmp_path, *tables)
    script = (
        "import os, pathlib, sys; from referee.results.store import formats, writer\n"
        "seats, calls = formats.seats_column, iter([0, 9])\n"  # it dies at the second match
        "formats.seats_column = lambda bots: os.kill(os.getpid(), next(calls)) or seats(bots)\n"
        "writer.WritableStore(pathlib.Path(sys.argv[1]))"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == -9
    referee("verify", tmp_path, "--digest", digest)
    assert dump(tmp_path, *tables) == before
    WritableStore(tmp_path).close()
    assert dump(tmp_path, "pragma_user_version") == [[(FORMAT_VERSION,)]]


def test_tallies_of_another_release_are_counted_again(tmp_path):
    config, digest = restore(2, tmp_path)
    details = referee("leaderboard", tmp_path, "--details", "--format", "json").stdout
    with closing(sqlite3.connect(tmp_path / "results.sqlite")) as database, database:
        database.execute("UPDATE matches SET tally_version = 0, tallies = x'90'")
    referee("verify", tmp_path, "--digest", digest)
    assert referee("leaderboard", tmp_path, "--details", "--format", "json").stdout == details
    referee("tournament", config, "--out", tmp_path)
    with Store(tmp_path) as store:
        assert all(store.tallies(match.name) for match in store.plan(2).matches)
