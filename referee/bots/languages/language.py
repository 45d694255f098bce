"""The shape of what is known of a language."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from referee.failures import Code

if TYPE_CHECKING:
    from referee.bots.languages.common.tree import Tree

OPENSSL = ("/etc/ssl/openssl.cnf", "/etc/pki/tls/openssl.cnf", "/etc/crypto-policies")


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
    """Commands for loose files, with the placeholders that `common/recipes.py` fills."""

    run: tuple[str, ...]
    build: str | None = None  # a shell command
    tools: tuple[str, ...] = ()  # needed besides the first word of `run`: `cc`, or `node>=22.15`
    suits: str = ""  # a pattern in the main file that puts this recipe before the others


@dataclass(frozen=True)
class Commands:
    """How one submission could be built and run."""

    language: str | None
    run: tuple[str, ...]
    build: str | None = None
    tools: tuple[str, ...] = ()  # as in `Recipe`
    main: str = ""  # the main file, or the project file that says how to build it
    guessed: str | None = None  # the source file that was taken for the bot, if one was
    native: bool = False  # it runs a program that a compiler makes, and that needs no runtime


@dataclass(frozen=True)
class Language:
    title: str
    endings: tuple[str, ...]
    tools: tuple[Tool, ...]  # the first is the one that the config's `languages` can replace
    recipes: tuple[Recipe, ...]  # in the order in which they are tried
    image: str | None = None  # under Docker
    aliases: tuple[str, ...] = ()  # of its name
    commands: tuple[str, ...] = ()  # besides its tools, programs that show that a bot is in it
    template: str | None = None  # the sample bot that `new-bot` copies
    read_only: tuple[str, ...] = ()
    # Every bot gets every language's, since any may start another's runtime.
    variables: Mapping[str, str] = field(default_factory=dict)
    configured: bool = False  # the config gives its recipe
    # Given a build, its folder and the tools, it does the shell's part, and returns what is left.
    without_shell: Callable[[str, Path, Mapping[str, str]], str] | None = None

    # Its source files. The patterns are sought in their code.
    entry: str = ""  # marks a file at which a program starts
    reads: str = ""  # marks one that reads standard input, as the word `stdin` does anywhere
    tool_files: str = ""  # a pattern for the names of those that are written for a tool
    linked: bool = False  # they are compiled together, so only one may have an `entry`
    also_compiles: tuple[str, ...] = ()  # endings
    libraries: Mapping[str, str] = field(default_factory=dict)  # flags, by a pattern
    mixes_with: str | None = None  # a language that may be in the same project
    # Its tools stop at a byte-order `mark`, or at Notepad's `ansi`. None of them reads UTF-16.
    refuses: tuple[Literal["mark", "ansi"], ...] = ()
    starts_others: bool = False  # its files are mostly wrappers around a bot in another language

    # Its own rules. They read files and run nothing, and a damaged file is a SubmissionError.
    project_files: tuple[str, ...] = ()
    read_project: Callable[["Tree"], list[Commands]] | None = None  # empty if there is none
    read_files: Callable[["Tree", str], list[Commands]] | None = None  # where recipes are too few

    # Its packages, if the referee can install them.
    registry: str | None = None  # the module of `dependencies` that does
    manifest: str = ""  # where an author lists them
    missing_module: str = ""  # a pattern for the last words of a bot that lacks one, in group 1

    # What an author is told.
    flush: str = "its own way to flush standard output"
    log: str = "a write to standard error"
    failures: Mapping[str, Code] = field(default_factory=dict)  # by a pattern in its output

    @property
    def programs(self) -> tuple[str, ...]:
        return (*(name for tool in self.tools for name in tool.names), *self.commands)


Languages = Mapping[str, Language]
