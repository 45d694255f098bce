import json
import shutil
import sqlite3
from contextlib import closing
from hashlib import sha256

import pytest

from referee.authoring.rerun import sandbox_like
from referee.bots.entries.source import read_source
from referee.bots.sample_bots import sample_folders
from referee.results.store.database import FILE_NAME
from referee.sandbox.cgroups import parent_cgroup
from tests.support.cli import exported, referee, run_tournament
from tests.support.tools import missing

PARSE = "request = json.loads(line)"
GAME = 'if event["type"] == "game_start":'

# The log keeps only 16 kB, so this records a running hash of its input in place of the input.
# It draws on the bank in game 0 and crashes in game 1.
RECORDER = {
    "import sys": "import sys, hashlib, time\nSEEN = hashlib.sha256()",
    "in requests:": "in requests.buffer:",
    PARSE: f"""{PARSE}
        if request["type"] == "bye":
            sys.exit("input " + SEEN.hexdigest())
        SEEN.update(line)""",
    GAME: f"""{GAME}
                time.sleep(0.15 * (event["game"] == 0))
                if event["game"] == 1:
                    sys.exit("\\x1b[2J input " + SEEN.hexdigest())""",
}


def seat_of(game, name):
    return game["bots"].index(name)


@pytest.fixture(scope="module")
def cup(tmp_path_factory, variant):
    """The results folder, and one match's games."""
    folder = tmp_path_factory.mktemp("cup")
    bots = [
        {"name": "recorder", "path": variant(RECORDER)},
        {"name": "quitter", "path": variant({PARSE: "sys.exit(3)"})},
        "bluffer",
    ]
    run_tournament(folder, bots, games_per_match=6, qualify=False, limits={"bank": "20s"})
    return folder / "out", exported(folder / "out", "--private")[:6]


def rerun(cup, number, name, *flags, **options):
    results, games = cup
    game = games[number]
    return referee("rerun", results, game["game"], "--seat", seat_of(game, name), *flags, **options)


def test_the_input_is_byte_for_byte_what_each_process_got(cup):
    first_game = cup[1][0]
    logs = {log["seat"]: log["text"] for log in first_game["logs"]}
    got = [line.split()[-1] for line in logs[seat_of(first_game, "recorder")].splitlines()]
    to_the_crash, after_it = (rerun(cup, n, "recorder", "--print-input").stdout for n in (1, 5))
    assert [sha256(lines.encode()).hexdigest() for lines in (to_the_crash, after_it)] == got
    times = [json.loads(line)["time_ms"] for line in to_the_crash.splitlines()[1:]]
    assert times[0] == times[-1] == 20_100 > times[1]


def test_printing_the_input_builds_nothing(cup, tmp_path, monkeypatch):
    monkeypatch.setenv("REFEREE_CACHE", str(tmp_path / "cache"))
    assert rerun(cup, 0, "bluffer", "--print-input").stdout.startswith('{"type":"hello"')
    assert not (tmp_path / "cache").exists()


def test_the_stored_source_repeats_itself_on_a_machine_that_never_built_it(
    cup, tmp_path, monkeypatch
):
    monkeypatch.setenv("REFEREE_CACHE", str(tmp_path / "cache"))
    assert "answers are as recorded" in rerun(cup, 2, "bluffer").stdout


def test_another_bot_differs(cup):
    output = rerun(cup, 0, "bluffer", "--bot", "sample:random", status=1).stdout
    shown = dict(line.split(maxsplit=1) for line in output.splitlines() if line.startswith("  "))
    request, recorded, now = (json.loads(shown[key]) for key in ("request:", "recorded:", "now:"))
    assert request["id"] == recorded["id"] == now["id"]
    assert recorded != now


def test_a_fault_happens_again_and_its_log_is_harmless(cup):
    done = rerun(cup, 1, "recorder")
    assert ") happens again." in done.stdout
    assert "\\x1b[2J input" in done.stderr
    assert "\x1b" not in done.stderr + done.stdout


def test_a_mended_bot_gets_past_the_fault(cup):
    output = rerun(cup, 1, "recorder", "--bot", "sample:honest", status=1).stdout
    assert "does not happen again." in output


def test_a_fault_at_hello_can_be_rerun(cup):
    assert "The fault at hello" in rerun(cup, 2, "quitter").stdout


def test_a_retired_seat_points_to_its_last_game(cup):
    assert f"last game was {cup[1][2]['game']}." in rerun(cup, 4, "quitter", status=2).stderr


