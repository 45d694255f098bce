"""What an image runs, and which of its files a container's empty folders cover."""

import posixpath
import re

from referee.errors import SubmissionError
from referee.failures import Code
from referee.sandbox.base import Launch
from referee.sandbox.docker.engine import engine
from referee.sandbox.exposure import is_within

HOME = "/bot"
SCRATCH = "/tmp"

_INTERPRETER = re.compile(r"(.*/)?(python|node|java|ruby|perl|php|lua|(ba)?sh|dotnet|mono)[\d.]*")
_SCRIPT = re.compile(r"[\w./-]+\.(py|[cm]?js|ts|jar|rb|pl|php|lua|sh|dll|exe)")
_MISSES_A_FILE = re.compile(r"(?i)not f[io]u?nd|no such file|no module named|unable to access")


class Image:
    def __init__(self, launch: Launch) -> None:
        """Raises SubmissionError if it cannot run at all."""
        assert launch.image is not None
        config = engine().inspect_image(launch.image)["Config"] or {}
        command = launch.command or [*(config.get("Entrypoint") or ()), *(config.get("Cmd") or ())]
        if not command:
            raise SubmissionError(Code.NO_COMMAND)
        volumes = {
            posixpath.normpath(f"/{path.lstrip('/')}") for path in config.get("Volumes") or ()
        }
        self.volumes = volumes - {HOME} if launch.folder else volumes
        self._folder = config.get("WorkingDir") or "/"
        self._covered = [] if launch.folder else sorted({*volumes, SCRATCH})
        if file := _program_file(list(command)):
            path = posixpath.normpath(posixpath.join(self._folder, file))
            is_mounted = any(is_within(path, shown) for shown in launch.readable)
            for folder in self._covered:
                if is_within(path, folder) and not is_mounted:
                    raise SubmissionError(Code.PROGRAM_HIDDEN, path=path, problem=_is_empty(folder))

    def explain(self, last_words: str) -> str:
        """A line for the end of its log, if it may have missed a covered file."""
        if _MISSES_A_FILE.search(last_words):
            for folder in self._covered:
                if f"{folder}/" in last_words or is_within(self._folder, folder):
                    return f"referee: {_is_empty(folder)}\n"
        return ""


def _program_file(command: list[str]) -> str | None:
    """Only where the command leaves no doubt that it starts with this file."""
    if command[:2] == ["/bin/sh", "-c"]:  # a CMD that is written as one line
        line = "".join(command[2:3]).removeprefix("exec ")
        command = line.split() if re.fullmatch(r"[\w ./-]+", line) else []
    program, *arguments = command or [""]
    if _INTERPRETER.fullmatch(program):
        script = next((word for word in arguments if word not in ("-u", "-jar")), "")
        if _SCRIPT.fullmatch(script):
            return script
    return program if "/" in program else None


def _is_empty(folder: str) -> str:
    if folder == SCRATCH:
        return f"{folder} is empty at every start. Keep the image's files elsewhere, as in /app."
    return f"{folder} is a VOLUME, which is empty in play. Remove it, or keep the files elsewhere."
