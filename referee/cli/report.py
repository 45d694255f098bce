"""Commands that show results as pages, or one game as a story."""

from pathlib import Path
from typing import Annotated

import typer

from referee.cli import options
from referee.cli.reader import open_results
from referee.errors import UsageError
from referee.text import count

DEFAULT_REPLAYS = 200


def report(
    folder: options.ResultsFolder,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            help="Where to write it. Default: DIR/report, or DIR/report-run-N for an earlier run.",
        ),
    ] = None,
    since: Annotated[
        int | None,
        typer.Option(metavar="RUN", help="Show changes since this run. Default: the one before."),
    ] = None,
    private: Annotated[
        bool, typer.Option("--private", help="Add the bots' notes, logs and paths.")
    ] = False,
    reveal_seed: Annotated[
        bool,
        typer.Option(
            "--reveal-seed",
            help="Add the seed, and a bundle to audit. Only once entries are closed!",
        ),
    ] = False,
    replays: Annotated[
        int,
        typer.Option(
            min=0, metavar="N", help="Games to replay; more if every bot and fault needs it."
        ),
    ] = DEFAULT_REPLAYS,
    run: options.Run = None,
) -> None:
    """Write a website with the leaderboard, a page per bot and replays."""
    from referee.cli.console import ConsoleDisplay
    from referee.report.site.build import write_report
    from referee.tournament.seeds import note_revealed

    display = ConsoleDisplay()
    with open_results(folder, run, public=not private) as results:
        written = write_report(
            results,
            replays=replays,
            private=private,
            reveal_seed=reveal_seed,
            since=since,
            out=out,
            warn=display.warn,
        )
    display.say(f"Figures from {count(written.games, 'game')}; replays of {written.replays:,}.")
    if private:
        display.warn("This report holds every bot's notes and logs. Do not publish it.")
    if reveal_seed:
        note_revealed(folder, results.plan.conditions, display)
        display.warn("This report holds the seed, which gives away the deals of any later run.")
    print(written.index)


def replay(
    folder: options.ResultsFolder,
    game: options.GameId,
    seat: Annotated[
        int | None, typer.Option(metavar="N", help="Show only what this seat knew.")
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write it as one page for a browser.")
    ] = None,
    private: Annotated[
        bool, typer.Option("--private", help="Add notes and logs to the page.")
    ] = False,
    run: options.Run = None,
) -> None:
    """Show one game, move by move."""
    from referee.cli.output import print_lines
    from referee.report.narration import tell_game
    from referee.report.site.build import write_replay

    if private and html is None:
        raise UsageError("--private goes with --html. In the terminal, notes are always shown.")
    with open_results(folder, run, public=html is not None and not private) as results:
        stored = results.find_game(game)
        if seat is not None:
            stored.check_seat(seat)
        if html is None:
            print_lines(tell_game(stored, results.plan.conditions.rules, seat))
        else:
            write_replay(results, stored, html, seat=seat, private=private)
            print(html)
