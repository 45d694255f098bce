"""Bots in sandboxes and strategies in this process play the same games."""

import os
import sys
from random import Random

import numpy as np
import pytest

from referee.bots.sample_bots import sample_folders
from referee.errors import SubmissionError
from referee.training import env, gym_env
from referee.training.sample_bots import IN_PROCESS
from referee.valepaska import IllegalMoveError
from referee.valepaska.observer import Observer
from tests.support.submissions import write_folder
from tests.training.playing import episode

# It chooses by a checksum of all that it has observed, so that any difference changes the game.
CHECKSUM = """
import json, sys, zlib
from referee.valepaska.observer import Observer

def choose(total, observation, mask):
    total = zlib.crc32(bytes(observation) + bytes(mask), total)
    legal = [action for action, allowed in enumerate(mask) if allowed]
    return total, int(total % 8 == 0) if mask[1] else legal[total % len(legal)]

if __name__ == "__main__":
    observer, total = Observer(json.loads(input())), 0
    print('{"id":0}', flush=True)
    for request in map(json.loads, sys.stdin):
        observer.read(request)
        if request["type"] != "bye":
            total, action = choose(total, observer.observation, observer.action_mask)
            print(json.dumps(observer.reply(action)), flush=True)
"""


def two_games(opponents, **arguments):
    steps = []
    with gym_env(opponents, **arguments) as table:
        for seed in (5, None):
            steps += [table.reset(seed=seed), *episode(table, Random(0))]
    return steps


@pytest.mark.parametrize("names", [[*IN_PROCESS][:3], [*IN_PROCESS][3:]], ids=",".join)
def test_samples_play_in_this_process_as_in_their_sandboxes(names):
    folders = [sample_folders()[name.removeprefix("sample:")] for name in names]
    cores, path = os.sched_getaffinity(0), sys.path.copy()
    np.testing.assert_equal(two_games(names), two_games(folders))
    assert (os.sched_getaffinity(0), sys.path) == (cores, path)
    assert "strategy" not in sys.modules


@pytest.mark.parametrize("rules", ["contest", "finnish"])
def test_a_bot_in_a_sandbox_observes_what_it_did_in_both_environments(tmp_path, rules):
    bot = {"__name__": "bot"}
    exec(CHECKSUM, bot)
    folder = write_folder(tmp_path, {"bot.py": CHECKSUM})
    told = []
    with gym_env(folder, players=3, rules=rules, render_mode="ansi") as table:
        total = 0
        for seed in (1, None):
            (seen, info), over = table.reset(seed=seed), False
            while not over:
                total, action = bot["choose"](total, seen, info["action_mask"])
                seen, _, over, _, info = table.step(action)
            told.append(table._playing.game.moves)

    all_seats, totals = env(players=3, rules=rules), [0, 0, 0]
    all_seats._random = type("Same", (), {"bytes": lambda *_: table._spec.deal_key})()
    for moves in told:
        all_seats.reset()
        for move in moves:
            seen = all_seats.last()[0].values()
            totals[move.seat], action = bot["choose"](totals[move.seat], *seen)
            all_seats.step(action)
        assert all_seats._game.moves == moves


def test_a_strategy_is_told_what_a_bot_is():
    told = []

    def lowest(hello):
        observer, requests = Observer(hello), [hello]
        told.append(requests)

        def answer(request):
            requests.append(request)
            observer.read(request)
            return observer.reply(observer.action_mask.index(1))

        return answer

    two_games([lowest, "sample:honest"])
    (requests,) = told
    assert [request["id"] for request in requests] == list(range(len(requests)))
    events = [event["type"] for request in requests[1:] for event in request["events"]]
    assert events[events.index("game_end") + 1] == "game_start"


def test_a_strategys_illegal_move_is_raised():
    with pytest.raises(IllegalMoveError, match="'fold' is not one of"):
        two_games(lambda hello: lambda request: {"action": "fold"})


def test_a_bot_that_crashes_forfeits_with_one_warning(tmp_path):
    folder = write_folder(tmp_path, {"bot.py": "input()\nraise SystemExit(3)"})
    with pytest.warns(UserWarning, match="faulted.*crash") as warned:
        steps = two_games(folder, players=3)
    assert len([each for each in warned if "faulted" in str(each.message)]) == 1
    assert steps[-1][-1]["place"] == 1


def test_a_bot_that_cannot_be_built_is_refused_at_once(tmp_path):
    files = {"bot.py": "", "bot.yaml": "build: exit 1\nrun: python3 bot.py"}
    with pytest.raises(SubmissionError, match="build"):
        gym_env(write_folder(tmp_path, files))
