"""One running container, joined to ordinary pipes."""

import os
import secrets
import socket
import struct
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any

from docker.errors import APIError

from referee.sandbox import guardian, procfs
from referee.sandbox.base import Activity, Confined, Launch
from referee.sandbox.cgroups import Cgroup
from referee.sandbox.docker.ending import Fate
from referee.sandbox.docker.engine import (
    Statistics,
    engine,
    engine_errors,
    first_process,
    statistics,
)
from referee.sandbox.docker.image import SCRATCH, Image
from referee.sandbox.guarantees import Guarantee
from referee.sandbox.meter import Meter

_CANNOT_RUN = 127
_LAST_WORDS = 2000  # bytes
_TIME_TO_TELL = 10  # seconds between the end of a container's output and the news of its exit


class Container(Confined):
    def __init__(self, launch: Launch, image: Image, settings: dict[str, Any]) -> None:
        self._image = image
        self._name = f"referee-{secrets.token_hex(8)}"
        self._remains = guardian.Remains(container=self._name)
        self._ticket = guardian.guard(self._remains)
        self._meter: Meter | None = None
        self._shim: list[int] = []  # the engine's process at the far end of its pipes
        self._refusal = b""
        self._ended = False
        self._statistics = Statistics()
        self._asked = 0.0
        with ExitStack() as undo:
            undo.callback(guardian.release, self._ticket)
            undo.callback(self._remains.remove)
            self._fate = Fate(engine().create_container(name=self._name, **settings)["Id"])
            undo.callback(self._fate.close)
            streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
            attachment: Any = engine().attach_socket(self._name, streams)
            undo.callback(attachment.close)
            self._socket: socket.socket = getattr(attachment, "_sock", attachment)
            self._socket.settimeout(None)
            self._start(launch, init=bool(settings["host_config"].get("Init")))
            self._undo = undo.pop_all()
        (its_in, self.stdin), (self.stdout, its_out), (self.stderr, its_err) = (
            os.pipe() for _ in range(3)
        )
        self._pumps = [
            threading.Thread(target=self._pump_in, args=[its_in], daemon=True),
            threading.Thread(target=self._pump_out, args=[its_out, its_err], daemon=True),
        ]
        for pump in self._pumps:
            pump.start()

    def _start(self, launch: Launch, *, init: bool) -> None:
        try:
            engine().start(self._name)
        except APIError as error:
            # A command that is not in the image is the bot's failure. An init tells of that itself.
            _, found, reason = str(error.explanation).partition("exec: ")
            if init or not found:
                raise
            self._refusal = f"cannot run {reason}\n".encode()
            return
        if (pid := first_process(self._name)) is None:
            return
        tmpfs = None
        with suppress(OSError):
            tmpfs = os.open(f"/proc/{pid}/root{SCRATCH}", os.O_RDONLY | os.O_NOFOLLOW)
        folders = [launch.folder] if launch.building and launch.folder else []
        self._meter = Meter(
            pid, launch.caps, Cgroup.of(pid), helpers=init, folders=folders, tmpfs=tmpfs
        )
        self._shim = [found.parent for found in procfs.stats([pid])]

    def _pump_in(self, pipe: int) -> None:
        with suppress(OSError), open(pipe, "rb", buffering=0) as requests:
            while chunk := requests.read(65536):
                self._socket.sendall(chunk)
            self._socket.shutdown(socket.SHUT_WR)

    def _pump_out(self, stdout: int, stderr: int) -> None:
        """The engine sends both outputs down one socket, in frames that name their stream."""
        with suppress(OSError), open(stdout, "wb") as replies, open(stderr, "wb") as log:
            log.write(last_words := self._refusal)
            with suppress(OSError), self._socket.makefile("rb") as frames:
                while not self._refusal and len(header := frames.read(8)) == 8:
                    stream, length = struct.unpack(">BxxxI", header)
                    pipe = replies if stream == 1 else log
                    pipe.write(content := frames.read(length))
                    pipe.flush()
                    if pipe is log:
                        last_words = (last_words + content)[-_LAST_WORDS:]
            self._ended = True
            log.write(self._image.explain(last_words.decode(errors="replace")).encode())

    def _ask_engine(self) -> Statistics:
        """The slow way, for containers that this machine's /proc does not show."""
        if time.monotonic() - self._asked > 1:
            self._statistics = Statistics(*map(max, self._statistics, statistics(self._name)))
            self._asked = time.monotonic()
        return self._statistics

    def cpu(self) -> int:
        return self._meter.cpu() if self._meter else self._ask_engine().cpu

    def activity(self) -> Activity:
        """A bot that seems asleep may be waiting for the engine to carry a request or its reply."""
        own = self._meter.activity() if self._meter else Activity()
        if own.runnable:
            return own
        with engine_errors():
            engine().ping()  # a held-up engine holds the referee up, and that is not charged
        pumps = (procfs.stat(f"self/task/{pump.native_id}") for pump in self._pumps)
        pumping = any(pump and pump.state == b"R" for pump in pumps)
        return replace(own, runnable=pumping or procfs.activity(self._shim, exact=False).runnable)

    def peak_memory(self) -> int:
        return self._meter.peak_memory() if self._meter else self._ask_engine().peak_memory

    def held_memory(self) -> int:
        return self._meter.held_memory() if self._meter else self.peak_memory()

    def breach(self) -> Guarantee | None:
        if self._meter and (limit := self._meter.breach()):
            return limit
        return "memory" if self._fate.ran_out_of_memory() else None

    def check_host(self) -> None:
        status = self._fate.exit_status(0)
        if self._meter:
            self._meter.check_host(status)

    def exit_status(self, timeout: float) -> int | None:
        if self._refusal:
            return _CANNOT_RUN
        return self._fate.exit_status(max(timeout, _TIME_TO_TELL) if self._ended else timeout)

    def kill(self) -> None:
        self._fate.kill()

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        if self._meter:
            self._meter.close()
        self._undo.close()
