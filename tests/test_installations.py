"""The referee as people install it. Each environment is made from this clone, over the network."""

import json
import os
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version
from uv import find_uv_bin

from tests.support.cli import ROOT, wait_until, write_config
from tests.support.registries import add_wheel, debian, serving
from tests.support.submissions import write_7z, write_folder
from tests.support.table import BAD_BOTS, need_sandbox
from tests.support.tools import need

pytestmark = pytest.mark.slow

PLAIN = (BAD_BOTS / "plain.py").read_text()
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def run(*command, status=0, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    said = done.stdout + done.stderr
    assert done.returncode == status and "Traceback" not in said, said
    return done


def install(python, *flags):
    run(find_uv_bin(), "pip", "install", "--python", python, "--compile-bytecode", *flags, ROOT)


def play_cleanly(referee, folder, bots, *flags, env=None, **settings):
    config = write_config(folder, bots, limits={"bank": "20s", "startup": "30s"}, **settings)
    command = (referee, "tournament", config, "--out", folder / "out", "--format", "json")
    board = json.loads(run(*command, *flags, env=env, cwd=folder).stdout)
    assert board["complete"] and not board["excluded"], board["excluded"]
    assert [bot["faults"] for bot in board["bots"]] == [0] * len(bots)


def play_with_a_package_and_a_7z(referee, folder):
    bot = write_7z(folder / "packed.7z", {"bot.py": f"import deck\n{PLAIN}"})
    with serving(folder / "index") as index:
        add_wheel(index.folder, "deck", "1.0")
        write_folder(folder, {"pip.conf": f"[global]\nindex-url = {index.url}\n"})
        env = {key: value for key, value in os.environ.items() if key[:3] not in ("PIP", "UV_")}
        env |= {"PIP_CONFIG_FILE": str(folder / "pip.conf"), "REFEREE_CACHE": str(folder / "cache")}
        bots = [bot, "honest", "counter"]
        play_cleanly(referee, folder, bots, env=env, packages={"python": ["deck"]})


def test_on_conda_forges_python(tmp_path):
    need("micromamba")
    prefix = tmp_path / "conda"
    channel = ("--override-channels", "--channel", "conda-forge")
    run("micromamba", "create", "--yes", "--prefix", prefix, *channel, "python=3.11")
    install(prefix / "bin" / "python")
    referee = prefix / "bin" / "referee"
    for sandbox in ("bubblewrap", "landlock"):
        need_sandbox(sandbox)
        flags = ("--sandbox", sandbox)
        play_cleanly(referee, tmp_path / sandbox, ["honest", "counter", "bluffer"], *flags)
        run(referee, "check", "sample:honest", *flags, cwd=tmp_path)
        found = json.loads(run(referee, "doctor", *flags, "--format", "json").stdout)
        assert found[sandbox]["available"]


def test_as_the_readme_installs_it_on_debians_python(tmp_path):
    need("pipx")
    assert "&& pipx install .`" in (ROOT / "README.md").read_text()
    env = os.environ | {"PIPX_HOME": str(tmp_path / "pipx"), "PIPX_BIN_DIR": str(tmp_path / "bin")}
    run("pipx", "install", "--python", debian("/usr/bin/python3"), ".", cwd=ROOT, env=env)
    play_with_a_package_and_a_7z(tmp_path / "bin" / "referee", tmp_path)
    run(tmp_path / "bin" / "referee", "check", "sample:searcher", cwd=tmp_path)


def test_with_the_lowest_versions_that_are_allowed(tmp_path):
    programs = tmp_path / "lowest" / "bin"
    run(find_uv_bin(), "venv", "--python", sys.executable, programs.parent)
    lowest = ("--resolution", "lowest-direct", "-r", ROOT / "pyproject.toml", "--extra", "cluster")
    install(programs / "python", *lowest)
    referee = programs / "referee"

    has_its_lower_bounds(programs / "python")
    assert "Missing argument" in run(referee, "tournament", status=2).stderr
    reads_every_encoding(programs / "python", tmp_path)
    play_with_a_package_and_a_7z(referee, tmp_path)
    run(referee, "report", tmp_path / "out", cwd=tmp_path)
    assert any("counter" in file.read_text() for file in tmp_path.glob("out/report/**/*.js"))
    plays_on_a_cluster(programs, tmp_path / "cluster")
    honours_a_docker_context(referee, tmp_path)


def has_its_lower_bounds(python):
    """A bound that the other packages rule out would never be tested."""
    listed = run(find_uv_bin(), "pip", "list", "--python", python, "--format", "json").stdout
    installed = {each["name"]: Version(each["version"]) for each in json.loads(listed)}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for line in project["dependencies"] + project["optional-dependencies"]["cluster"]:
        wanted = Requirement(line)
        if wanted.marker and not wanted.marker.evaluate():
            continue  # for other systems
        (bound,) = [each.version for each in wanted.specifier if each.operator == ">="]
        assert installed[canonicalize_name(wanted.name)] == Version(bound), line


def reads_every_encoding(python, folder):
    text = "name: Zoë’s café\nrules:\n\u00a0\u00a0after_challenge: |-\n    player\n"
    read = (
        "import sys; from referee.parsing.document import Document\n"
        "for path in sys.argv[1:]: print(Document(path, open(path, 'rb').read(), 9999).data)"
    )
    encodings = ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")
    write_folder(folder, {encoding: text.encode(encoding) for encoding in encodings})
    found = run(python, "-X", "utf8", "-c", read, *encodings, cwd=folder).stdout.splitlines()
    assert found == [str({"name": "Zoë’s café", "rules": {"after_challenge": "player"}})] * 5


def plays_on_a_cluster(programs, folder):
    folder.mkdir()
    started = []

    def start(*arguments):
        command = [programs / "dask", *arguments, *LOOPBACK]
        started.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0", "--scheduler-file", file := folder / "scheduler.json")
        address = json.loads(wait_until(lambda: file.exists() and file.read_text()))["address"]
        start("worker", address, "--no-nanny", "--nthreads", "1")
        bots = ["honest", "counter", "searcher"]
        play_cleanly(programs / "referee", folder, bots, "--scheduler", address)
    finally:
        for process in started:
            process.kill()
            process.wait()


def honours_a_docker_context(referee, folder):
    need("docker")
    need_sandbox("docker")
    env = os.environ | {"DOCKER_CONFIG": str(folder / "docker")}
    address = env.pop("DOCKER_HOST")
    run("docker", "context", "create", "ours", "--docker", f"host={address}", env=env)
    run("docker", "context", "use", "ours", env=env)
    # No connection is made until it is known that none would go to the machine's usual engine.
    ask = "import docker; print(docker.from_env(version='1.41').api._custom_adapter.socket_path)"
    path = run(referee.with_name("python"), "-c", ask, env=env, cwd=folder).stdout.strip()
    assert address == f"unix://{path}"
    assert "images" in run(referee, "cache", env=env).stdout.lower()
