"""Turning programs into something that this machine can start, once each."""

import os
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

import msgspec

from referee.bots.bot import Program
from referee.bots.building.attempts import built_once
from referee.bots.building.bot_packages import BotPackages, PackageInstaller
from referee.bots.building.cache import Cache, disk_errors, is_whole, list_files, write_whole
from referee.bots.building.command import build_caps, run_build, settle
from referee.bots.building.full_disk import check_engine_room, check_room
from referee.bots.building.loans import Use, keep_on_loan
from referee.bots.building.missing import lacking_packages
from referee.bots.building.rules_kit import with_rules_kit
from referee.bots.building.runtime import Runtime
from referee.bots.building.sources import MissingSourceError, read_archive
from referee.bots.building.toolchains import RUNTIME_VARIABLES, Toolchains, find_toolchains
from referee.bots.dependencies.packages import PackageSettings
from referee.bots.entries.source import unpack
from referee.bots.host_settings import HostSettings
from referee.bots.languages.known import Language, languages_with
from referee.errors import HostError, SubmissionError
from referee.failures import Code, Failure
from referee.sandbox.base import Caps, Confined, Launch, Sandbox
from referee.sandbox.choose import open_sandbox
from referee.sandbox.limits import Limits
from referee.sandbox.scratch import remove_folder
from referee.sandbox.systems import system

__all__ = ["Builder", "Built", "MissingSourceError"]


@dataclass(frozen=True)
class Built:
    sandbox: Sandbox
    launch: Launch
    program: Program
    language: Language | None
    packages: BotPackages = field(compare=False)  # it also keeps the lease on the build alive
    parts: frozenset[Path] = field(compare=False, default=frozenset())  # of the cache

    def start(self) -> Confined:
        return self.sandbox.start(self.launch)

    def try_out(self) -> None:
        """An image can be one that the engine will not start, which must not stop a tournament."""
        try:
            confined = self.start()
        except HostError as error:
            from referee.sandbox.docker.engine import engine, engine_errors, is_refusal

            if not is_refusal(error):
                raise
            with engine_errors():
                engine().ping()
            check_engine_room(str(error), self.launch.caps)
            raise SubmissionError(Code.CONTAINER_REFUSED, problem=error) from None
        confined.close()
        confined.close_pipes()


