"""The packages of the organiser and of each bot: resolved once, and installed once a machine."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from referee.bots.bot import Program
from referee.bots.building.cache import Cache
from referee.bots.building.command import settle
from referee.bots.building.runtime import Runtime
from referee.bots.building.sources import files_of
from referee.bots.dependencies.fetcher import (
    FOR_A_SUBMISSION,
    FOR_THE_ORGANISER,
    Allowance,
    Fetcher,
    RefusedError,
)
from referee.bots.dependencies.known import REGISTRY_LANGUAGES, registry_for
from referee.bots.dependencies.manifests import Files
from referee.bots.dependencies.packages import Package, PackageSettings, of_language, refusals
from referee.bots.dependencies.registry import Packages, Registry
from referee.bots.dependencies.resolution import blaming, read_needs, refuse_all, resolve
from referee.bots.languages.known import LANGUAGES
from referee.errors import HostError, SubmissionError, UsageError
from referee.failures import Code
from referee.sandbox.base import Launch
from referee.sandbox.host import find_program
from referee.sandbox.scratch import remove_folder


@dataclass
class BotPackages:
    """The installed packages of one bot."""

    program: Program
    settings: PackageSettings
    runtime: Runtime
    folders: dict[Registry, list[Path]] = field(default_factory=dict)  # its own come first

    @cached_property
    def files(self) -> Files:
        return files_of(self.program, self.runtime.cache)

    @property
    def registries(self) -> list[Registry]:
        """Its language's, or else those that its files could use: a script may start anything."""
        if self.program.source is None or self.program.needs_docker:
            return []  # an image brings its own
        if self.runtime.has_an_old_python:
            return []
        language = self.program.language or ""
        if language in LANGUAGES and LANGUAGES[language].registry:
            return [registry_for(language)]
        return [
            registry
            for registry in map(registry_for, REGISTRY_LANGUAGES)
            if any(name.endswith(registry.endings) for name in self.files.names)
            and self.runtime.image is None  # its language's image has no other
        ]

    @property
    def identity(self) -> list[str]:
        return [folder.name for folders in self.folders.values() for folder in folders]

    def link(self, build: Path) -> None:
        for registry, folders in self.folders.items():
            registry.link(build, folders)

    def attach(self, launch: Launch) -> Launch:
        for registry, folders in self.folders.items():
            launch = registry.attach(launch, folders, self.files)
        return launch


