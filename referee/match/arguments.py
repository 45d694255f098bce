"""Starting one build with different arguments."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import replace

from referee.bots.building.builder import Built


def with_arguments(built: Built, arguments: Sequence[str]) -> Built:
    if not arguments:
        return built
    match built.launch.command:
        case (shell, "-c", script) if os.path.basename(shell) in ("sh", "bash"):
            # The shell would keep words after its script to itself.
            command: tuple[str, ...] = (shell, "-c", f"{script.rstrip()} {shlex.join(arguments)}")
        case words:
            command = (*words, *arguments)
    return replace(built, launch=replace(built.launch, command=command))
