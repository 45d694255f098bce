"""The commands. Each imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Callable
from itertools import chain
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from referee import __version__
from referee.cli import arena, audit, author, folders, measure, organiser, reader, report
from referee.cli.cache import cache
from referee.cli.doctor.command import doctor
from referee.cli.export import export
from referee.cli.fairplay import fairplay
from referee.cli.new_bot import new_bot
from referee.cli.review import review
from referee.errors import RefereeError, UsageError
from referee.sandbox.systems import system
from referee.text import printable

# Help explains the commands of the first two groups, and only names the rest, to stay short.
_GROUPS: dict[str, tuple[Callable[..., None], ...]] = {
    "Run a tournament": (*organiser.COMMANDS, reader.leaderboard, report.report, doctor),
    "Write a bot": (new_bot, author.check, measure.match, measure.compare),
    "Improve a bot": (review, measure.tune, author.play, author.rerun, author.schema),
    "Run a season": (*folders.COMMANDS, cache),
    "Run an arena": arena.COMMANDS,
    "Read results": (reader.games, report.replay, export, reader.runs),
    "Audit results": (fairplay, *audit.COMMANDS),
}


class _ShortHelp(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        others = []
        for number, (title, commands) in enumerate(_GROUPS.items()):
            names = [command.__name__.replace("_", "-") for command in commands]
            if number < 2:
                with formatter.section(title):
                    formatter.write_dl([(name, self.commands[name].short_help) for name in names])
            else:
                others.append((title, ", ".join(names)))
        with formatter.section("More, each with its own --help"):
            formatter.write_dl(others)


app = typer.Typer(
    cls=_ShortHelp,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # loading rich would double the time of `--help`
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in chain.from_iterable(_GROUPS.values()):
    app.command(short_help=(command.__doc__ or "").splitlines()[0])(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"referee {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """A tournament referee for Valepaska bots written in any language."""


def main() -> None:
    # The ratings' matrices are small, and a pool of threads would only take cores from bots.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Most of a command's objects are its modules', and looking for garbage among them finds none.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    system.use_utf8_output()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="referee")
    except KeyboardInterrupt:
        sys.exit(130)
    except MemoryError:
        sys.exit("error: The referee ran out of memory. A smaller plan takes less: lower `rounds`.")
    except (RefereeError, OSError) as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
