"""The shape of what is known of a language."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

_PLACEHOLDER = re.compile(r"(?<!\$)\{(\w+)\}")


@dataclass(frozen=True)
class Tool:
    """An interpreter or a compiler, and how to find where it really is."""

    name: str
    package: str | None = None  # Debian's
    comes_with: str | None = None  # where to get one that Debian lacks
    beside: tuple[str, ...] = ()  # programs that are installed in the same folder
    packaged_apart: tuple[str, ...] = ()  # those of them that are Debian packages of their own
    synonyms: tuple[str, ...] = ()  # other names under which this very program is offered
    # Version managers put a shim on PATH. These arguments make it print what `answer` looks for:
    # the `program` itself, folders that it needs, or the `root` whose `bin` holds it.
    question: tuple[str, ...] = ()
    answer: str = r"(?P<program>/.+)"
    always_ask: bool = False  # even among the system's programs
    settings: tuple[str, ...] = ()  # patterns of what it reads outside /usr
    isolating: tuple[str, ...] = ()  # options that hide the libraries installed on this machine

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.synonyms, *self.beside)


@dataclass(frozen=True)
class Recipe:
    """Commands with placeholders, which `recognition/projects/sources.py` fills."""

    build: str | None
    run: tuple[str, ...]
    suits: str = ""  # a pattern in the main file that puts this recipe before the others


@dataclass(frozen=True)
class Language:
    title: str
    endings: tuple[str, ...]
    tools: tuple[Tool, ...]  # the first is the one that the config's `languages` can replace
    recipes: tuple[Recipe, ...]  # in the order in which they are tried
    image: str | None
    flush: str = "its own way to flush standard output"
    log: str = "a write to standard error"
    earlier_images: tuple[str, ...] = ()  # former defaults, which machines may still have
    aliases: tuple[str, ...] = ()  # of its name
    commands: tuple[str, ...] = ()  # besides its tools, programs that show that a bot is in it
    template: str | None = None  # the sample bot that `new-bot` copies
    read_only: tuple[str, ...] = ()
    # Every bot gets every language's, since any may start another's runtime.
    variables: Mapping[str, str] = field(default_factory=dict)

    entry: str = ""  # a pattern that marks a main file
    linked: bool = False  # its files are compiled together, so only one may have an `entry`
    also_compiles: tuple[str, ...] = ()  # endings
    libraries: Mapping[str, str] = field(default_factory=dict)  # flags, by a pattern in the source
    # Its tools stop at a byte-order `mark`, or at Notepad's `ansi`. None of them reads UTF-16.
    refuses: tuple[Literal["mark", "ansi"], ...] = ()
    starts_others: bool = False  # its files are mostly wrappers around a bot in another language

    # What `recognition/plain.py` uses. Stored matches are named by it, so it never changes.
    plain_endings: tuple[str, ...] = ()
    plain_build: str | None = None

    @property
    def programs(self) -> tuple[str, ...]:
        return (*(name for tool in self.tools for name in tool.names), *self.commands)


Languages = Mapping[str, Language]


def fill(template: str, words: Mapping[str, str]) -> str:
    """Other braces stay, since shells use them too."""
    return _PLACEHOLDER.sub(lambda found: words.get(found[1], found[0]), template)
