import json
import signal

import numpy as np
import pytest

from benchmarks.tuning import VARIANTS, equal_play, measure, needle, simulate
from referee.authoring.tune.variants import read_params
from referee.errors import UsageError
from tests.support.cli import referee, start_referee, write_config
from tests.support.tools import need

READS_ARGUMENTS = """\
int main(int argc, char **argv) {
    for (int i = 1; i < argc; i += 2) {
        if (!strcmp(argv[i], "--doubt")) doubt = atoi(argv[i + 1]);
        else if (strcmp(argv[i], "--idle")) return fprintf(stderr, "what is %s?", argv[i]);
    }
    if (doubt < 0) return 3;
"""


def tune(*arguments):
    done = referee("tune", *arguments, "--format", "json")
    return json.loads(done.stdout), done.stderr


@pytest.fixture(scope="module")
def doubter(variant):
    """It challenges `--doubt` claims in a hundred for no reason, and the fewer the better."""
    need("cc")

    def write(default=60, **changes):
        return variant(
            {
                "static long long state = 1;": f"static long long state = 1, doubt = {default};",
                "roll(50) == 0": "roll(100) < doubt",
                "int main(int argc, char **argv) {": READS_ARGUMENTS,
            }
            | changes,
            "c",
        )

    return write


@pytest.fixture(scope="module")
def quick(tmp_path_factory):
    return "--config", write_config(tmp_path_factory.mktemp("quick"), ["c"], qualify=False)


@pytest.mark.slow
def test_the_planted_best_is_found_and_confirmed_from_one_build(
    doubter, quick, tmp_path, monkeypatch
):
    bot = doubter(**{"build: cc": "build: cat /proc/sys/kernel/random/uuid > built && cc"})
    params = "--param", "doubt=90,0,-1", "--param", "idle=a,b c"
    monkeypatch.setenv("REFEREE_CACHE", str(tmp_path))
    found, said = tune(bot, *params, *quick, "--max-games", 600)
    assert len(list(tmp_path.rglob("built"))) == 1
    assert found["arguments"] == ["--doubt", "0", "--idle", "a"]
    assert (found["verdict"], found["baseline"], found["stopped"]) == ("better", {}, "one_left")
    assert 0 < found["low"] < found["gain"] < found["high"]
    assert found["race_games"] + found["fresh_games"] < found["games"] <= 600
    fates = [(each["params"]["doubt"], each["dropped"]) for each in found["variants"]]
    assert fates == [("0", None), ("0", "same"), *[("90", "behind")] * 2, *[("-1", "faults")] * 2]
    assert found["no_effect"] == ["idle"]
    assert "--idle never changed a move" in said
    assert "With --doubt -1 --idle 'b c', crash" in said
    assert "2 of 6 variants faulted" in said


@pytest.mark.slow
def test_the_answer_depends_on_the_seed_and_not_on_the_workers(doubter, quick):
    arguments = doubter(), "--param", "doubt=5,20", *quick, "--max-games", 36
    found, _ = tune(*arguments, "--workers", 1)
    assert (found["verdict"], found["low"], found["stopped"]) == ("undecided", -1, "max_games")
    assert tune(*arguments, "--workers", 3)[0] == found
    assert tune(*arguments, "--seed", "other")[0]["variants"] != found["variants"]


def test_a_bot_that_ignores_its_arguments_is_told_so(quick):
    done = referee("tune", "sample:c", "--param", "doubt=1,2", *quick, "--max-games", 36)
    assert "sample:c seems to ignore its arguments" in done.stderr
    assert "undecided. The arguments had no effect." in done.stdout


@pytest.mark.slow
def test_an_argument_that_the_bot_refuses_ends_it_with_the_bots_own_words(doubter, quick):
    said = referee("tune", doubter(), "--param", "duobt=1,2", *quick, status=1).stderr
    assert "Every variant faulted in every game" in said
    assert "what is --duobt?" in said


@pytest.mark.slow
def test_a_bot_that_needs_arguments_gets_them_through_a_shell_and_another_baseline(doubter):
    bot = doubter(-1, **{"run: ./bot": "run: sh -c 'exec ./bot'"})
    found, said = tune(bot, "--param", "doubt=100,0", "--against", "sample:c", "--max-games", 48)
    assert (found["best"], found["baseline"]) == ({"doubt": "0"}, {"doubt": "100"})
    assert "does not work without arguments" in said


@pytest.mark.slow
def test_ctrl_c_gives_the_race_so_far(doubter, quick):
    with start_referee("tune", doubter(), "--param", "doubt=-1,1,2", *quick) as process:
        assert any("crash" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        output, _ = process.communicate(timeout=60)
    assert process.returncode == 130
    assert "stopped early" in output


def test_params_are_read_as_people_type_them():
    assert read_params(["--max-depth = 1, 2", "x=-0.5,a=b"]) == {
        "max-depth": ["1", "2"],
        "x": ["-0.5", "a=b"],
    }


@pytest.mark.parametrize(
    ("written", "complaint"),
    [
        (["bluff"], "expected a name and its values"),
        (["=1,2"], "expected a name and its values"),
        (["bluff=1,,2"], "empty"),
        (["bluff=0,1,0,2"], "'0' is given twice"),
        (["bluff=1", "bluff=2"], "bluff is given twice"),
        ([f"p{n}=1,2,3" for n in range(30)], "the limit is 256"),
    ],
)
def test_senseless_params_are_refused(written, complaint):
    with pytest.raises(UsageError, match=complaint):
        read_params(written)


def test_too_small_a_budget_is_refused():
    done = referee("tune", "sample:c", "--param", "a=1,2,3", "--max-games", 10, status=2)
    assert "3 variants cannot be raced in fewer than 39 games" in done.stderr


@pytest.mark.parametrize("max_games", [400, 3000, 20_000])
def test_the_race_keeps_to_its_budget(max_games):
    race = simulate([0] * VARIANTS, np.random.default_rng(0), max_games)
    assert max_games / 2 < race.games <= max_games


def test_the_race_beats_equal_play_and_reports_no_luck():
    planted = measure(needle(0.06), runs=100, seed=0, max_games=5000)
    assert planted.found > 0.8
    assert planted.race < 0.7 * equal_play(needle(0.06), planted.found)
    equal = measure([0] * VARIANTS, runs=100, seed=0, max_games=5000)
    assert abs(equal.bias) < 3 * equal.bias_error < equal.race_bias


def test_a_winner_that_plays_as_the_default_does_is_not_confirmed(doubter, quick):
    arguments = doubter(0), "--param", "doubt=0,90", *quick, "--max-games", 600
    found, _ = tune(*arguments)
    assert (found["best"], found["baseline"]) == ({"doubt": "0"}, {})
    assert (found["verdict"], found["fresh_games"]) == ("undecided", 0)
    assert "The bot already plays that way." in referee("tune", *arguments).stdout