class Builder:
    """Builds are cached by the source's digest, its commands, its packages and its tools."""

    def __init__(self, host: HostSettings) -> None:
        self.host = host
        self._languages = languages_with(host.languages)
        self._cache = Cache(on_loan=bool(host.arena))
        self._hidden = (*host.hidden, str(self._cache.folder), os.path.expanduser("~"))
        self._installer = PackageInstaller(host.packages, self._cache)
        self._built: dict[tuple[Program, Limits], Built] = {}

    @cached_property
    def toolchains(self) -> Toolchains:
        with disk_errors():
            return find_toolchains(self.host.languages, self._cache.folder)

    def add_source(self, digest: str, archive: bytes) -> None:
        with disk_errors():
            write_whole(self._cache.source(digest), archive)

    def unguarded(self) -> tuple[str, ...]:
        """The guarantees that the sandbox lacks here. Raises HostError if it does not work."""
        levels = open_sandbox(self.host.sandbox, self._hidden).guarantees()
        return tuple(name for name, level in levels.items() if level == "absent")

    def uses_docker(self, program: Program) -> bool:
        return program.needs_docker or self.host.sandbox == "docker"

    def sandbox_for(self, program: Program) -> Sandbox:
        name = "docker" if self.uses_docker(program) else self.host.sandbox
        return open_sandbox(name, self._hidden)

    def lack(self, program: Program) -> Failure | None:
        """What this machine would need before it could run the program, and how to get it."""
        if not self.uses_docker(program):
            return self.toolchains.lack(program)
        from referee.sandbox.docker.engine import image_id  # slow to import

        try:
            self.sandbox_for(program)
        except HostError as error:
            return Failure.of(Code.NO_DOCKER, problem=error)
        image = self._image(program)
        if image and image_id(image) is None:
            return Failure.of(Code.NO_IMAGE, image=image)
        return None

    def pinned_packages(self, earlier: PackageSettings | None) -> PackageSettings:
        """The organiser's packages with exact versions, which stay those of an `earlier` run."""

        def runtime(language: str) -> Runtime:
            program = Program(language=language, run=("python3",))
            if language == "python" and (lack := self.lack(program)):
                raise HostError(f"Cannot provide Python packages: {lack}")
            return self._runtime(program)

        with disk_errors():
            return self._installer.pinned(earlier, runtime)

    def pinned(self, program: Program) -> Program:
        """As it is to be stored: with all that could change under the same name made exact."""
        program = self.pinned_image(program)
        if program.packages is not None or not self.host.packages.fetch or self.lack(program):
            return program
        with disk_errors():
            packages = self._installer.resolve(program, self._runtime(program))
        return msgspec.structs.replace(program, packages=packages)

    def pinned_image(self, program: Program) -> Program:
        """With its image named by id, so that a new image under the old name is another bot."""
        if program.image is None or self.lack(program):
            return program
        from referee.sandbox.docker.engine import image_id

        return msgspec.structs.replace(program, image=image_id(program.image))

    def build(self, program: Program, limits: Limits, *, afresh: bool = False) -> Built:
        """Raises SubmissionError, or MissingSourceError until `add_source` has been called."""
        cache, built = self._cache, self._built.get((program, limits))
        with disk_errors():
            if built and not afresh and not (self.host.arena and self._may_be_freed(built)):
                return built
            if lack := self.lack(program):
                raise SubmissionError(lack)
            cache.used.clear()
            packages = self._installer.for_bot(program, self._runtime(program))
            launch = with_rules_kit(self._build(program, packages, limits, afresh), packages)
        if program.source:
            cache.source(program.source)
        used = {*cache.used, *filter(None, [launch.folder])}
        parts = frozenset(path for path in used if path.exists() or program.dockerfile)
        language = self._languages.get(program.language or "")
        built = Built(self.sandbox_for(program), launch, program, language, packages, parts)
        self._built[program, limits] = built
        return built

    def keep(self, name: str, program: Program, limits: Limits, use: Use) -> bool:
        """In an arena, keep this build for the named bot, in place of the last one of that use.

        Returns whether it was not kept so already.
        """
        if not (self.host.arena and (built := self._built.get((program, limits)))):
            return False
        return keep_on_loan(self._cache.folder, (self.host.arena, name, use), built.parts)

    def _may_be_freed(self, built: Built) -> bool:
        return built.program.dockerfile or not self._cache.still_has(built.parts)

    def _image(self, program: Program) -> str | None:
        if program.image or program.dockerfile or program.language is None:
            return program.image
        return self._languages[program.language].image

    def _runtime(self, program: Program) -> Runtime:
        image = self._image(program) if self.uses_docker(program) else None
        sandbox = partial(self.sandbox_for, program)
        return Runtime(program, self.host, image, sandbox, lambda: self.toolchains, self._cache)

    def _build(
        self, program: Program, packages: BotPackages, limits: Limits, afresh: bool
    ) -> Launch:
        caps = Caps(limits.memory, limits.processes, limits.disk)
        launch = Launch(
            program.run,
            None,
            caps,
            readable=self.host.read_only,
            runtime_variables=RUNTIME_VARIABLES,
        )
        tools: object
        if program.dockerfile:
            return replace(launch, image=self._build_image(program, limits, afresh))
        if self.uses_docker(program):
            from referee.sandbox.docker.engine import image_id

            image = self._image(program)
            if image is None:
                raise SubmissionError(Code.NO_IMAGE_NAMED)
            tools = image_id(image)
            launch = replace(launch, image=tools)
        else:
            tools = self.toolchains.fingerprint(program)
            launch = self.toolchains.prepare(launch, program)
        if program.source is None:
            return launch

        def make(folder: Path) -> None:
            self._unpack(program, folder)
            packages.link(folder)
            if program.build:
                self._run_build(program, packages, replace(launch, folder=folder), limits)

        def finish(folder: Path) -> None:
            settle(folder, program.run[0] if program.run else None)
            if program.language == "python" and any(
                name.endswith(".py") and name not in program.run for name in packages.files.names
            ):
                packages.runtime.compile_modules(folder)
            list_files(folder)

        sandbox = self.sandbox_for(program).name
        identity = (program, sandbox, tools, self.host.read_only, packages.identity)
        with self._cache.locked("builds", *identity) as stem:
            limited = limits if program.build else None
            folder = built_once(stem, limited, afresh, make, is_whole, finish)
        return packages.attach(replace(launch, folder=folder))

    def _run_build(
        self, program: Program, packages: BotPackages, launch: Launch, limits: Limits
    ) -> None:
        assert program.build is not None and launch.folder is not None
        folder, caps = launch.folder, build_caps(limits)
        script, language = program.build, self._languages.get(program.language or "")
        if language and language.without_shell and not system.HAS_SHELL:
            script = language.without_shell(script, folder, self.toolchains.programs)
        launch = replace(launch, command=("/bin/sh", "-c", script), caps=caps, building=True)
        if not self.uses_docker(program):
            launch = self.toolchains.prepare(launch, program)
        launch = with_rules_kit(packages.attach(launch), packages)
        try:
            run_build(self.sandbox_for(program), launch, limits.build_ms / 1000)
        except SubmissionError as error:
            if not error.failure.has(Code.BUILD_OVER_DISK):
                check_room(folder, error.failure.output, caps)
            raise SubmissionError(
                error.failure.because(lacking_packages(error.failure.output, packages))
            ) from None
        check_room(folder, "", caps)  # not every command notices

    def _build_image(self, program: Program, limits: Limits, afresh: bool) -> str:
        from referee.bots.building.dockerfile import build_image
        from referee.sandbox.docker.engine import image_id

        def tag(folder: Path) -> str:
            return f"referee-bot:{folder.name}"

        def make(folder: Path) -> None:
            self._unpack(program, folder)
            caps = build_caps(limits)
            try:
                build_image(folder, tag(folder), caps, limits.build_ms / 1000, self.host)
            except SubmissionError as error:
                check_engine_room(str(error), caps)
                raise

        def exists(folder: Path) -> bool:
            return image_id(tag(folder)) is not None

        with self._cache.locked("builds", program, self.host.build_network) as stem:
            return tag(built_once(stem, limits, afresh, make, exists, remove_folder))

    def _unpack(self, program: Program, folder: Path) -> None:
        assert program.source is not None
        unpack(read_archive(self._cache, program.source), folder)
