"""The command that shows and frees the build cache."""

from typing import Annotated

import typer

from referee.cli.options import ReportFormat


def cache(
    prune: Annotated[
        bool, typer.Option("--prune", help="Remove all that no running command uses.")
    ] = False,
    format: Annotated[ReportFormat, typer.Option(help="How to print the sizes.")] = (
        ReportFormat.table
    ),
) -> None:
    """Show what builds, sources, packages and built images take."""
    from dataclasses import asdict

    from rich.console import Console

    from referee import text
    from referee.bots.building.cache import cache_folder, disk_errors
    from referee.bots.building.pruning import survey
    from referee.cli.output import print_json, print_lines
    from referee.report.leaderboard.terminal import bare_table

    folder = cache_folder()
    with disk_errors():
        shelves = survey(folder, prune=prune)
    if format is ReportFormat.json:
        print_json({"folder": str(folder), "contents": [asdict(shelf) for shelf in shelves]})
        return
    table = bare_table()
    table.add_column("Kind")
    for heading in ("Count", "In use", "Size"):
        table.add_column(heading, justify="right")
    for shelf in shelves:
        table.add_row(shelf.name, f"{shelf.count:,}", f"{shelf.in_use:,}", text.size(shelf.size))
    print_lines([f"The cache is {text.one_line(str(folder))}."])
    Console().print(table)
    if any(shelf.name == "images" and shelf.count for shelf in shelves):
        print_lines(["An image's size includes its base, which others may share."])
    if prune:
        print_lines([f"Freed {text.size(sum(shelf.freed for shelf in shelves))}."])
    elif any(shelf.count > shelf.in_use for shelf in shelves):
        print_lines(["`referee cache --prune` removes what is not in use."])
