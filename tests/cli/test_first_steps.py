"""What a new user does first."""

import json
import os
import pty
import subprocess
import sys
import zipfile
from contextlib import suppress

import pytest

from referee import __version__
from referee.bots.sample_bots import sample_folders
from tests.support.cli import COMMAND, ROOT, referee, write_config
from tests.support.tools import need

EXAMPLES = {
    "arena.yaml": [],
    "demo.yaml": [],
    "polyglot.yaml": ["node", "cc"],
    "samples.yaml": ["node", "tsc", "cc", "c++", "javac", "mcs", "go", "rustc", "ruby"],
}

# These take long, so a copy with fewer and shorter matches is played.
SHORTENED = {
    "arena.yaml": ("rounds: 5", "rounds: 1"),
    "samples.yaml": ("max_matches: 240", "max_matches: 20\ngames_per_match: 3"),
}


def assert_all_played(board, bots):
    assert board["complete"] and not board["excluded"] and len(board["bots"]) == bots
    assert all(bot["games"] and not bot["faults"] for bot in board["bots"])


def test_version():
    assert referee("--version").stdout == f"referee {__version__}\n"


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "tournament" in done.stdout
    assert not [name for name in ("numpy", "pydantic", "docker", "rich.") if name in done.stderr]


def test_every_example_is_tried():
    assert {path.name for path in (ROOT / "tournaments").iterdir()} == set(EXAMPLES)


@pytest.mark.slow
@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_runs(name, tmp_path):
    need(*EXAMPLES[name])
    config = ROOT / "tournaments" / name
    written = config.read_text()
    if name == "samples.yaml":
        left_out = {name for name in sample_folders() if f"- sample: {name}\n" not in written}
        assert left_out <= {"searcher", "learner"}
    if name in SHORTENED:
        assert SHORTENED[name][0] in written
        config = tmp_path / name
        config.write_text(written.replace(*SHORTENED[name]))
    board = json.loads(referee("tournament", config, "--format=json", cwd=tmp_path).stdout)
    assert_all_played(board, written.count("- sample:"))
    assert (tmp_path / "results" / name.removesuffix(".yaml")).is_dir()


@pytest.mark.slow
def test_a_wheel_holds_all_that_init_tournament_and_report_need(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    elsewhere = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}
    where = [sys.executable, "-c", "import referee; print(referee.__file__)"]
    assert subprocess.check_output(where, text=True, **elsewhere).startswith(str(tmp_path))

    assert "referee tournament cup/tournament.yaml" in referee("init", "cup", **elsewhere).stdout
    with (tmp_path / "cup" / "tournament.yaml").open("a") as config:
        config.write("games_per_match: 3\ntable_sizes: 5\n")
    done = referee("tournament", "cup/tournament.yaml", "--format=json", **elsewhere)
    assert any(bot["name"] == "my-bot" and bot["games"] for bot in json.loads(done.stdout)["bots"])
    referee("report", "results/tournament", **elsewhere)
    assert "exists already" in referee("init", "cup", status=2, **elsewhere).stderr


def test_a_terminal_gets_a_progress_bar_with_the_time_left(tmp_path):
    config = write_config(tmp_path, ["honest", "bluffer", "counter"], rounds=10)
    screen, terminal = pty.openpty()
    variables = os.environ | {"TERM": "xterm"}
    command = [*COMMAND, "tournament", config, "--format", "json"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=terminal, cwd=tmp_path, env=variables
    ) as run:
        os.close(terminal)
        shown = b""
        with suppress(OSError), open(screen, "rb", buffering=0) as reader:
            while chunk := reader.read(4096):
                shown += chunk
        assert_all_played(json.load(run.stdout), 3)
    assert all(part in shown.decode() for part in ("Playing", "━", "/20", " left"))
