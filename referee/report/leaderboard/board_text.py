"""The leaderboard for people: a table for each stage, and the notes under them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from referee.bots.bot import Excluded
from referee.failures import Code
from referee.report.leaderboard.board import Leaderboard, Row
from referee.results.stats.standings import MEAN_RATING
from referee.text import count, listing, one_line

CLOSE_MARK = "≈"
NOTHING = "–"
HEADINGS = ("#", "Bot", "Rating", "95% range", "Games", "Score", "Win", "Paskahousu", "Faults")

Cells = dict[str, str]  # by heading


@dataclass(frozen=True)
class TextTable:
    stage: str  # empty if there is only one
    rows: list[Cells]

    @property
    def headings(self) -> list[str]:
        return list(dict.fromkeys([*HEADINGS, *(heading for row in self.rows for heading in row)]))


def tables(board: Leaderboard) -> Iterator[TextTable]:
    """The final first. A bot's change of rank stands in the table that decides its rank."""
    final = board.rows_of(board.final.standings) if board.final and board.final.matches else []
    if final:
        yield TextTable("Final", [_cells(row) | _moved(board, row) for row in final])
    rows = [
        _cells(row)
        | _against_baseline(board, row)
        | _gained(board, row)
        | ({} if row.final_rank else _moved(board, row))
        for row in board.rows_of(board.round_robin.standings)
    ]
    for left in board.plan.excluded if board.with_excluded else ():
        rows.append({"#": f"{NOTHING} ", "Bot": one_line(left.name), "95% range": "left out"})
    for cells in rows if any(cells["Bot"] in board.aliases for cells in rows) else ():
        cells["Alias"] = board.aliases.get(cells["Bot"], "")
    yield TextTable("Round robin" if board.plan.finals else "", rows)


def _cells(row: Row) -> Cells:
    name = one_line(row.name)
    if not row.games:
        return dict.fromkeys(HEADINGS, NOTHING) | {"#": f"{NOTHING} ", "Bot": name, "Games": "0"}
    return {
        "#": f"{row.rank}{CLOSE_MARK if row.close_to_next else ' '}",
        "Bot": name,
        "Rating": f"{row.rating:.0f}",
        "95% range": "pinned" if row.is_baseline else f"{row.low:.0f}–{row.high:.0f}",
        "Games": f"{row.games:,}",
        "Score": f"{row.score:.3f}",
        "Win": f"{row.win_rate:.1%}",
        "Paskahousu": f"{row.loss_rate:.1%}",
        "Faults": f"{row.faults:,}",
    }


def _against_baseline(board: Leaderboard, row: Row) -> Cells:
    return {} if board.plan.baseline is None else {"Baseline": row.vs_baseline or NOTHING}


def _moved(board: Leaderboard, row: Row) -> Cells:
    if row.rank_change is not None:
        return {"Moved": _signed(row.rank_change)}
    return {"Moved": "new" if row.games else NOTHING} if board.since else {}


def _gained(board: Leaderboard, row: Row) -> Cells:
    gain = NOTHING if row.rating_change is None else _signed(round(row.rating_change))
    return {"Gain": gain} if board.since else {}


def _signed(number: int) -> str:
    return f"{number:+}" if number else "0"


def footnotes(board: Leaderboard, reason: Callable[[Excluded], str]) -> Iterator[str]:
    plan = board.plan
    yield from (f"{headline}: {sentence}" for headline, sentence in board.caveats())
    yield (
        f"{count(board.matches, 'match')}, {count(board.games, 'game')}, "
        f"{board.stalled:,} stalled. Sandbox: {plan.conditions.sandbox}."
    )
    if any(row.close_to_next for stage in board.stages for row in stage.standings.rows):
        yield f"{CLOSE_MARK} too close to call against the next bot."
    if plan.finals and board.final and board.final.matches:
        yield "The finalists are ranked by the final alone, above the rest."
        if fillers := listing(plan.bots[bot].name for bot in plan.finals.fillers):
            yield f"Its tables were filled by {fillers}, unranked there."
    if plan.baseline is not None:
        yield f"Ratings and ranges are measured from {plan.format.baseline}, at {MEAN_RATING}."
    if board.since:
        yield from _about_changes(board, board.since)
    if plan.scoring == "loser":
        yield "Ratings count only who came last."
    for name, times in plan.redone.items():
        yield f"The organiser had the matches of {name} played again ({count(times, 'time')})."
    if board.reasons_told:
        if failed := len(plan.kept) + len(plan.excluded):
            yield f"The warnings above tell of {count(failed, 'submission')} that did not play."
        return
    for name, kept in plan.kept.items():
        yield f"Kept from run {kept.run}: {name}, whose new version failed: {reason(kept.refused)}"
    for left in plan.excluded:
        if not left.failure.has(Code.SENT_NOTHING):
            yield f"Left out: {left.name}: {reason(left)}"
    if silent := sum(left.failure.has(Code.SENT_NOTHING) for left in plan.excluded):
        yield f"{count(silent, 'entrant')} sent nothing."


def _about_changes(board: Leaderboard, since: Leaderboard) -> Iterator[str]:
    unfinished = "" if since.complete else ", which is partial"
    yield f"Rating gained and ranks moved up are since run {since.run}{unfinished}."
    if board.plan.baseline is None or board.plan.format.baseline != since.plan.format.baseline:
        yield "Without one `baseline` in both runs, a rating also moves when the field does."
    names = {bot.name for bot in board.plan.bots}
    if gone := listing(sorted(bot.name for bot in since.plan.bots if bot.name not in names)):
        yield f"No longer ranked: {gone}."


def as_markdown(board: Leaderboard) -> str:
    """It is for publishing, so it quotes nothing that a bot wrote."""

    def reason(left: Excluded) -> str:
        return left.failure.public

    *others, last = tables(board)
    if board.with_excluded:
        left_out = last.rows[len(board.standings.rows) :]
        for row, left in zip(left_out, board.plan.excluded, strict=True):
            row["Reason"] = reason(left)
    notes = (f"{markdown_safe(note)}\n" for note in footnotes(board, reason))
    return "\n".join([*map(_markdown_table, [*others, last]), *notes])


def _markdown_table(table: TextTable) -> str:
    headings = table.headings
    rule = [":--" if heading in ("Bot", "Reason") else "--:" for heading in headings]
    rows = [[markdown_safe(row.get(heading, "")) for heading in headings] for row in table.rows]
    lines = "".join(f"| {' | '.join(cells)} |\n" for cells in (headings, rule, *rows))
    return f"### {table.stage}\n\n{lines}" if table.stage else lines


def markdown_safe(text: str) -> str:
    entities = one_line(text).strip().replace("&", "&amp;").replace("<", "&lt;")
    return re.sub(r"[\\|`*_\[\]~$]", r"\\\g<0>", entities.replace(">", "&gt;"))
