"""`compare --out`."""

import gzip
import json
import re

import pytest

from tests.support.cli import ROOT, exported, quick_bots, referee, write_config
from tests.support.tools import need


def compare(a, out, games):
    need("cc")
    options = "--against", "sample:c", "--max-games", games, "--out", out, "--format", "json"
    done = referee("compare", a, "sample:c", *options)
    return json.loads(done.stdout), done.stderr


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    """A comparison that was taken further by a second command."""
    out = tmp_path_factory.mktemp("kept") / "out"
    compare("sample:bluffer", out, 12)
    return out, *compare("sample:bluffer", out, 18)


@pytest.mark.slow
def test_the_folder_has_the_games_that_were_counted_and_a_second_run_builds_on_them(kept, tmp_path):
    out, found, said = kept
    assert "already had 4 matches" in said
    assert "own opponent" not in said
    assert len(referee("games", out).stdout.splitlines()) == found["games"] == 18
    assert len(referee("games", out, "--run", 1).stdout.splitlines()) == 12
    assert compare("sample:bluffer", tmp_path, 18)[0] == found


@pytest.mark.slow
def test_a_game_can_be_replayed_rerun_and_verified(kept):
    out = kept[0]
    assert "holds a comparison" in referee("bundle", out, out / "audit.zip", status=2).stderr
    game = referee("games", out, "--bot", "c (B)").stdout.splitlines()[-1].split()[0]
    (seat,) = re.findall(r"seat (\d)  c#2", referee("replay", out, game).stdout)
    assert "as recorded" in referee("rerun", out, game, "--seat", seat).stdout
    referee("verify", out)


@pytest.mark.slow
def test_a_tournament_leaves_a_comparison_alone(kept, tmp_path):
    out = kept[0]
    before = exported(out)
    config = write_config(tmp_path, quick_bots(*"xyz"))
    assert "holds a comparison" in referee("tournament", config, "--out", out, status=2).stderr
    assert exported(out) == before


def test_results_are_not_kept_among_a_bots_own_files(tmp_path):
    (tmp_path / "bot.py").touch()
    said = referee("compare", ".", "sample:honest", "--out", "kept", cwd=tmp_path, status=2).stderr
    assert "inside the bot '.'" in said and not (tmp_path / "kept").exists()


def test_a_comparison_leaves_a_tournament_alone(tmp_path):
    stored = gzip.decompress((ROOT / "tests/results/formats/1/results.sqlite.gz").read_bytes())
    file = tmp_path / "results.sqlite"
    file.write_bytes(stored)
    for out, complaint in ((tmp_path, "holds a tournament"), (file, "is a file")):
        done = referee("compare", "sample:honest", "sample:random", "--out", out, status=2)
        assert complaint in done.stderr
    assert (list(tmp_path.iterdir()), file.read_bytes()) == ([file], stored)
