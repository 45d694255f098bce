"""Commands for running a tournament."""

import sys
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated

import typer

from referee.cli import options
from referee.cli.options import BoardFormat
from referee.cli.reader import open_results
from referee.errors import UsageError
from referee.sandbox.systems import system

if TYPE_CHECKING:
    from referee.tournament.config.settings import Config
    from referee.tournament.contest import Machines
    from referee.tournament.run import RunOptions

_HOW_TO_RESUME = "Finished matches are stored. Run the same command again to resume."


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put it.")],
) -> None:
    """Write a small tournament that runs as it is."""
    from referee.tournament.first_files import write_starter

    config = write_starter(folder)
    print(f"Wrote {config} and a bot to start from. Now run:\n")
    print(f"  referee tournament {system.quote(config)}")


def tournament(
    config_path: Annotated[
        Path, typer.Argument(metavar="CONFIG", help="The tournament's YAML file.")
    ],
    out: options.Out = None,
    workers: options.Workers = None,
    sandbox: options.Sandbox = None,
    format: options.Format = BoardFormat.table,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how each entry would run, and stop.")
    ] = False,
    time_limit: Annotated[
        str | None,
        typer.Option("--for", metavar="DURATION", help="Stop playing after this long, as in 8h."),
    ] = None,
    redo: Annotated[
        list[str] | None,
        typer.Option(metavar="BOT", help="Play this bot's matches again, on the record."),
    ] = None,
    new_seed: Annotated[
        bool, typer.Option("--new-seed", help="Draw another seed, and play all matches on it.")
    ] = False,
    appeal: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOT", help="After the final, rate this mended bot and move no other."
        ),
    ] = None,
    reopen: Annotated[
        bool, typer.Option("--reopen", help="After the final, play on as a new run.")
    ] = False,
    scheduler: options.Scheduler = None,
) -> None:
    """Play what is not yet played, then print the leaderboard."""
    started = monotonic()
    from referee.parsing.quantities import parse_duration
    from referee.tournament.config.settings import load_config
    from referee.tournament.contest import Machines
    from referee.tournament.run import RunOptions

    try:
        seconds = float("inf") if time_limit is None else parse_duration(time_limit) / 1000
    except ValueError as error:
        raise UsageError(f"--for: {error}") from None
    if workers and scheduler:
        raise UsageError("--workers is for this machine. A cluster plays on all of its workers.")
    config = load_config(config_path, whole_field=not appeal)
    machines = Machines(sandbox and sandbox.value, workers, scheduler)
    chosen = RunOptions(redo or (), started + seconds, new_seed, appeal or (), reopen)
    folder = out or Path("results", config_path.stem)
    (_show_plan if dry_run else _play)(config, folder, machines, chosen, format)


def _play(
    config: "Config", folder: Path, machines: "Machines", chosen: "RunOptions", format: BoardFormat
) -> None:
    from referee.cli.console import ConsoleDisplay
    from referee.cli.interrupts import GentleStop, interrupt_on_termination
    from referee.cli.output import print_leaderboard
    from referee.report.leaderboard.board import Leaderboard
    from referee.results.results import Results
    from referee.results.store.writer import WritableStore
    from referee.tournament.contest import Contest
    from referee.tournament.fairplay.findings import closing_line
    from referee.tournament.history import History
    from referee.tournament.people.real_names import real_names_in_errors
    from referee.tournament.run import run_tournament

    display, stop = ConsoleDisplay(), GentleStop()
    interrupt_on_termination()
    try:
        with WritableStore(folder, display.warn) as store:
            contest = Contest(config, machines, display, store, History(store)).enrolled()
            with real_names_in_errors(course := contest.config.course):
                run_tournament(contest, store, chosen.by_keys(course), stop)
            results = Results(store).named(public=format is BoardFormat.markdown)
            board = Leaderboard.read(results)
            digest = results.digest()
    except KeyboardInterrupt:
        display.say(f"Stopped. {_HOW_TO_RESUME}")
        raise typer.Exit(130) from None

    display.say("")
    print_leaderboard(replace(board, reasons_told=format is BoardFormat.table), format)
    display.say("")
    where = system.quote(folder)
    if not board.complete:
        display.say(f"{'Stopped' if stop.requested else 'Time is up'}. {_HOW_TO_RESUME}")
    else:
        display.say(f"Results digest: {digest}")
    if any(row.faults for stage in board.stages for row in stage.standings.rows):
        display.say(f"To see the faults: referee games {where} --faults")
    display.say(f"For a report with replays: referee report {where}")
    if stop.requested:
        raise typer.Exit(130)
    # Last, since it reads strangers' sources, and the leaderboard must not wait for that.
    sys.stdout.flush()
    with open_results(folder, results.run) as played:
        if suspicion := closing_line(played, folder):
            display.say(suspicion)


def _show_plan(
    config: "Config", folder: Path, machines: "Machines", chosen: "RunOptions", format: BoardFormat
) -> None:
    from contextlib import nullcontext

    from referee.cli.console import ConsoleDisplay
    from referee.cli.output import print_json, print_lines
    from referee.results.people import renamed
    from referee.results.store.database import FILE_NAME
    from referee.results.store.reader import Store
    from referee.text import one_line
    from referee.tournament.contest import Contest
    from referee.tournament.cost import Forecast
    from referee.tournament.history import History
    from referee.tournament.people.real_names import real_names_in_errors
    from referee.tournament.plan_summary import (
        describe_field,
        plan_data,
        suggest_precision,
        summary,
    )
    from referee.tournament.run import preview, unplayed

    with Store(folder) if (folder / FILE_NAME).exists() else nullcontext() as store:
        history = History(store)
        contest = Contest(config, machines, ConsoleDisplay(), history=history, dry_run=True)
        contest = contest.enrolled()
        with real_names_in_errors(course := contest.config.course):
            plan, workers = preview(contest, store, chosen.by_keys(course))
    names = course.names(public=False)
    plan, latest = renamed(plan, names), history.latest and renamed(history.latest, names)
    missing = unplayed(plan, history.played)
    if format is BoardFormat.json:
        print_json(plan_data(plan, missing))
        return
    closing = "This was a dry run: nothing was built, qualified or played."
    cost = [Forecast(plan, missing, workers).range()] if missing else []
    lines = [
        *summary(plan, missing, latest),
        *cost,
        *suggest_precision(plan, missing),
        "",
        *describe_field(plan),
        "",
        closing,
    ]
    print_lines(map(one_line, lines))


COMMANDS = (init, tournament)
