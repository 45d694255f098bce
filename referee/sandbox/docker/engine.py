"""The connection to the Docker engine, and the labels by which our containers are found again."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, NamedTuple

import docker
from docker.errors import APIError, DockerException, NotFound

from referee.errors import HostError, OverloadError
from referee.sandbox import procfs
from referee.sandbox.host import is_running

_LABEL = "referee.owner"


@cache
def engine() -> docker.APIClient:
    try:
        client = docker.from_env(timeout=120).api
    except DockerException as error:
        denied = "PermissionError" in str(error)
        cure = (
            "You may not use its socket: join the group `docker`, and log in again."
            if denied
            else "Install and start Docker, or point DOCKER_HOST at a running engine."
        )
        raise HostError(f"No Docker engine answers. {cure}") from None
    # It would ask every credential helper at each build, and lend the logins to a stranger's
    # Dockerfile. It has no public switch for that.
    vars(client)["_set_auth_headers"] = lambda headers: None
    return client


@contextmanager
def engine_errors() -> Iterator[None]:
    try:
        yield
    except (DockerException, OSError) as error:  # the errors of `requests` are OSErrors
        reason = error.explanation if isinstance(error, APIError) else error
        raise HostError(f"Docker failed: {reason}") from error


def is_refusal(error: HostError) -> bool:
    """Whether the engine answered, and would not do what it was asked."""
    return isinstance(error.__cause__, APIError) and not isinstance(error, OverloadError)


def image_id(name: str) -> str | None:
    """None if the engine has no such image. Nothing is ever pulled."""
    with engine_errors():
        try:
            return str(engine().inspect_image(name)["Id"])
        except APIError as error:
            if error.is_client_error():
                return None
            raise


def first_process(container: str) -> int | None:
    """None if it has ended already, or the engine runs in a virtual machine."""
    found = engine().inspect_container(container)
    pid = int(found["State"]["Pid"])
    return pid if found["Id"].encode() in procfs.read(f"/proc/{pid}/cgroup") else None


class Statistics(NamedTuple):
    cpu: int = 0  # nanoseconds
    peak_memory: int = 0
    processes: int = 0


def statistics(container: str) -> Statistics:
    """All 0 for a container that has ended, which the engine tells in several ways."""
    with engine_errors():
        try:
            found: Any = engine().stats(container, stream=False, one_shot=True)
            memory = found["memory_stats"]
            return Statistics(
                found["cpu_stats"]["cpu_usage"]["total_usage"],
                memory.get("max_usage") or memory["usage"],
                found["pids_stats"].get("current", 0),
            )
        except (APIError, ValueError, KeyError):
            return Statistics()


def owner_label() -> dict[str, str]:
    return {_LABEL: f"{socket.gethostname()}:{os.getpid()}"}


def remove_container(container: str) -> None:
    with engine_errors():
        try:
            engine().remove_container(container, force=True, v=True)
        except APIError as error:
            if not isinstance(error, NotFound) and error.status_code != 409:  # being removed
                raise


def remove_abandoned() -> None:
    """Remove the containers of this machine's referees that are no longer running."""
    with engine_errors():
        containers = engine().containers(all=True, filters={"label": _LABEL})
    for container in containers:
        host, _, pid = container["Labels"][_LABEL].rpartition(":")
        if host == socket.gethostname() and pid.isdigit() and not is_running(int(pid)):
            with suppress(HostError):
                remove_container(container["Id"])
