"""A results folder keeps the samples that it began with. The release wrote the one used here."""

import pytest

from referee.bots.entries.source import read_source
from referee.bots.sample_bots import sample_folders
from referee.results.store.reader import Store
from tests.results.store.test_formats import dump, restore
from tests.support.cli import referee

KEPT = "house plays on with the version of sample:shark that the results folder has stored."


def sources(folder, run):
    with Store(folder) as store:
        return {bot.name: bot.program.source for bot in store.plan(run).bots}


def test_it_resumes_and_takes_a_late_entry_without_playing_anything_again(tmp_path):
    config, digest = restore("1-samples", tmp_path)
    config.write_text(f"rules: standard\n{config.read_text()}")
    released, installed = sources(tmp_path, 1), read_source(sample_folders()["shark"]).digest
    assert released["house"] != installed
    (games,) = dump(tmp_path, "games")
    said = referee("tournament", config, "--out", tmp_path).stderr
    assert KEPT in said and "Nothing to play" in said and digest.strip() in said

    config.write_text(f"{config.read_text()}  - sample: shark\n")
    said = referee("tournament", config, "--out", tmp_path).stderr
    assert "Resuming: 2 matches already played, 6 to play" in said
    assert sources(tmp_path, 2) == released | {"shark": installed}
    assert dump(tmp_path, "games")[0][:2] == games
    referee("verify", tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("entry", "is_kept"),
    [
        ("sample: shark, owner: us", True),
        ("sample: shark, run: python3 -u bot.py", False),
        ("sample: sceptic", False),
        (f"path: '{sample_folders()['shark']}'", False),
    ],
    ids=["owner", "command", "sample", "path"],
)
def test_only_the_same_sample_with_the_same_commands_is_kept(entry, is_kept, tmp_path):
    config, _ = restore("1-samples", tmp_path)
    config.write_text("rules: standard\n" + config.read_text().replace("sample: shark", entry))
    done = referee("tournament", config, "--out", tmp_path, "--dry-run")
    said = done.stdout + done.stderr
    assert (KEPT in said, "Nothing to play" in said) == (is_kept, is_kept)
