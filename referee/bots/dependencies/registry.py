"""What the referee needs to know of one registry and its package manager."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import msgspec

from referee.bots.dependencies.fetcher import Fetcher
from referee.bots.dependencies.manifests import Files, Needs
from referee.bots.dependencies.packages import Package
from referee.failures import Failure
from referee.sandbox.base import Launch
from referee.sandbox.systems import system

Packages = Sequence[Package]


class Registry(ABC):
    language: ClassVar[str]
    endings: ClassVar[tuple[str, ...]]  # of the files that may use its packages
    example: ClassVar[str]  # a well-known package, as a config spells it
    layered: ClassVar[bool] = False  # whether a bot's packages may rest on the organiser's
    tool: ClassVar[str | None] = None  # the package manager, unless it comes with the referee
    checks_versions: ClassVar[bool] = False  # whether a build insists on its manifest's versions

    # Patterns for the package manager's output.
    unreachable: ClassVar[str]  # the registry did not answer, or turned this machine away
    unsatisfiable: ClassVar[str]  # it answered, and has nothing that fits
    foreign: ClassVar[str | None] = None  # group 1 names a package from elsewhere

    missing: ClassVar[str]  # a pattern for the output of a build that lacks a package

    @abstractmethod
    def parse(self, written: str) -> Package:
        """One item of a config's list. Raises ValueError."""

    @abstractmethod
    def spell(self, package: Package) -> str:
        """The reverse of `parse`."""

    @abstractmethod
    def read(self, files: Files, needs: Needs) -> None:
        """Add what a submission lists, and does not bring along."""

    @abstractmethod
    def resolve(self, wanted: Packages, fetcher: Fetcher) -> list[Package]:
        """Exact versions, from which `install` gives the same files every time."""

    @abstractmethod
    def install(self, pins: Packages, fetcher: Fetcher, folder: Path) -> None: ...

    def too_old(self, output: str) -> Failure | None:
        """Why a fetch or a build failed, if its output asks for a newer toolchain."""
        return None

    def attach(self, launch: Launch, folders: Sequence[Path], files: Files) -> Launch:
        """Let a build or a bot find what is installed in `folders`, of which the first wins."""
        return replace(launch, readable=(*launch.readable, *map(str, folders)))

    def link(self, build: Path, folders: Sequence[Path]) -> None:  # noqa: B027
        """Put into a freshly unpacked submission whatever its tools look for there."""

    def narrowed(self, wanted: Package, pins: Packages) -> Package:
        """`wanted`, at exactly the version that it has among `pins`."""
        versions = [pin.version for pin in pins if pin.name == wanted.name]
        return msgspec.structs.replace(wanted, version=versions[-1]) if versions else wanted

    def published(self, wanted: Packages, pins: Packages) -> list[str]:
        """A config's list that gives these pins again, as far as they suit any machine."""
        return [self.spell(self.narrowed(package, pins)) for package in wanted]


def with_variables(launch: Launch, **variables: str) -> Launch:
    return replace(launch, variables=(*launch.variables, *variables.items()))


def link_into(build: Path, place: str, target: Path) -> None:
    """What the submission has in that place, or on the way to it, is left as it is."""
    link = build / place
    on_the_way = (build / parent for parent in Path(place).parents)
    if any(path.is_symlink() or path.is_file() for path in on_the_way):
        return
    if not (link.is_symlink() or link.exists()):
        link.parent.mkdir(parents=True, exist_ok=True)
        system.link(link, target)
