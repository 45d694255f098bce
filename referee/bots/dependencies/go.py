"""Go's modules, from the proxy alone. The same requirements always select the same versions."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from referee.bots.dependencies.fetcher import Fetcher
from referee.bots.dependencies.manifests import FOREIGN, Files, Needs
from referee.bots.dependencies.packages import Package
from referee.bots.dependencies.registry import Packages, Registry, with_variables
from referee.errors import HostError
from referee.failures import Code, Failure
from referee.sandbox.base import Launch

_WRITTEN = r"([a-z0-9][a-z0-9-]*\.[a-z0-9.-]+(?:/\w[\w.~+-]*)*)(?:@(v\d[\w.+-]*|latest))?"
_MANIFEST = "module referee.invalid/packages\n\ngo 1.16\n"  # later ones load less of the graph
# As Go 1.21 and later say it, and as earlier ones do, to which `1.22.0` is no version.
_NEWER = (
    r"(?:requires go >= |go: download go|note: module requires Go |invalid go version ')"
    r"(1\.\d[\w.]{0,20})"
)


class Go(Registry):
    language = "go"
    endings = ("go.mod",)
    tool = "go"
    checks_versions = True
    example = "golang.org/x/text"
    # A proxy that has no such module passes on its own failure to connect, indented.
    unreachable = r'(?m)^(?!\s|.*: (404|410) ).*(dial tcp|: (5\d\d|429) [A-Z]|Get "|read tcp)'
    unsatisfiable = r": (404|410) |no such file or directory|no matching versions"
    missing = (
        r"no required module|missing go\.sum|module lookup disabled|cannot find module|go: .*@v"
    )

    def parse(self, written: str) -> Package:
        found = len(written) < 300 and re.fullmatch(_WRITTEN, written, re.ASCII)
        if not found or "..." in written:
            raise ValueError("expected the likes of golang.org/x/text or golang.org/x/text@v0.14.0")
        return Package(self.language, found[1], found[2] or "")

    def spell(self, package: Package) -> str:
        return f"{package.name}@{package.version}" if package.version else package.name

    def read(self, files: Files, needs: Needs) -> None:
        if _brings_its_own(files):
            return
        required: list[tuple[str, str]] = []
        replaced: dict[str, str | None] = {}  # None: there is nothing to fetch
        for name in files.called(r"go\.mod"):
            with needs.reading(name):
                for verb, (module, *rest) in _directives(files.text(name)):
                    if verb == "require":
                        required.append((module, rest[0]))
                    elif verb == "module":
                        replaced[module] = None
                    elif verb == "replace":
                        other = rest[rest.index("=>") + 1 :]
                        replaced[module] = "@".join(other) if len(other) == 2 else None
                        if len(other) != 2 and not files.beside(name, other[0]):
                            needs.refuse(module, FOREIGN)
        for module, version in required:
            if written := replaced.get(module, f"{module}@{version}"):
                needs.want(self.parse, written)

    def resolve(self, wanted: Packages, fetcher: Fetcher) -> list[Package]:
        fetcher.write("go.mod", _MANIFEST)
        queries = [f"{package.name}@{package.version or 'latest'}" for package in wanted]
        found = _go(fetcher, "list", "-m", "-f", "{{.Path}} {{.Version}}", *queries).split()
        pins = [Package(self.language, *pin) for pin in zip(found[::2], found[1::2], strict=True)]
        self._download(pins, fetcher)  # only this shows whether what they need can be had
        return pins

    def install(self, pins: Packages, fetcher: Fetcher, folder: Path) -> None:
        self._download(pins, fetcher)
        (fetcher.folder / "modules/cache/download").rename(folder / "proxy")

    def too_old(self, output: str) -> Failure | None:
        found = re.search(_NEWER, output)
        return Failure.of(Code.TOOL_TOO_OLD, tool="Go", version=found[1]) if found else None

    def _download(self, pins: Packages, fetcher: Fetcher) -> None:
        required = "".join(f"require {pin.name} {pin.version}\n" for pin in pins)
        fetcher.write("go.mod", _MANIFEST + required)
        _go(fetcher, "mod", "download", "all")
        for pin in pins:  # one version a module at a time
            if sum(other.name == pin.name for other in pins) > 1:
                _go(fetcher, "mod", "download", self.spell(pin))
        _go(fetcher, "mod", "download", *{pin.name: self.spell(pin) for pin in pins}.values())

    def attach(self, launch: Launch, folders: Sequence[Path], files: Files) -> Launch:
        if not launch.building or _brings_its_own(files) or not files.called(r"go\.mod"):
            return launch
        flags = [dict(launch.variables).get("GOFLAGS", ""), "-modcacherw"]
        if "go.work" not in files.names:
            flags.append("-mod=mod")  # go.sum is often left behind
        if launch.image:
            launch = with_variables(launch, GOMODCACHE="/tmp/modules")  # the image's is read-only
        return with_variables(
            super().attach(launch, folders, files),
            GOPROXY=",".join((folder / "proxy").as_uri() for folder in folders),
            GOSUMDB="off",  # they were checked when they were fetched
            GOFLAGS=" ".join(flags).strip(),
        )

    def narrowed(self, wanted: Package, pins: Packages) -> Package:
        return wanted if wanted.version.count(".") > 1 else super().narrowed(wanted, pins)


def _brings_its_own(files: Files) -> bool:
    return any(f"/{name}".endswith("/vendor/modules.txt") for name in files.names)


def _directives(manifest: str) -> Iterator[tuple[str, list[str]]]:
    block: list[str] = []
    for line in manifest.splitlines():
        words = re.findall(r'[()]|=>|[^\s()"`=]+', line.partition("//")[0])
        if words[-1:] == ["("]:
            block = words[:1]
        elif words[-1:] == [")"]:
            block = []
        elif words and len(words := block + words) > 1:
            yield words[0], words[1:]


def _go(fetcher: Fetcher, *arguments: str) -> str:
    go = fetcher.tool("go")
    fixed = {"GOTOOLCHAIN": "local", "GOWORK": "off", "GO111MODULE": "on"}
    # `direct` would send git to whatever host a module's name begins with.
    chosen = re.split("[,|]", fetcher.run(go, "env", "GOPROXY", **fixed).strip())
    proxies = [proxy for proxy in chosen if proxy not in ("direct", "off", "")]
    if not proxies:
        raise HostError("Go modules are fetched only from a proxy, and GOPROXY names none.")
    return fetcher.run(
        *(go, *arguments),
        **fixed,
        GOPROXY=",".join(proxies),
        GONOPROXY="none",
        GOVCS="*:off",
        GOFLAGS="-mod=mod -modcacherw",
        GOMODCACHE=str(fetcher.folder / "modules"),
    )


REGISTRY = Go()
