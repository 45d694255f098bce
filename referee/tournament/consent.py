"""Whose code may run where no sandbox works: a sample's, and what the user has vouched for.

The list is in the user's own settings, since a mark in a bot's folder could be a stranger's.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec
import platformdirs

from referee.bots.building.cache import write_whole
from referee.errors import HostError, UsageError
from referee.sandbox.choose import lacks_sandbox
from referee.text import one_line
from referee.tournament.config.settings import Config
from referee.tournament.contest import Machines

Ask = Callable[[str], bool]


def with_consent(machines: Machines, config: Config, ask: Ask | None) -> Machines:
    """Unconfined and asking first, if the sandbox was left to the referee and none works."""
    if machines.sandbox not in (None, "auto") or not lacks_sandbox(
        machines.sandbox or config.sandbox
    ):
        return machines

    def permit(bot: Path) -> None:
        if is_trusted(bot):
            return
        risk = (
            f"No sandbox works here, so {one_line(str(bot))} would run with all your rights, "
            "and could read, change or send your files."
        )
        if ask is None or not ask(f"{risk}\nDo you trust it, now and from now on?"):
            said = "It was not run." if ask else risk
            raise UsageError(f"{said} If you trust it, add `--sandbox none`.")
        trust(bot)

    return replace(machines, sandbox="none", permit=permit)


def trust_new_bot(folder: Path) -> None:
    with suppress(HostError):  # a busy machine: then there is a question later
        if lacks_sandbox("auto"):
            trust(folder)


def is_trusted(bot: Path) -> bool:
    """A folder's own files are too, but not the folders in it."""
    trusted = _trusted()
    places = [bot, bot.resolve().parent] if bot.is_file() else [bot]
    return any(_identity(place) in trusted for place in places)


def trust(bot: Path) -> None:
    with suppress(OSError):  # then the question comes again
        write_whole(_file(), msgspec.json.encode([*_trusted(), _identity(bot)]))


def _identity(bot: Path) -> tuple[str, int]:
    """A folder that takes the place of another has a number of its own. So has a saved file."""
    path = os.path.normcase(bot.resolve()).encode(errors="backslashreplace").decode()
    return path, bot.stat().st_ino if bot.is_dir() else 0


def _trusted() -> list[tuple[str, int]]:
    try:
        return msgspec.json.decode(_file().read_bytes(), type=list[tuple[str, int]])
    except (OSError, msgspec.DecodeError):
        return []


def _file() -> Path:
    return platformdirs.user_config_path("referee", appauthor=False) / "trusted.json"
