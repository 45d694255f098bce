"""Writing into a folder that the user names, week after week.

The folder lists what the referee wrote there, with each file's hash. Only a file that still has
that hash is ever replaced or removed. Anything else is the user's, and no link is followed.
"""

import hashlib
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

import msgspec

from referee.errors import RefereeError, UsageError
from referee.text import count, one_line

Files = Iterable[tuple[str, bytes]]  # each with its relative path

_UNSAFE = re.compile(
    r'[\x00-\x1f/\\:*?"<>|]|^[-. ]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.IGNORECASE
)
_NAME_BYTES = 120
_NAMED = 5  # files in a warning


def safe_names(names: Iterable[str]) -> dict[str, str]:
    """A file name for each, which stays apart from the others also on Windows and macOS."""

    def folded(name: str) -> str:
        return unicodedata.normalize("NFC", name).casefold()

    safe = {
        name: _UNSAFE.sub("_", name.encode()[:_NAME_BYTES].decode(errors="ignore")) or "_"
        for name in names
    }
    while True:
        uses = Counter(map(folded, safe.values()))
        if len(uses) == len(safe):
            return safe
        # Not numbered, so that a newcomer never takes over the folder of another.
        for name, taken in safe.items():
            if uses[folded(taken)] > 1:
                safe[name] = f"{taken}-{_hash(name.encode())[:6]}"


def write_folder(
    root: Path,
    command: str,
    files: Files,
    warn: Callable[[str], None],
    *,
    private: bool = False,
    only: str = "",
    own: Collection[Path] = (),
) -> None:
    """Brings what `command` wrote in `root` up to date, or `only` what is in that subfolder.

    The files in `own` count as the command's, whatever they hold.
    """
    try:
        folder = _Folder(root, command, private, own)
        stale = {name for name in folder.written if PurePosixPath(name).is_relative_to(only)}
        kept = []
        for name, content in files:
            stale.discard(name)
            if not folder.write(name, content):
                kept.append(name)
        for name in stale:
            folder.remove(name)
        folder.shorten_list()
    except OSError as error:
        raise RefereeError(f"Cannot write to {root}: {error.strerror}.") from error
    if kept:
        more = ", …" * (len(kept) > _NAMED)
        warn(
            f"Did not write {count(len(kept), 'file')} in {root}, to keep what was changed or put "
            f"there: {one_line(', '.join(kept[:_NAMED]))}{more}. Move that away, and repeat this."
        )


class _Folder:
    def __init__(self, root: Path, command: str, private: bool, own: Collection[Path]) -> None:
        self._root = root
        self._list = root / f".referee-{command}"
        self._draft = root / f".referee-{command}-draft"
        self._mode = 0o700 if private else 0o777
        if any(os.path.lexists(place) and not place.is_dir() for place in (root, *root.parents)):
            raise UsageError(f"--out: {root} is a file, or inside one. Give the name of a folder.")
        root.mkdir(self._mode, parents=True, exist_ok=True)
        is_ours = own or self._list.is_file()
        if not is_ours and any(path.name[0] != "." for path in root.iterdir()):
            raise UsageError(
                f"--out: {root} holds files that `referee {command}` did not write, and was left "
                "alone. Choose a new or empty folder."
            )
        self.written: dict[str, set[str]] = {}  # two hashes, if a run was cut short between them
        for line in self._list.read_bytes().splitlines() if self._list.is_file() else ():
            with suppress(ValueError):  # a damaged line only makes its file the user's
                name, digest = msgspec.json.decode(line, type=tuple[str, str])
                self.written.setdefault(name, set()).add(digest)
        for name in (path.relative_to(root).as_posix() for path in own):
            if found := self._found(name):
                self.written[name] = {found}
        if private:
            root.chmod(0o700)
        self.shorten_list()

    def write(self, name: str, content: bytes) -> bool:
        """False if something of the user's is in the way."""
        digest, found = _hash(content), self._found(name)
        if found != digest:
            if found is not None and found not in self.written.get(name, ()):
                return False
            with self._list.open("ab") as listed:
                listed.write(_line(name, digest))
            for parent in reversed(Path(name).parents):
                (self._root / parent).mkdir(self._mode, exist_ok=True)
            self._put(self._root / name, content)
        self.written[name] = {digest}
        return True

    def remove(self, name: str) -> None:
        if self._found(name) in self.written.pop(name):
            (self._root / name).unlink()
            with suppress(OSError):  # at the first folder that holds something else
                for parent in Path(name).parents[:-1]:
                    (self._root / parent).rmdir()

    def shorten_list(self) -> None:
        lines = (_line(name, each) for name, all in sorted(self.written.items()) for each in all)
        self._put(self._list, b"".join(lines))

    def _found(self, name: str) -> str | None:
        """The hash of the file there. None if the place is free, and "" if it cannot be used."""
        relative = Path(name)
        if relative.is_absolute() or ".." in relative.parts:
            return ""
        path = self._root
        for part in relative.parts:
            if not path.is_dir() or (path := path / part).is_symlink():
                return ""
            if not path.exists():
                return None
        return _hash(path.read_bytes()) if path.is_file() else ""

    def _put(self, path: Path, content: bytes) -> None:
        """Whole or not at all, since half a file would pass for the user's."""
        self._draft.unlink(missing_ok=True)
        self._draft.touch(self._mode & 0o666, exist_ok=False)
        self._draft.write_bytes(content)
        self._draft.replace(path)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _line(name: str, digest: str) -> bytes:
    return msgspec.json.encode((name, digest)) + b"\n"
