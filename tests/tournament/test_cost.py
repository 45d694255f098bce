"""A bot cannot tell its trial from the contest, and the estimate follows real play."""

import re

from tests.support.cli import referee, start_referee, write_config

BOT = """
import json, sys, time
for line in sys.stdin:
    request = json.loads(line)
    reply = {"id": request.get("id"), "action": "accept"}
    if request["type"] == "hello":
        hello, game = request, 0
    for event in request.get("events", ()):
        game = event.get("game", game)
    %s
    if request["type"] == "play":
        reply.update(action="play", claim=request["claims"][0], cards=request["hand"][:1])
    print(json.dumps(reply), flush=True)
"""


def config_with(tmp_path, habit, **settings):
    (bot := tmp_path / "sly.py").write_text(BOT % habit)
    return write_config(tmp_path, [bot, "honest", "counter"], **settings)


def test_a_trial_and_a_check_say_what_the_contest_will(tmp_path):
    habit = 'assert hello["games"] == {3: 12, 4: 12, 5: 10}[hello["players"]] > game'
    config = config_with(tmp_path, habit, games_per_match=10)
    referee("check", tmp_path / "sly.py", "--config", config)
    config = config_with(tmp_path, habit + ' and hello["players"] == 3', games_per_match=10)
    said = referee("tournament", config, "--out", tmp_path / "out", "--for", "1ms").stderr
    assert "3 bots at tables of 3" in said


def test_the_estimate_is_corrected_before_a_match_ends_and_names_the_cause(tmp_path):
    config = config_with(tmp_path, "time.sleep(0.02 * (game > 2))", games_per_match=600)
    with start_referee("tournament", config, "--out", tmp_path / "out", "--for", "60s") as run:
        said = next(line for line in run.stderr if "games so far" in line and "sly" in line)
        run.kill()
    assert re.search(r"expect about .* more. sly takes \d+% .*; in its trial it took", said)


def test_a_dry_run_gives_a_range_from_the_limits(tmp_path):
    def most(decision):
        limits = {"decision": decision, "bank": "0s", "startup": "1s"}
        config = config_with(tmp_path, "", limits=limits, games_per_match=30)
        said = referee("tournament", config, "--dry-run", "--workers", 1, cwd=tmp_path).stdout
        return re.search(r"expect from 1 s if .* to about (.*) if", said)[1]

    assert (most("100ms"), most("1s")) == ("18.1 min", "3 h")
