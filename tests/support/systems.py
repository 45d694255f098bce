"""The referee on other systems: Windows's Python under Wine, and macOS's ways on Linux."""

import os
import subprocess
import sys
from dataclasses import dataclass

from uv import find_uv_bin

from referee.bots.dependencies.pip_settings import uv_settings
from referee.sandbox.systems import system
from tests.support.cli import ROOT
from tests.support.tools import need

# Newer ones make calls that Wine 8 lacks.
FOR_WINE = ("pydantic==2.7.0", "numpy==1.26.4")


@dataclass
class Elsewhere:
    name: str
    python_command: list
    environment: dict

    def start(self, *arguments, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [*self.python_command, "-P", *map(str, arguments)]
        return subprocess.Popen(command, env=self.environment, encoding="utf-8", **pipes | options)

    def python(self, *arguments, status=0, input=None, **options):
        with self.start(*arguments, **options) as process:
            stdout, stderr = process.communicate(input, timeout=900)
        assert "Traceback" not in stderr and process.returncode == status, stdout + stderr
        return subprocess.CompletedProcess(arguments, status, stdout, stderr)

    def referee(self, *arguments, **options):
        return self.python("-m", "referee", *arguments, **options)


def _environment(**changes):
    """The cache is in its usual place there."""
    ours = ("REFEREE_CACHE", "XDG_", "PYTHON")
    return {key: value for key, value in os.environ.items() if not key.startswith(ours)} | changes


def macos(home):
    pretence = str(ROOT / "tests" / "systems" / "macos")
    return Elsewhere("macOS", [sys.executable], _environment(HOME=str(home), PYTHONPATH=pretence))


def windows(folder):
    """Set up once in `folder`, for all of the suite's workers."""
    need("wine", "micromamba")
    folder.mkdir(exist_ok=True)
    python = folder / "Pythön 3"
    settings = _environment(
        WINEPREFIX=str(folder / "prefix"),
        WINEDLLOVERRIDES="mscoree,mshtml=;winemenubuilder.exe=",  # no downloads, and no menus
        WINEDEBUG="-all",
        LC_ALL="C.UTF-8",
    )
    found = Elsewhere("Windows", ["wine", python / "python.exe"], settings)
    with system.lock(folder):
        if not (folder / "ready").exists():
            conda = ["micromamba", "create", "-qy", "--platform", "win-64", "-c", "conda-forge"]
            subprocess.run([*conda, "-p", folder / "new", "python=3.12"], check=True)
            (folder / "new").rename(python)
            flags, variables = uv_settings()
            install = [find_uv_bin(), "pip", "install", "-q", "--python", sys.executable, *flags]
            install += ["--python-version", "3.12", "--python-platform", "windows"]
            install += ["--target", python / "Lib/site-packages", "--reinstall-package", "referee"]
            subprocess.run(
                [*install, f"{ROOT}[train]", *FOR_WINE], env=os.environ | variables, check=True
            )
            found.referee("--version")
            (folder / "ready").touch()
    return found
