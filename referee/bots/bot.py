"""A program, a bot that plays it, and an entry that does not play."""

import shlex

from msgspec import Struct, field

from referee.bots.dependencies.packages import Package
from referee.failures import Code, Failure


class Program(Struct, frozen=True):
    """A submission, wherever it is run. Commands give tools no path, as in `python3 bot.py`."""

    source: str | None = None  # the digest of its files; None for a bare image
    language: str | None = None  # a key of `LANGUAGES`, if known
    build: str | None = None  # a shell command
    run: tuple[str, ...] = ()  # empty: the image's own command
    image: str | None = None  # a name in a config; the image's id from the plan on
    dockerfile: bool = False
    main: str = ""  # the main file or the project's manifest, for people
    packages: tuple[Package, ...] | None = None  # its own dependencies; None until resolved
    tools: tuple[str, ...] = ()  # that it needs besides the first word of `run`
    native: bool = False  # `run` starts what a compiler made, which needs no runtime
    read_from: str | None = None  # a digest of the files and overrides; None before format 3

    @property
    def needs_docker(self) -> bool:
        return self.dockerfile or self.image is not None

    @property
    def commands(self) -> str:
        """For people."""
        build = "docker build" if self.dockerfile else self.build
        return " && ".join(filter(None, (build, shlex.join(self.run))))

    @property
    def identity(self) -> tuple[object, ...]:
        """What makes it one bot rather than another. It is part of a match's name."""
        return self.source, self.build, self.run, self.image, self.dockerfile


class Bot(Struct, frozen=True):
    name: str
    program: Program
    origin: str = ""  # where it came from, as the config spells it: `bots/ann`, `sample:honest`
    owner: str | None = None
    late: bool = False  # as a class download marks it
    warnings: tuple[str, ...] = ()  # of guesses made in reading it
    fallbacks: tuple[Program, ...] = ()  # other programs that it may be, until one has been chosen
    arguments: tuple[str, ...] = ()  # after its command. Only `tune`, which stores nothing, has any


class Excluded(Struct, frozen=True):
    """A submission that does not play."""

    name: str
    stored: Failure | str = field(name="reason")  # formats 1 and 2 have the private words
    origin: str = ""
    hung: Program | None = None  # if it never answered `hello`, which is slow to find out again
    owner: str | None = None
    late: bool = False
    source: str | None = None  # the digest of its stored files, if they could be read

    @property
    def failure(self) -> Failure:
        return Failure.stored(self.stored, Code.LEFT_OUT)

    @property
    def reason(self) -> str:
        """For its author and the organiser. Others may be told only `failure.public`."""
        return str(self.failure)

    @property
    def summary(self) -> str:
        """The reason without the submission's own output, which may follow its first line."""
        return self.reason.partition("\n")[0]
