"""npm's packages. npm chooses and downloads them, but never installs: that is where scripts run."""

import json
import os
import platform
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from referee.bots.dependencies.fetcher import Fetcher, Target
from referee.bots.dependencies.manifests import FOREIGN, OTHER_REGISTRY, Files, Needs
from referee.bots.dependencies.npm_tarballs import link_programs, unpack_tarball
from referee.bots.dependencies.packages import Package
from referee.bots.dependencies.registry import Packages, Registry, link_into
from referee.bots.dependencies.resolution import foreign
from referee.sandbox.systems import PLATFORM

_NAME = r"(?:@\w[\w.-]{0,100}/)?[A-Za-z0-9][\w.-]{0,200}"
_RANGE = r"[\w .*+^~<>=|-]{0,200}"
_VERSION = r"\d+\.\d+\.\d+[\w.+-]{0,100}"
# What npm takes for a folder or an archive on this machine, even with no slash in it.
_FILE = re.compile(r"@ *\.|\.(tgz|tar|tar.gz) *(@|$)", re.IGNORECASE)
_PLACE = rf"node_modules/{_NAME}(?:/node_modules/{_NAME})*"
_GUARD = Path(__file__).with_name("npm_guard.cjs")


class Npm(Registry):
    language = "javascript"
    endings = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")
    tool = "npm"
    example = "ms"
    unreachable = (
        r"(?m)^npm (error|ERR!) code (E(CONN|NET|HOST|AI_|NOTFOUND|TIMEDOUT|IDLE|PIPE|PROTO|5\d\d"
        r"|408|429|NOTCACHED)|FETCH_ERROR|ERR_SOCKET|.*CERT)"
    )
    unsatisfiable = r"(?m)^npm (error|ERR!) code (E404|ETARGET|ERESOLVE|ENOVERSIONS|EBADPLATFORM)"
    foreign = r'(?:not from the registry: |Refusing to fetch ")(@?[^\s@"]+)'
    missing = (
        r"Cannot find (module|package|name|type def)|not found|Could not (resolve|find a decl)"
    )

    def parse(self, written: str) -> Package:
        found = re.fullmatch(rf"({_NAME})(?:@((?:npm:{_NAME}@)?{_RANGE}))?", written, re.ASCII)
        if found and not _FILE.search(written):
            return Package(self.language, found[1], (found[2] or "").strip())
        if found or re.search(r":|.@.*[/.]|^[^@].*/|^[./]", written[:500]):
            raise ValueError(FOREIGN)
        raise ValueError("expected the likes of lodash, lodash@4 or @types/node@20.11.30")

    def spell(self, package: Package) -> str:
        return f"{package.name}@{package.version}" if package.version else package.name

    def read(self, files: Files, needs: Needs) -> None:
        for name in files.called(r"package\.json")[:1]:
            top = name.removesuffix("package.json")
            with needs.reading(name):
                manifest = json.loads(files.text(name))
                listed: dict[str, Any] = {}
                for kind in ("devDependencies", "optionalDependencies", "dependencies"):
                    if files.builds or kind != "devDependencies":
                        listed |= manifest.get(kind) or {}
                for package, version in listed.items():
                    if f"{top}node_modules/{package}/package.json" not in files.names:
                        needs.want(self.parse, package + "@" + version)
            with Needs(self.language).reading(settings := f"{top}.npmrc"):
                scopes = re.findall(r"(?m)^ *(@[\w.-]+):registry *=", files.text(settings))
                for wanted in list(needs.wanted):
                    if wanted.name.partition("/")[0] in scopes:
                        needs.withdraw(wanted.name, OTHER_REGISTRY)
            # A lock file is only advice, so one that is missing or damaged is no matter.
            with Needs(self.language).reading(lock := f"{top}package-lock.json"):
                for place, entry in json.loads(files.text(lock))["packages"].items():
                    if _is_exact(version := entry.get("version", "")):
                        needs.locked.append(Package(self.language, "", version, place=place))

    def resolve(self, wanted: Packages, fetcher: Fetcher) -> list[Package]:
        listed = {package.name: package.version or "*" for package in wanted}
        fetcher.write("package.json", json.dumps({"private": True, "dependencies": listed}))
        lock = fetcher.folder / "package-lock.json"
        lock.unlink(missing_ok=True)
        _npm(fetcher, "install", "--package-lock-only", "--package-lock", "--lockfile-version=3")
        pins = []
        for place, entry in json.loads(lock.read_bytes())["packages"].items():
            # The top, and the folder that a link leads to, are not in `node_modules`.
            fetched = place.startswith("node_modules/") and not entry.get("inBundle")
            if not fetched or not _suits(entry, fetcher.target):
                continue
            name = entry.get("name") or place.rpartition("node_modules/")[2]
            version = entry.get("version", "")
            named = re.fullmatch(f"{_PLACE} {_NAME}", f"{place} {name}", re.ASCII)
            is_sound = named and _is_exact(version) and not _FILE.search(name)
            if not is_sound or not entry.get("resolved", "http").startswith("http"):
                raise foreign(name)
            pins.append(Package(self.language, name, version, place=place))
        return pins

    def install(self, pins: Packages, fetcher: Fetcher, folder: Path) -> None:
        _npm(fetcher, "pack", *dict.fromkeys(map(self.spell, pins)))
        for pin in pins:
            tarball = f"{pin.name.lstrip('@').replace('/', '-')}-{pin.version}.tgz"
            unpack_tarball(fetcher.folder / tarball, folder / pin.place, fetcher)
        for pin in pins:
            link_programs(folder, pin.place)

    def link(self, build: Path, folders: Sequence[Path]) -> None:
        """ES modules ignore NODE_PATH, so each package gets a link in `node_modules`."""
        for folder in folders:
            for pattern in ("[!@.]*", "@*/*", ".bin/*"):
                for path in folder.glob(f"node_modules/{pattern}"):
                    link_into(build, str(path.relative_to(folder)), path)

    def narrowed(self, wanted: Package, pins: Packages) -> Package:
        for pin in pins:
            if pin.place == f"node_modules/{wanted.name}" and ":" not in wanted.version:
                # The range stays, in case it has been changed since the lock file was written.
                ranges = [part.strip() for part in wanted.version.split("||")]
                if wanted.version == pin.version or not re.search(r"\d", wanted.version):
                    return replace(wanted, version=pin.version)
                return replace(wanted, version=" || ".join(f"{r} {pin.version}" for r in ranges))
        return wanted

    def published(self, wanted: Packages, pins: Packages) -> list[str]:
        bare = [
            item if ":" in item.version or not pins else replace(item, version="")
            for item in wanted
        ]
        return super().published(bare, pins)


