"""What `check` and `match` leave for a debugger after a fault."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.cli import referee
from tests.support.tools import need

PARSE = "request = json.loads(line)"
HELD = "    int held = 0;\n"


@pytest.fixture(autouse=True)
def saved_here(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))


def shell(command, typed=""):
    return subprocess.run(command, shell=True, input=typed, capture_output=True, text=True)


def failed_check(bot):
    return json.loads(referee("check", bot, "--format", "json", status=1).stdout)


def line_of(path, text):
    return next(n for n, line in enumerate(path.read_text().splitlines(), 1) if text in line)


def test_a_sound_bot_passes_in_json():
    found = json.loads(referee("check", "sample:honest", "--format", "json").stdout)
    assert (found["passed"], found["debug"]) == (True, None)
    assert {"mark": "ok", "title": "Rules", "detail": "contest"} in found["checklist"]


def test_the_printed_commands_repeat_a_fault_in_the_authors_own_files(variant, tmp_path):
    broken = variant({PARSE: f"{PARSE}; assert request['id'] < 9, 'enough'"})
    bot = shutil.copytree(broken, tmp_path / "it's $mine")
    found = failed_check(bot)
    debug = found["debug"]
    assert not found["passed"] and found["checklist"][-1]["mark"] == "fail"
    saved = Path(debug["input"]).read_text().splitlines()
    assert [json.loads(line)["id"] for line in saved] == list(range(10))
    assert "AssertionError: enough" in shell(debug["command"]).stderr
    assert "(Pdb) 9\n" in shell(debug["debugger"], "continue\np request['id']\n").stdout
    (bot / "bot.py").write_text((bot / "bot.py").read_text().replace("< 9", "< 99"))
    assert shell(debug["command"]).returncode == 0


def test_match_saves_the_input_of_an_archive_and_tells_where_python_crashed(variant, tmp_path):
    crash = "import ctypes; request['id'] == 70 and ctypes.string_at(0)"
    bot = variant({PARSE: f"{PARSE}; {crash}"})
    archive = shutil.make_archive(tmp_path / "mine", "zip", bot)
    table = archive, "sample:honest", "sample:honest"
    said = referee("match", *table, "--games", 4, "--seed", 1, "--quiet").stderr.splitlines()
    assert any("mine, crash: It was killed by SIGSEGV" in line for line in said)
    assert f"  main at bot.py:{line_of(bot / 'bot.py', crash)}" in said
    done = shell(next(line for line in said if line.startswith("  (cd ")))
    assert done.returncode != 0 and len(done.stdout.splitlines()) == 70


@pytest.mark.parametrize(
    ("crash", "build"),
    [
        ("*(volatile int *)(long)held = 1;", "cc -O2 -o bot ./*.c -lm"),
        pytest.param("abort();", "make bot", marks=pytest.mark.slow),
    ],
)
def test_a_signal_is_traced_to_its_line_in_c(variant, crash, build):
    need("cc")
    need("gdb")
    bot = variant({HELD: f"{HELD}    {crash}\n", "cc -O2 -o bot ./*.c -lm": build}, "c")
    debug, place = failed_check(bot)["debug"], f"bot.c:{line_of(bot / 'bot.c', crash)}"
    assert debug["where"][0] == f"choose_challenge at {place}"
    assert place in shell(debug["debugger"], "run\nbacktrace\n").stdout
    assert shell(debug["command"]).returncode != 0
