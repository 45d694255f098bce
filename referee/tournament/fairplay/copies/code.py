"""Which of an entry's files are its author's code. Libraries and data mislead, and are slow."""

import posixpath
import re
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from numpy.typing import NDArray
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_for_filename
from pygments.util import ClassNotFound

from referee.bots.entries.names import time_limit
from referee.bots.entries.unpacking.listing import Member
from referee.bots.languages.common.files import language_of_command, shebang
from referee.bots.languages.common.tree import is_left_by_a_tool, is_test
from referee.bots.languages.known import LANGUAGES
from referee.parsing.decoding import decode_text
from referee.tournament.fairplay.copies.tokens import lexer_named, passages

MAX_CODE = 100_000  # characters of one entry, without its tables of numbers
_MAX_FILE = 2_000_000  # bytes
_MAX_HELPER = 20_000  # characters of a file that is generated, or has nothing of the game
_SECONDS = 2  # for one entry; some text makes a lexer backtrack for hours

# Code moves between these with little change, so they share a lexer.
_READ_AS = {"c": "cpp", "javascript": "typescript"}
_BY_ENDING = {
    ending: _READ_AS.get(key, key) for key, each in LANGUAGES.items() for ending in each.endings
} | {".h": "cpp", ".hpp": "cpp", ".hh": "cpp", ".pm": "perl"}

_KEYS = (b"hand_sizes", b"last_play", b"max_cards", b"game_start")  # of the protocol
_PROTOCOL = re.compile(b"|".join(_KEYS).decode() + "|[\"']challenge[\"']")
_GAME = re.compile(r"(?<![a-z])(?:card|hand(?!l)|claim|challeng|pile|bluff|seat|rank|suits?\b)")
_LIBRARY_FOLDER = re.compile(r"(?i)(^|/)(vendor\w*|(third|3rd).?party|extern\w*|deps|libs?)/")
_LICENCE = re.compile(r"(?i)copyright|licen[cs]e|public domain")
_GENERATED = re.compile(r"(?i)generated|do not edit")
_NUMBERS = re.compile(r"(?<![\w.])(?:-?\d[\w.+-]*+[\s,:()\[\]{}]++){16,}")


@dataclass(frozen=True)
class CodeFile:
    passages: NDArray[np.uint64]
    language: str
    library_text: str | None  # if it has nothing of the game, so that it may be a library


@dataclass
class Code:
    files: dict[str, CodeFile] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)  # files that may be code, but are too much


def lexer_name(path: str) -> str | None:
    """The `language` that a file of a built-in language would have, without reading it."""
    return _BY_ENDING.get(posixpath.splitext(path)[1])


class CodeReader:
    """It reads a text once, however many entries have it."""

    def __init__(self, more_endings: Iterable[str] = ()) -> None:
        """`more_endings` are those of the languages that a config defines."""
        self._endings = {"", *_BY_ENDING, *more_endings}
        self._read: dict[tuple[str, Lexer], CodeFile] = {}

    def read(self, files: Mapping[str, Member], main: str) -> Code:
        code, room = Code(), MAX_CODE
        lexers = {
            path: lexer
            for path, file in files.items()
            if posixpath.splitext(path)[1] in self._endings
            and (path == main or not (is_left_by_a_tool(path) or is_test(path)))
            and (lexer := _lexer(path, file))
        }
        waiting = sorted(lexers, key=lambda path: (path != main, files[path].size, path))
        with suppress(TimeoutError, RecursionError), time_limit(_SECONDS, ""):
            for path in waiting.copy():
                if files[path].size > _MAX_FILE:
                    continue
                if (text := _own_text(path, files[path].read(), main)) is not None:
                    if len(text) > room:
                        continue
                    room -= len(text)
                    code.files[path] = self._file(text, lexers[path])
                waiting.remove(path)
        code.unread = waiting
        return code

    def _file(self, text: str, lexer: Lexer) -> CodeFile:
        if (text, lexer) not in self._read:
            library_text = None if _is_of_the_game(text) else text
            self._read[text, lexer] = CodeFile(
                passages(text, lexer), lexer.aliases[0], library_text
            )
        return self._read[text, lexer]


def _lexer(path: str, file: Member) -> Lexer | None:
    """None unless it is a program: by its ending, or by the `#!` line of a file without one."""
    ending = posixpath.splitext(path)[1]
    if not ending and file.mode & stat.S_IXUSR and file.size <= _MAX_FILE:
        key = language_of_command(shebang(file.read()), LANGUAGES)
        ending = LANGUAGES[key].endings[0] if key else ""
    return _lexer_for_ending(ending)


@cache
def _lexer_for_ending(ending: str) -> Lexer | None:
    if ending in _BY_ENDING:
        return lexer_named(_BY_ENDING[ending])
    with suppress(ClassNotFound):
        return get_lexer_for_filename(f"bot{ending}")
    return None


def _own_text(path: str, content: bytes, main: str) -> str | None:
    """None for a library or data. Large ones are told without decoding them, which is slow."""
    if path != main and len(content) > MAX_CODE and not any(key in content for key in _KEYS):
        return None
    text = _NUMBERS.sub("0 ", decode_text(content))
    return None if path != main and _is_borrowed(path, text) else text


def _is_of_the_game(text: str) -> bool:
    return bool(_PROTOCOL.search(text)) or len(_GAME.findall(text.lower())) > 1 + len(text) / 1000


def _is_borrowed(path: str, text: str) -> bool:
    """No single sign decides, since a copier could add it."""
    is_large, top = len(text) > _MAX_HELPER, text[:1000]
    if _is_of_the_game(text):
        return is_large and bool(_GENERATED.search(top))
    return is_large or bool(_LIBRARY_FOLDER.search(path) or _LICENCE.search(top))
