"""Telling a build or a bot that ran out of this machine's disk from one that failed by itself.

A build can print what it likes, so its word counts only on a disk that lacks the room that the
build was promised. That word is needed: a compiler removes what it could not finish.
"""

import errno
import os
import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from referee.bots.building.cache import MAKE_ROOM
from referee.errors import HostError
from referee.sandbox.base import Caps
from referee.sandbox.limits import MB
from referee.sandbox.scratch import bytes_in_folders

_COMPLAINT = re.compile(
    r"(?i)no space left|quota exceeded|ENOSPC|disk (is )?full|bus error|I/O error|write error"
)


def check_room(folder: Path, output: str, caps: Caps) -> None:
    """Raises HostError. Call it after the build, while its files are still there."""
    complained = _COMPLAINT.search(output) is not None
    promised = caps.disk - bytes_in_folders([folder], caps.disk) if complained else MB // 4
    if not _has_room(folder.parent, promised):
        raise HostError(f"The disk of the build cache, {folder.parents[1]}, is full. {MAKE_ROOM}")
    if complained:
        _check_temporary_folder(promised)


def check_scratch_room(log: str, caps: Caps) -> None:
    """The same for a bot that failed in play, once its scratch folder is gone."""
    _check_temporary_folder(caps.disk if _COMPLAINT.search(log) else min(caps.disk, MB // 4))


def _check_temporary_folder(promised: int) -> None:
    folder = Path(tempfile.gettempdir())
    if not _has_room(folder, promised):
        raise HostError(
            f"The disk of {folder} is full, or cannot be written to. "
            "Free some space, or set TMPDIR."
        )


def check_engine_room(output: str, caps: Caps) -> None:
    """The same for the disk on which Docker keeps its images."""
    from referee.sandbox.docker.engine import engine, engine_errors

    if _COMPLAINT.search(output):
        with engine_errors():
            root = engine().info()["DockerRootDir"]
        with suppress(OSError):  # the engine runs in a virtual machine
            if shutil.disk_usage(root).free < caps.disk:
                raise HostError(f"Docker's disk is full. {MAKE_ROOM}")


def _has_room(folder: Path, size: int) -> bool:
    if shutil.disk_usage(folder).free < size:
        return False
    try:  # a quota, or a lack of inodes, shows only when it is tried
        with tempfile.TemporaryFile(dir=folder) as file:
            if size > 0 and hasattr(os, "posix_fallocate"):
                os.posix_fallocate(file.fileno(), 0, size)
    except OSError as error:
        return error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO, errno.EACCES)
    return True
