"""The Gymnasium environment, in which the caller plays one seat against bots."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import cycle, islice
from operator import index
from pathlib import Path
from typing import Any, get_args

import numpy as np
from gymnasium import Env, spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from referee.match.spec import MatchSpec
from referee.match.table import GameInPlay
from referee.sandbox.limits import SandboxName
from referee.text import listing
from referee.tournament.config.settings import Config, default_config, load_config
from referee.training import common
from referee.training.common import Observation
from referee.training.opponents import Opponent, OpponentArgument, Opponents, Warnings
from referee.training.seats import Agent, AwaitingAction
from referee.valepaska.encoding import ACTIONS
from referee.valepaska.game.rules import TABLE_SIZES
from referee.valepaska.messages import rules_from

Info = dict[str, Any]


class OneSeat(Env[Observation, Any]):
    """An episode is one game. Each match draws its table size, seat and opponents anew."""

    metadata = {"render_modes": common.RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(self, opponents: Opponents, config: Config, render_mode: str | None) -> None:
        self.observation_space = common.observation_space()
        self.action_space = spaces.Discrete(len(ACTIONS))
        self.render_mode = render_mode
        self._narrator = common.Narrator(render_mode)
        self._opponents = opponents
        self._config = config
        self._match = ExitStack()
        self._next_game = 0  # of the match; 0 if a reset is to begin another
        self._asked = False
        self._faulted: set[str] = set()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_match": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _match=ExitStack())
        if self._asked or self._next_game:
            self._match = self._opponents.revive(self._spec, self._players)

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        if seed is not None or self._asked:
            self.close()
        while not self._asked:  # a very low stall_limit can end a game before the agent's turn
            number, self._next_game = self._next_game, 0
            if not number:
                self._begin_match()
            self._number = number
            self._playing = GameInPlay(self._spec, number, self._players)
            self._play()
        info = {"action_mask": self._agent.action_mask(), "seat": self._agent.seat}
        return self._agent.observation(), info

    def step(self, action: int) -> tuple[Observation, float, bool, bool, Info]:
        """An action that the mask forbids forfeits the game, as an illegal move does."""
        if not self._asked:
            raise ResetNeeded("No game is in play. Call reset() first.")
        agent = self._agent
        agent.action = index(action)
        self._play()
        if self._asked:
            return agent.observation(), 0.0, False, False, {"action_mask": agent.action_mask()}
        game = self._playing.game
        info = {
            "action_mask": np.zeros(len(ACTIONS), np.int8),
            "place": game.places[agent.seat],
            "stalled": game.stalled,
            "forfeited": agent.seat in game.forfeited,
        }
        return agent.observation(), common.rewards(game)[agent.seat], True, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, under the name that sb3-contrib looks for."""
        if not self._asked:
            return np.zeros(len(ACTIONS), np.bool_)
        return self._agent.action_mask().view(np.bool_)

    def render(self) -> Any:
        return self._narrator.render(self._playing.game, self._names)

    def close(self) -> None:
        """End the match, and so its bots' processes."""
        self._asked, self._next_game = False, 0
        self._match.close()

    def _begin_match(self) -> None:
        self._match.close()
        config, random, pool = self._config, self.np_random, self._opponents.all
        players = int(random.choice(config.table_sizes or TABLE_SIZES))
        seat = int(random.integers(players))
        others = [pool[each] for each in islice(cycle(random.permutation(len(pool))), players - 1)]
        drawn = [*others[:seat], Opponent("agent"), *others[seat:]]
        self._names = [f"{each.name}#{number}" for number, each in enumerate(drawn)]
        bots, key = tuple(each.bot for each in drawn), random.bytes(32)
        games = config.games_per_match
        self._spec = spec = MatchSpec("training", bots, games, config.rules, config.limits, key)
        self._agent = Agent(spec, seat)
        self._players = self._match.enter_context(self._opponents.seated(spec, drawn))
        self._players[seat] = self._agent

    def _play(self) -> None:
        """Until the agent is asked, or the game is over."""
        self._asked = False
        try:
            self._playing.play()
        except AwaitingAction:
            self._asked = True
        else:
            self._after_game()
        if self.render_mode == "human":
            self.render()

    def _after_game(self) -> None:
        if self._agent.seat not in self._playing.game.forfeited:
            self._next_game = (self._number + 1) % self._spec.games
        for fault in self._playing.faults:
            bot = self._spec.seats[fault.seat]
            if bot and bot.origin not in self._faulted:
                self._faulted.add(bot.origin)
                Warnings().warn(
                    f"{bot.origin} faulted, and the autopilot plays the games that it forfeits. "
                    f"{fault.kind}: {fault.message}"
                )


def gym_env(
    opponents: OpponentArgument | Sequence[OpponentArgument] = "sample:counter",
    players: int | Sequence[int] | None = None,
    rules: common.RulesArgument | None = None,
    *,
    games_per_match: int | None = None,
    config: str | os.PathLike[str] | None = None,
    sandbox: str | None = None,
    render_mode: str | None = None,
) -> OneSeat:
    """A Gymnasium environment for one seat. An argument that is given outweighs `config`."""
    given: list[Any] = list(opponents) if isinstance(opponents, list | tuple) else [opponents]
    if not given or not all(isinstance(bot, str | os.PathLike) or callable(bot) for bot in given):
        raise ValueError(f"opponents: expected bots or functions, not {opponents!r}.")
    if sandbox not in (None, *(names := ("auto", *get_args(SandboxName)))):
        raise ValueError(f"sandbox: expected {listing(names, 'or')}, not {sandbox!r}.")
    settings = load_config(Path(config), need_bots=False) if config else default_config()
    if players is None:
        players = settings.table_sizes or (len(given) + 1 if len(given) + 1 in TABLE_SIZES else 4)
    sizes = players if isinstance(players, list | tuple | range) and players else [players]
    if rules is None:
        rules = settings.rules if config else "contest"
    if games_per_match is None:
        games_per_match = settings.games_per_match
    settings = replace(
        settings,
        table_sizes=tuple(map(common.table_size, sizes)),
        rules=rules_from(rules),
        games_per_match=common.match_length(games_per_match),
    )
    return OneSeat(Opponents(given, settings, sandbox), settings, render_mode)
