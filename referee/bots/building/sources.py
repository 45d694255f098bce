"""The sources that this machine has been sent."""

import io
import zipfile
from collections.abc import Iterator

from referee.bots.bot import Program
from referee.bots.building.cache import Cache
from referee.bots.dependencies.manifests import Files


class MissingSourceError(Exception):
    """This machine has not been sent the source with this digest."""

    def __init__(self, digest: str) -> None:
        self.digest = digest


def read_archive(cache: Cache, digest: str) -> bytes:
    if not zipfile.is_zipfile(cache.source(digest)):  # lost, or cut short
        raise MissingSourceError(digest)
    return cache.source(digest).read_bytes()


def files_of(program: Program, cache: Cache) -> Files:
    """Read on demand, so that a worker does not hold the whole field in memory."""
    digest = program.source or ""

    def read(name: str) -> bytes:
        with zipfile.ZipFile(cache.source(digest)) as archive:
            return archive.read(name)

    with zipfile.ZipFile(io.BytesIO(read_archive(cache, digest))) as archive:
        names = frozenset(archive.namelist())
    only_runs = program.build is None and program.run[:1] == ("node",) and len(program.run) == 2
    return Files(names, read, builds=not only_runs)


def python_files(program: Program, cache: Cache) -> Iterator[bytes]:
    """The contents of its .py files, and of any other that its command names."""
    named = {word.removeprefix("./") for word in program.run}
    with zipfile.ZipFile(cache.source(program.source or "")) as archive:
        for name in archive.namelist():
            if name.endswith(".py") or name in named:
                yield archive.read(name)
