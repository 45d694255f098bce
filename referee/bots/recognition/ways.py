"""One way to build and run a submission, and what its files and commands say of their language."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from referee import text
from referee.bots.entries.source import File, is_script
from referee.bots.languages.known import LANGUAGES, Languages

Files = Mapping[str, File]

MAIN_STEMS = ("bot", "main", "__main__", "index", "run")


@dataclass(frozen=True)
class Way:
    language: str | None = None
    build: str | None = None
    run: tuple[str, ...] = ()
    main: str = ""  # the main file, or the project file that says how to build it
    guessed: str | None = None  # the source file that was taken for the bot, if one was


def moved_to(way: Way, folder: str) -> Way:
    """The same, for a project in that folder."""
    enter = f"cd {shlex.quote(as_argument(folder))}"
    run = (f"./{folder}/{way.run[0].removeprefix('./')}", *way.run[1:])
    guessed = way.guessed and f"{folder}/{way.guessed}"
    return Way(way.language, f"{enter} && {way.build}", run, f"{folder}/{way.main}", guessed)


def beside_bot_folder(way: Way) -> Way:
    """A compiler cannot write its program where there is a folder of that name."""
    if way.run != ("./bot",) or " -o bot" not in (way.build or ""):
        return way
    build = str(way.build).replace(" -o bot", " -o .build/bot", 1)
    return replace(way, build=f"mkdir -p .build && {build}", run=("./.build/bot",))


def language_of_commands(
    build: str | None, run: Sequence[str], languages: Languages = LANGUAGES
) -> str | None:
    words = [*run[:1], *re.split(r"[\s;&|()]+", build or "")]
    owners: dict[str, str] = {}
    for key, language in languages.items():
        for name in language.programs:
            owners.setdefault(_unversioned(name), key)
    # Also for `/usr/bin/python3.12` and `gcc-14`, but not for the submission's own `./go`.
    tools = (word for word in words if "/" not in word or word.startswith("/"))
    return next(filter(None, (owners.get(_unversioned(tool)) for tool in tools)), None)


def _unversioned(tool: str) -> str:
    return posixpath.basename(tool).rstrip("0123456789.-")


def language_of_file(name: str, languages: Languages) -> str | None:
    ending = PurePosixPath(name).suffix
    return next((key for key, each in languages.items() if ending in each.endings), None)


def language_of_script(run: Sequence[str], files: Files, languages: Languages) -> str | None:
    file = files.get(run[0].removeprefix("./")) if run else None
    if file is None or not is_script(file.content):
        return None
    first_line = file.content[2:200].partition(b"\n")[0]
    return language_of_commands(first_line.decode(errors="replace"), (), languages)


def only_language(names: Iterable[str], languages: Languages) -> str | None:
    found = {language_of_file(name, languages) for name in names} - {None}
    return found.pop() if len(found) == 1 else None


def is_wrapper(run: Sequence[str], files: Files) -> bool:
    file = files.get(run[0].removeprefix("./"))
    return run[0] in ("sh", "bash", "env") or (file is not None and is_script(file.content))


def stem(name: str) -> str:
    return PurePosixPath(name).stem


def as_argument(name: str) -> str:
    """So that no program takes a file's name for an option."""
    return f"./{name}" if name.startswith(("-", "@", "+")) else name


def some(names: Sequence[str], last: str = "and") -> str:
    shown = [text.one_line(text.shorten(name, 60)) for name in names[:5]]
    return text.listing(shown + ([f"{len(names) - 5} more"] if names[5:] else []), last)


def undecided(names: Sequence[str]) -> str:
    return (
        f"cannot tell which is the main file: {some(names, 'or')}. "
        "Add a bot.yaml that says how to `run` the bot."
    )
