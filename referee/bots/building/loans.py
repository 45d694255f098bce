"""How an arena frees the builds of versions that have come and gone, on each of its machines.

Whatever an arena's worker adds to the cache is a loan, marked in `loans/` before it is made. For
each bot, a file in `kept/` names the parts of its last build that passed a check or practised, of
the last that was admitted, and of the last that played: mostly one and the same. After a job the
worker rests its leases, and removes every loan that no such file names and no job has leased. So a
kill leaves nothing for good, and a build that is wanted again is simply missing, and is made.
"""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from referee.bots.building.cache import Cache, cache_folder, key_of, leased_keys, write_whole
from referee.bots.building.pruning import remove_keys
from referee.sandbox.scratch import remove_folder

Use = Literal["checked", "admitted", "played"]


def keep_on_loan(folder: Path, holder: tuple[str, str, Use], parts: Iterable[Path]) -> bool:
    """The holder is an arena, a bot's name and a use. Returns whether it held something else."""
    path = folder / "kept" / hashlib.sha256(ascii(holder).encode()).hexdigest()[:32]
    keys = " ".join(sorted({key_of(part.name) for part in parts})).encode()
    with suppress(FileNotFoundError):
        if path.read_bytes() == keys:
            return False
    write_whole(path, keys)
    return True


def end_loans() -> None:
    folder = cache_folder()
    with leased_keys(folder, resting=False) as leased:
        ended = {path.name for path in folder.glob("loans/*")} - leased
        for path in folder.glob("kept/*"):
            with suppress(FileNotFoundError):  # a draft
                ended -= set(path.read_text("ascii", errors="replace").split())
        if ended:
            remove_keys(folder, ended)


@contextmanager
def folder_on_loan() -> Iterator[Path]:
    """A temporary folder that not even a kill leaves for good."""
    cache = Cache(on_loan=True)
    (folder := cache.new_place("sources")).mkdir()
    try:
        yield folder
    finally:
        remove_folder(folder)
