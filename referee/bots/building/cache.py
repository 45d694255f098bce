"""The folder where this machine keeps sources, builds and packages.

Several runs may share it. What is finished in it never changes, and is removed only when no live
process has a lease on it. It is safe to delete between runs. `loans` tells how an arena frees it.
"""

import hashlib
import os
import re
import secrets
import stat
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import msgspec
import platformdirs

from referee.errors import HostError
from referee.sandbox.scratch import remove_folder, walk
from referee.sandbox.systems import system

MAKE_ROOM = "`referee cache --prune` frees space, and REFEREE_CACHE moves the cache."
_RESTING = "~"  # before a key in a file of leases


def cache_folder() -> Path:
    usual = platformdirs.user_cache_path("referee", appauthor=False)
    spare = Path(tempfile.gettempdir(), f"referee-cache-{system.user()}")
    chosen = os.environ.get("REFEREE_CACHE")
    for folder in [Path(chosen)] if chosen else [usual, spare]:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError:
            continue
        # Programs are run from it, so it must be nobody else's.
        if folder.stat().st_uid == system.user() and os.access(folder, os.W_OK):
            return folder.resolve()
    raise HostError(
        f"Cannot keep builds in {chosen or usual}. Set REFEREE_CACHE to a folder of your own."
    )


def write_whole(path: Path, content: bytes, mode: int = 0o600) -> None:
    """Other workers see all of the file or none of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(content)
        draft.chmod(mode)
        try:
            draft.replace(path)
        except PermissionError:  # Windows, while another worker reads the same
            if path.read_bytes() != content:
                raise
    finally:
        draft.unlink(missing_ok=True)


def list_files(folder: Path) -> None:
    """Note beside a finished folder what it holds, for `is_whole`."""
    sizes = {}
    for path in walk(folder):
        with suppress(OSError):  # nested too deep to have a name
            sizes[os.fsencode(path.relative_to(folder))] = _size(path)
    write_whole(folder.with_suffix(".files"), msgspec.msgpack.encode(sizes))


def is_whole(folder: Path) -> bool:
    """Whether no file is lost or cut short, as a cleaner of old files or a power cut leaves it."""
    try:
        listed = folder.with_suffix(".files").read_bytes()
        sizes = msgspec.msgpack.decode(listed, type=dict[bytes, int])
        return all(_size(folder / os.fsdecode(name)) == size for name, size in sizes.items())
    except (OSError, msgspec.DecodeError):
        return False


def _size(path: Path) -> int:
    status = path.lstat()
    return status.st_size if stat.S_ISREG(status.st_mode) else 0


class Cache:
    """One process's use of the folder. Its leases last as long as it does.

    With `on_loan`, what it adds is marked as a loan. Without, what it uses is a loan no longer.
    """

    def __init__(self, *, on_loan: bool = False) -> None:
        self.folder = cache_folder()
        self.used: set[Path] = set()  # since its user last cleared this
        self._on_loan = on_loan
        self._leased: set[str] = set()
        self._resting: set[str] = set()
        self._lease_file: Path | None = None
        self._whole: set[Path] = set()
        _caches.add(self)

    def source(self, digest: str) -> Path:
        return self._take(self.folder / "sources" / digest)

    @contextmanager
    def locked(self, shelf: str, *identity: object) -> Iterator[Path]:
        """The stem of every name that belongs to `identity`, with other workers locked out."""
        # Images are named after it too, and several caches may share one engine.
        named = msgspec.json.encode([os.fsencode(self.folder), identity])
        stem = self._place(shelf, hashlib.sha256(named).hexdigest()[:32])
        with system.lock(stem.with_suffix(".lock")):
            yield stem

    def kept(self, shelf: str, identity: object, fill: Callable[[Path], None]) -> Path:
        """The folder of `identity`. If it is missing or not whole, `fill` is given a new one."""
        with self.locked(shelf, identity) as folder:
            if not (folder in self._whole and folder.exists()) and not is_whole(folder):
                (draft := self.new_place(shelf)).mkdir()
                try:
                    fill(draft)
                    remove_folder(folder)
                    list_files(draft.rename(folder))
                finally:
                    remove_folder(draft)
        self._whole.add(folder)
        return folder

    def new_place(self, shelf: str) -> Path:
        return self._place(shelf, secrets.token_hex(16))

    def still_has(self, paths: Iterable[Path]) -> bool:
        """After a rest. If so, they stay until the next."""
        return all(self._take(path).exists() for path in paths)

    def make_lasting(self, path: Path) -> None:
        (self.folder / "loans" / key_of(path.name)).unlink(missing_ok=True)

    def rest(self) -> None:
        """Its leases go on holding against a prune, but no longer against the end of a loan."""
        if self._lease_file and self._leased:
            self._resting |= self._leased
            self._leased.clear()
            lock = system.lock(self.folder / "leases.lock", shared=True)
            with lock, self._lease_file.open("r+") as leases:
                leases.write("".join(f"{_RESTING}{key}\n" for key in self._resting))
                leases.truncate()

    def _place(self, shelf: str, key: str) -> Path:
        (self.folder / shelf).mkdir(mode=0o700, exist_ok=True)
        return self._take(self.folder / shelf / key)

    def _take(self, path: Path) -> Path:
        self.used.add(path)
        if (key := key_of(path.name)) not in self._leased:
            self._lease(key)
            if not self._on_loan:
                self.make_lasting(path)
            elif not (path.exists() or path.with_name(f"{key}.lock").exists()):
                (self.folder / "loans").mkdir(exist_ok=True)
                (self.folder / "loans" / key).touch()
        return path

    def _lease(self, key: str) -> None:
        with system.lock(self.folder / "leases.lock", shared=True):
            if self._lease_file is None:
                (self.folder / "leases").mkdir(exist_ok=True)
                self._lease_file = self.folder / "leases" / secrets.token_hex(8)
                held = ExitStack()
                held.enter_context(system.lock(self._lease_file))
                weakref.finalize(self, _end_leases, held, self._lease_file)
            with suppress(FileNotFoundError), self._lease_file.open("ab") as leases:
                leases.write(f"{key}\n".encode())
        self._leased.add(key)


_caches: weakref.WeakSet[Cache] = weakref.WeakSet()


def rest_all() -> None:
    """This process uses nothing just now."""
    for cache in list(_caches):
        cache.rest()


def _end_leases(held: ExitStack, path: Path) -> None:
    with held, suppress(OSError):
        path.unlink()


def key_of(name: str) -> str:
    """What a file, a folder or an image's tag is leased under."""
    return re.split("[.-]", name.lstrip("."))[0]


@contextmanager
def leased_keys(folder: Path, *, resting: bool = True) -> Iterator[set[str]]:
    """What live processes use. None of them can take anything more until this ends."""
    with system.lock(folder / "leases.lock"):
        keys: set[str] = set()
        for path in folder.glob("leases/*"):
            try:
                if not path.suffix:  # else it is a lock of Windows's
                    with system.lock(path, wait=False):
                        path.unlink(missing_ok=True)  # its process was killed
            except BlockingIOError:
                with suppress(FileNotFoundError):
                    keys.update(path.read_text("ascii").split())
        yield {key.removeprefix(_RESTING) for key in keys} if resting else keys


@contextmanager
def disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HostError(f"Cannot write to the build cache: {error}. {MAKE_ROOM}") from error
