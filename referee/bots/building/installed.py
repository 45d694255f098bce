"""Where one tool really is. Tools often live in a home folder, behind a version manager's shim."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass, replace
from functools import cache
from glob import glob

from referee.bots.languages.known import BUILD_TOOLS
from referee.bots.languages.language import Tool
from referee.sandbox.base import SYSTEM_PATH
from referee.sandbox.exposure import SYSTEM_FOLDERS, is_within
from referee.sandbox.host import find_program
from referee.sandbox.systems import system


@dataclass(frozen=True)
class Installed:
    programs: dict[str, str]  # by the name that commands use
    readable: tuple[str, ...]  # what they need besides the system's programs and libraries
    options: tuple[str, ...] = ()  # with which a bot's command starts the tool


def locate(tool: Tool, chosen: str | None) -> Installed | None:
    """`chosen` is the program that the config names for it."""
    if tool.name == "python3" and not chosen:
        return _installed(tool, own_python(), [sys.base_prefix])
    for candidate in [find_program(chosen)] if chosen else _candidates(tool):
        if candidate and (found := _follow(tool, candidate)):
            installed = _installed(tool, *found)
            # An old version may not know them.
            if tool.isolating and not chosen and _ask(found[0], *tool.isolating, "-v"):
                return replace(installed, options=tool.isolating)
            return installed
    return None


def own_python() -> str:
    """The one that runs the referee, outside its virtual environment."""
    return os.path.realpath(getattr(sys, "_base_executable", sys.executable))


@cache
def version_of(program: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", _ask(program, "--version"))[:3]]


def is_system(path: str) -> bool:
    return any(is_within(path, folder) for folder in SYSTEM_FOLDERS)


def _candidates(tool: Tool) -> list[str | None]:
    own, systems = find_program(tool.name), find_program(tool.name, SYSTEM_PATH)
    if own is None or own == systems:
        return [systems]
    # A shim that cannot be asked what it stands for would not work in a sandbox.
    is_shim = os.path.basename(os.path.dirname(own)) == "shims" and not tool.question
    return [systems, own] if is_shim or tool in BUILD_TOOLS else [own, systems]


def _follow(tool: Tool, program: str) -> tuple[str, list[str]] | None:
    """The real program, and the folders that it needs."""
    if system.KEEPS_ENVIRONMENT:
        return program, []
    if not tool.always_ask and is_system(program) and is_system(os.path.realpath(program)):
        return program, []
    if tool.question:
        found = re.search(tool.answer, _ask(program, *tool.question))
        if found is None:
            return None
        answer = found.groupdict()
        program = answer.get("program") or f"{answer['root']}/bin/{tool.name}"
        if "folders" in answer:
            return program, answer["folders"].splitlines()
    program = os.path.realpath(program)
    if not os.path.exists(program):
        return None
    folder = os.path.dirname(program)
    if os.path.basename(folder) == "bin":
        return program, [os.path.dirname(folder)]
    # Some are unpacked into a folder of their own name, such as dotnet/dotnet.
    return program, [folder if tool.name in os.path.basename(folder).lower() else program]


def _installed(tool: Tool, program: str, roots: list[str]) -> Installed:
    programs = dict.fromkeys((tool.name, *tool.synonyms), program)
    for name in tool.beside:
        if beside := find_program(name, os.pathsep.join((os.path.dirname(program), SYSTEM_PATH))):
            programs[name] = beside
    readable = [shown for root in roots for shown in _shown_for(root, program)]
    readable += [path for pattern in tool.settings for path in glob(pattern)]
    return Installed(programs, tuple(readable))


def _ask(*command: str) -> str:
    try:
        done = subprocess.run(
            command, capture_output=True, stdin=subprocess.DEVNULL, timeout=30, check=True, cwd="/"
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return os.fsdecode(done.stdout or done.stderr)


def _shown_for(root: str, program: str) -> list[str]:
    home = os.path.realpath(os.path.expanduser("~"))
    real = os.path.realpath(root)
    if is_within(home, real) or real == f"{home}/.local":  # these hold much else
        return [program, *(f"{real}/{part}" for part in ("lib", "libexec", "include"))]
    return [path for path in {root, real} if not is_system(path)]
