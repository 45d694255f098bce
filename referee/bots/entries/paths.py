"""Paths and patterns as people type them, found on the disk."""

import difflib
import fnmatch
import os
import posixpath
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from referee import text

MAX_MATCHES = 10_000

_WILDCARD = re.compile(r"[*?]|\[.+\]")
_NEVER_MATCHED = re.compile(
    r"\..*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|.*:Zone\.Identifier"
)


@dataclass(frozen=True)
class Found:
    path: Path  # absolute, with links unresolved
    parts: tuple[str, ...]  # as the config would spell it
    wild: tuple[int, ...] = ()  # which of the parts a wildcard matched

    @property
    def spelled(self) -> str:
        return text.one_line(nfc(posixpath.join(*self.parts))) if self.parts else "."

    def child(self, name: str, wild: bool = False) -> "Found":
        places = (*self.wild, len(self.parts)) if wild else self.wild
        return Found(Path(os.path.abspath(self.path / name)), (*self.parts, name), places)


def nfc(name: str) -> str:
    """A file's name as an editor would spell it, whatever the locale. macOS splits `ä` in two."""
    name = name.encode(errors="surrogateescape").decode(errors="surrogateescape")
    return unicodedata.normalize("NFC", name)


def is_never_matched(name: str) -> bool:
    return _NEVER_MATCHED.fullmatch(name) is not None


def is_bare_name(written: str) -> bool:
    return not re.search(r"[/\\]|^~", written)


def locate(written: str, base: Path) -> Path:
    """The absolute path of something that exists. Raises ValueError."""
    return find(written, base, patterns=False)[0].path


def find(written: str, base: Path, *, patterns: bool = True) -> list[Found]:
    """All that `written` names, which is at least one thing. Raises ValueError."""
    spelled = posixpath.normpath(written.replace("\\", "/"))
    parts = [part for part in spelled.split("/") if part not in ("", ".")]
    if drive := Path(spelled).drive:  # only Windows has one
        found = [Found(Path(f"{drive}/"), (drive.replace("\\", "/"),))]
        parts = list(Path(spelled).parts[1:])
    elif spelled.startswith("/"):
        found = [Found(Path("/"), ("/",))]
    elif spelled.startswith("~") and (home := os.path.expanduser(parts[0])) != parts[0]:
        found = [Found(Path(home), (parts.pop(0),))]
    else:
        found = [Found(base, ())]
    if patterns and "**" in parts:
        raise ValueError("`**` is not supported. Write one `*` for each level, as in 'class/*/*'.")

    for index, part in enumerate(parts):
        parents, found = found, []
        for parent in parents:
            found += _children(parent, part, patterns)
            if len(found) > MAX_MATCHES:
                raise ValueError(f"'{written}' matches more than {MAX_MATCHES:,} files, the limit.")
        if not found:
            is_pattern = patterns and _WILDCARD.search(spelled)
            problem = "matches nothing" if is_pattern else "does not exist"
            hint = _hint(written, parents[0], parts[index:])
            raise ValueError(f"'{text.shorten(written, 200)}' {problem}.{hint}")
    if not found[0].wild and not os.path.exists(found[0].path):
        raise ValueError(f"'{written}' is a link to nothing.")
    return found


def _children(parent: Found, part: str, patterns: bool) -> list[Found]:
    if os.path.lexists(parent.path / part):
        return [parent.child(part)]
    names = _names_in(parent.path)
    if same := [name for name in names if _comparable(name) == _comparable(part)]:
        return [parent.child(same[0])]
    if not patterns or not _WILDCARD.search(part):
        return []
    return [
        parent.child(name, wild=True)
        for name in names
        if fnmatch.fnmatchcase(_comparable(name), _comparable(part)) and not is_never_matched(name)
    ]


def _comparable(name: str) -> str:
    """Without the differences that a sender's system makes unasked."""
    return re.sub(r"(?i)\.zip$", ".zip", text.ordinary_spaces(nfc(name)))


def _names_in(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def _hint(written: str, parent: Found, rest: list[str]) -> str:
    if (drive := re.match(r"([A-Za-z]):[/\\]", written)) and not Path(written).drive:
        return f" Under WSL, drive {drive[1]}: is /mnt/{drive[1].lower()}."
    if os.path.isdir(parent.path) and not os.access(parent.path, os.R_OK | os.X_OK):
        return f" The folder '{parent.spelled}' cannot be read."
    if parent.wild or _WILDCARD.search(rest[0]):
        return ""
    names = {name.lower(): name for name in _names_in(parent.path)}
    if close := difflib.get_close_matches(rest[0][:255].lower(), names, n=1):
        name = names[close[0]]
        return f" Did you mean '{posixpath.join(*parent.parts, name, *rest[1:])}'?"
    return "" if written.startswith(("/", "~")) else f" Looked in {parent.path}."
