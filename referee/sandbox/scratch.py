"""Measuring and removing folders that a stranger has written to."""

import errno
import os
import stat
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from referee.errors import HostError
from referee.sandbox.systems import system

# The least that a file counts as, so that empty files cannot be made without end.
BLOCK = 4096

# Any other failure to list a folder is the machine's.
_OWN_DOING = (errno.EACCES, errno.ENAMETOOLONG, errno.ELOOP, errno.ENOENT, errno.ENOTDIR)


def new_scratch() -> Path:
    try:
        return Path(tempfile.mkdtemp(prefix="referee-scratch-"))
    except OSError as error:
        raise HostError(
            f"Cannot make a bot's scratch folder: {error.strerror}. "
            "Free some space in the temporary folder, or set TMPDIR."
        ) from error


def walk(folder: Path) -> Iterator[Path]:
    """Parents first, never through a link, and to any depth."""
    pending = [folder]
    while pending:
        yield (path := pending.pop())
        try:
            if stat.S_ISDIR(path.lstat().st_mode):
                pending += path.iterdir()
        except OSError as error:
            if error.errno not in _OWN_DOING:
                raise


def bytes_in_folders(folders: Iterable[Path], enough: int) -> int:
    """Stops counting beyond `enough`. A folder made so that it cannot be listed is too much."""
    total = 0
    pending = [str(folder) for folder in folders]
    while pending and total <= enough:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    total += max(BLOCK, system.size_on_disk(entry.stat(follow_symlinks=False)))
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue  # removed while we looked
        except OSError as error:
            if error.errno not in _OWN_DOING:
                raise
            return enough + 1
    return total


def bytes_in_filesystem(descriptor: int) -> int:
    found = os.fstatvfs(descriptor)
    in_blocks = (found.f_blocks - found.f_bfree) * found.f_frsize
    return max(in_blocks, (found.f_files - found.f_ffree) * BLOCK)


def remove_folder(folder: Path | str) -> None:
    try:
        os.rmdir(folder)
    except FileNotFoundError:
        pass
    except OSError:
        system.remove_tree(folder)
