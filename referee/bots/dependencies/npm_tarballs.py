"""Unpacking npm's packages: regular files only, and links to their programs."""

import errno
import json
import os
import shutil
import tarfile
import zlib
from contextlib import suppress
from pathlib import Path, PurePosixPath

from referee.bots.dependencies.fetcher import Fetcher, RefusedError
from referee.sandbox.scratch import BLOCK
from referee.sandbox.systems import system

_CLASHING_NAMES = (errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ENAMETOOLONG, errno.ENOENT)


def unpack_tarball(tarball: Path, folder: Path, fetcher: Fetcher) -> None:
    damaged = RefusedError(f"the archive {tarball.name} is damaged")
    try:
        with tarfile.open(tarball) as archive:
            for member in archive:
                parts = PurePosixPath(member.name).parts[1:]  # all lie in one top folder
                fetcher.spend(max(member.size, BLOCK) + BLOCK * member.isdir())
                if member.isfile() and parts and ".." not in parts:
                    path = folder.joinpath(*parts)
                    path.parent.mkdir(parents=True, exist_ok=True)
                    content = archive.extractfile(member)
                    assert content is not None
                    with path.open("wb") as file:
                        shutil.copyfileobj(content, file)
    except (tarfile.TarError, zlib.error, EOFError, ValueError, RecursionError):
        raise damaged from None
    except OSError as error:
        if error.errno is None or error.errno in _CLASHING_NAMES:
            raise damaged from None
        raise


def link_programs(tree: Path, place: str) -> None:
    """Into the `.bin` beside the package. Call it when nothing more will be unpacked."""
    package = tree / place
    above, _, name = place.rpartition("node_modules/")
    links = tree / above / "node_modules" / ".bin"
    with suppress(ValueError, TypeError, AttributeError, RecursionError, FileNotFoundError):
        programs = json.loads((package / "package.json").read_bytes()).get("bin", {})
        for command, path in ({name: programs} if isinstance(programs, str) else programs).items():
            program, link = Path(os.path.normpath(package / path)), links / Path(command[:200]).name
            inside = program.is_relative_to(package) and os.path.isfile(program)
            if inside and not os.path.isfile(links):
                links.mkdir(exist_ok=True)
                if not os.path.lexists(link):
                    program.chmod(0o755)
                    system.link(link, os.path.relpath(program, links))
