"""Noticing that a build or its toolchain was deleted while it was in use."""

import os
from collections.abc import Iterable
from pathlib import Path

from referee.errors import HostError
from referee.sandbox.base import SYSTEM_PATH, Launch
from referee.sandbox.exposure import SYSTEM_FOLDERS, is_within
from referee.sandbox.host import find_program
from referee.sandbox.scratch import remove_folder, walk


class Inventory:
    """What a launch needs, as far as it is there when this is made."""

    def __init__(self, launch: Launch, tools: Iterable[str] = (), *, read_only: bool) -> None:
        """The files in its folder count only if it cannot delete them itself."""
        needs = [*launch.readable, *([str(launch.folder)] if launch.folder else [])]
        if launch.image is None:
            path = os.pathsep.join((*launch.path, SYSTEM_PATH))
            names = (*launch.command[:1], *tools)
            found = filter(None, (find_program(name, path) for name in names))
            # A command may name any path, such as one in /proc that comes and goes.
            shown = (*SYSTEM_FOLDERS, *launch.readable, *launch.path)
            needs += [
                program
                for program in map(os.path.normpath, found)
                if any(is_within(program, folder) for folder in shown)
            ]
        self._needs = [need for need in needs if os.path.isabs(need) and os.path.exists(need)]
        self._folder = launch.folder if read_only else None
        self._files = self._count()

    def _count(self) -> int:
        return sum(1 for _ in walk(self._folder)) if self._folder else 0

    def check(self) -> None:
        """Raises HostError."""
        gone: list[str | Path] = [need for need in self._needs if not os.path.exists(need)]
        if self._folder and self._count() < self._files:
            remove_folder(self._folder)  # so that it is built again
            gone.append(self._folder)
        if gone:
            raise HostError(f"{gone[0]} was deleted, or a part of it, while a bot needed it.")
