"""Where one program runs, as far as its packages care: above all, on which Python."""

import re
import shlex
import subprocess
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from referee.bots.bot import Program
from referee.bots.building.cache import Cache
from referee.bots.building.command import run_build
from referee.bots.building.toolchains import OTHER_PYTHON, RUNTIME_VARIABLES, Toolchains
from referee.bots.dependencies.fetcher import Target
from referee.bots.host_settings import HostSettings
from referee.errors import HostError, SubmissionError
from referee.sandbox.base import SYSTEM_PATH, Caps, Launch, Sandbox
from referee.sandbox.host import find_program
from referee.sandbox.limits import MB
from referee.sandbox.scratch import remove_folder

_CAPS = Caps(2048 * MB, 32, 65_536 * MB)  # the disk's counts what is in the folder already
_SECONDS = 60
_QUESTION = "import platform as p; print(p.python_version(), p.libc_ver()[1] or 'musl')"
# The current folder leaves the path first: it holds a stranger's modules.
_COMPILE = (
    "import sys; sys.path[:] = filter(None, sys.path); import compileall, re; "
    "compileall.compile_dir('.', 64, quiet=2, rx=re.compile('/(tests?|node_modules)/'))"
)

_answers: dict[tuple[str, str | None], tuple[str, str]] = {}  # by program and image


@dataclass
class Runtime:
    program: Program
    host: HostSettings
    image: str | None  # its name, under Docker
    sandbox: Callable[[], Sandbox]
    toolchains: Callable[[], Toolchains]
    cache: Cache

    def target(self, language: str) -> Target:
        docker = self.image is not None
        programs = self.toolchains().programs
        if language != "python":
            return Target(programs, docker)
        version, libc = self._python_facts()
        if not version:
            raise HostError(f"{self.python} does not run in {self.image or 'this machine'}.")
        return Target({"python3": self.python}, docker, version, libc if docker else "")

    @property
    def has_its_own_python(self) -> bool:
        return self.image is None and self.python != self.toolchains().programs["python3"]

    @property
    def has_an_old_python(self) -> bool:
        """Its `run` names one for which uv cannot install."""
        if not self.has_its_own_python:
            return False
        return [int(part) for part in re.findall(r"\d+", self._python_facts()[0])] < [3, 8]

    def describe_python(self) -> str:
        """It is published, so it has no path."""
        chosen = self.host.languages.get("python")
        if self.program.needs_docker:
            return "the Python of its own image"
        if self.image:
            origin = "Docker's image"
        elif self.has_its_own_python:
            origin = "the one that its `run` names"
        elif chosen and chosen.tool:
            origin = "the one that the config's `languages` names"
        else:
            origin = "the one under the referee, with its standard library alone"
        version = ""
        with suppress(HostError):  # a rootless engine cannot be asked
            version = self._python_facts()[0]
        return f"Python {version or 'of an unknown version'} ({origin})"

    def compile_modules(self, folder: Path) -> None:
        """A bot's folders are read-only, so Python would compile its imports at every start."""
        with suppress(SubmissionError, HostError):  # it plays as well without
            self._run(folder, shlex.join([self.python, "-S", "-c", _COMPILE]))

    @cached_property
    def python(self) -> str:
        """Never one that the submission brings, since it is also run outside the sandbox."""
        word = next(filter(OTHER_PYTHON.fullmatch, self.program.run[:1]), "python3")
        if self.image:  # one that the image lacks must not look like this machine's failure
            return "python3"
        programs = self.toolchains().programs
        return programs.get(word) or find_program(word, SYSTEM_PATH) or programs["python3"]

    def _python_facts(self) -> tuple[str, str]:
        key = self.python, self.image
        if key not in _answers:
            answer = re.fullmatch(r"(\d\.\d+\.\d+)\S* (\d+\.\d+|musl)\S*\s*", self._ask_python())
            if answer is None:
                return "", ""
            _answers[key] = answer[1], answer[2]
        return _answers[key]

    def _ask_python(self) -> str:
        command = [self.python, "-I", "-c", _QUESTION]
        if self.image is None:
            return subprocess.run(command, capture_output=True, text=True, cwd="/").stdout
        folder = self.cache.new_place("builds")
        folder.mkdir()
        try:
            self._run(folder, f"{shlex.join(command)} >answer")
            return (folder / "answer").read_text(errors="replace")
        except SubmissionError:
            return ""
        finally:
            remove_folder(folder)

    def _run(self, folder: Path, command: str) -> None:
        launch = Launch(
            ("/bin/sh", "-c", command),
            folder,
            _CAPS,
            True,
            self.host.read_only,
            runtime_variables=RUNTIME_VARIABLES,
        )
        if self.image:
            launch = replace(launch, image=self.image)
        else:
            # As it is in play, which spares looking for every compiler.
            playing = replace(launch, building=False)
            shown = self.toolchains().prepare(playing, Program(language="python", run=("python3",)))
            launch = replace(launch, readable=shown.readable, path=shown.path)
        run_build(self.sandbox(), launch, _SECONDS)
