"""Environments for reinforcement learning, as docs/training.md describes them."""

from importlib.util import find_spec

if not (find_spec("gymnasium") and find_spec("pettingzoo")):
    raise ModuleNotFoundError(
        "referee.training needs Gymnasium and PettingZoo, which come with the extra `train`. "
        "In the referee's folder, run: pip install '.[train]'",
        name="pettingzoo" if find_spec("gymnasium") else "gymnasium",
    )

from referee.training.all_seats import env
from referee.training.one_seat import gym_env
from referee.training.sample_bots import sample_strategy

__all__ = ["env", "gym_env", "sample_strategy"]
