"""How each bot played, for programs: JSON and CSV."""

from typing import Any

from referee.match.game_record import FAULT_KINDS
from referee.match.tally import TIME_BINS
from referee.report.leaderboard.board import Leaderboard
from referee.report.leaderboard.board_data import as_csv, as_data
from referee.report.leaderboard.details import BotDetails, Score
from referee.results.stats.standings import Standing

_DIGITS = {"places": 2, "peak_memory_mb": 1}


def _rounded(figure: Any, digits: int = 4) -> Any:
    """For JSON and CSV. What people read is rounded from the exact figure, and so only once."""
    if isinstance(figure, dict):
        return {key: _rounded(value, _DIGITS.get(key, digits)) for key, value in figure.items()}
    if isinstance(figure, list):
        return [_rounded(value, digits) for value in figure]
    return round(figure, digits) if isinstance(figure, float) else figure


def exact_details(board: Leaderboard, row: Standing, bot: BotDetails) -> dict[str, Any]:
    """One bot's `details` in the JSON, before rounding. Its page is drawn from the same."""

    def neighbours(scores: dict[int, Score]) -> list[dict[str, Any]]:
        best_first = sorted(scores.items(), key=lambda item: (-item[1].mean, item[0]))
        return [
            {"name": board.plan.bots[other].name, "games": got.games, "score": got.mean}
            for other, got in best_first
        ]

    tally = bot.tally
    return {
        "plays": tally.plays,
        "lies": tally.lies,
        "caught": tally.caught,
        "chances_to_challenge": tally.asked,
        "challenges": tally.challenges,
        "right": tally.right,
        "picked_up": tally.picked_up,
        "decisions": tally.decisions,
        "timed_out": bot.timed_out,
        "starts_timed_out": bot.starts_timed_out,
        **bot.rates(),
        **bot.costs(),
        "decision_times": [
            {"up_to_percent": percent, "decisions": decisions}
            for percent, decisions in zip((*TIME_BINS, None), tally.time_bins, strict=True)
        ],
        "places": {str(players): places for players, places in row.places.items() if any(places)},
        "by_bot_before": neighbours(bot.before),
        "by_bot_after": neighbours(bot.after),
        "faults_by_kind": {
            kind: {"count": len(faults), "game": faults[0].game_id, "move": faults[0].move}
            for kind, faults in bot.faults_by_kind()
        },
    }


def detailed_data(board: Leaderboard, details: list[BotDetails]) -> dict[str, Any]:
    data = as_data(board)
    for entry, row in zip(data["bots"], board.standings.rows, strict=False):
        entry["details"] = _rounded(exact_details(board, row, details[row.bot]))
    return data


def detailed_csv(board: Leaderboard, details: list[BotDetails]) -> str:
    """The plain CSV, and on each line the figures that are single numbers."""
    rows = board.standings.rows
    return as_csv(board, [_rounded(_single_figures(details[row.bot])) for row in rows])


def _single_figures(bot: BotDetails) -> dict[str, float | None]:
    faults = {f"faults_{kind}": len(bot.faults.get(kind, ())) for kind in FAULT_KINDS}
    return bot.rates() | bot.costs() | faults
