"""What both environments share: their arguments, spaces, rewards and rendering."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Space
from numpy.typing import NDArray

from referee.results.stats.standings import seat_scores
from referee.text import listing
from referee.valepaska.encoding import FEATURES
from referee.valepaska.game.rules import TABLE_SIZES, Rules
from referee.valepaska.game.state import Game
from referee.valepaska.words.narration import narrate

RulesArgument = str | dict[str, Any] | Rules
Observation = NDArray[np.uint8]

RENDER_MODES = ["ansi", "human"]


def table_size(players: object) -> int:
    if players not in TABLE_SIZES:
        raise ValueError(f"players: expected {listing(TABLE_SIZES, 'or')}, not {players!r}.")
    return TABLE_SIZES[TABLE_SIZES.index(players)]


def match_length(games: object) -> int:
    if not isinstance(games, int) or games < 1:
        raise ValueError(f"games_per_match: expected a whole number from 1, not {games!r}.")
    return games


def observation_space() -> Space[Any]:
    return Box(0, 255, (len(FEATURES),), np.uint8)


def rewards(game: Game) -> list[float]:
    """By seat: the leaderboard's score, stretched to run from -1 to 1."""
    stretched: list[float] = (2 * seat_scores(bytes(game.places), game.players)[0] - 1).tolist()
    return stretched


class Narrator:
    """Tells a game in words, hidden cards and all."""

    def __init__(self, mode: str | None) -> None:
        if mode not in (None, *RENDER_MODES):
            raise ValueError(f"render_mode: expected {listing(RENDER_MODES, 'or')}, not {mode!r}.")
        self._mode = mode
        self._game: Game | None = None
        self._printed = 0

    def render(self, game: Game, names: Sequence[str]) -> str | None:
        if self._mode == "ansi":
            return "\n".join(narrate(event, names) for event in game.history)
        if self._mode == "human":
            for event in game.history[self._printed if game is self._game else 0 :]:
                print(narrate(event, names))
            self._game, self._printed = game, len(game.history)
        return None
