"""The two kinds of command in a config or a bot.yaml: a line for a shell, and a list of words."""

import re
import shlex
import unicodedata
from typing import Annotated

from referee.parsing.values import SCALAR, annotation, describe, scalar

_SHELL_SYNTAX = re.compile(r"&&?|\|\|?|;|[12]?>.*|<")
_QUOTED = re.compile(r""""(?:\\.|[^"\\])*"|'[^']*'|\\.""", re.DOTALL)


def _read_shell(written: str) -> str:
    if "\0" in written:
        raise ValueError("a command cannot hold a NUL character.")
    return unicodedata.normalize("NFC", written).strip()


def _read_command(value: object) -> tuple[str, ...]:
    if isinstance(value, str):
        value = _split_command(value)
    if not isinstance(value, list) or not all(isinstance(word, str) for word in value):
        raise ValueError("expected a command such as `python3 bot.py`, or a list of its words.")
    if not value or not value[0].strip():
        raise ValueError("expected a command such as `python3 bot.py`, not an empty one.")
    if any("\0" in word for word in value):
        raise ValueError("a command cannot hold a NUL character.")
    return tuple(unicodedata.normalize("NFC", word) for word in value)


def _split_command(line: str) -> list[str]:
    if not re.search("['\"]", line):
        line = re.sub(r"\\(?=\w)", "/", line)  # `src\bot.py`: a shell would drop the backslash
    try:
        words = _words(line)
        bare = _words(_QUOTED.sub("_", line))
    except ValueError as error:
        raise ValueError(f"cannot split {describe(line)} into words: {error}.") from None
    if any(map(_SHELL_SYNTAX.fullmatch, bare)) or re.match(r"\s*\w+=", line):
        raise ValueError(
            "no shell reads this command, so `&&`, `|`, `>` and `NAME=value` do not work. "
            "Write `sh -c '...'`, or move the first steps to `build`."
        )
    return words


def _words(line: str) -> list[str]:
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    return list(lexer)


ShellCommand = Annotated[str, scalar(_read_shell, "one shell command", SCALAR)]
Command = Annotated[
    tuple[str, ...],
    annotation(_read_command, {"type": ["string", "array"], "items": SCALAR, "minItems": 1}),
]
