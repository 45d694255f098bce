"""Docker: a container for each bot process, and the settings that confine it."""

import os
from contextlib import suppress
from dataclasses import replace
from typing import Any

from docker.errors import APIError
from docker.types import LogConfig, Mount, Ulimit

from referee.errors import HostError
from referee.sandbox.base import NOBODY, STACK, Confined, Launch, Sandbox
from referee.sandbox.docker.container import Container
from referee.sandbox.docker.engine import engine, engine_errors, owner_label, remove_abandoned
from referee.sandbox.docker.image import HOME, SCRATCH, Image
from referee.sandbox.exposure import exposed_only
from referee.sandbox.guarantees import Guarantee, Level, all_enforced_but
from referee.sandbox.meter import DISK_SLACK

_BLOCKED = 3
_OTHER_ENGINE = "so its containers cannot use {cache}. Use an ordinary engine, or bubblewrap."
# By the engine's security option.
_MOUNT_BLOCKERS = {
    "name=rootless": f"The Docker engine is rootless, {_OTHER_ENGINE}",
    "name=userns": f"The Docker engine remaps users (userns-remap), {_OTHER_ENGINE}",
    "name=selinux": (
        "SELinux keeps Docker's containers out of {cache}. "
        "Give that folder the type that they may use: chcon -R -t container_file_t FOLDER"
    ),
}


class Docker(Sandbox):
    name = "docker"

    def __init__(self, hidden: tuple[str, ...]) -> None:
        self._hidden = hidden
        self.runs_as_nobody = os.geteuid() == 0
        self._without_init: set[str | None] = set()  # images
        self._mounts_tried: set[bool] = set()  # for building, and for play
        remove_abandoned()
        with engine_errors():
            self._info = engine().info()

    def guarantees(self) -> dict[Guarantee, Level]:
        has_cgroups = self._info.get("CgroupDriver") != "none"  # a rootless engine may lack them
        return all_enforced_but(
            memory="enforced" if has_cgroups and self._info.get("MemoryLimit") else "absent",
            processes="enforced" if has_cgroups and self._info.get("PidsLimit") else "absent",
        )

    def start(self, launch: Launch) -> Confined:
        with engine_errors():
            image = Image(launch)
            if launch.folder and launch.building not in self._mounts_tried:
                self._try_mount(launch, image)
                self._mounts_tried.add(launch.building)
            # A bot that is process 1 gets no signal that it does not handle, not even its own.
            if launch.image not in self._without_init:
                with suppress(APIError):  # the engine has no init, or the image no place for one
                    return Container(launch, image, self._settings(launch, image, init=True))
            container = Container(launch, image, self._settings(launch, image, init=False))
            self._without_init.add(launch.image)
            return container

    def _try_mount(self, launch: Launch, image: Image) -> None:
        """A folder that containers may not use would look like the fault of every bot."""
        options = self._info.get("SecurityOptions") or ()
        causes = [cause for option, cause in _MOUNT_BLOCKERS.items() if option in options]
        if not causes:
            return
        writing = f" && test -w {HOME}" if launch.building else ""
        script = f"true <{HOME}{writing} || exit {_BLOCKED}"
        launch = replace(launch, command=("/bin/sh", "-c", script))
        settings = self._settings(launch, image, init=False) | {"working_dir": "/"}
        container = Container(launch, image, settings)
        try:
            status = container.exit_status(60)
        finally:
            container.close()
            container.close_pipes()
        if status == _BLOCKED:
            assert launch.folder is not None
            raise HostError(" ".join(causes).format(cache=launch.folder.parents[1]))

    def _settings(self, launch: Launch, image: Image, *, init: bool) -> dict[str, Any]:
        caps = launch.caps
        mounts = [
            Mount(path, path, "bind", read_only=True)
            for path in exposed_only(launch.readable, self._hidden)
        ]
        if launch.folder:
            mounts.append(Mount(HOME, str(launch.folder), "bind", read_only=not launch.building))
        # An image's volumes would be storage beyond the disk limit.
        tmpfs = dict.fromkeys(image.volumes, "ro")
        tmpfs[SCRATCH] = f"rw,exec,mode=1777,size={caps.disk + DISK_SLACK}"
        ulimits = {"core": 0, "nofile": 1024, "fsize": caps.disk + DISK_SLACK}
        user = (NOBODY, NOBODY) if self.runs_as_nobody else (os.geteuid(), os.getegid())
        return {
            "image": launch.image,
            "entrypoint": list(launch.command) or None,
            "working_dir": HOME if launch.folder else None,
            "environment": launch.environment(SCRATCH),
            "user": "{}:{}".format(*user),
            "hostname": "table",
            "stdin_open": True,
            "labels": owner_label(),
            "healthcheck": {"test": ["NONE"]},
            "use_config_proxy": False,
            "host_config": engine().create_host_config(
                network_mode="none",
                ipc_mode="private",
                shm_size=DISK_SLACK,  # room for the semaphores of Python's multiprocessing
                read_only=True,
                cap_drop=["ALL"],
                security_opt=["no-new-privileges"],
                mem_limit=caps.memory,
                memswap_limit=caps.memory,
                init=init,
                pids_limit=caps.processes + init,
                oom_score_adj=1000,
                ulimits=[
                    *(Ulimit(name=name, soft=n, hard=n) for name, n in ulimits.items()),
                    Ulimit(name="stack", soft=STACK, hard=-1),
                ],
                tmpfs=tmpfs,
                mounts=mounts,
                log_config=LogConfig(type="none"),
            ),
        }
