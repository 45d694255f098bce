"""What the author's commands share: their options, and the contest that those describe."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.errors import UsageError
from referee.text import did_you_mean, listing, one_line

if TYPE_CHECKING:
    from referee.tournament.config.settings import Config
    from referee.tournament.contest import Contest

A_BOT = "A folder, a source file, an executable, an archive or sample:NAME."

ConfigPath = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", help="Use this contest's rules, limits and sandbox."),
]
Rules = Annotated[
    str | None,
    typer.Option("--rules", metavar="NAME", help="contest (the default), standard or finnish."),
]
Fetch = Annotated[
    bool,
    typer.Option("--fetch-dependencies", help="Fetch the packages that the bot's own files list."),
]
RandomSeed = Annotated[
    str | None, typer.Option("--seed", metavar="TEXT", help="Decides the deals. Default: random.")
]


def settings(path: Path | None, rules: str | None = None, *, bots: bool = False) -> "Config":
    """With `bots`, those of the config are its entrants."""
    from referee.tournament.config.settings import default_config, load_config
    from referee.valepaska.game.rules import PRESETS

    config = load_config(path, need_bots=bots, whole_field=False) if path else default_config()
    if rules is None:
        return config
    if (name := rules.strip().lower()) not in PRESETS:
        raise UsageError(
            f"--rules: expected {listing(PRESETS, 'or')}, not '{one_line(rules)}'."
            + did_you_mean(name, PRESETS)
        )
    return replace(config, rules=PRESETS[name])


def open_contest(
    config: "Config",
    sandbox: str | None,
    fetch: bool,
    *,
    workers: int | None = None,
    in_process: bool = True,
) -> "Contest":
    from msgspec import structs

    from referee.cli.console import ConsoleDisplay
    from referee.cli.interrupts import interrupt_on_termination
    from referee.tournament.consent import with_consent
    from referee.tournament.contest import Contest, Machines

    interrupt_on_termination()
    if fetch:
        config = replace(config, packages=structs.replace(config.packages, fetch=True))
    machines = Machines(sandbox and str(sandbox), workers, in_process=in_process)
    ask = _ask if sys.stdin and sys.stdin.isatty() else None
    return Contest(config, with_consent(machines, config, ask), ConsoleDisplay())


def _ask(question: str) -> bool:
    print(question, "[y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
