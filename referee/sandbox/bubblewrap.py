"""bubblewrap: each bot gets its own files, processes, network and IPC namespace."""

import fcntl
import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from referee.errors import HostError, OverloadError
from referee.sandbox import procfs, seccomp
from referee.sandbox.base import NOBODY, SYSTEM_PATH, Caps, Launch, Sandbox
from referee.sandbox.child import Child, cgroup_level, gated
from referee.sandbox.exposure import DEVICES, SYSTEM_FOLDERS, exposed
from referee.sandbox.guarantees import Guarantee, Level, all_enforced_but
from referee.sandbox.host import find_program
from referee.sandbox.limits import MB
from referee.sandbox.meter import DISK_SLACK, Meter
from referee.sandbox.syscalls import O_PATH, memory_file

_HOME = "/bot"
_SCRATCH = "/tmp"
_LINKS = {
    "/dev/shm": _SCRATCH,
    "/dev/random": "/dev/urandom",  # a link costs less than a mount
    "/dev/fd": "/proc/self/fd",
    "/dev/stdin": "/proc/self/fd/0",
    "/dev/stdout": "/proc/self/fd/1",
    "/dev/stderr": "/proc/self/fd/2",
}

_HELPERS = 2  # bwrap's own processes

# They keep their standard output open, which would hide a bot closing its own.
# So the pipe travels past them as descriptor 3.
_RUN_WITH_OUTPUT_ASIDE = 'exec "$0" "$@" 3>&1 >/dev/null'
_TAKE_OUTPUT_BACK = "exec >&3 3>&-"


def _cure(program: str) -> str:
    if procfs.read("/proc/sys/kernel/apparmor_restrict_unprivileged_userns").strip() != b"1":
        return "bubblewrap must be 0.7 or later, with user namespaces, which containers forbid."
    profile = f'abi <abi/4.0>, profile bwrap "{os.path.realpath(program)}" flags=(unconfined)'
    return (
        "AppArmor keeps user namespaces from bwrap. To allow them:\n"
        f"  echo {shlex.quote(profile + ' { userns, }')} | sudo tee /etc/apparmor.d/bwrap\n"
        "  sudo apparmor_parser -r /etc/apparmor.d/bwrap"
    )


class Bubblewrap(Sandbox):
    name = "bubblewrap"

    def __init__(self, hidden: tuple[str, ...]) -> None:
        program = find_program("bwrap")
        if program is None:
            raise HostError("bwrap is not installed. Install the package bubblewrap.")
        self._hidden = hidden
        self._filter = seccomp.compile_filter((*seccomp.KERNEL, *seccomp.NO_VSOCK))
        self._command = [program, "--die-with-parent", "--cap-drop", "ALL"]
        self._command += [f"--unshare-{kind}" for kind in ("pid", "net", "ipc", "uts")]
        self._command += ["--hostname", "table"]
        self._become_nobody: list[str] = []
        if os.geteuid() != 0:
            self._command.append("--unshare-user")
        elif setpriv := shutil.which("setpriv", path=SYSTEM_PATH):
            # A user namespace would leave root's bots the owners of /dev/null and of /proc.
            self._command += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
            ids = [f"--reuid={NOBODY}", f"--regid={NOBODY}"]
            self.runs_as_nobody = True
            self._become_nobody = [setpriv, *ids, "--clear-groups", "--inh-caps=-all", "--"]
        else:
            raise HostError("As root, bubblewrap needs setpriv. Install the package util-linux.")
        self._try_out()

    def _try_out(self) -> None:
        try:
            trial = self.start(Launch(("true",), None, Caps(64 * MB, 8, MB)))
        except OverloadError:
            raise
        except HostError as error:
            raise HostError(f"{error}\n{_cure(self._command[0])}") from None
        status = trial.exit_status(30)
        trial.close()
        trial.close_pipes()
        if status != 0:
            raise HostError(f"bubblewrap could not run `true`: exit status {status}.")

    def guarantees(self) -> dict[Guarantee, Level]:
        return all_enforced_but(memory=cgroup_level(), processes=cgroup_level())

    def start(self, launch: Launch) -> Child:
        child = Child(launch.caps)
        with child.starting(_HELPERS), self._filter_file() as rules:
            doors = child.cgroup.doors() if child.cgroup else []
            script = [*(f"echo 0 >{shlex.quote(door)}" for door in doors), _RUN_WITH_OUTPUT_ASIDE]
            command = [
                *("/bin/sh", "-c", " && ".join(script)),
                *self._command,
                *self._mounts(launch),
                *("--seccomp", str(rules), "--"),
                *gated([*self._become_nobody, *launch.command], before=_TAKE_OUTPUT_BACK),
            ]
            pid = child.spawn(command, launch.environment(_SCRATCH), cwd="/", pass_fds=[rules])
            init = procfs.only_child(pid)
            gate = init and procfs.only_child(init)
            if not gate:
                raise HostError("The sandbox did not start: its processes are gone.")
            child.restrict(gate, init)
            # Held open, the scratch space can be measured even after the bot has died of it.
            tmpfs = os.open(f"/proc/{gate}/root{_SCRATCH}", O_PATH)
            folders = [launch.folder] if launch.building and launch.folder else []
            child.meter = Meter(
                pid, launch.caps, child.cgroup, helpers=_HELPERS, folders=folders, tmpfs=tmpfs
            )
        return child

    @contextmanager
    def _filter_file(self) -> Iterator[int]:
        with open(memory_file(), "wb", buffering=0) as file:
            file.write(self._filter)
            file.seek(0)
            descriptor = fcntl.fcntl(file, fcntl.F_DUPFD_CLOEXEC, 10)  # clear of descriptor 3
        try:
            yield descriptor
        finally:
            os.close(descriptor)

    def _mounts(self, launch: Launch) -> list[str]:
        scratch_size = str(launch.caps.disk + DISK_SLACK)
        mounts = ["--perms", "1777", "--size", scratch_size, "--tmpfs", _SCRATCH]
        paths = exposed(launch.readable, self._hidden)
        # Left to itself, bwrap would make the folders on the way private to root.
        for folder in sorted({os.path.dirname(path) for path in (*paths, *DEVICES)} - {"/"}):
            mounts += ["--dir", folder]
        for path in paths:
            mounts += ["--ro-bind", path, path]
        for folder in filter(os.path.islink, SYSTEM_FOLDERS):
            mounts += ["--symlink", os.readlink(folder), folder]
        for device in sorted({*DEVICES} - {*_LINKS}):
            mounts += ["--dev-bind", device, device]
        for link, target in _LINKS.items():
            mounts += ["--symlink", target, link]
        if launch.folder:
            mounts += ["--bind" if launch.building else "--ro-bind", str(launch.folder), _HOME]
            mounts += ["--chdir", _HOME]
        return [*mounts, "--proc", "/proc", "--remount-ro", "/"]
