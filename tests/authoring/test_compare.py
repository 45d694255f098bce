import json
import signal

import pytest

from referee.authoring.compare.shared_deals import mean_score
from referee.match.game_record import Usage
from referee.match.result import MatchResult
from referee.match.tally import Outcomes
from tests.support.cli import referee, start_referee, write_config
from tests.support.submissions import write_folder
from tests.support.tools import need

PARSE = "request = json.loads(line)"


def compare(*arguments):
    done = referee("compare", *arguments, "--format", "json")
    return json.loads(done.stdout), done.stderr


@pytest.fixture(scope="module")
def quick(tmp_path_factory):
    """Options for short matches against opponents that start at once."""
    need("cc")
    bots = [{"sample": "c", "name": name} for name in "xyz"]
    folder = tmp_path_factory.mktemp("quick")
    return "--config", write_config(folder, bots, table_sizes=3, qualify=False)


def test_a_clearly_worse_bot_is_found_at_the_first_look(quick):
    found, _ = compare("sample:random", "sample:c", *quick)
    assert (found["verdict"], found["stopped"]) == ("worse", "sure")
    assert (found["pairs"], found["games"]) == (20, 120)
    assert found["low"] < found["difference"] < found["high"] < 0
    assert found["difference"] == pytest.approx(found["a"]["score"] - found["b"]["score"])


@pytest.mark.slow
def test_a_bot_and_itself_play_alike_until_the_margin_ends_it(quick):
    found, said = compare("sample:c", "sample:c", *quick, "--margin", 0.2)
    assert (found["verdict"], found["stopped"], found["difference"]) == ("undecided", "margin", 0)
    assert "the same files" in said


@pytest.mark.slow
def test_the_answer_depends_on_the_seed_and_not_on_the_workers(quick):
    arguments = "sample:c", "sample:bluffer", *quick, "--max-games", 28
    found, _ = compare(*arguments, "--workers", 1)
    assert (found["verdict"], found["stopped"], found["games"]) == ("undecided", "max_games", 24)
    assert compare(*arguments, "--workers", 3)[0] == found
    assert compare(*arguments, "--seed", "other")[0]["a"] != found["a"]


def test_a_published_config_means_its_rules_and_the_python_samples(tmp_path, variant):
    (tmp_path / "contest.yaml").write_text("rules: finnish\ntable_sizes: 4")
    only_so = "assert request['id'] or request['players'] == request['rules']['max_cards'] == 4"
    fussy = variant({'reply = {"id"': f'{only_so}\n        reply = {{"id"'})
    found, _ = compare(fussy, fussy, "--config", tmp_path / "contest.yaml", "--max-games", 10)
    assert found["opponents"] == ["bluffer", "counter", "honest", "random", "sceptic", "shark"]
    assert (found["games"], found["a"]["faults"]) == (8, 0)


def test_faults_and_broken_opponents_are_mentioned(tmp_path, variant):
    crasher, fine = variant({PARSE: "sys.exit(3)"}), variant({})
    assert crasher.name == fine.name
    unbuilt = write_folder(tmp_path / "unbuilt", {"bot.py": "", "bot.yaml": "build: 'false'"})
    config = write_config(tmp_path, ["honest", unbuilt, {"name": "crasher", "path": crasher}])
    done = referee("compare", crasher, fine, "--config", config, "--max-games", 12)
    assert "score 0.000  6 faults: 6 crash" in done.stdout
    assert "Verdict: undecided" in done.stdout
    assert done.stderr.count("faulted, which counts as coming last") == 1
    assert "unbuilt is left out: build failed" in done.stderr
    assert "crasher is left out: did not qualify" in done.stderr


@pytest.mark.slow
def test_one_opponent_is_enough_and_stalls_and_own_opponents_are_mentioned(tmp_path):
    config = write_config(tmp_path, ["honest"], rules={"stall_limit": 1}, qualify=False)
    arguments = "sample:random", "sample:honest", "--config", config, "--max-games", 10
    done = referee("compare", *arguments)
    assert done.stdout.count("3 of 3 games stalled") == 2
    assert done.stderr.count("own opponent") == done.stderr.count("sample:honest is its own") == 1

    found, said = compare(*arguments, "--against", "sample:random", "--against", "sample:sceptic")
    assert found["opponents"] == ["random", "sceptic"]
    assert (found["stalled"], found["a"]["stalled"]) == (6, 3)
    assert "own opponent" not in said


def test_ctrl_c_gives_the_answer_so_far(quick):
    with start_referee("compare", "sample:c", "sample:c", *quick, "--margin", 0) as process:
        assert any(line.startswith("Playing against") for line in process.stderr)
        process.send_signal(signal.SIGINT)
        output, _ = process.communicate(timeout=60)
    assert process.returncode == 130
    assert "stopped early" in output


def test_a_bot_that_does_not_build_ends_it(variant):
    broken = variant({"language: python": "build: 'false'"})
    assert "build failed" in referee("compare", "sample:honest", broken, status=1).stderr


@pytest.mark.parametrize("option", [("--margin", "nan"), ("--max-games", "0")])
def test_senseless_options_are_refused(option):
    done = referee("compare", "sample:honest", "sample:random", *option, status=2)
    assert option[0] in done.stderr


@pytest.mark.parametrize(("scoring", "score"), [("places", 1.75 / 4), ("loser", 2.5 / 4)])
def test_scores_follow_the_scoring(scoring, score):
    # Seat 0 is first, second, last, and tied for last.
    places = bytes([1, 2, 3, 2, 1, 3, 3, 1, 2, 2, 2, 1])
    outcomes = Outcomes(places, bytes(12), 0, 1)
    result = MatchResult("match", outcomes, [], [Usage()] * 3, b"", b"", [], 0)
    assert mean_score(result, 0, scoring) == pytest.approx(score)


def test_the_result_is_split_and_says_what_it_cannot_tell():
    arguments = "sample:honest", "sample:random", "--max-games", 40
    found, _ = compare(*arguments)
    sizes, opponents = found["by_players"], found["by_opponent"]
    total = sum(part["pairs"] * part["difference"] for part in sizes)
    assert len(sizes) > 1 and total == pytest.approx(found["pairs"] * found["difference"])
    seats = sum(part["pairs"] * (part["players"] - 1) for part in sizes)
    assert sum(part["pairs"] for part in opponents) == seats

    done = referee("compare", *arguments)
    for said in ("Tables of ", "With shark", "cut the matches short", "A and B never meet"):
        assert said in done.stdout
    assert "referee review" in done.stderr
