"""The leaderboard for programs: JSON and CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from referee.bots.bot import Bot, Excluded
from referee.report.leaderboard.board import Leaderboard, Row
from referee.results.stats.standings import Standings
from referee.text import one_line
from referee.tournament.pairings.balance import is_balanced
from referee.tournament.plan_summary import refusals_data
from referee.tournament.stages import Stage

_FIGURES = (
    *("rank", "name", "rating", "low", "high", "games"),
    *("score", "win_rate", "loss_rate", "faults", "close_to_next"),
)


def as_data(board: Leaderboard) -> dict[str, Any]:
    """What `--format json` prints. Nothing in it depends on timing or on the order of play."""
    plan = board.plan
    return {
        "name": plan.name,
        "sandbox": plan.conditions.sandbox,
        "matches": board.matches,
        "games": board.games,
        "decisions": board.decisions,
        "stalled": board.stalled,
        "complete": board.complete,
        "planned_matches": board.planned_matches,
        "sampled": bool(plan.sampled),
        "balanced": is_balanced(plan.as_closed),
        "precision": plan.format.precision,
        "precise": plan.precise,
        "players": board.players,
        "scoring": plan.scoring,
        "baseline": plan.format.baseline,
        "since": board.since and board.since.run,
        "seed_hash": plan.conditions.seed_hash,
        "redone": plan.redone,
        "appeals": {plan.bots[appeal.bot].name: appeal.times for appeal in plan.appeals},
        "bots": _rows(board, for_csv=False),
        "finals": _finals_data(board),
        **refusals_data(plan),
    }


def _finals_data(board: Leaderboard) -> dict[str, Any] | None:
    if (finals := board.plan.finals) is None:
        return None
    final = board.final or Stage(Standings([], ""), 0, 0, 0)
    return {
        "top": finals.top,
        "rounds": finals.rounds,
        "matches": final.matches,
        "planned_matches": final.planned_matches,
        "games": final.games,
        "bots": _with_aliases(
            board, [_picked(row, _FIGURES) for row in board.rows_of(final.standings)]
        ),
        "fillers": [board.plan.bots[bot].name for bot in finals.fillers],
    }


def _rows(board: Leaderboard, *, for_csv: bool) -> list[dict[str, Any]]:
    """All with the same keys. Those of the released columns come first."""

    def entry(bot: Bot | Excluded) -> dict[str, Any]:
        return {"source": bot.origin, "owner": bot.owner, "late": bot.late} if for_csv else {}

    rows = [
        _picked(row, _FIGURES) | entry(board.plan.bots[row.bot]) | _picked(row, _optional(board))
        for row in board.rows
    ]
    if board.with_excluded:
        blank = dict.fromkeys(rows[0] if rows else ()) | {"games": 0, "excluded": True}
        rows = [row | {"excluded": False, "reason": None} for row in rows]
        rows += (
            blank | entry(left) | {"name": left.name, "reason": left.summary}
            for left in board.plan.excluded
        )
    return _with_aliases(board, rows)


def _with_aliases(board: Leaderboard, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    aliases = board.aliases
    return [row | {"alias": aliases.get(row["name"])} for row in rows] if aliases else rows


def _picked(row: Row, keys: Iterable[str]) -> dict[str, Any]:
    def rounded(key: str, value: object) -> object:
        digits = 4 if key in ("score", "win_rate", "loss_rate") else 1
        return round(value, digits) + 0.0 if isinstance(value, float) else value  # never -0.0

    return {key: rounded(key, getattr(row, key)) for key in keys}


def _optional(board: Leaderboard) -> Iterator[str]:
    """The keys that only some configs and flags bring."""
    if board.plan.format.baseline is not None:
        yield "vs_baseline"
    if board.plan.finals:
        yield from ("round_robin_rank", "final_rank", "final_rating")
    if board.plan.kept:
        yield "kept_from_run"
    if board.since:
        yield from ("rank_change", "rating_change")


def as_csv(board: Leaderboard, more: Sequence[Mapping[str, object]] = ()) -> str:
    """`more` has further columns for each of the standings' rows."""
    rows = _rows(board, for_csv=True)
    columns = list(rows[0]) if rows else []
    if more:  # programs count columns, and these were released right after `owner`
        after = columns.index("owner") + 1
        columns[after:after] = more[0]
    for row, added in zip(rows, more, strict=False):
        row.update(added)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([spreadsheet_safe(row.get(column)) for column in columns] for row in rows)
    return text.getvalue()


def spreadsheet_safe(value: object) -> object:
    if not isinstance(value, str):
        return "" if value is None else str(value).lower()
    # A Finnish spreadsheet starts a new cell at each semicolon, even inside quotes mid-line.
    return re.sub(r"(^|;)(?=[\s\"]*[=+@-])", r"\1'", one_line(value))
