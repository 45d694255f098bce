"""The engine's trouble is never a bot's fault. Each test troubles an engine of its own."""

import os
import shutil
import signal
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from msgspec.structs import replace

from referee.bots.bot import Bot, Program
from referee.errors import HostError, OverloadError
from referee.sandbox.base import Caps
from referee.sandbox.cgroups import parent_cgroup
from referee.sandbox.choose import open_sandbox
from referee.sandbox.docker.engine import engine, remove_container
from referee.sandbox.limits import MB
from tests.support.cli import wait_until
from tests.support.engine import BASE, READY, OwnEngine, add_images, from_dockerfile
from tests.support.table import PATIENT, builder, faults, play
from tests.support.tools import missing, need

pytestmark = pytest.mark.slow

HOG = "sleep 1; busybox dd if=/dev/zero of=/dev/null bs={}M count=1"


@pytest.fixture
def own_engine(monkeypatch):
    need("dockerd")
    if os.geteuid():
        missing("only root can start a Docker engine")
    folder = Path(tempfile.mkdtemp())  # a socket's path must be short
    started = []

    def start(*flags):
        started.append(own := OwnEngine(folder, *flags))
        monkeypatch.setenv("DOCKER_HOST", own.address)
        open_sandbox.cache_clear()
        own.start()
        add_images(folder)
        return own

    yield start
    for own in started:
        if own.process.poll() is not None:
            own.start()  # it clears up what it left
        own.stop()
    engine.cache_clear()
    open_sandbox.cache_clear()
    shutil.rmtree(folder, ignore_errors=True)


def shell_bot(script):
    return Bot("bot", Program(image=BASE, run=("sh", "-c", script)))


def running_container():
    return wait_until(lambda: engine().containers(filters={"status": "running"}))[0]["Id"]


def restart(own, container):
    own.process.kill()
    own.process.wait()
    own.start()


TROUBLES = {
    "container killed": lambda own, container: engine().kill(container),
    "container removed": lambda own, container: remove_container(container),
    "engine killed and restarted": restart,
    "engine shut down": lambda own, container: own.stop(),
}


@pytest.mark.parametrize("stage", ["match", "build"])
def test_an_engine_that_stops_or_kills_is_the_hosts_failure(own_engine, tmp_path, stage):
    own = own_engine()
    script = "trap 'exit 0' TERM; sleep 600 & wait"
    for name, trouble in TROUBLES.items():
        with ThreadPoolExecutor() as pool:
            if stage == "match":
                work = pool.submit(play, builder("none"), shell_bot(script))
            else:
                text = f"FROM {BASE}\nRUN {script.replace('exit 0', 'exit 1')}"
                work = pool.submit(from_dockerfile, tmp_path, text)
            container = running_container()
            time.sleep(0.5)
            trouble(own, container)
            assert isinstance(work.exception(), HostError), name
        for left in engine().containers(all=True) if own.process.poll() is None else ():
            remove_container(left["Id"])


def test_an_engine_that_is_held_up_times_no_bot_out(own_engine):
    own = own_engine()
    limits = replace(PATIENT, decision_ms=300, bank_ms=0)
    with ThreadPoolExecutor() as pool:
        bot = Bot("ready", Program(image=READY))
        match = pool.submit(play, builder("none"), bot, games=10, limits=limits)
        running_container()
        for _ in range(4):
            time.sleep(0.05)
            own.process.send_signal(signal.SIGSTOP)
            time.sleep(1)
            own.process.send_signal(signal.SIGCONT)
        assert not faults(match.result())


def test_bots_play_on_an_engine_that_has_no_init(own_engine):
    own_engine("--init-path", "/nothing")
    assert not faults(play(builder("none"), Bot("ready", Program(image=READY))))
    (fault,) = faults(play(builder("none"), Bot("lost", Program(image=BASE, run=("/absent",)))))
    assert "was not found" in fault.message


@pytest.fixture
def small_host():
    """A cgroup of 100 MB, and the engine's flags that put every container in it."""
    if (parent := parent_cgroup()) is None:
        missing("no cgroup can be made here")
    group = parent.child()
    group.create(Caps(100 * MB, 1000, 0))
    folder = Path(group.folders["memory"])
    root = next(path for path in folder.parents if path.is_mount())
    path = folder.relative_to(root)
    yield f"--cgroup-parent=/{path}", "--exec-opt=native.cgroupdriver=cgroupfs"
    for made in (*group.paths(), *(controller / path for controller in root.parent.iterdir())):
        with suppress(OSError):
            os.rmdir(made)


def test_only_a_container_that_reached_its_own_limit_is_to_blame(small_host, own_engine, tmp_path):
    own_engine(*small_host)
    hog = shell_bot(HOG.format(200))
    (fault,) = faults(play(builder("none"), hog, limits=replace(PATIENT, memory=32 * MB)))
    assert "memory limit of 32 MB" in fault.message
    with pytest.raises(OverloadError):
        play(builder("none"), hog, limits=replace(PATIENT, memory=512 * MB))
    with pytest.raises(OverloadError):
        from_dockerfile(tmp_path, f"FROM {BASE}\nRUN {HOG.format(200)}")
