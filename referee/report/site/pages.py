"""The data behind the leaderboard and the bots' pages."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from statistics import median
from typing import Any

import numpy as np

from referee.records.results import FaultKind
from referee.report.details import BotDetails, details_data
from referee.report.leaderboard import Leaderboard
from referee.report.site.contest import caveats, contest_yaml, terms
from referee.report.site.findings import Findings
from referee.stats.finishes import Played
from referee.stats.standings import Standing, head_to_head
from referee.text import printable
from referee.tournament.results import Results, StoredGame

Data = dict[str, Any]


def tournament_data(results: Results, board: Leaderboard, private: bool, reveal_seed: bool) -> Data:
    """What every page loads. Elsewhere a bot is its index in `bots`."""
    plan = results.plan
    return {
        "name": plan.name,
        "run": results.run if results.store.runs() > 1 else None,
        "private": private,
        "bots": [bot.name for bot in plan.bots],
        "games": board.games,
        "table_sizes": plan.format.table_sizes,
        "decision_ms": plan.conditions.limits.decision_ms,
        "memory": plan.conditions.limits.memory,
        "caveats": list(caveats(board)),
        "terms": terms(plan),
        "contest_yaml": contest_yaml(plan),
        "excluded": [
            {
                "name": left.name,
                "reason": left.reason.partition("\n")[0],
                "origin": left.origin if private else "",
                "output": printable(left.reason.partition("\n")[2]) if private else "",
            }
            for left in plan.excluded
        ],
        "seed": plan.conditions.seed if reveal_seed else None,
        "seed_hash": plan.conditions.seed_hash,
        "digest": results.digest(),
    }


def board_data(board: Leaderboard, outcomes: Sequence[Played]) -> Data:
    """`ahead[a][b]` is in how many games the bot of row a finished ahead of that of row b."""
    order = [row.bot for row in board.standings.rows]
    played = (match for match in outcomes if board.players in (None, len(match[0])))
    ahead, _ = head_to_head(len(order), played)
    return {
        "matches": board.matches,
        "games": board.games,
        "stalled": board.stalled,
        "method": board.standings.method,
        "rows": [_row_data(board, row) for row in board.standings.rows],
        "ahead": [
            [int(games) if games.is_integer() else games for games in row]
            for row in ahead[np.ix_(order, order)].tolist()
        ],
    }


def _row_data(board: Leaderboard, row: Standing) -> Data:
    """Not rounded, so that the page shows the same digits as the terminal."""
    data = asdict(row) | {"name": board.name_of(row)}
    del data["places"]
    return data


def field_data(details: Sequence[BotDetails]) -> Data:
    """Each rate across the field, for a bot to be seen against."""
    rates = [bot.rates() for bot in details]
    known = {key: [rate for bot in rates if (rate := bot[key]) is not None] for key in rates[0]}
    return {key: {"all": values, "median": median(values or [0])} for key, values in known.items()}


def bots_data(
    board: Leaderboard,
    details: Sequence[BotDetails],
    messages: Mapping[tuple[str, FaultKind], str],
    private: bool,
) -> Iterator[tuple[int, Data]]:
    """`messages` has the message of each bot's first fault of each kind."""
    findings = Findings(details)
    for row in board.standings.rows:
        entrant, bot = board.plan.bots[row.bot], details[row.bot]
        faults = [
            {
                "kind": kind,
                "message": messages[entrant.name, kind],
                "places": [(fault.game_id, fault.move) for fault in found],
            }
            for kind, found in bot.faults_by_kind()
        ]
        yield (
            row.bot,
            {
                "origin": entrant.origin if private else "",
                "findings": list(findings.of(bot)),
                "details": details_data(board, row, bot),
                "faults": faults,
            },
        )


def game_summary(game: StoredGame) -> Data:
    """An entry in the list of replays."""
    record = game.record
    return {
        "id": game.id,
        "seats": game.match.seats,
        "places": record.places,
        "moves": len(record.moves),
        "faults": [(fault.seat, fault.kind) for fault in record.faults],
        "stalled": record.stalled,
    }
