"""A run notices a damaged results file, keeps it, and plays again only what was lost."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from referee.results.store.database import DamageError
from referee.results.store.reader import Store
from referee.results.store.writer import WritableStore
from tests.support.cli import quick_bots, referee, run_tournament


def play(folder):
    return run_tournament(folder, quick_bots(*"abc"), rounds=3, games_per_match=12)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    return folder, play(folder)[1].partition("Results digest: ")[2][:64]


@pytest.fixture
def file(whole, tmp_path):
    return shutil.copytree(whole[0] / "out", tmp_path / "out") / "results.sqlite"


def zero_the_end(file, table, column):
    with closing(sqlite3.connect(file)) as database, database:
        (value,) = database.execute(f"SELECT {column} FROM {table} WHERE rowid = 1").fetchone()
        database.execute(
            f"UPDATE {table} SET {column} = ? WHERE rowid = 1",
            [value[:-40] + bytes(len(value[-40:]))],
        )


def test_a_file_cut_short_is_kept_and_its_loss_is_played_again(whole, file, tmp_path):
    os.truncate(file, file.stat().st_size - 100)
    damaged = file.read_bytes()
    said = play(tmp_path)[1]
    assert "is kept as damaged-1.sqlite" in said and f"digest: {whole[1]}" in said
    assert "5 matches already played, 1 to play" in said
    assert file.with_name("damaged-1.sqlite").read_bytes() == damaged
    referee("verify", file.parent)


@pytest.mark.parametrize(
    ("harm", "left"),
    [
        (lambda file: zero_the_end(file, "games", "packed"), {5}),
        (lambda file: zero_the_end(file, "matches", "seals"), {5}),
        (lambda file: zero_the_end(file, "matches", "outcomes"), {5}),
        (lambda file: zero_the_end(file, "sources", "archive"), {6}),
        (lambda file: os.truncate(file, file.stat().st_size - 4096), {3, 4, 5}),
    ],
)
def test_other_damage_costs_only_what_it_touched(file, harm, left):
    harm(file)
    warnings = []
    for _ in range(2):
        WritableStore(file.parent, warnings.append).close()
    with Store(file.parent) as store:
        assert len(store.played()) in left
        assert [note for _, note in store.host_notes(1)] == warnings and len(warnings) == 1


def test_a_lost_plan_is_beyond_mending(file):
    zero_the_end(file, "runs", "plan")
    os.truncate(file, file.stat().st_size - 1)
    before = file.read_bytes()
    with pytest.raises(DamageError, match="a plan is lost"):
        WritableStore(file.parent, print)
    assert file.read_bytes() == before and list(file.parent.iterdir()) == [file]
