"""The PettingZoo environment, in which the caller plays every seat."""

import sys
from collections.abc import Iterator
from operator import index
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy import frombuffer
from pettingzoo import AECEnv  # type: ignore[import-untyped]

from referee.match.deals import deal
from referee.match.spec import MatchSpec
from referee.sandbox.limits import Limits
from referee.training import common
from referee.training.seats import INT8, UINT8, Agent
from referee.valepaska.encoding import ACTIONS
from referee.valepaska.messages import rules_from

Seen = dict[str, np.ndarray[Any, Any]]


class AllSeats(AECEnv):  # type: ignore[misc]
    """An episode is one game. It does without PettingZoo's wrappers, for speed."""

    def __init__(
        self, players: int, rules: common.RulesArgument, games: int, render_mode: str | None
    ) -> None:
        self.metadata = {
            "name": "valepaska_v0",
            "render_modes": common.RENDER_MODES,
            "is_parallelizable": False,
        }
        self.render_mode = render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(common.table_size(players))]
        self.agents: list[str] = []
        self.action_spaces = {
            agent: spaces.Discrete(len(ACTIONS)) for agent in self.possible_agents
        }
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=common.observation_space(),
                action_mask=spaces.Box(0, 1, (len(ACTIONS),), np.int8),
            )
            for agent in self.possible_agents
        }
        self._rules = rules_from(rules)
        self._games = common.match_length(games)
        self._narrator = common.Narrator(render_mode)
        self._random = np.random.default_rng()
        self._next_game = 0  # of the match; 0 if a reset is to begin another
        self._deciding: Agent | None = None

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        names = self.possible_agents
        if seed is not None:
            self._random = np.random.default_rng(seed)
        if seed is not None or self._deciding or not self._next_game:
            seats, key = (None,) * len(names), self._random.bytes(32)
            self._spec = MatchSpec("training", seats, self._games, self._rules, Limits(), key)
            self._seats = {name: Agent(self._spec, seat) for seat, name in enumerate(names)}
            self._next_game = 0
        self._game, _ = deal(self._spec, self._next_game)
        self._next_game = (self._next_game + 1) % self._games
        for agent in self._seats.values():
            agent.begin(self._game, agent.seat)

        self.agents = names.copy()
        self.rewards = dict.fromkeys(names, 0.0)
        self._cumulative_rewards = dict.fromkeys(names, 0.0)
        self.terminations = dict.fromkeys(names, False)
        self.truncations = dict.fromkeys(names, False)
        self.infos: dict[str, dict[str, Any]] = {name: {} for name in names}
        self._go_on()

    def observe(self, agent: str) -> Seen:
        """As of that seat's last request. Only the seat that decides has legal actions."""
        seat = self._seats[agent]
        observer = seat.observer
        mask = observer.action_mask if seat is self._deciding else bytes(len(ACTIONS))
        return {
            "observation": frombuffer(bytearray(observer.observation), UINT8),
            "action_mask": frombuffer(bytearray(mask), INT8),
        }

    def last(self, observe: bool = True) -> tuple[Seen | None, float, bool, bool, dict[str, Any]]:
        """As PettingZoo's own, and quicker while the game goes on."""
        if not (observe and self._deciding):
            return super().last(observe)  # type: ignore[no-any-return]
        observer = self._deciding.observer
        seen = {
            "observation": frombuffer(bytearray(observer.observation), UINT8),
            "action_mask": frombuffer(bytearray(observer.action_mask), INT8),
        }
        return seen, 0.0, False, False, self.infos[self.agent_selection]

    def agent_iter(self, max_iter: int = sys.maxsize) -> Iterator[str]:
        """As PettingZoo's own, and quicker."""
        for _ in range(max_iter):
            if not self.agents:
                return
            yield self.agent_selection

    def step(self, action: int | None) -> None:
        """Raises IllegalMoveError, and changes nothing, if the mask forbids `action`."""
        if self._deciding:
            if action is None:
                raise ValueError(f"{self.agent_selection} is still playing, and needs an action")
            self._game.apply(self._deciding.observer.move(index(action)))
            self._go_on()
        elif self.agents:
            self._was_dead_step(action)
        else:
            raise RuntimeError("No game is in play. Call reset() first.")

    def _go_on(self) -> None:
        game = self._game
        if game.actions:
            self.agent_selection = name = self.possible_agents[game.seat]
            self._deciding = seat = self._seats[name]
            seat.ask(game)
        else:
            self._deciding = None
            for name, place, reward in zip(
                self.agents, game.places, common.rewards(game), strict=True
            ):
                self.rewards[name] = self._cumulative_rewards[name] = reward
                self.terminations[name] = True
                self.infos[name] = {"place": place, "stalled": game.stalled}
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        return self._narrator.render(self._game, self.possible_agents)

    def close(self) -> None:
        """It holds nothing that needs closing."""


def env(
    players: int = 4,
    rules: common.RulesArgument = "contest",
    *,
    games_per_match: int = 30,
    render_mode: str | None = None,
) -> AllSeats:
    """A PettingZoo AEC environment, whose agents are `player_0`, `player_1` and so on."""
    return AllSeats(players, rules, games_per_match, render_mode)
