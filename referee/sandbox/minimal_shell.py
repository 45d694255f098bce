"""Running a bot's commands on Windows, which has no `sh` and reads no `#!` line.

Commands are stored as Linux runs them, so that a bot is the same everywhere. Plain ones are run by
this module: words, quotes, `*`, `&&` and the few programs in `_BUILT_IN`. Any other goes to a real
`sh` if there is one, as there is with Git for Windows.
"""

import glob
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from referee.sandbox.host import find_program
from referee.spawn import own_module

CANNOT_RUN = 127  # as a shell would give
NEEDS_SH = "These commands need `sh`, so install Git for Windows, or use WSL2."

_ARGUMENTS = '"$@"'
_PIECE = r"""'[^']*'|"[^"$`\\]*"|[^\s'"\\$`&|;<>(){}~!#]+"""
_TOKEN = re.compile(rf'[ \t]+|#.*|(\n|&&|"\$@"|(?>(?:{_PIECE})+)(?![^\s&]))')
_NOT_A_PROGRAM = re.compile(r"\w+=.*|export|set|echo|printf|test|\[|if|for|while|case|\.|source")
_SHEBANG = re.compile(r"#!\s*(?:/usr/bin/env\s+)?(?:\S*/)?(\S.*)")

Chain = list[list[str]]  # commands that `&&` joins, as words with their quotes


def _copy(*paths: str) -> None:
    for path in paths[:-1]:
        shutil.copy(path, paths[-1])


def _make_folders(*paths: str) -> None:
    for path in paths:
        os.makedirs(path, exist_ok=True)


_BUILT_IN: dict[str, Callable[..., None]] = {
    "cd": lambda *paths: os.chdir(*paths),
    "chmod": lambda *_: None,
    "cp": _copy,
    "mkdir": _make_folders,
    "true": lambda *_: None,
}


def as_windows_runs(command: Sequence[str], folder: str, path: str) -> list[str]:
    """With its program's whole path, since Windows would look in the wrong folder and PATH.

    Raises FileNotFoundError.
    """
    word, *arguments = command
    if word in ("sh", "/bin/sh") and arguments:
        return [*own_module(__name__), *arguments]
    program = _find(word, folder, path)
    if line := _SHEBANG.match(_first_line(program)):
        return as_windows_runs([*line[1].split(), program, *arguments], folder, path)
    if Path(program).stem in ("java", "javac") and "-cp" in arguments[:-1]:
        after = arguments.index("-cp") + 1
        arguments[after] = re.sub(r":(?!\\)", os.pathsep, arguments[after])
    return [program, *arguments]


def _first_line(program: str) -> str:
    if program.lower().endswith(".exe"):  # those of the Microsoft Store cannot be opened
        return ""
    with open(program, "rb") as file:
        return file.readline(200).decode(errors="replace")


def _find(word: str, folder: str, path: str) -> str:
    if os.path.dirname(word):
        plain = os.path.normpath(os.path.join(folder, word))
        places = [f"{plain}.exe", plain]
    else:  # the referee's own scripts for tools come first on the path, and have no ending
        ours = Path(path.partition(os.pathsep)[0], word)
        is_ours = ours.is_file() and ours.read_bytes().startswith(b"#!/bin/sh\nexec ")
        places = [str(ours) if is_ours else find_program(word, path) or ""]
    for place in filter(os.path.isfile, places):
        return place
    raise FileNotFoundError(word)


def parse(script: str) -> list[Chain] | None:
    """None if it is not plain."""
    chains: list[Chain] = [[[]]]
    position = 0
    while position < len(script):
        if (token := _TOKEN.match(script, position)) is None:
            return None
        position, word, chain = token.end(), token[1], chains[-1]
        if word == "&&":
            chain.append([])
        elif word == "\n" and chain[-1]:
            chains.append([[]])
        elif word and word != "\n":
            chain[-1].append(word)
    commands = [words for chain in chains for words in chain if words]
    for first, *rest in commands:
        has_options = first == "cp" and any(word.startswith("-") for word in rest)
        if has_options or _NOT_A_PROGRAM.fullmatch(first):
            return None
    return chains


def _expand(word: str, arguments: Sequence[str]) -> Sequence[str]:
    if word == _ARGUMENTS:
        return arguments
    text = pattern = ""
    for piece in re.findall(_PIECE, word):
        quoted = piece[0] in "'\""
        text += piece[1:-1] if quoted else piece
        pattern += glob.escape(piece[1:-1]) if quoted else piece
    return sorted(glob.glob(pattern) if pattern != glob.escape(text) else ()) or [text]


def _run(command: list[str]) -> int:
    try:
        if built_in := _BUILT_IN.get(command[0]):
            built_in(*(word for word in command[1:] if word != "-p"))
            return 0
        words = as_windows_runs(command, os.getcwd(), os.environ["PATH"])
        return subprocess.call(words, executable=words[0])
    except (OSError, TypeError) as error:
        missing = error.args == (command[0],)
        print(f"sh: {command[0]}: {'not found' if missing else error}", file=sys.stderr)
        return CANNOT_RUN if missing else 1


def _real_shell() -> str | None:
    git = find_program("git")
    beside_git = git and find_program("sh", str(Path(git).parents[1] / "bin"))
    return beside_git or find_program("sh")


def run_script(script: str, arguments: Sequence[str]) -> int | None:
    """Its exit status, or None if it is not plain, and nothing was run."""
    if (chains := parse(script)) is None:
        return None
    status = 0
    for chain in chains:
        for words in filter(None, chain):
            command = [each for word in words for each in _expand(word, arguments)]
            if command[0] == "exec" and command[1:]:
                return _run(command[1:])
            if status := _run(command):
                break
    return status


def main() -> None:
    """Takes what `sh` would: `-c` and a script, or a script's file."""
    match sys.argv[1:]:
        case ["-c", script, *rest]:
            status = run_script(script, rest[1:])
        case [file, *rest] if os.path.isfile(file):
            status = run_script(Path(file).read_text("utf-8", "replace"), rest)
        case _:
            status = None
    if status is None and (shell := _real_shell()):
        status = subprocess.call([shell, *sys.argv[1:]])
    sys.exit(NEEDS_SH if status is None else status)
