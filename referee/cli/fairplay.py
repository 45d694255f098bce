"""The command that looks for teams and copies."""

from typing import Annotated

import typer

from referee.cli import options
from referee.cli.options import ReportFormat
from referee.cli.reader import open_results


def fairplay(
    folder: options.ResultsFolder,
    format: Annotated[
        ReportFormat, typer.Option("--format", help="How to print the findings.")
    ] = ReportFormat.table,
    run: options.Run = None,
) -> None:
    """Look for teams and copied sources. For the organiser's eyes only."""
    from referee.cli.output import print_json, print_lines
    from referee.tournament.fairplay.findings import as_data, as_lines, examine

    with open_results(folder, run) as results:
        findings = examine(results)
    if format is ReportFormat.json:
        print_json(as_data(findings))
    else:
        print_lines(as_lines(findings, folder))
