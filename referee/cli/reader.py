"""Commands for listing results. They work during a run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.cli import options
from referee.cli.options import BoardFormat
from referee.errors import UsageError

if TYPE_CHECKING:
    from referee.results.results import Results


@contextmanager
def open_results(folder: Path, run: int | None, *, public: bool = False) -> Iterator["Results"]:
    """With real names, unless they are for the `public`."""
    from referee.results.results import Results
    from referee.results.store.reader import Store

    with Store(folder) as store:
        yield Results(store, run).named(public=public)


def leaderboard(
    folder: options.ResultsFolder,
    format: options.Format = BoardFormat.table,
    players: Annotated[
        int | None, typer.Option(metavar="N", help="Only the tables of this size.")
    ] = None,
    details: Annotated[
        bool, typer.Option("--details", help="Add lies, challenges, places, times and faults.")
    ] = False,
    since: Annotated[
        int | None,
        typer.Option(metavar="RUN", help="Add the changes of rank and rating since this run."),
    ] = None,
    with_excluded: Annotated[
        bool, typer.Option("--with-excluded", help="Add a row and a reason for each bot left out.")
    ] = False,
    run: options.Run = None,
) -> None:
    """Print the standings."""
    from referee.cli.output import print_details, print_leaderboard
    from referee.report.leaderboard.board import Leaderboard
    from referee.report.leaderboard.details import gather_details

    with open_results(folder, run, public=format is BoardFormat.markdown) as results:
        board = replace(Leaderboard.read(results, players, since), with_excluded=with_excluded)
        if details:
            print_details(board, gather_details(results, players), format)
        else:
            print_leaderboard(board, format)


def runs(folder: options.ResultsFolder) -> None:
    """List a folder's runs: one for each change of field or settings."""
    from referee.cli.output import print_lines
    from referee.report.listings import list_runs

    with open_results(folder, None) as results:
        print_lines(list_runs(results.store))


def games(
    folder: options.ResultsFolder,
    bot: options.OnlyBot = None,
    faults: Annotated[
        bool, typer.Option("--faults", help="Only games with faults, and each fault in full.")
    ] = False,
    lost: Annotated[
        bool, typer.Option("--lost", help="Only games in which --bot came last.")
    ] = False,
    run: options.Run = None,
) -> None:
    """List games, with their ids and finishing orders."""
    from referee.cli.output import print_lines
    from referee.report.listings import list_faults, list_games

    if lost and bot is None:
        raise UsageError("--lost needs --bot NAME, to say whose losses to list.")
    with open_results(folder, run) as results:
        bot = bot and results.name_of(bot)
        print_lines(list_faults(results, bot) if faults else list_games(results, bot, lost))
