"""The sample `learner`, and the script that trains it."""

import json
import subprocess
import sys
from importlib.util import find_spec
from random import Random

import pytest

from referee.bots.sample_bots import sample_folders
from referee.training import gym_env
from tests.support.tools import missing
from tests.training.playing import episode

LEARNER = sample_folders()["learner"]


@pytest.mark.filterwarnings("error:.*faulted")
@pytest.mark.parametrize(
    ("rules", "players"), [("standard", 3), ("contest", 4), ("finnish", 5)], ids=str
)
def test_it_beats_random_play_in_a_sandbox_without_a_fault(rules, players):
    opponents = ["sample:learner", *["sample:random"] * (players - 2)]
    with gym_env(opponents, rules=rules, render_mode="ansi") as table:
        table.reset(seed=0)
        episode(table, Random(0))
        assert "The game is over: 1. sample:learner" in table.render()


def test_its_weights_are_small():
    assert (LEARNER / "weights.json").stat().st_size < 1_000_000


SAME_SCORES = """
import json, sys, torch, network, train
from referee.training import gym_env

weights = json.load(open(sys.argv[1]))
trained = train.Network()
trained.load_state_dict({k: torch.tensor(v) for k, v in weights.items()}, strict=False)
table = gym_env()
seen, _ = table.reset(seed=0)
for _ in range(20):
    plain = network.Network(weights).scores(seen.tobytes())
    scores = trained.forward_actor(torch.tensor(seen[None]).float())[0, : len(plain)]
    assert torch.allclose(scores, torch.tensor(plain), atol=1e-3)
    seen = table.step(table.action_masks().argmax())[0]
"""


@pytest.mark.slow
def test_the_script_trains_the_network_that_the_bot_runs(tmp_path):
    if not find_spec("sb3_contrib"):
        missing("sb3-contrib is not installed")
    out = tmp_path / "weights.json"
    for arguments in ["train.py", "--steps", "20", "--out", out], ["-c", SAME_SCORES, out]:
        subprocess.run([sys.executable, *arguments], cwd=LEARNER, check=True)

    def sizes(path):
        return {name: len(values) for name, values in json.loads(path.read_text()).items()}

    assert sizes(out) == sizes(LEARNER / "weights.json")
