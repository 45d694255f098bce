"""`keep_last_working`, and the note on rules, over the weeks of one results folder."""

import json

import pytest

from referee.tournament.first_files import copy_sample
from tests.support.cli import quick_bots, referee, run_tournament


@pytest.mark.slow
def test_a_broken_resubmission_plays_on_as_it_last_worked(tmp_path):
    (source,) = (path for path in copy_sample("c", tmp_path / "ann") if path.suffix == ".c")
    field = [*quick_bots("b", "c", "d"), tmp_path / "ann"]

    def week(*flags):
        return run_tournament(tmp_path, field, *flags, table_sizes=4, keep_last_working=True)

    first, _ = week()
    assert first["kept"] == []

    source.write_text(source.read_text() + "oops")
    second, said = week()
    (kept,) = second["kept"]
    assert (kept["name"], kept["run"], second["excluded"]) == ("ann", 1, [])
    assert "oops" in kept["reason"] and "ann plays on with its version of run 1" in said
    assert "Nothing to play" in said
    assert [bot["rating"] for bot in second["bots"]] == [bot["rating"] for bot in first["bots"]]

    again, said = week()
    assert again == second and "is safer" not in said  # it is the same run

    for path in source.parent.iterdir():
        path.unlink()
    (tmp_path / "ann" / "notes.txt").write_text("I gave up.")
    assert [(kept["name"], kept["run"]) for kept in week("--dry-run")[0]["kept"]] == [("ann", 1)]
    config = tmp_path / "cup.yaml"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"keep_last_working": False}))
    refused = referee("tournament", config, "--out", tmp_path / "out", status=1).stderr
    assert "ann is left out" in refused
