"""A bot's output, and the time that it was waited for, in what others read."""

import gzip
import json
from pathlib import Path

import msgspec
import pytest

from referee.bots.bot import Excluded
from referee.bots.entries.field import read_bot
from referee.errors import SubmissionError
from referee.match.game_record import FAULT_KINDS, Fault
from referee.report.site.build import write_report
from referee.results.results import Results
from referee.results.store.reader import Store
from tests.support.cli import referee, run_tournament
from tests.support.submissions import write_folder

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
@pytest.mark.parametrize("message", ["It sent `MARK`, but it is not JSON.", "cannot read {MARK}"])
def test_words_that_an_earlier_release_stored_stay_private(kind, message):
    left, fault = Excluded("ann", f"{message}\nMARK"), Fault(0, kind, 0, message)
    assert (left.reason, fault.message) == (f"{message}\nMARK", message)
    retold = [fault.failure.public, left.failure.public, left.failure.cure]
    assert all(text and "MARK" not in text for text in retold)


def test_format_1_faults_are_quoted_only_in_private(tmp_path):
    kept = Path(__file__).parents[1] / "results/formats/1/results.sqlite.gz"
    (tmp_path / "results.sqlite").write_bytes(gzip.decompress(kept.read_bytes()))
    with Store(tmp_path) as store:
        public = text_of(write_report(Results(store), replays=99).index.parent)
        private = text_of(write_report(Results(store), replays=99, private=True).index.parent)
    assert "It sent `" in private and "It sent `" not in public
    assert "It made a move that the request did not offer." in public
    assert "It ended before it had answered." in public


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


@pytest.mark.parametrize(
    ("files", "public", "cure"),
    [
        ({"bot.py": _BOT, "bot.yaml": "MARK: 5"}, "Its bot.yaml has a mistake.", "referee check"),
        ({"MARK.pdf": "%PDF"}, "No main file was found. It holds only documents.", "source files"),
        ({"MARK.zip": "PK"}, "Its archive is damaged or incomplete.", "Make the archive again"),
    ],
)
def test_the_public_is_told_the_true_cause(files, public, cure, tmp_path):
    with pytest.raises(SubmissionError, match=r"MARK|zip") as caught:
        read_bot(str(write_folder(tmp_path / "limit.zip link", files)), lambda _: None)
    stored = msgspec.msgpack.encode(Excluded("ann", caught.value.failure))
    failure = msgspec.msgpack.decode(stored, type=Excluded).failure
    assert failure.public == public and cure in failure.cure
