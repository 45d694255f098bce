"""How a container ended, and whose doing that was.

An exit status cannot tell: a bot can exit with any. So the engine's events are followed, where a
kill shows, and which break off if the engine stops.
"""

import os
import select
import signal
import threading
from contextlib import suppress
from typing import Any

from docker.errors import APIError, DockerException

from referee.errors import HostError, OverloadError
from referee.sandbox.cgroups import Cgroup
from referee.sandbox.docker.engine import engine, engine_errors, first_process
from referee.sandbox.procfs import figure, read, write

_KILLED = 128 + signal.SIGKILL


class Fate:
    def __init__(self, container: str) -> None:
        self._container = container
        self._status: int | None = None
        self._trouble: str | None = None
        self._killed_by_us = False
        self._memory: _MemoryWatch | None = None
        self._over = threading.Event()
        self._oom = threading.Event()
        # With the past, since the engine answers before it has begun to listen.
        self._events: Any = engine().events(since=1, filters={"container": container}, decode=True)
        self._follower = threading.Thread(target=self._follow, daemon=True)
        self._follower.start()

    def _follow(self) -> None:
        with suppress(Exception):  # a broken stream fails in many ways, which all mean the same
            for event in self._events:
                self._note(event["Action"], event["Actor"]["Attributes"])
        self._blame_host("The Docker engine stopped while a container was running.")

    def _note(self, action: str, details: dict[str, str]) -> None:
        if action == "start":
            with suppress(APIError, OSError):  # it has ended already, or may not be watched
                if (pid := first_process(self._container)) and (group := Cgroup.of(pid)):
                    self._memory = _MemoryWatch(group)
        elif action == "oom":
            self._oom.set()
        elif action == "die":
            self._status = int(details["exitCode"])
            self._over.set()
        elif action in ("kill", "pause") and not self._killed_by_us:
            self._blame_host("The Docker engine was told to stop a container, or is shutting down.")

    def _blame_host(self, trouble: str) -> None:
        if not self._over.is_set():
            self._trouble = trouble
            self._over.set()

    def exit_status(self, timeout: float) -> int | None:
        """Raises HostError if the engine ended it."""
        self._over.wait(timeout)
        if self._trouble:
            raise HostError(self._trouble)
        return self._status

    def look(self) -> None:
        """Call now and then while it runs."""
        if self._memory:
            self._memory.look()

    def ran_out_of_memory(self) -> bool:
        """Raises OverloadError if it was killed for memory before it reached its own limit."""
        status, memory = self.exit_status(0), self._memory
        if status is None or self._killed_by_us:
            self.look()
            return False
        if memory is None:
            return self._oom.is_set()
        if not (self._oom.is_set() or (status == _KILLED and memory.kernel_has_killed())):
            return False
        if memory.reached_own_limit(self._oom):
            return True
        if status == 0:  # it was only told of another's trouble
            return False
        raise OverloadError("The machine ran out of memory, and a container was killed for it.")

    def kill(self) -> None:
        self._killed_by_us = True
        with engine_errors(), suppress(APIError):  # it has ended already
            engine().kill(self._container)

    def close(self) -> None:
        with suppress(OSError, DockerException, AttributeError):  # the stream has ended already
            self._events.close()
        self._follower.join(1)
        memory, self._memory = self._memory, None
        if memory:
            memory.close()


class _MemoryWatch:
    """A container's cgroup goes when it does, so the evidence is taken from the group above."""

    def __init__(self, group: Cgroup) -> None:
        """Raises OSError if it is too late, or not allowed."""
        self._unified = group.unified
        self._folder = group.folders["memory"]
        self._parent = os.path.dirname(self._folder)
        self._kills = _kernels_kills()
        self._inner = self._inner_shortages()
        self._alarm: int | None = None
        if not self._is_unharmed():
            raise ProcessLookupError
        if not self._unified:  # version 1 keeps no count, but tells of a shortage here or above
            self._alarm = os.eventfd(0, os.EFD_NONBLOCK | os.EFD_CLOEXEC)
            try:
                with open(f"{self._parent}/memory.oom_control") as control:
                    write(
                        f"{self._parent}/cgroup.event_control", f"{self._alarm} {control.fileno()}"
                    )
            except OSError:
                self.close()
                raise

    def _is_unharmed(self) -> bool:
        events = read(f"{self._folder}/memory.{'events' if self._unified else 'oom_control'}")
        counts = (figure(events, key) for key in (b"oom", b"oom_kill", b"under_oom"))
        return bool(events) and not any(counts)

    def _inner_shortages(self) -> int:
        """In version 2: how often a group below the parent has run out at its own limit."""
        within, itself = (
            read(f"{self._parent}/memory.{name}") for name in ("events", "events.local")
        )
        return figure(within, b"oom") - figure(itself, b"oom")

    def look(self) -> None:
        kills = _kernels_kills()
        if self._is_unharmed():
            self._kills = kills

    def kernel_has_killed(self) -> bool:
        """For memory, anywhere, since the container was last seen unharmed."""
        return _kernels_kills() > self._kills

    def reached_own_limit(self, told_by_engine: threading.Event) -> bool:
        if self._alarm is None:
            counted = read(f"{self._parent}/memory.events.local")  # the root group has none
            return self._inner_shortages() > self._inner or not counted
        alarm = select.poll()
        alarm.register(self._alarm, select.POLLIN)
        if alarm.poll(0):
            return False
        return told_by_engine.wait(1)  # in version 1 it is not told when the machine runs out

    def close(self) -> None:
        if self._alarm is not None:
            os.close(self._alarm)


def _kernels_kills() -> int:
    return figure(read("/proc/vmstat"), b"oom_kill")