def _is_exact(version: str) -> bool:
    return bool(re.fullmatch(_VERSION, version, re.ASCII)) and not _FILE.search(version)


def _npm(fetcher: Fetcher, *arguments: str) -> None:
    npm, node = fetcher.tool("npm"), fetcher.tool("node")
    fetcher.run(
        *(npm, *arguments, "--prefix=.", "--cache=cache", "--ignore-scripts", "--git=false"),
        *("--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error"),
        *("--fetch-retry-mintimeout=500", "--fetch-retry-maxtimeout=3000"),
        NODE_OPTIONS=f"{os.environ.get('NODE_OPTIONS', '')} --require {_quoted(_GUARD)}",
        PATH=os.pathsep.join([os.path.dirname(node), *filter(os.path.isabs, os.get_exec_path())]),
        npm_config_allow_git="none",
    )


def _quoted(path: Path) -> str:
    return json.dumps(str(path), ensure_ascii=False)


def _suits(entry: dict[str, Any], target: Target) -> bool:
    """A lock file has the native packages of every platform."""
    machine = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
    for key, ours in (("os", "linux" if target.docker else PLATFORM), ("cpu", machine)):
        with suppress(KeyError):
            listed = [entry[key]] if isinstance(entry[key], str) else entry[key]
            allowed = {word for word in listed if not word.startswith("!")}
            if f"!{ours}" in listed or (allowed and not allowed & {ours, "any"}):
                return False
    return True


REGISTRY = Npm()
