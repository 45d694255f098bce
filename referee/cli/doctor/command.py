"""The command that shows what this machine can do."""

from typing import Annotated, get_args

import typer

from referee.cli import options
from referee.cli.options import ReportFormat


def doctor(
    sandbox: Annotated[
        options.SandboxChoice | None,
        typer.Option(metavar="NAME", help="Only this one: bubblewrap, landlock, docker or none."),
    ] = None,
    languages: Annotated[
        bool, typer.Option("--languages", help="Only list the languages, and probe nothing.")
    ] = False,
    format: Annotated[ReportFormat, typer.Option(help="How to print the findings.")] = (
        ReportFormat.table
    ),
) -> None:
    """Print what each sandbox guarantees on this machine, and which languages can play."""
    from rich.console import Console

    from referee.cli.console import ConsoleDisplay
    from referee.cli.doctor.examine import examine
    from referee.cli.doctor.findings import findings_data, findings_table
    from referee.cli.doctor.languages import languages_data, languages_table, survey
    from referee.cli.output import print_json
    from referee.sandbox.choose import choose_sandbox
    from referee.sandbox.guarantees import GUARANTEES
    from referee.sandbox.limits import SandboxName

    if languages:
        if format is ReportFormat.json:
            print_json(languages_data(survey()))
        else:
            Console().print(languages_table(survey()))
        return

    display = ConsoleDisplay()
    only = choose_sandbox(display.warn) if sandbox == "auto" else sandbox
    names = [name for name in get_args(SandboxName) if only in (None, name)]
    with display.progress("Probing", len(names) * len(GUARANTEES), "guarantee") as advance:
        examined = [examine(name, advance) for name in names]
    if format is ReportFormat.json:
        print_json(findings_data(examined, survey()))
    else:
        Console().print(findings_table(examined), "", languages_table(survey()), sep="\n")
    usable = [
        each for each in examined if not each.unavailable and (only or each.sandbox != "none")
    ]
    if not usable or any(findings.failed for findings in examined):
        raise typer.Exit(1)
