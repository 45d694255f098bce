"""Results, on standard output."""

import json
import sys
from collections.abc import Iterable

from rich.console import Console

from referee.cli.options import BoardFormat
from referee.report.leaderboard.board import Leaderboard
from referee.report.leaderboard.board_data import as_csv, as_data
from referee.report.leaderboard.board_text import as_markdown
from referee.report.leaderboard.details import BotDetails
from referee.report.leaderboard.details_data import detailed_csv, detailed_data
from referee.report.leaderboard.details_tables import markdown_details, terminal_details
from referee.report.leaderboard.terminal import leaderboard_table


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2))


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(line)
    sys.stdout.flush()  # here, where a closed pipe is handled


def print_leaderboard(board: Leaderboard, format: BoardFormat) -> None:
    if format is BoardFormat.table:
        console = Console()
        console.print(leaderboard_table(board, console.width))
    elif format is BoardFormat.json:
        print_json(as_data(board))
    else:
        print((as_csv if format is BoardFormat.csv else as_markdown)(board), end="", flush=True)


def print_details(board: Leaderboard, details: list[BotDetails], format: BoardFormat) -> None:
    if format is BoardFormat.table:
        console = Console()
        console.print(leaderboard_table(board, console.width), terminal_details(board, details))
    elif format is BoardFormat.json:
        print_json(detailed_data(board, details))
    elif format is BoardFormat.csv:
        print(detailed_csv(board, details), end="", flush=True)
    else:
        print(as_markdown(board) + markdown_details(board, details), end="", flush=True)
