"""The leaderboard in a terminal. Strangers' text goes in as Text, so it is never markup."""

from rich import box
from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from referee.report.leaderboard.board import Leaderboard
from referee.report.leaderboard.board_text import HEADINGS, TextTable, footnotes, tables
from referee.text import one_line


def bare_table(title: str | None = None) -> Table:
    return Table(
        title=Text(one_line(title), style="bold") if title else None,
        title_justify="left",
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
    )


def leaderboard_table(board: Leaderboard, width: int) -> RenderableType:
    marks = [f"run {board.run} of {board.runs}"] * board.earlier + ["partial"] * (
        not board.complete
    )
    parts: list[RenderableType] = []
    for text in tables(board):
        title = ": ".join(filter(None, (board.title, text.stage.lower())))
        parts += _table(text, f"{title} ({', '.join(marks)})" if marks else title, width), Text()
    notes = footnotes(board, lambda left: left.summary)
    return Group(*parts, *(Text(one_line(note)) for note in notes))


def _table(text: TextTable, title: str, width: int) -> Table:
    table, headings = bare_table(title), _fitting(text, width)
    for heading in headings:
        if heading in ("Bot", "Alias"):
            table.add_column(heading, overflow="fold")
        else:
            table.add_column(heading, justify="left" if heading == "#" else "right", no_wrap=True)
    rank_width = max((len(row["#"]) for row in text.rows), default=0)
    for row in text.rows:
        cells = {heading: Text(row.get(heading, "")) for heading in headings}
        cells["#"] = Text(row["#"].rjust(rank_width))  # Rich would trim the room for a mark
        cells["Bot"].stylize("bold")
        cells["Rating"].stylize("bold cyan")
        cells["Faults"].stylize("red" if cells["Faults"].plain[:1] in set("123456789") else "dim")
        table.add_row(*cells.values())
    return table


def _fitting(text: TextTable, width: int) -> list[str]:
    """Where added columns would break up the names, the rates make way for them."""
    widths = {
        heading: 2 + max(map(cell_len, [heading, *(row.get(heading, "") for row in text.rows)]))
        for heading in text.headings
    }
    for rate in ("Paskahousu", "Win", "Score") if len(widths) > len(HEADINGS) else ():
        if sum(widths.values()) > width:
            del widths[rate]
    return list(widths)
