"""Landlock and seccomp: isolation that needs nothing installed and no privilege."""

import errno
import os
import signal
import socket
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from referee.errors import HostError
from referee.sandbox import nobody, seccomp, signals
from referee.sandbox.base import NOBODY, Confined, Launch, Sandbox
from referee.sandbox.child import Child, cgroup_level, gated
from referee.sandbox.exposure import DEVICES, exposed
from referee.sandbox.guarantees import Guarantee, Level, all_enforced_but
from referee.sandbox.meter import Meter
from referee.sandbox.scratch import new_scratch
from referee.sandbox.syscalls import O_PATH, call

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS = 1, 38

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_MAKE_CHAR, _MAKE_BLOCK, _TRUNCATE, _IOCTL_DEV = 1 << 6, 1 << 11, 1 << 14, 1 << 15
_FILE_RIGHTS = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_READ = _EXECUTE | _READ_FILE | _READ_DIR
_WRITE = ~(_MAKE_CHAR | _MAKE_BLOCK | _IOCTL_DEV)
_RIGHTS_BY_VERSION = {1: 13, 2: 14, 3: 15, 4: 15}  # how many there are; 16 from version 5
_SCOPED_FROM_VERSION = 6
_ALL_SCOPES = 3  # signals and abstract sockets

# Mono finds its stack in the first, and Node its memory use in the second. A rule names a file
# that exists, so only the process that is started gets these, and none of its children.
_OWN_ACCOUNTS = ("maps", "stat")


class Landlock(Sandbox):
    name = "landlock"
    scratch_on_disk = True

    def __init__(self, hidden: tuple[str, ...]) -> None:
        try:
            version = call("syscall", _CREATE_RULESET, None, 0, 1)
        except OSError as error:
            raise HostError(
                f"This kernel has no Landlock ({error.strerror}). It needs Linux 5.13 or later, "
                "with `landlock` in the boot option `lsm=`."
            ) from None
        self._hidden = hidden
        self._rights = (1 << _RIGHTS_BY_VERSION.get(version, 16)) - 1
        self._scoped = version >= _SCOPED_FROM_VERSION
        denials = [*seccomp.KERNEL, *seccomp.WITHOUT_NAMESPACES]
        if not self._scoped:
            denials += seccomp.OWN_SIGNALS
        self._play_filter = seccomp.compile_filter(denials + seccomp.no_metadata(errno.EPERM))
        # Linkers insist on chmod, so a build is told that it worked. Run bits are set afterwards.
        self._build_filter = seccomp.compile_filter(denials + seccomp.no_metadata(0))
        self._root_without_cgroups = os.getuid() == 0 and cgroup_level() != "enforced"
        self.runs_as_nobody = self._root_without_cgroups and nobody.can_become_nobody()

    def guarantees(self) -> dict[Guarantee, Level]:
        unbounded = self._root_without_cgroups and not self.runs_as_nobody
        return all_enforced_but(
            memory=cgroup_level(),
            processes="absent" if unbounded else cgroup_level(),
            disk="monitored",
        )

    def start(self, launch: Launch) -> Confined:
        assert launch.folder is not None
        scratch = new_scratch()
        writable = [scratch, launch.folder] if launch.building else [scratch]
        program = self._build_filter if launch.building else self._play_filter
        child = Child(launch.caps, scratch)
        ours, its = socket.socketpair()
        with ours, its, child.starting(), self._ruleset(launch, writable) as ruleset:
            if self.runs_as_nobody:
                os.chown(scratch, NOBODY, NOBODY)
            pid = child.spawn(
                gated(launch.command),
                launch.environment(str(scratch)),
                cwd=launch.folder,
                preexec_fn=partial(self._confine, child, ruleset, program, its),
            )
            if not self._scoped:
                signals.supervise(pid, ours)
            for name in _OWN_ACCOUNTS:  # a rule lapses if the kernel forgets the file
                child.held.append(os.open(f"/proc/{pid}/{name}", O_PATH))
            meter = _MeterOfNobody if self.runs_as_nobody else Meter
            child.meter = meter(pid, launch.caps, child.cgroup, folders=writable)
        return child

    def _confine(
        self, child: Child, ruleset: int, program: bytes, to_referee: socket.socket
    ) -> None:
        """Runs in the child, between fork and exec."""
        if child.cgroup:
            child.cgroup.join()
        child.restrict(os.getpid())  # in a container, root may not limit another user's process
        for name in _OWN_ACCOUNTS:
            _add_rule(ruleset, f"/proc/self/{name}", _READ_FILE)
        call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        if self.runs_as_nobody:
            nobody.become_nobody()
        else:  # root keeps its user id, to reach toolchains in its home
            nobody.keep_capabilities(0)
        call("prctl", _PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        call("syscall", _RESTRICT_SELF, ruleset, 0)
        if self._scoped:
            seccomp.install(program)
        else:
            signals.install_filter(program, to_referee)

    @contextmanager
    def _ruleset(self, launch: Launch, writable: list[Path]) -> Iterator[int]:
        handled = struct.pack("3Q", self._rights, 0, _ALL_SCOPES if self._scoped else 0)
        ruleset = call("syscall", _CREATE_RULESET, handled, len(handled), 0)
        try:
            for path in (*exposed(launch.readable, self._hidden), str(launch.folder)):
                self._allow(ruleset, path, _READ)
            for path in (*DEVICES, *map(str, writable)):
                self._allow(ruleset, path, _WRITE)
            yield ruleset
        finally:
            os.close(ruleset)

    def _allow(self, ruleset: int, path: str, rights: int) -> None:
        rights &= self._rights if os.path.isdir(path) else self._rights & _FILE_RIGHTS
        _add_rule(ruleset, path, rights)


def _add_rule(ruleset: int, path: str, rights: int) -> None:
    descriptor = os.open(path, O_PATH)
    try:
        call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, descriptor), 0)
    finally:
        os.close(descriptor)


class _MeterOfNobody(Meter):
    def breach(self) -> Guarantee | None:
        with nobody.looking_as_nobody():
            return super().breach()
