"""Python's packages, by way of uv. Only wheels, since a source package runs its setup.py."""

import os
import platform
import sys
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace
from uv import find_uv_bin

from referee.bots.dependencies import python_manifests
from referee.bots.dependencies.fetcher import Fetcher, Target
from referee.bots.dependencies.manifests import Files, Needs
from referee.bots.dependencies.packages import Package
from referee.bots.dependencies.pip_settings import uv_settings
from referee.bots.dependencies.registry import Packages, Registry, with_variables
from referee.sandbox.base import Launch
from referee.sandbox.scratch import remove_folder


class Python(Registry):
    language = "python"
    endings = (".py",)
    example = "packaging"
    layered = True
    unreachable = (
        r"error sending request|Request failed after|HTTP status (server|client) error"
        r"|index URL .* could not be queried|returned a 403|network timeout"
    )
    unsatisfiable = r"No solution found"
    foreign = r"(?s)Package `([\w.-]+)` (?:was included as a URL|attempted to resolve via URL)"
    missing = r"No module named"

    def parse(self, written: str) -> Package:
        return python_manifests.parse(written)

    def spell(self, package: Package) -> str:
        extras = f"[{','.join(package.features)}]" if package.features else ""
        return f"{package.name}{extras}{package.version}"

    def read(self, files: Files, needs: Needs) -> None:
        python_manifests.read(files, needs)

    def resolve(self, wanted: Packages, fetcher: Fetcher) -> list[Package]:
        fetcher.write("wanted.txt", "\n".join(map(self.spell, wanted)))
        # uv keeps the versions that it finds in its output file, where they fit.
        pins = fetcher.write("pins.txt", _lines(fetcher.preferred))
        _uv(fetcher, "compile", "wanted.txt", "-o", "pins.txt", "--no-header", "--no-annotate")
        found = (line.partition("==") for line in pins.read_text().splitlines())
        return [Package(self.language, name, version) for name, _, version in found if version]

    def install(self, pins: Packages, fetcher: Fetcher, folder: Path) -> None:
        fetcher.write("pins.txt", _lines(pins))
        _uv(
            fetcher,
            "install",
            "-r",
            "pins.txt",
            "--no-deps",
            "--link-mode=copy",
            "--target",
            folder,
        )
        # PYTHONPATH comes before the standard library, which an old backport would then hide.
        for path in folder.iterdir():
            if path.name.removesuffix(".py") in sys.stdlib_module_names:
                remove_folder(path)

    def attach(self, launch: Launch, folders: Sequence[Path], files: Files) -> Launch:
        earlier = dict(launch.variables).get("PYTHONPATH")
        path = os.pathsep.join(map(str, [earlier, *folders] if earlier else folders))
        return with_variables(super().attach(launch, folders, files), PYTHONPATH=path)

    def narrowed(self, wanted: Package, pins: Packages) -> Package:
        return wanted  # `resolve` prefers them

    def published(self, wanted: Packages, pins: Packages) -> list[str]:
        exact = [replace(pin, version=f"=={pin.version}") for pin in pins]
        return list(map(self.spell, exact or wanted))


def _lines(pins: Packages) -> str:
    return "".join(f"{pin.name}=={pin.version}\n" for pin in pins)


def _uv(fetcher: Fetcher, *arguments: str | Path) -> None:
    flags, variables = uv_settings()
    fetcher.write("uv.toml", "")  # or it would obey a project around the cache
    fetcher.run(
        *(find_uv_bin(), "pip", *arguments, *flags, *_interpreter(fetcher.target)),
        *("--only-binary=:all:", "--no-python-downloads", "--cache-dir=cache", "--quiet"),
        UV_COMPILE_BYTECODE="false",
        UV_NO_WRAP="1",
        **variables,
    )


def _interpreter(target: Target) -> list[str]:
    if not target.docker:
        return ["--python", target.programs["python3"]]
    machine = platform.machine().replace("arm64", "aarch64")
    if target.libc == "musl":
        system = "unknown-linux-musl"
    else:
        system = "manylinux_2_28" if int(target.libc.split(".")[1]) >= 28 else "manylinux_2_17"
    return [
        *("--python", sys.executable, "--python-version", target.python),
        *("--python-platform", f"{machine}-{system}"),
    ]


REGISTRY = Python()
