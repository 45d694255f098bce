"""Commands for writing a bot."""

import io
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from referee.cli import options
from referee.cli.author_options import (
    A_BOT,
    ConfigPath,
    Fetch,
    RandomSeed,
    Rules,
    open_contest,
    settings,
)
from referee.cli.options import ReportFormat
from referee.errors import UsageError
from referee.text import one_line


def check(
    bot: Annotated[str, typer.Argument(metavar="BOT", help=A_BOT)],
    log: Annotated[
        bool, typer.Option("--log", help="Show what the bot wrote to standard error.")
    ] = False,
    config: ConfigPath = None,
    rules: Rules = None,
    sandbox: options.Sandbox = None,
    fetch: Fetch = False,
    format: Annotated[
        ReportFormat, typer.Option("--format", help="How to print the checklist.")
    ] = ReportFormat.table,
) -> None:
    """Build and play a bot as the contest would, and name its mistakes."""
    from referee.authoring.check.check import check_argument
    from referee.authoring.check.checklist import check_data, checklist, logs
    from referee.cli.checklist import print_checklist
    from referee.cli.output import print_json, print_lines

    contest = open_contest(settings(config, rules), sandbox, fetch)
    result = check_argument(bot, contest)
    if format is ReportFormat.json:
        if log:
            contest.display.say("\n".join(logs(result)))
        print_json(check_data(result))
    else:
        if log:
            print_lines(logs(result))
        print_checklist(checklist(result))
        if result.reproduction:
            print_lines(["", *result.reproduction.describe(bot)])
        print_lines(["", f"{one_line(bot)} {'passes' if result.passed else 'fails'} the check."])
    if not result.passed:
        raise typer.Exit(1)


def rerun(
    folder: options.ResultsFolder,
    game: options.GameId,
    seat: Annotated[
        int | None,
        typer.Option(metavar="N", help="Whose input, counting from 0. Default: who made --move."),
    ] = None,
    move: Annotated[
        int | None, typer.Option(metavar="N", help="End at this move, as `replay` numbers it.")
    ] = None,
    bot: Annotated[
        str | None,
        typer.Option("--bot", metavar="BOT", help="The bot to feed. Default: the one that played."),
    ] = None,
    print_input: Annotated[
        bool, typer.Option("--print-input", help="Only print the lines, and run nothing.")
    ] = False,
    config: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Use this config's `languages` and `read_only`."),
    ] = None,
    sandbox: options.Sandbox = None,
    fetch: Fetch = False,
    run: options.Run = None,
) -> None:
    """Feed a bot the lines that a seat got, and show the first reply that differs."""
    from referee.authoring import rerun as rerunning
    from referee.authoring.recording import Recording
    from referee.cli.console import ConsoleDisplay
    from referee.cli.output import print_lines
    from referee.cli.reader import open_results

    with open_results(folder, run) as results:
        recording = Recording(results, results.find_game(game), seat, move)
        if print_input:
            sys.stdout.buffer.writelines(exchange.line for exchange in recording.exchanges)
            sys.stdout.flush()
            if move is not None:
                ConsoleDisplay().say(f"The last request has id {len(recording.exchanges) - 1}.")
            return
        plan = results.plan
        chosen = sandbox or rerunning.sandbox_like(plan.conditions.sandbox, ConsoleDisplay().warn)
        as_stored = replace(settings(config), limits=plan.conditions.limits, packages=plan.packages)
        contest = open_contest(as_stored, chosen, fetch)
        if bot is None:
            contest.permit(folder)
        fed = recording.stored_bot(contest.sources) if bot is None else contest.read(bot)
        response = rerunning.rerun(recording, fed, contest, _echo)
    print_lines(map(one_line, rerunning.describe_response(recording, response)))
    if not response.as_recorded:
        raise typer.Exit(1)


def _echo(text: str) -> None:
    print(text, end="", file=sys.stderr, flush=True)


def play(
    bots: Annotated[
        list[str] | None,
        typer.Argument(metavar="[BOT]...", help="Up to four opponents. Default: three samples."),
    ] = None,
    config: ConfigPath = None,
    rules: Rules = None,
    seed: RandomSeed = None,
    sandbox: options.Sandbox = None,
    fetch: Fetch = False,
) -> None:
    """Sit down at a table yourself, to learn the game."""
    import secrets

    from rich.console import Console

    from referee.authoring.play import play_with_person

    if sys.stdin is None:
        raise UsageError("Standard input is closed, so there is no way to ask for your moves.")
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  (it gives `input` arrow keys and a history)
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    seed = one_line(seed or secrets.token_hex(4))
    try:
        contest = open_contest(settings(config, rules), sandbox, fetch)
        play_with_person(bots or (), seed, contest, Console(soft_wrap=True))
    except KeyboardInterrupt:
        print()
        raise typer.Exit(130) from None


def schema(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="config, bot, request, reply or game.")
    ],
) -> None:
    """Print a JSON Schema."""
    from referee.authoring.schemas import schema_of
    from referee.cli.output import print_json

    print_json(schema_of(name))
