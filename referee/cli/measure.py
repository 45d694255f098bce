"""Commands for watching and measuring a bot."""

import math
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
from referee.sandbox.systems import system
from referee.text import one_line

_Field = Annotated[
    Path | None,
    typer.Option(
        "--config", metavar="FILE", help="Use this contest's settings, and play its bots."
    ),
]
_Against = Annotated[
    list[str] | None,
    typer.Option(
        "--against",
        metavar="BOT",
        help="An opponent, in place of the config's or the samples. May be repeated.",
    ),
]
_MaxGames = Annotated[
    int,
    typer.Option("--max-games", min=10, max=10_000_000, metavar="N", help="The most games in all."),
]
_Seed = Annotated[
    str | None,
    typer.Option(
        "--seed", metavar="TEXT", help="Decides tables and deals. Default: the config's, or 0."
    ),
]
_Out = Annotated[
    Path | None,
    typer.Option(
        "--out", metavar="DIR", help="Keep the games, for `review`, `games`, `replay` and `rerun`."
    ),
]
_Format = Annotated[ReportFormat, typer.Option("--format", help="How to print the result.")]


def match(
    bots: Annotated[
        list[str], typer.Argument(metavar="BOT BOT BOT...", help="Three to five, by seat.")
    ],
    games: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="How many to play.")] = 1,
    seed: RandomSeed = None,
    log: Annotated[
        bool, typer.Option("--log", help="Show the bots' standard error as it comes.")
    ] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a page for a browser.")
    ] = None,
    rotate: Annotated[
        bool, typer.Option("--rotate", help="Share the games among all orders round the table.")
    ] = False,
    quiet: Annotated[bool, typer.Option("--quiet", help="Print only the scores.")] = False,
    out: _Out = None,
    config: ConfigPath = None,
    rules: Rules = None,
    sandbox: options.Sandbox = None,
    fetch: Fetch = False,
    format: _Format = ReportFormat.table,
) -> None:
    """Play bots at one table, and tell the game move by move."""
    import secrets

    from referee.authoring.table_scores import describe_scores
    from referee.authoring.watch import WatchedMatch
    from referee.cli.output import print_json, print_lines
    from referee.report.site.build import write_games

    if html:
        _check_page(html)
    seed = one_line(seed or secrets.token_hex(4))
    contest = open_contest(settings(config, rules), sandbox, fetch)
    display, as_json = contest.display, format is ReportFormat.json
    watched = WatchedMatch(bots, seed, contest, out)
    display.say(f"To play these deals again: --seed {system.quote(seed)}")
    watched.play(games, rotate=rotate, log=log, quiet=quiet or as_json)
    for name, reproduction in watched.reproductions.items():
        display.say("\n".join(reproduction.describe(name)))
    if as_json:
        print_json(watched.data())
    else:
        print_lines(
            map(one_line, describe_scores([bot.name for bot in watched.bots], watched.games))
        )
    if html:
        write_games(html, "Match", contest.config.rules, watched.games, watched.logs)
        display.say(f"Wrote {html}.")
    if out:
        display.say(_next_steps(out, watched.bots[0].name))


def _next_steps(out: Path, bot: str) -> str:
    review = f"referee review {system.quote(out)} --bot {system.quote(bot)}"
    return (
        f"To list the games: referee games {system.quote(out)}\n"
        f"To see what costs {bot} games: {review}"
    )


def _check_page(path: Path) -> None:
    """Before the games. A forgotten FILE must not let the page take the place of a bot."""
    shown = one_line(str(path))
    if not path.parent.is_dir():
        raise UsageError(f"--html: there is no folder for {shown}.")
    if path.is_dir() or (path.is_file() and path.suffix.lower() not in (".html", ".htm")):
        raise UsageError(f"--html: {shown} exists, and is not a page. Name one such as game.html.")


def compare(
    a: Annotated[str, typer.Argument(metavar="A", help=A_BOT)],
    b: Annotated[str, typer.Argument(metavar="B", help="The bot to measure it against.")],
    against: _Against = None,
    config: _Field = None,
    rules: Rules = None,
    max_games: _MaxGames = 10_000,
    margin: Annotated[
        float,
        typer.Option(min=0, max=1, metavar="X", help="Stop once the difference is surely smaller."),
    ] = 0.02,
    seed: _Seed = None,
    out: _Out = None,
    workers: options.Workers = None,
    sandbox: options.Sandbox = None,
    fetch: Fetch = False,
    format: _Format = ReportFormat.table,
) -> None:
    """Find out whether A is better than B, on the same deals and opponents."""
    from referee.authoring.compare.compare import Comparison
    from referee.authoring.compare.stored import check_folder
    from referee.authoring.compare.verdict import describe_verdict, verdict_data
    from referee.cli.output import print_json, print_lines

    if math.isnan(margin):
        raise UsageError("--margin: expected a number from 0 to 1.")
    if out:
        check_folder(out, [a, b, *(against or ())])
    chosen = settings(config, rules, bots=not against)
    seed = one_line(seed or chosen.seed or "0")
    interrupted = False
    contest = open_contest(chosen, sandbox, fetch, workers=workers, in_process=False)
    comparison = Comparison(contest.read(a), contest.read(b), seed, margin, max_games)
    try:
        comparison.run(contest, against or (), out)
    except KeyboardInterrupt:
        interrupted = True
    if format is ReportFormat.json:
        print_json(verdict_data(comparison, interrupted))
    else:
        print_lines(map(one_line, describe_verdict(comparison, interrupted)))
    if out and comparison.games:
        contest.display.say(_next_steps(out, comparison.sides[0].bot.name))
    elif comparison.games:
        contest.display.say("To see what costs A games, add --out DIR, and run `referee review`.")
    if interrupted:
        raise typer.Exit(130)


def tune(
    bot: Annotated[str, typer.Argument(metavar="BOT", help=A_BOT)],
    param: Annotated[
        list[str],
        typer.Option(
            metavar="NAME=A,B,...",
            help="Values to pass as `--NAME A`. May be repeated, up to 256 combinations.",
        ),
    ],
    against: _Against = None,
    config: _Field = None,
    rules: Rules = None,
    max_games: _MaxGames = 20_000,
    seed: _Seed = None,
    workers: options.Workers = None,
    sandbox: options.Sandbox = None,
    fetch: Fetch = False,
    format: _Format = ReportFormat.table,
) -> None:
    """Find the best arguments for a bot, and confirm their gain on fresh deals."""
    from referee.authoring.tune.outcome import describe_tuning, tuning_data, tuning_warnings
    from referee.authoring.tune.tune import Tuning, check_budget
    from referee.authoring.tune.variants import read_params
    from referee.cli.output import print_json, print_lines

    params = read_params(param)
    check_budget(params, max_games)
    chosen = settings(config, rules, bots=not against)
    seed = one_line(seed or chosen.seed or "0")
    interrupted = False
    contest = open_contest(chosen, sandbox, fetch, workers=workers, in_process=False)
    tuning = Tuning(contest.read(bot), params, seed, max_games)
    try:
        tuning.run(contest, against or ())
    except KeyboardInterrupt:
        interrupted = True
    for warning in tuning_warnings(tuning):
        contest.display.warn(warning)
    if format is ReportFormat.json:
        print_json(tuning_data(tuning, interrupted))
    else:
        print_lines(map(one_line, describe_tuning(tuning, interrupted)))
    if interrupted:
        raise typer.Exit(130)
