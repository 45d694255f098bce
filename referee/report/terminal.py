"""The leaderboard in a terminal. Strangers' text goes in as Text, so it is never markup."""

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from referee.report.leaderboard import HEADINGS, Leaderboard
from referee.text import one_line


def plain_table(title: str | None = None) -> Table:
    return Table(
        title=Text(one_line(title), style="bold") if title else None,
        title_justify="left",
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
    )


def leaderboard_table(board: Leaderboard) -> RenderableType:
    table = plain_table(board.title + ("" if board.complete else " (partial)"))
    for heading in HEADINGS:
        if heading == "Bot":
            table.add_column(heading, overflow="fold")
        else:
            table.add_column(heading, justify="right", no_wrap=True)
    for row in board.standings.rows:
        cells = dict(zip(HEADINGS, map(Text, board.cells(row)), strict=True))
        cells["#"] = Text(cells["#"].plain.replace(" ", "\N{NO-BREAK SPACE}"))  # or it is trimmed
        cells["Bot"].stylize("bold")
        cells["Rating"].stylize("bold cyan")
        cells["Faults"].stylize("red" if row.faults else "dim")
        table.add_row(*cells.values())
    return Group(table, Text(), *(Text(one_line(note)) for note in board.footnotes()))
