import json
import os
from glob import glob

import pytest

from referee.bots.sample_bots import sample_folders
from tests.support.cli import referee, with_mounts
from tests.support.submissions import write_folder, write_zip
from tests.support.tools import need

REPLY = "print(json.dumps(reply), flush=True)"
PARSE = "request = json.loads(line)"
EVENT_TYPES = "game_start pass play challenge pick_up set_aside draw out forfeit game_end"


def config(folder, **settings):
    (folder / "contest.yaml").write_text(json.dumps(settings))
    return folder / "contest.yaml"


def marks(output):
    return {line[6:18].strip(): line[:6].strip() for line in output.splitlines()[:-2]}


@pytest.mark.parametrize(
    ("changes", "cure"),
    [
        ({", flush=True": ""}, "stays in its output buffer. After every reply, flush its output"),
        ({PARSE: f"{PARSE}; print('thinking')"}, "Log with print(text, file=sys.stderr)."),
        ({"dumps(reply)": "dumps(reply, indent=2)"}, "Write each reply on one line"),
        ({'{"id": request["id"]}': "{}"}, "Copy the request's id into every reply."),
        ({"dumps(reply)": """dumps(reply).replace('"T', '"10')"""}, "A ten is written T"),
        ({"import sys": "import sys, tensorflaw"}, "The module tensorflaw is missing."),
        ({"python3 bot.py": "python2.1 bot.py"}, "interpreter was not found"),
        ({"run: python3 bot.py": "name: champion"}, "cannot choose its name"),
        ({"language: python": "build: echo no luck; false"}, "no luck"),
    ],
    ids=["flush", "debug", "indent", "id", "ten", "module", "interpreter", "manifest", "build"],
)
def test_the_usual_mistakes_are_named_with_their_cure(variant, changes, cure):
    output = referee("check", variant(changes), status=1).stdout
    assert cure in output
    assert output.count("FAIL") == 1
    assert output.endswith("fails the check.\n")


@pytest.mark.slow
def test_the_cure_is_in_the_language_of_the_bot(variant):
    need("cc")
    output = referee("check", variant({"fflush(stdout);": ""}, "c"), status=1).stdout
    assert "stays in its output buffer" in output
    assert "as in fflush(stdout)" in output


@pytest.mark.slow
def test_a_slow_start_is_not_taken_for_a_missing_flush(variant):
    nap = f"{PARSE}; __import__('time').sleep(1.7 * (request.get('players') == 3))"
    assert marks(referee("check", variant({PARSE: nap})).stdout)["Start-up"] == "ok"


@pytest.mark.parametrize(("players", "rules"), [(3, "standard"), (4, "finnish"), (5, "standard")])
def test_a_bot_really_meets_everything_at_each_table(variant, tmp_path, players, rules):
    """The bot keeps its own list, and crashes once that is complete."""
    wanted = {*EVENT_TYPES.split(), "own out", "?hello", "?play", "?challenge", "?opening"}
    keep_count = f"""{PARSE}
        hello = request if request["type"] == "hello" else hello
        MET.add("?opening" if "pass" in request.get("actions", ()) else "?" + request["type"])
        for event in request.get("events", ()):
            own = event["type"] == "out" and event["seat"] == hello["seat"]
            MET.add("own out" if own else event["type"])
        if hello["players"] == {players} and "id" in request and MET >= {wanted}:
            sys.exit("met everything")"""
    bot = variant({PARSE: keep_count, "import sys": "import sys\nMET = set()"})
    contest = config(tmp_path, rules=rules, table_sizes=players)
    output = referee("check", bot, "--config", contest, status=1).stdout
    assert f"FAIL  Table of {players}  crash" in output
    assert "\n    met everything\n" in output


def test_what_a_bot_never_meets_is_not_claimed(variant, tmp_path):
    hoarder = """if "pick_up" in request["actions"]:
        return {"action": "pick_up"}
    hand = request["hand"]"""
    bot = variant({'hand = request["hand"]': hoarder, '"challenge" if': '"challenge" if True or'})
    contest = config(tmp_path, rules={"may_pick_up": True, "stall_limit": 1})
    output = referee("check", bot, "--config", contest).stdout
    assert marks(output)["Events"] == "warn"
    assert "the event out (its own)" in output


@pytest.mark.slow
def test_a_bot_that_uses_most_of_its_time_plays_little_and_is_warned(variant, tmp_path):
    bot = variant({REPLY: f"__import__('time').sleep(0.03); {REPLY}"})
    contest = config(tmp_path, limits={"decision": "33ms", "bank": "1min"})
    output = referee("check", bot, "--config", contest).stdout
    assert output.count("decisions in 2 games") == 3
    assert [marks(output)[title] for title in ("Decisions", "Events")] == ["warn", "ok"]


@pytest.mark.slow
def test_a_bot_that_would_empty_its_bank_in_a_real_game_fails(variant, tmp_path):
    bot = variant({REPLY: f"__import__('time').sleep(0.03); {REPLY}"})
    contest = config(tmp_path, limits={"decision": "10ms", "bank": "750ms"})
    assert "It is too slow" in referee("check", bot, "--config", contest, status=1).stdout


def test_a_table_size_that_the_contest_lacks_only_warns(variant, tmp_path):
    bot = variant({PARSE: f"{PARSE}; assert request.get('players') != 5"})
    contest = config(tmp_path, table_sizes=[3, 4], bots=["no/such/bot"])
    assert "warn  Table of 5" in referee("check", bot, "--config", contest).stdout


def test_the_contests_memory_limit_applies(variant, tmp_path):
    bot = variant({"import sys": "import sys\nBALLAST = b'x' * 90_000_000"})
    contest = config(tmp_path, limits={"memory": "40MB"})
    assert "memory limit of 40 MB" in referee("check", bot, "--config", contest, status=1).stdout


def test_a_zip_passes_with_every_line_ok(tmp_path):
    source = (sample_folders()["random"] / "bot.py").read_text()
    output = referee("check", write_zip(tmp_path / "bot.zip", {"top/bot.py": source})).stdout
    assert set(marks(output).values()) == {"ok"}
    assert {"Start-up", "Decisions", "Time bank", "Memory"} <= set(marks(output))


def test_a_missing_toolchain_comes_with_its_cure(tmp_path, monkeypatch):
    bot = write_folder(tmp_path / "bot", {"bot.rb": "puts 1"})
    installed = {
        os.path.realpath(ruby) for ruby in glob("/usr/bin/ruby") + glob("/usr/local/bin/ruby")
    }
    hidden = [word for ruby in installed for word in ("--ro-bind", "/dev/null", ruby)]
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    done = with_mounts(hidden, "check", bot, "--sandbox", "none")
    assert done.returncode == 1 and "ruby is not installed on this machine" in done.stdout
    assert "apt install ruby" in done.stdout


def test_a_path_that_does_not_exist_is_a_wrong_command(tmp_path):
    assert "does not exist" in referee("check", tmp_path / "nothing", status=2).stderr


def test_the_log_of_a_bot_that_passes_is_shown_on_request(variant):
    bot = variant(
        {PARSE: f"{PARSE}; request['id'] or print('at', request['players'], file=sys.stderr)"}
    )
    shown = referee("check", bot, "--log").stdout
    assert all(f"Its log at the table of {size}:\n    at {size}\n" in shown for size in "345")
    assert shown.endswith("passes the check.\n")
