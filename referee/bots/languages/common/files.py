"""What a file's name, its first line or a command says of a language."""

import codecs
import posixpath
import re
from collections.abc import Sequence

from referee import text
from referee.bots.languages.language import Languages

BOT_NAMES = ("bot", "main", "__main__", "index", "run", "mybot", "my_bot")  # the likeliest first
HEADERS = (".h", ".hh", ".hpp", ".hxx")

_SHEBANG = re.compile(rb"#![ \t]*/")  # Rust's `#![...]` is not one
_BINARY_MARKS = (b"\x7fELF", b"\xcf\xfa\xed\xfe")  # Linux, macOS


def is_script(content: bytes) -> bool:
    return _SHEBANG.match(content[:100].removeprefix(codecs.BOM_UTF8)) is not None


def is_program(content: bytes) -> bool:
    return content.startswith(_BINARY_MARKS) or is_script(content)


def shebang(content: bytes) -> str:
    """The command on a script's `#!` line. Any other file has an empty one."""
    line = content[:200].partition(b"\n")[0].partition(b"#!")[2] if is_script(content) else b""
    return line.decode(errors="replace").strip()


def language_of_file(name: str, languages: Languages) -> str | None:
    ending = posixpath.splitext(name)[1]
    owners = [
        key for key, each in languages.items() if ending.lower() in map(str.lower, each.endings)
    ]
    return min(owners, key=lambda key: ending not in languages[key].endings, default=None)


def language_of_command(command: str, languages: Languages) -> str | None:
    """That of the first tool in it: also `/usr/bin/python3.12` or `gcc-14`, but not `./go`."""
    owners: dict[str, str] = {}
    for key, language in languages.items():
        for name in language.programs:
            owners.setdefault(_unversioned(name), key)
    tools = (w for w in re.split(r"[\s;&|()]+", command) if "/" not in w or w.startswith("/"))
    return next(filter(None, (owners.get(_unversioned(tool)) for tool in tools)), None)


def _unversioned(tool: str) -> str:
    return posixpath.basename(tool).rstrip("0123456789.-")


def stem(name: str) -> str:
    return posixpath.splitext(posixpath.basename(name))[0]


def folder_of(name: str) -> str:
    return posixpath.dirname(name) or "."


def has_bot_name(name: str) -> bool:
    return stem(name).lower() in BOT_NAMES


def as_argument(name: str) -> str:
    """So that no program takes a file's name for an option."""
    return f"./{name}" if name.startswith(("-", "@", "+")) else name


def some(names: Sequence[str], last: str = "and") -> str:
    """The first few names, fit for a message."""
    shown = [text.one_line(text.shorten(name, 60)) for name in names[:5]]
    return text.listing(shown + ([f"{len(names) - 5} more"] if names[5:] else []), last)
