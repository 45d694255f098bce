"""A leaderboard as its page draws it. Nothing is rounded, so that the page rounds only once."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from referee.report.leaderboard.board import Leaderboard
from referee.results.stats.finishes import Played
from referee.results.stats.standings import head_to_head

Data = dict[str, Any]


def board_data(board: Leaderboard, outcomes: Iterable[Played]) -> Data:
    """`ahead[a][b]` is in how many of `outcomes` the bot of row a finished ahead of that of b."""
    order = [row.bot for row in board.standings.rows]
    played = (match for match in outcomes if board.players in (None, len(match[0])))
    ahead, _ = head_to_head(len(board.plan.bots), played)
    return {
        "matches": board.matches,
        "games": board.games,
        "stalled": board.stalled,
        "method": board.standings.method,
        "baseline": board.plan.format.baseline,
        "rows": board.rows,
        "final": final_data(board),
        "since": since_data(board),
        "ahead": [
            [int(games) if games.is_integer() else games for games in row]
            for row in ahead[np.ix_(order, order)].tolist()
        ],
    }


def final_data(board: Leaderboard) -> Data | None:
    final, finals = board.final, board.plan.finals
    if final is None or finals is None:
        return None
    return {
        "matches": final.matches,
        "planned_matches": final.planned_matches,
        "games": final.games,
        "fillers": [board.plan.bots[bot].name for bot in finals.fillers],
        "rows": board.rows_of(final.standings),
    }


def since_data(board: Leaderboard) -> Data | None:
    """The run that changes are counted from, if it has games."""
    if board.since is None or not board.since.games:
        return None
    return {"run": board.since.run, "complete": board.since.complete}
