"""Finding this machine's interpreters and compilers, so that sandboxes can show just those.

A tool is looked up when a bot first needs it, and once in each process.
"""

import hashlib
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from referee.bots.bot import Program
from referee.bots.building.cache import write_whole
from referee.bots.building.installed import Installed, is_system, locate, version_of
from referee.bots.languages.failures import not_installed
from referee.bots.languages.known import BUILD_TOOLS, LANGUAGES, languages_with
from referee.bots.languages.language import Language, Tool
from referee.bots.languages.settings import LanguageSettings
from referee.errors import HostError
from referee.failures import Failure
from referee.sandbox.base import SYSTEM_PATH, Launch
from referee.sandbox.host import find_program
from referee.sandbox.systems import system

RUNTIME_VARIABLES = tuple(item for each in LANGUAGES.values() for item in each.variables.items())

OTHER_PYTHON = re.compile(r"(/usr(/local)?/bin/)?python[\d.]*")


@dataclass(frozen=True)
class ToolPaths:
    """What a sandbox is shown of some tools."""

    readable: tuple[str, ...]
    path: tuple[str, ...]


class Programs(Mapping[str, str]):
    """The real programs, by the short names that commands use."""

    def __init__(self, tools: Iterable[Tool], chosen: Mapping[str, str]) -> None:
        self.tools: dict[str, Tool] = {}
        for tool in tools:
            for name in tool.names:
                self.tools.setdefault(name, tool)
        self.chosen = chosen
        self._installed: dict[Tool, Installed | None] = {}

    def installed(self, name: str) -> Installed | None:
        tool = self.tools[name]
        if tool not in self._installed:
            self._installed[tool] = locate(tool, self.chosen.get(tool.name))
        return self._installed[tool]

    def __getitem__(self, name: str) -> str:
        installed = self.installed(name)
        return (installed.programs if installed else {})[name]

    def __iter__(self) -> Iterator[str]:
        return (name for name in self.tools if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


class Toolchains:
    def __init__(self, settings: Mapping[str, LanguageSettings], cache: Path) -> None:
        self.languages = languages_with(settings)
        self._cache = cache
        self._shown: dict[tuple[str, ...], ToolPaths] = {}
        chosen = {
            _replaced(self.languages[key], said.tool): (key, said.tool)
            for key, said in settings.items()
            if said.tool
        }
        tools = [tool for language in self.languages.values() for tool in language.tools]
        paths = {name: path for name, (_, path) in chosen.items()}
        self.programs = Programs([*tools, *BUILD_TOOLS], paths)
        for name, (key, path) in chosen.items():
            if name not in self.programs:
                title = self.languages[key].title
                raise HostError(f"The config names {path} for {title}, but it does not run.")

    def prepare(self, launch: Launch, program: Program) -> Launch:
        """The launch of a build or a bot, with what it needs of this machine's tools."""
        language = self.languages.get(program.language or "")
        command = launch.command
        if not launch.building:
            command = (*self._starter(program.run[0]), *program.run[1:])
        names = [tool.name for tool in language.tools] if language else []
        is_usual = program.native or program.run[0] in names
        if language and is_usual and not (launch.building or language.starts_others):
            # A compiled program may need its compiler's libraries, but not another runtime's.
            shown, owners = self.show(names if program.native else program.run[:1]), [language]
        else:  # a script may call any
            shown, owners = self.show(self.programs.tools), list(self.languages.values())
        own = (path for owner in owners for path in owner.read_only)
        readable = (*launch.readable, *shown.readable, *own)
        if command[0].startswith(str(self._cache)):
            readable += (str(Path(command[0]).parents[1]),)
        return replace(launch, command=command, readable=readable, path=(*launch.path, *shown.path))

    def _starter(self, word: str) -> tuple[str, ...]:
        """What stands for a command's first word, so that it finds no library of this machine's."""
        if word in self.programs:
            installed = self._installed(word)
            assert installed is not None
            options = installed.options if word == self.programs.tools[word].name else ()
            return (installed.programs[word], *options)
        python = OTHER_PYTHON.fullmatch(word) and find_program(word, SYSTEM_PATH)
        if python and python != self.programs.chosen.get("python3"):
            return (self._alone(python).programs["python3"],)
        return (word,)

    def _installed(self, name: str) -> Installed | None:
        """As bots get it: Python is in an empty virtual environment, unless the config names it."""
        found = self.programs.installed(name)
        if found and "python3" in found.programs and "python3" not in self.programs.chosen:
            alone = self._alone(found.programs["python3"])
            return Installed(alone.programs, (*found.readable, *alone.readable))
        return found

    def _alone(self, python: str) -> Installed:
        """In a virtual environment without packages. Unlike `-S`, that holds for its children."""
        python = os.path.realpath(python)
        root = self._cache / "tools" / hashlib.sha256(os.fsencode(python)).hexdigest()[:16]
        return Installed(system.empty_environment(python, root), (str(root),))

    def show(self, names: Iterable[str]) -> ToolPaths:
        key = tuple(names)
        if key not in self._shown:
            found = list(filter(None, map(self._installed, key)))
            programs = {name: path for each in found for name, path in each.programs.items()}
            elsewhere = (path for path in programs.values() if not is_system(path))
            folders = tuple(dict.fromkeys(map(os.path.dirname, elsewhere)))
            shims = _write_shims(programs, folders, self._cache)
            readable = dict.fromkeys(path for each in found for path in each.readable)
            self._shown[key] = ToolPaths((*readable, *shims), (*shims, *folders))
        return self._shown[key]

    def lack(self, program: Program) -> Failure | None:
        return next(map(not_installed, self.missing(program)), None)

    def missing(self, program: Program) -> list[str]:
        """The tools that it needs and that are not here, or are too old."""
        needs = [
            *(need.split(">=") for need in program.tools),
            *([word] for word in program.run[:1]),
        ]
        return list(dict.fromkeys(">=".join(need) for need in needs if not self._has(*need)))

    def _has(self, name: str, least: str = "") -> bool:
        if name not in self.programs:
            return name not in self.programs.tools
        return not least or version_of(self.programs[name]) >= [*map(int, least.split("."))]

    def fingerprint(self, program: Program) -> list[tuple[str, int]]:
        """Changes when a tool that the program uses does."""
        names = [*program.tools, *program.run[:1]]
        if program.build and (language := self.languages.get(program.language or "")):
            names += [tool.name for tool in language.tools[:1]]  # Make calls it unseen
        paths = filter(None, map(self.programs.get, names))
        return [(path, os.stat(path).st_mtime_ns) for path in paths]


def find_toolchains(settings: Mapping[str, LanguageSettings], cache: Path) -> Toolchains:
    """Raises HostError if a tool that the config names does not run."""
    return Toolchains(settings, cache)


def _replaced(language: Language, chosen: str) -> str:
    """The name of the tool that the config's `interpreter` stands for."""
    names = [tool.name for tool in language.tools]
    name = os.path.basename(chosen)
    return name if name in names or not names else names[0]


def _write_shims(programs: dict[str, str], folders: tuple[str, ...], cache: Path) -> list[str]:
    """A folder for the programs that PATH would not find by their short names, if there are any.

    They are scripts, since a link to a virtual environment's Python would lose the environment.
    """
    path = os.pathsep.join((*folders, SYSTEM_PATH))
    scripts = {
        name: f'#!/bin/sh\nexec {shlex.quote(program)} "$@"\n'
        for name, program in programs.items()
        if program != find_program(name, path)
    }
    if not scripts:
        return []
    folder = cache / "tools" / hashlib.sha256(repr(scripts).encode()).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o755)
    for name, script in scripts.items():
        if not (folder / name).exists():
            write_whole(folder / name, os.fsencode(script), 0o755)
    return [str(folder)]
