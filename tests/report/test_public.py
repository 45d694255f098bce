"""A bot's output, and the time that it was waited for, in what others read."""

import gzip
import json
from pathlib import Path

import pytest

from referee.match.game_record import FAULT_KINDS, Fault
from referee.report.public import public_message, public_reason
from referee.report.site.build import write_report
from referee.results.results import Results
from referee.results.store.reader import Store
from tests.support.cli import referee, run_tournament

# In the first game of a match it prints a path. In the others it also hangs.
_BOT = """
import json, sys, time
for line in sys.stdin:
    request = json.loads(line)
    if request["type"] == "hello":
        print(json.dumps({"id": 0}), flush=True)
    elif request["events"][0]["game"] == 0:
        print("cwd is /home/PATH-MARK", flush=True)
    else:
        print("/home/PATH-MARK", end="", flush=True)
        time.sleep(60)
"""


def text_of(folder):
    return "".join(path.read_text() for path in folder.rglob("*.js"))


@pytest.mark.parametrize("kind", FAULT_KINDS)
@pytest.mark.parametrize(
    "message",
    [
        "It sent `/home/MARK`, but it is not a JSON object. Standard output is for replies only.",
        "It sent `x`, but MARK. `, but the action 'MARK' is not one of: play. Keep to it.",
        "It sent `{}`, but the claim 'MARK' is not one of: 3.",
        "No reply to request 3 within 100 ms. It sent `MARK`. End each reply with a newline.",
        "It exited with status 1 before answering hello. The module MARK is missing.",
        "It cannot start: its program is /home/MARK/bot.",
        "build failed: Docker has no image MARK.",
        "build failed: exit status 2. It needs MARK, which the contest does not provide.",
        "cannot read /home/MARK/bot.zip: Permission denied",
        "Words of a later release: MARK",
    ],
)
def test_nothing_quoted_is_retold(kind, message):
    trial = f"did not qualify, with a fault in all 3 trial games. {kind}: {message}\nMARK"
    retold = [
        public_message(Fault(0, kind, 0, message)),
        *public_reason(message),
        *public_reason(trial),
    ]
    assert all(text and "MARK" not in text for text in retold)


def test_format_1_faults_are_quoted_only_in_private(tmp_path):
    kept = Path(__file__).parents[1] / "results/formats/1/results.sqlite.gz"
    (tmp_path / "results.sqlite").write_bytes(gzip.decompress(kept.read_bytes()))
    with Store(tmp_path) as store:
        public = text_of(write_report(Results(store), replays=99).index.parent)
        private = text_of(write_report(Results(store), replays=99, private=True).index.parent)
    assert "It sent `" in private and "It sent `" not in public
    assert "It played the same card twice." in public
    assert "It exited with status 3 before answering request" in public


@pytest.mark.slow
def test_a_bot_that_prints_a_path_and_times_out(tmp_path):
    (tmp_path / "bot.py").write_text(_BOT)
    bots = ["honest", "sceptic", tmp_path / "bot.py"]
    run_tournament(tmp_path, bots, qualify=False, limits={"decision": "400ms", "bank": "100ms"})
    out = tmp_path / "out"
    referee("report", out)
    public = text_of(out / "report") + referee("export", out).stdout
    assert "PATH-MARK" not in public and "did not end with a newline" in public
    assert "It sent `cwd is /home/PATH-MARK`" in referee("export", out, "--private").stdout

    board = json.loads(referee("leaderboard", out, "--details", "--format", "json").stdout)
    details = next(bot["details"] for bot in board["bots"] if bot["name"] == "bot")
    timeouts = details["faults_by_kind"]["timeout"]["count"]
    assert details["timed_out"] == details["decisions"] == timeouts == 4
    assert details["decision_times"][-1]["decisions"] == timeouts
    assert details["mean_decision_ms"] == details["worst_decision_ms"] == 500
