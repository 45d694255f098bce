"""Rust's crates. Cargo copies their sources, and their build scripts run only in the sandbox."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from referee.bots.dependencies.fetcher import Fetcher
from referee.bots.dependencies.manifests import FOREIGN, Files, Needs
from referee.bots.dependencies.packages import Package
from referee.bots.dependencies.registry import Packages, Registry, with_variables
from referee.bots.dependencies.resolution import foreign
from referee.sandbox.base import Launch

_WRITTEN = r"(\w[\w-]{0,63})(?:\[([\w,+. -]{0,2000})\])?(?:@([\w ,.*+^~<>=-]{1,100}))?"
_VERSION = r"\d+\.\d+\.\d+[\w.+-]*"
_KINDS = r"((dev|build)[-_])?dependencies"  # Cargo resolves them all, even for a release build
_MANIFEST = """[package]
name = "referee-packages"
version = "0.0.0"
edition = "2021"
[workspace]
[dependencies]
"""
_CONFIG = """[source.crates-io]
replace-with = "referee"
[source.referee]
directory = "vendor"
"""


class Cargo(Registry):
    language = "rust"
    endings = ("Cargo.toml",)
    tool = "cargo"
    checks_versions = True
    example = "itoa"
    unreachable = (
        r"spurious network error|failed to download from|download of \S+ failed"
        r"|failed to get successful HTTP|failed to read root of directory|Unable to update registry"
    )
    unsatisfiable = r"no matching package|failed to select a version"
    missing = r"no matching package|failed to select a version|offline|failed to load source"

    def parse(self, written: str) -> Package:
        found = re.fullmatch(_WRITTEN, written, re.ASCII)
        if found is None:
            raise ValueError("expected the likes of rand, rand@0.8 or serde[derive]@1")
        features = sorted(set((found[2] or "").replace(",", " ").split()))
        return Package(self.language, found[1], found[3] or "", tuple(features))

    def spell(self, package: Package) -> str:
        features = f"[{','.join(package.features)}]" if package.features else ""
        return f"{package.name}{features}{package.version and '@'}{package.version}"

    def read(self, files: Files, needs: Needs) -> None:
        if _brings_its_own(files):
            return
        shared: dict[str, Any] = {}
        for name in files.called(r"Cargo\.toml"):
            with needs.reading(name):
                manifest = tomllib.loads(files.text(name))
                for key, terms in manifest.get("workspace", {}).get("dependencies", {}).items():
                    shared[key] = _table(terms) | {"manifest": name}
                for key, terms in _dependencies(manifest, shared):
                    crate, version = terms.get("package", key), terms.get("version", "*")
                    path = terms.get("path")
                    if path is not None and files.beside(terms.get("manifest", name), path):
                        continue
                    if {"path", "git", "registry", "registry-index"} & terms.keys():
                        needs.refuse(crate, FOREIGN)
                    else:
                        needs.want(self.parse, f"{crate}[{','.join(terms['features'])}]@{version}")
        # A lock file is only advice, so one that is damaged is no matter.
        for name in files.called(r"Cargo\.lock")[:1]:
            with Needs(self.language).reading(name):
                needs.locked += _locked(files.text(name))

    def resolve(self, wanted: Packages, fetcher: Fetcher) -> list[Package]:
        _cargo(fetcher, wanted, "generate-lockfile")
        lock = (fetcher.folder / "Cargo.lock").read_text()
        crates = [crate for crate in tomllib.loads(lock)["package"] if "source" in crate]
        names = {package.name for package in wanted}
        sources = {crate["source"] for crate in crates if crate["name"] in names}
        for crate in crates:
            if crate["source"] not in sources:
                raise foreign(crate["name"])
        return _locked(lock)

    def install(self, pins: Packages, fetcher: Fetcher, folder: Path) -> None:
        exact = [replace(pin, version=f"={pin.version}") for pin in pins]
        _cargo(fetcher, exact, "vendor", "--respect-source-config", folder / "vendor")
        (folder / "home").mkdir()
        (folder / "home" / "config.toml").write_text(_CONFIG)

    def attach(self, launch: Launch, folders: Sequence[Path], files: Files) -> Launch:
        if not launch.building or _brings_its_own(files):
            return launch
        launch = super().attach(launch, folders[:1], files)
        return with_variables(launch, CARGO_HOME=str(folders[0] / "home"))

    def link(self, build: Path, folders: Sequence[Path]) -> None:
        """Its lock file may name other versions than those that are to be had."""
        if not any(build.glob("**/.cargo-checksum.json")) and (build / "Cargo.lock").is_file():
            (build / "Cargo.lock").unlink()

    def narrowed(self, wanted: Package, pins: Packages) -> Package:
        series = _series(wanted.version)
        for pin in reversed(pins):
            if pin.name == wanted.name and f"{pin.version}.".startswith(series):
                kept = f"{wanted.version}, " if series else ""
                return replace(wanted, version=f"{kept}={pin.version}")
        return wanted


def _brings_its_own(files: Files) -> bool:
    return any(name.endswith("/.cargo-checksum.json") for name in files.names)


def _table(terms: Any) -> dict[str, Any]:
    return {"version": terms} if isinstance(terms, str) else {**terms}


def _dependencies(manifest: Any, shared: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each with every feature that the manifest could turn on."""
    switches = [word for words in manifest.get("features", {}).values() for word in words]
    switched = [word.replace("?/", "/").partition("/") for word in switches]
    tables = [*manifest.get("patch", {}).values()]
    for section in (manifest, *manifest.get("target", {}).values()):
        tables += [table for kind, table in section.items() if re.fullmatch(_KINDS, kind)]
    for table in tables:
        for key, written in table.items():
            terms = _table(written)
            inherited = shared[key] if terms.get("workspace") else {}
            features = [*inherited.get("features", []), *terms.get("features", [])]
            features += [feature for crate, _, feature in switched if crate == key and feature]
            yield key, inherited | terms | {"features": features}


def _locked(lock: str) -> list[Package]:
    return [
        Package("rust", crate["name"], crate["version"])
        for crate in tomllib.loads(lock)["package"]
        if "source" in crate and re.fullmatch(_VERSION, crate["version"], re.ASCII)
    ]


def _series(version: str) -> str:
    """`0.8.` for `^0.8.5`: one list can hold a crate in several."""
    found = re.search(r"(0\.)?\d+", version)
    return f"{found[0]}." if found else ""


def _cargo(fetcher: Fetcher, crates: Packages, *arguments: str | Path) -> None:
    # Pins ask for no features: whatever those would bring in is a pin itself.
    defaults = "false" if arguments[0] == "vendor" else "true"
    lines = [
        f'crate{index} = {{ package = "{crate.name}", version = "{crate.version or "*"}", '
        f"features = {list(crate.features)}, default-features = {defaults} }}\n"
        for index, crate in enumerate(crates)
    ]
    fetcher.write("Cargo.toml", _MANIFEST + "".join(lines))
    fetcher.write("src/lib.rs", "")
    (fetcher.folder / "Cargo.lock").unlink(missing_ok=True)
    fetcher.run(
        *(fetcher.tool("cargo"), *arguments, "--color=never"),
        CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS="fallback",
    )


REGISTRY = Cargo()