@pytest.mark.slow
def test_clocks_are_off_but_a_recorded_timeout_is_timed(tmp_path, variant):
    def napping_at(request_id):
        nap = f"__import__('time').sleep(1.2 * (request.get('id') == {request_id}))"
        return variant({PARSE: f"{PARSE}; {nap}"})

    bots = [{"name": "late", "path": napping_at(2)}, "honest", "bluffer"]
    limits = {"decision": "250ms", "bank": "0"}
    run_tournament(tmp_path, bots, qualify=False, limits=limits)
    cup = tmp_path / "out", exported(tmp_path / "out")
    assert ") happens again." in rerun(cup, 0, "late").stdout
    output = rerun(cup, 0, "late", "--bot", napping_at(1), status=1).stdout
    assert "The fault at request 2" in output
    assert "does not happen again." in output


@pytest.mark.slow
def test_a_timeout_after_drawing_on_the_bank_gets_the_same_diagnosis(tmp_path, variant):
    nap = "__import__('time').sleep({1: 0.15, 2: 0.8}.get(request.get('id'), 0))"
    bots = [{"name": "slow", "path": variant({PARSE: f"{PARSE}; {nap}"})}, "honest", "bluffer"]
    limits = {"decision": "50ms", "bank": "600ms"}
    run_tournament(tmp_path, bots, qualify=False, limits=limits)
    output = rerun((tmp_path / "out", exported(tmp_path / "out")), 0, "slow").stdout
    recorded, now = (line.strip() for line in output.splitlines() if "timeout: " in line)
    assert recorded == now and "had drawn on its bank" in now


@pytest.mark.slow
def test_a_bot_that_stalls_at_its_memory_limit_gets_the_same_diagnosis(tmp_path, variant):
    if parent_cgroup() is None:
        missing("only a cgroup holds a bot at its limit")
    # It holds most of its memory, and a file fills the rest with pages that can be dropped.
    read = "dd if=ballast iflag=nocache count=0; dd if=ballast of=/dev/null bs=4k; sleep 999"
    hold = "held = b'x' * (90 << 20)"
    stall = f"if request.get('id') == 1: {hold}; __import__('os').system('{read}')"
    stalls = variant({PARSE: f"{PARSE}\n        {stall}"})
    ballast = "dd if=/dev/zero of=ballast bs=1M count=60 conv=fsync"
    bots = [{"name": "stalls", "path": stalls, "build": ballast}, "honest", "bluffer"]
    limits = {"memory": "102MB", "decision": "1s", "bank": "0"}
    run_tournament(tmp_path, bots, "--workers", 1, qualify=False, limits=limits)
    cup = tmp_path / "out", exported(tmp_path / "out")
    assert cup[1][0]["faults"][0]["kind"] == "resource"
    assert ") happens again." in rerun(cup, 0, "stalls").stdout


def test_a_swapped_source_is_not_run(cup, tmp_path):
    copy = shutil.copytree(cup[0], tmp_path / "out")
    other = read_source(sample_folders()["random"]).archive
    with closing(sqlite3.connect(copy / FILE_NAME)) as database, database:
        database.execute("UPDATE sources SET archive = ?", [other])
    assert "is damaged" in rerun((copy, cup[1]), 0, "bluffer", status=1).stderr


def test_a_stored_run_cannot_turn_the_sandbox_off():
    warnings = []
    assert sandbox_like("none", warnings.append) == "auto"
    assert not warnings


def test_a_wrong_seat_lists_the_right_ones(cup):
    done = referee("rerun", cup[0], cup[1][0]["game"], "--seat", 3, status=2)
    assert "has no seat 3" in done.stderr


def test_the_input_can_end_at_one_move(cup):
    results, games = cup
    game, seat = games[2], seat_of(games[2], "bluffer")
    own = [index for index, move in enumerate(game["moves"]) if move["seat"] == seat]
    whole = rerun(cup, 2, "bluffer", "--print-input").stdout.splitlines()
    done = referee("rerun", results, game["game"], "--print-input", "--move", own[-3])
    assert done.stdout.splitlines() == whole[:-2]
    assert f"has id {json.loads(whole[-3])['id']}." in done.stderr
    for move, complaint in (own[0] + 1, f"not seat {seat}"), (-1, "has the moves 0 to"):
        assert complaint in rerun(cup, 2, "bluffer", "--move", move, status=2).stderr
