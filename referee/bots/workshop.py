"""Turning programs into something that this machine can start, once each."""

import fcntl
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec

from referee.bots.build import build_caps, run_build, settle
from referee.bots.cache import cache_folder, write_whole
from referee.bots.languages import LANGUAGES
from referee.bots.source import unpack
from referee.bots.toolchains import Toolchains, find_toolchains
from referee.errors import HostError, SubmissionError
from referee.records.specs import Hosting, LanguageSettings, Limits, Program
from referee.sandbox.base import Caps, Confined, Launch, Sandbox
from referee.sandbox.choose import open_sandbox
from referee.sandbox.scratch import remove_folder


class MissingSourceError(Exception):
    """This machine has not been sent the source with this digest."""

    def __init__(self, digest: str) -> None:
        self.digest = digest


@dataclass(frozen=True)
class Built:
    sandbox: Sandbox
    launch: Launch

    def start(self) -> Confined:
        return self.sandbox.start(self.launch)

    def try_out(self) -> None:
        """An image can be one that the engine will not start, which must not stop a tournament."""
        try:
            confined = self.start()
        except HostError as error:
            raise SubmissionError(f"its container does not start. {error}") from None
        confined.close()
        confined.close_pipes()


class Workshop:
    """Builds are cached by the source's digest, its commands, and the tools that they use."""

    def __init__(self, hosting: Hosting) -> None:
        self.hosting = hosting
        self._cache = cache_folder()
        self._hidden = (*hosting.hidden, str(self._cache), os.path.expanduser("~"))
        self._built: dict[tuple[Program, Limits], Built] = {}

    @cached_property
    def toolchains(self) -> Toolchains:
        return find_toolchains(self.hosting.languages, self._cache)

    def add_source(self, digest: str, archive: bytes) -> None:
        with _disk_errors():
            write_whole(self._cache / "sources" / digest, archive)

    def unguarded(self) -> tuple[str, ...]:
        """The guarantees that the sandbox lacks here. Raises HostError if it does not work."""
        levels = open_sandbox(self.hosting.sandbox, self._hidden).guarantees()
        return tuple(name for name, level in levels.items() if level == "absent")

    def uses_docker(self, program: Program) -> bool:
        return program.needs_docker or self.hosting.sandbox == "docker"

    def sandbox_for(self, program: Program) -> Sandbox:
        name = "docker" if self.uses_docker(program) else self.hosting.sandbox
        return open_sandbox(name, self._hidden)

    def lack(self, program: Program) -> str | None:
        """What this machine would need before it could run the program, and how to get it."""
        if not self.uses_docker(program):
            missing = self.toolchains.missing_for(program)
            return f"{missing[0]} is not installed on this machine" if missing else None
        from referee.sandbox.docker_engine import image_id  # slow to import

        try:
            self.sandbox_for(program)
        except HostError as error:
            return f"it needs Docker. {error}"
        image = self._image(program)
        if image and image_id(image) is None:
            return f"Docker has no image {image}. Run `docker pull {image}`, or build or load it."
        return None

    def pinned(self, program: Program) -> Program:
        """With its image named by id, so that a new image under the old name is another bot."""
        if program.image is None or self.lack(program):
            return program
        from referee.sandbox.docker_engine import image_id

        return msgspec.structs.replace(program, image=image_id(program.image))

    def build(self, program: Program, limits: Limits, *, afresh: bool = False) -> Built:
        """Raises SubmissionError, or MissingSourceError until `add_source` has been called."""
        if afresh or (program, limits) not in self._built:
            if lack := self.lack(program):
                raise SubmissionError(lack)
            with _disk_errors():
                self._built[program, limits] = self._build(program, limits, afresh)
        return self._built[program, limits]

    def _image(self, program: Program) -> str | None:
        if program.image or program.dockerfile or program.language is None:
            return program.image
        settings = self.hosting.languages.get(program.language, LanguageSettings())
        return settings.image or LANGUAGES[program.language].image

    def _build(self, program: Program, limits: Limits, afresh: bool) -> Built:
        sandbox = self.sandbox_for(program)
        caps = Caps(limits.memory, limits.processes, limits.disk)
        launch = Launch(program.run, None, caps, readable=self.hosting.read_only)
        tools: object
        if program.dockerfile:
            return Built(sandbox, replace(launch, image=self._build_image(program, limits, afresh)))
        if self.uses_docker(program):
            from referee.sandbox.docker_engine import image_id

            image = self._image(program)
            if image is None:
                raise SubmissionError("Docker needs its `language` or an `image` to run it in")
            tools = image_id(image)
            launch = replace(launch, image=tools)
        else:
            found = self.toolchains
            tools = found.fingerprint(program)
            command = (found.programs.get(program.run[0], program.run[0]), *program.run[1:])
            readable = (*launch.readable, *found.readable_in_play(program))
            launch = replace(launch, command=command, readable=readable, path=found.path)
        if program.source is None:
            return Built(sandbox, launch)

        with self._bench(program, sandbox.name, tools, self.hosting.read_only) as folder:
            launch = replace(launch, folder=folder)
            done = folder.with_suffix(".done")
            if afresh or not (done.exists() and folder.exists()):
                done.unlink(missing_ok=True)
                self._unpack(program, folder)
                try:
                    self._compile(program, sandbox, launch, limits)
                except SubmissionError:
                    remove_folder(folder)
                    raise
                done.touch()
        return Built(sandbox, launch)

    def _compile(self, program: Program, sandbox: Sandbox, launch: Launch, limits: Limits) -> None:
        assert launch.folder is not None
        if program.build:
            command = ("/bin/sh", "-c", program.build)
            building = replace(launch, command=command, caps=build_caps(limits), building=True)
            if not self.uses_docker(program):
                building = replace(building, readable=(*launch.readable, *self.toolchains.readable))
            run_build(sandbox, building, limits.build_ms / 1000)
        settle(launch.folder, program.run[0] if program.run else None)

    def _build_image(self, program: Program, limits: Limits, afresh: bool) -> str:
        from referee.sandbox.docker_engine import image_id
        from referee.sandbox.dockerfile import build_image

        with self._bench(program, self.hosting.build_network) as folder:
            tag = f"referee-bot:{folder.name}"
            if afresh or image_id(tag) is None:
                self._unpack(program, folder)
                try:
                    build_image(
                        folder, tag, build_caps(limits), limits.build_ms / 1000, self.hosting
                    )
                finally:
                    remove_folder(folder)
        return tag

    @contextmanager
    def _bench(self, *identity: object) -> Iterator[Path]:
        """The folder for one build, with other workers locked out of it."""
        key = hashlib.sha256(msgspec.json.encode(identity)).hexdigest()[:32]
        builds = self._cache / "builds"
        builds.mkdir(mode=0o700, exist_ok=True)
        with open(builds / f"{key}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield builds / key

    def _unpack(self, program: Program, folder: Path) -> None:
        assert program.source is not None
        try:
            archive = (self._cache / "sources" / program.source).read_bytes()
        except FileNotFoundError:
            raise MissingSourceError(program.source) from None
        remove_folder(folder)
        unpack(archive, folder)


@contextmanager
def _disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HostError(f"Cannot write to the build cache: {error}") from error
