"""The leaderboard for programs: JSON and CSV."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from referee.bots.bot import Bot, Excluded
from referee.report.leaderboard.board import Leaderboard
from referee.results.stats.standings import Standing, Standings
from referee.text import one_line
from referee.tournament.pairings.balance import is_balanced
from referee.tournament.plan_summary import refusals_data
from referee.tournament.stages import Stage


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
        "balanced": is_balanced(plan),
        "players": board.players,
        "scoring": plan.scoring,
        "baseline": plan.format.baseline,
        "since": board.since and board.since.run,
        "seed_hash": plan.conditions.seed_hash,
        "redone": plan.redone,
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
        "bots": [_figures(board, row) for row in final.standings.rows],
        "fillers": [board.plan.bots[bot].name for bot in finals.fillers],
    }


def _rows(board: Leaderboard, *, for_csv: bool) -> list[dict[str, Any]]:
    """All with the same keys. Those of the released columns come first."""

    def entry(bot: Bot | Excluded) -> dict[str, Any]:
        return {"source": bot.origin, "owner": bot.owner, "late": bot.late} if for_csv else {}

    rows = [
        _figures(board, row) | entry(board.plan.bots[row.bot]) | dict(_season(board, row))
        for row in board.standings.rows
    ]
    if board.with_excluded:
        blank = dict.fromkeys(rows[0] if rows else ()) | {"games": 0, "excluded": True}
        rows = [row | {"excluded": False, "reason": None} for row in rows]
        rows += (
            blank | entry(left) | {"name": left.name, "reason": left.summary}
            for left in board.plan.excluded
        )
    return rows


def _figures(board: Leaderboard, row: Standing) -> dict[str, Any]:
    return {
        "rank": row.rank,
        "name": board.name_of(row),
        "rating": round(row.rating, 1),
        "low": round(row.low, 1),
        "high": round(row.high, 1),
        "games": row.games,
        "score": round(row.score, 4),
        "win_rate": round(row.win_rate, 4),
        "loss_rate": round(row.loss_rate, 4),
        "faults": row.faults,
        "close_to_next": row.close_to_next,
    }


def _season(board: Leaderboard, row: Standing) -> Iterator[tuple[str, object]]:
    """The keys that only some configs and flags bring."""
    plan = board.plan
    if plan.format.baseline is not None:
        yield "vs_baseline", row.vs_baseline
    if plan.finals:
        first = board.round_robin.row_of(row.bot)
        final = board.final.row_of(row.bot) if board.final and board.final.matches else None
        yield "round_robin_rank", first and first.rank
        yield "final_rank", final and final.rank
        yield "final_rating", final and round(final.rating, 1)
    if plan.kept:
        kept = plan.kept.get(board.name_of(row))
        yield "kept_from_run", kept and kept.run
    if board.since:
        change = board.changes.get(row.bot)
        yield "rank_change", change and change.rank
        yield "rating_change", change and round(change.rating, 1) + 0.0  # never -0.0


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
