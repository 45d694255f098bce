"""Registries on disk and on loopback, for the real package managers to fetch from."""

import io
import json
import socket
import tarfile
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from msgspec.structs import replace

from referee.bots.dependencies.packages import PackageSettings
from referee.tournament.config.packages import Packages
from tests.support.submissions import write_folder, write_zip
from tests.support.table import PATIENT, bot_from, builder
from tests.support.tools import missing


class _Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.asked.append(self.path)


@contextmanager
def serving(folder):
    """A web server that notes what it is `asked`."""
    folder.mkdir(parents=True, exist_ok=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=folder)) as server:
        server.asked, server.folder = [], folder
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@contextmanager
def closed_port():
    """Bound, so that nothing else takes it, but not listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def debian(path):
    if not Path(path).exists():
        missing(f"{path} is not installed: see .ci/packages/dependencies.txt")
    return Path(path)


def add_wheel(index, name, version, files=None, requires=()):
    info = f"{name}-{version}.dist-info"
    metadata = [f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}"]
    metadata += [f"Requires-Dist: {other}" for other in requires]
    files = (files or {f"{name}.py": f"VERSION = '{version}'"}) | {
        f"{info}/METADATA": "\n".join(metadata) + "\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
    }
    return write_zip(index / name / f"{name}-{version}-py3-none-any.whl", files)


def write_tarball(path, files, top="package"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(f"{top}/{name}")
            member.size = len(content.encode())
            archive.addfile(member, io.BytesIO(content.encode()))


def add_npm_package(server, name, version, files=None, **manifest):
    manifest |= {"name": name, "version": version}
    files = files or {"index.js": f"module.exports = '{version}'"}
    tarball = f"files/{name}-{version}.tgz"
    write_tarball(server.folder / tarball, files | {"package.json": json.dumps(manifest)})
    page = server.folder / name
    versions = json.loads(page.read_text())["versions"] if page.exists() else {}
    versions[version] = manifest | {"dist": {"tarball": f"{server.url}/{tarball}"}}
    listed = {"name": name, "dist-tags": {"latest": version}, "versions": versions}
    write_folder(server.folder, {name: json.dumps(listed)})


def contest(sandbox=None, *, fetch=False, **provided):
    wanted = Packages.model_validate(provided).resolve()
    return builder(sandbox, packages=PackageSettings(fetch=fetch, wanted=wanted))


def enter(builds, folder, files, *run, **program):
    """The bot as a run stores it, built."""
    bot = bot_from(builds, write_folder(folder, files), *run, **program)
    bot = replace(bot, program=builds.pinned(bot.program))
    builds.build(bot.program, PATIENT)
    return bot


def output_of(builds, bot):
    """What it prints, when it is started as for a table."""
    running = builds.build(bot.program, PATIENT).start()
    running.close_input()
    with open(running.stdout, closefd=False) as out, open(running.stderr, closefd=False) as log:
        printed = out.read() or log.read()
    running.close()
    running.close_pipes()
    return printed.strip()


def versions(packages):
    return {package.name: package.version for package in packages if not package.refusal}
