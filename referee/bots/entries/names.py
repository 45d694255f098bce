"""A bot's name from the name of its file. Names go into the names of matches, so they must last."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from referee import text
from referee.bots.entries import paths
from referee.bots.entries.unpacking import archives
from referee.bots.languages.common.files import is_program
from referee.bots.languages.known import Languages
from referee.sandbox.systems import system

# No name has ever kept one of these. Any other ending stays on a file that runs without it.
_ALWAYS_DROPPED = re.compile(r"\.(py|[mc]?js|c|cpp|cc|java|go|rs|zip|jar|sh)$", re.I)
_REGEX_SECONDS = 1


def source_endings(languages: Languages) -> tuple[str, ...]:
    return tuple(ending.lower() for language in languages.values() for ending in language.endings)


def bot_ending(name: str, languages: Languages) -> str:
    """The ending by which a file is a bot or a try at one, such as `.tar.gz` or `.py.txt`."""
    sources = (*source_endings(languages), ".jar", ".sh")
    endings = (*sources, *archives.ENDINGS, ".ipynb", *(f"{ending}.txt" for ending in sources))
    found = (name[-len(end) :] for end in endings if name[-len(end) :].lower() == end)
    return max(found, key=len, default="")


def without_ending(name: str, languages: Languages) -> str:
    return as_name(name.removesuffix(bot_ending(name, languages)) or name)


def name_of(path: Path, languages: Languages, written: str = "", commands: str = "") -> str:
    """From the file's name, or from `written`, which ends with that."""
    name = written or path.name
    if os.path.isdir(path) or (not has_usual_ending(path) and runs_as_it_is(path, commands)):
        return as_name(name)
    return without_ending(name, languages)


def has_usual_ending(path: Path) -> bool:
    return _ALWAYS_DROPPED.search(path.name) is not None


def runs_as_it_is(path: Path, commands: str) -> bool:
    """Whether a file is a bot whatever its ending: by its content, or as in `ruby bot.rb`."""
    if path.suffix and path.suffix in commands:
        return True
    if not os.path.isfile(path):
        return False
    try:
        with path.open("rb") as stream:
            return starts_like_a_bot(path.name, stream.read(archives.START))
    except OSError:
        return True  # reading it will say why not


def starts_like_a_bot(name: str, content: bytes) -> bool:
    return is_program(content) or bool(not Path(name).suffix and archives.kind_by_content(content))


def as_name(name: str) -> str:
    return text.one_line(paths.nfc(name)).strip() or repr(name)


def pick(key: str, regex: re.Pattern[str], label: str, origin: str) -> str:
    """What `name_from` or `owner_from` finds. Raises ValueError, or TimeoutError."""
    label = paths.nfc(label)
    slow = f"`{key}` takes too long on '{origin}'. Simplify the expression."
    with time_limit(_REGEX_SECONDS, slow):
        found = regex.search(label)
    picked = found and next(filter(None, found.groups() or [found[0]]), None)
    if not picked or not picked.strip():
        raise ValueError(
            f"`{key}` ({regex.pattern}) finds nothing in '{label}', the name of '{origin}'. "
            f"Rename or remove that file, or widen `{key}`."
        )
    return as_name(picked)


@contextmanager
def time_limit(seconds: float, message: str) -> Iterator[None]:
    """A careless expression can backtrack for years on text that a stranger chose."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def expire(*_: object) -> None:
        raise TimeoutError(message)

    with system.cpu_time_limit(seconds, expire):
        yield
