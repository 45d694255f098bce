"""A copy of `gym_env` goes on as the original does, and apart from it."""

import pickle
from copy import deepcopy
from random import Random

import numpy as np
import pytest

from referee.bots.sample_bots import sample_folders
from referee.training import gym_env
from tests.training.playing import episode, pick

SANDBOXED = [sample_folders()["shark"], "sample:bluffer"]


def two_more_games(table):
    return [*episode(table, Random(1)), table.reset(), *episode(table, Random(2))]


@pytest.mark.parametrize("copy", [deepcopy, lambda table: pickle.loads(pickle.dumps(table))])
@pytest.mark.parametrize("opponents", [["sample:shark", "sample:bluffer"], SANDBOXED])
def test_a_copy_made_in_the_middle_of_a_match_plays_the_same(opponents, copy):
    with gym_env(opponents) as new, copy(new) as table:
        table.reset(seed=3)
        episode(table, Random(0))
        table.reset()
        for _ in range(5):
            table.step(pick(table.action_masks(), Random(0)))
        with copy(table) as twin, copy(twin) as third:
            expected = two_more_games(table)
            table.close()
            np.testing.assert_equal(two_more_games(twin), expected)
            np.testing.assert_equal(two_more_games(third), expected)
