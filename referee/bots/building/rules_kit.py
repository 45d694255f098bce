"""Giving `referee.valepaska` to the bots that import it.

They get a copy of that package, and nothing else of the referee or its surroundings.
All other bots start exactly as they would without it.
"""

import hashlib
import os
import re
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path

from referee.bots.building.bot_packages import BotPackages
from referee.bots.building.cache import write_whole
from referee.bots.building.command import settle
from referee.bots.building.sources import python_files
from referee.bots.dependencies.registry import with_variables
from referee.sandbox.base import Launch

_PACKAGE = Path(__file__).resolve().parents[2]
_IMPORTS_IT = re.compile(rb"referee\.valepaska|from\s+referee\s+import[\s\w,(\\]{1,200}valepaska")
_OWN_MODULE = re.compile(r"(^|/)referee(/.*)?\.py$")


def with_rules_kit(launch: Launch, packages: BotPackages) -> Launch:
    if not _is_wanted(packages):
        return launch
    folder = str(_installed(packages, launch.image))
    earlier = dict(launch.variables).get("PYTHONPATH") or _python_path_of(launch.image)
    launch = with_variables(launch, PYTHONPATH=os.pathsep.join(filter(None, (folder, earlier))))
    return replace(launch, readable=(*launch.readable, folder))


def _is_wanted(packages: BotPackages) -> bool:
    program = packages.program
    texts = iter([program.commands.encode(errors="replace")])
    if program.source:
        if any(map(_OWN_MODULE.search, packages.files.names)):
            return False
        texts = chain(texts, python_files(program, packages.runtime.cache))
    return any(map(_IMPORTS_IT.search, texts))


def _installed(packages: BotPackages, image: str | None) -> Path:
    """Compiled for the bot's Python, unless that is in an image of its own, which nobody vets."""
    runtime, files = packages.runtime, _files()
    python = None if packages.program.needs_docker else (runtime.python, image)
    digest = hashlib.sha256(repr(files).encode()).hexdigest()

    def fill(draft: Path) -> None:
        for name, content in files.items():
            write_whole(draft / "referee" / name, content)
        settle(draft, None)
        if python:
            runtime.compile_modules(draft)

    return runtime.cache.kept("packages", (digest, python), fill)


@cache
def _files() -> dict[str, bytes]:
    patterns = ("__init__.py", "valepaska/*.py", "valepaska/game/*.py")
    paths = sorted(path for pattern in patterns for path in _PACKAGE.glob(pattern))
    files = {path.relative_to(_PACKAGE).as_posix(): path.read_bytes() for path in paths}
    files["valepaska/game/structs.py"] = files.pop("valepaska/game/stdlib_structs.py")
    return files


def _python_path_of(image: str | None) -> str | None:
    if image is None:
        return None
    from referee.sandbox.docker.engine import engine, engine_errors  # slow to import

    with engine_errors():
        config = engine().inspect_image(image)["Config"] or {}
    variables: dict[str, str] = dict(line.partition("=")[::2] for line in config.get("Env") or ())
    return variables.get("PYTHONPATH")
