"""The command that gives games to other programs."""

import sys
from typing import Annotated

import typer

from referee.cli import options
from referee.cli.reader import open_results


def export(
    folder: options.ResultsFolder,
    bot: options.OnlyBot = None,
    private: Annotated[
        bool,
        typer.Option("--private", help="Add notes and logs: with --bot, only that bot's own."),
    ] = False,
    times: Annotated[bool, typer.Option("--times", help="Add each decision's time.")] = False,
    decisions: Annotated[
        bool,
        typer.Option(
            "--decisions",
            help="Print a line for each decision instead: the request, the move and the place.",
        ),
    ] = False,
    run: options.Run = None,
) -> None:
    """Print every game's record as a line of JSON."""
    from referee.report.decisions import decision_lines
    from referee.report.export import export_lines

    lines = decision_lines if decisions else export_lines
    # One bot's private games are for its author.
    with open_results(folder, run, public=not private or bot is not None) as results:
        bot = bot and results.name_of(bot)
        sys.stdout.buffer.writelines(lines(results, bot, times=times, private=private))
        sys.stdout.flush()
