"""`referee review`."""

from typing import Annotated

import typer

from referee.cli import options
from referee.cli.options import ReportFormat
from referee.cli.reader import open_results
from referee.text import one_line


def review(
    folder: options.ResultsFolder,
    bot: Annotated[
        str, typer.Option("--bot", metavar="NAME", help="As the leaderboard or `games` names it.")
    ],
    format: Annotated[
        ReportFormat, typer.Option("--format", help="How to print the findings.")
    ] = ReportFormat.table,
    run: options.Run = None,
) -> None:
    """Name the habits that cost a bot most, and the moves that show them.

    DIR may also be the --out folder of `compare` or `match`. About 500 games make a good review.
    """
    from referee.cli.output import print_json, print_lines
    from referee.report.review.findings import describe_review, review_bot, review_data

    with open_results(folder, run) as results:
        found = review_bot(results, bot)
        if format is ReportFormat.json:
            print_json(review_data(found, results))
        else:
            print_lines(map(one_line, describe_review(found, results)))
