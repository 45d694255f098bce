"""Images that need no registry, and a Docker engine that a test may stop."""

import io
import shutil
import subprocess
import tarfile
from contextlib import suppress

from referee.errors import HostError
from referee.sandbox import procfs
from referee.sandbox.docker.engine import engine
from tests.support.cli import ROOT, wait_until
from tests.support.submissions import write_folder
from tests.support.table import PATIENT, bot_from, builder
from tests.support.tools import need

BASE = "referee-test-base:latest"
READY = "referee-test-ready:latest"


def add_images(folder):
    """Busybox and a static C bot."""
    need("busybox", "cc")
    if engine().images(BASE) and engine().images(READY):
        return
    bot = folder / "bot"
    sources = (ROOT / "sample_bots" / "c").glob("*.c")
    subprocess.run(["cc", "-O2", "-static", "-o", bot, *sources, "-lm"], check=True)
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w", dereference=True) as tar:
        tar.add(shutil.which("busybox"), "bin/busybox")
        tar.add(bot, "bin/bot")
        for applet in ("sh", "cp", "id", "sleep", "nc", "touch"):
            link = tarfile.TarInfo(f"bin/{applet}")
            link.type, link.linkname = tarfile.SYMTYPE, "busybox"
            tar.addfile(link)
    for image, changes in ((BASE, []), (READY, ['CMD ["/bin/bot"]', "VOLUME /data"])):
        if not engine().images(image):
            engine().import_image_from_data(archive.getvalue(), *image.split(":"), changes=changes)


def from_dockerfile(folder, text, limits=PATIENT, **host):
    builds = builder("none", **host)
    folder = write_folder(folder, {"Dockerfile": text})
    return builds.build(bot_from(builds, folder, dockerfile=True, language=None).program, limits)


class OwnEngine:
    """It has no network, and shares nothing with any other. DOCKER_HOST must name its `address`."""

    def __init__(self, folder, *flags):
        self.address = f"unix://{folder}/docker.sock"
        self._containerd = folder / "exec" / "containerd" / "containerd.pid"
        self._command = [
            *("dockerd", "--host", self.address, "--pidfile", folder / "pid"),
            *("--data-root", folder / "data", "--exec-root", folder / "exec"),
            *("--bridge=none", "--iptables=false", "--ip6tables=false"),
            *("--ip-forward=false", "--ip-masq=false", *flags),
        ]

    def start(self):
        def answers():
            assert self.process.poll() is None, "the engine did not start"
            engine.cache_clear()
            with suppress(HostError):
                return engine()

        if self._containerd.exists():  # a killed engine's, which dies a moment after it
            pid = int(self._containerd.read_text())
            wait_until(lambda: procfs.stat(pid) is None)
        self.process = subprocess.Popen(self._command, stderr=subprocess.DEVNULL)
        wait_until(answers)

    def stop(self):
        self.process.terminate()
        self.process.wait()