class PackageInstaller:
    def __init__(self, settings: PackageSettings, cache: Cache) -> None:
        self._settings = settings
        self._cache = cache
        self._resolved: dict[object, list[Package]] = {}  # a class often shares one list

    def pinned(
        self, earlier: PackageSettings | None, runtime_for: Callable[[str], Runtime]
    ) -> PackageSettings:
        earlier = self._settings if self._settings.provided else earlier or PackageSettings()
        provided = []
        for language in dict.fromkeys(package.language for package in self._settings.wanted):
            registry, pins = registry_for(language), of_language(language, earlier.provided)
            before = set(of_language(language, earlier.wanted))
            if pins and before == set(of_language(language, self._settings.wanted)):
                provided += pins
            # An author need not have the tools of the contest's other languages.
            elif registry.tool is None or find_program(registry.tool):
                provided += self._resolve_provided(registry, runtime_for(language), pins)
        self._settings = replace(self._settings, provided=tuple(provided))
        return self._settings

    def resolve(self, program: Program, runtime: Runtime) -> tuple[Package, ...] | None:
        """Its own list, or None if it has none. What it cannot have is there as a refusal."""
        found: list[Package] = []
        for registry in (packages := BotPackages(program, self._settings, runtime)).registries:
            needs = read_needs(registry, packages.files)
            found += needs.refused
            if wanted := list(needs.wanted):
                python = runtime.target("python").python if registry.layered else ""
                key = (tuple(wanted), tuple(needs.locked), runtime.image, python)
                if key not in self._resolved:
                    self._resolved[key] = self._resolve_own(registry, wanted, needs.locked, runtime)
                found += self._resolved[key]
        return tuple(found) or None

    def for_bot(self, program: Program, runtime: Runtime) -> BotPackages:
        packages = BotPackages(program, self._settings, runtime)
        for registry in packages.registries if program.packages or self._settings.wanted else ():
            folders = []
            provided = self._provided(registry, runtime)
            if own := self._beyond(provided, registry, program.packages or ()):
                try:
                    folders.append(self._installed(registry, own, runtime, FOR_A_SUBMISSION))
                except RefusedError as error:
                    raise SubmissionError(
                        Code.NOT_FETCHED, refusals=refuse_all(registry, own, error).refusal
                    ) from None
            if provided:
                folders += self._install_provided(registry, provided, runtime)
            if folders:
                packages.folders[registry] = folders
        return packages

    def _provided(self, registry: Registry, runtime: Runtime) -> list[Package]:
        """What has not been `pinned` is resolved when a bot needs it."""
        pins = of_language(registry.language, self._settings.provided)
        if not pins and of_language(registry.language, self._settings.wanted):
            try:
                pins = self._resolve_provided(registry, runtime, ())
            except UsageError as error:
                raise HostError(str(error)) from None
            self._settings = replace(self._settings, provided=(*self._settings.provided, *pins))
        return pins

    def _resolve_provided(
        self, registry: Registry, runtime: Runtime, earlier: Packages
    ) -> list[Package]:
        wanted = of_language(registry.language, self._settings.wanted)
        with self._fetcher(registry, runtime, FOR_THE_ORGANISER) as fetcher:
            fetcher.preferred += earlier
            pins = resolve(registry, wanted, fetcher)
        if problems := refusals(pins):
            where = f"The config's `packages` for {registry.language}"
            raise UsageError("\n".join(f"{where}: {problem}" for problem in problems))
        return pins

    def _install_provided(self, registry: Registry, pins: Packages, runtime: Runtime) -> list[Path]:
        try:
            folder = self._installed(registry, pins, runtime, FOR_THE_ORGANISER)
        except RefusedError as error:
            if runtime.has_its_own_python:  # one entry's choice must not stop the run
                return []
            problem = refuse_all(registry, pins, error).refusal
            raise HostError(f"The config's `packages` for {registry.language}: {problem}") from None
        self._cache.make_lasting(folder)
        return [folder]

    def _resolve_own(
        self, registry: Registry, wanted: Packages, locked: Packages, runtime: Runtime
    ) -> list[Package]:
        provided = self._provided(registry, runtime)
        with self._fetcher(registry, runtime, FOR_A_SUBMISSION) as fetcher:
            fetcher.preferred += locked or provided
            pins = resolve(registry, wanted, fetcher)
            try:
                if own := self._beyond(provided, registry, pins):
                    self._installed(registry, own, runtime, FOR_A_SUBMISSION, fetcher)
            except RefusedError as error:
                return [refuse_all(registry, wanted, error)]
        return pins

    @staticmethod
    def _beyond(provided: Packages, registry: Registry, packages: Packages) -> list[Package]:
        own = of_language(registry.language, packages)
        return [pin for pin in own if not (registry.layered and pin in provided)]

    def _installed(
        self,
        registry: Registry,
        pins: Packages,
        runtime: Runtime,
        allowance: Allowance,
        warm: Fetcher | None = None,  # it has some of them in its cache
    ) -> Path:
        target = runtime.target(registry.language)
        python = target.programs["python3"] if target.python else None
        identity = (pins, target.docker, python, target.python, target.libc)

        def fill(draft: Path) -> None:
            with self._fetcher(registry, runtime, allowance) as cold:
                fetcher = warm or cold
                (installed := fetcher.folder / "installed").mkdir()  # where its size is watched
                with blaming(registry, fetcher):
                    registry.install(pins, fetcher, installed)
                draft.rmdir()
                installed.rename(draft)
            settle(draft, None)
            if python:
                runtime.compile_modules(draft)

        return self._cache.kept("packages", identity, fill)

    @contextmanager
    def _fetcher(
        self, registry: Registry, runtime: Runtime, allowance: Allowance
    ) -> Iterator[Fetcher]:
        folder = self._cache.new_place("packages")
        folder.mkdir()
        try:
            yield Fetcher(folder, runtime.target(registry.language), allowance)
        finally:
            remove_folder(folder)
