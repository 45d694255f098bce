"""How to build and run a submission, from what it says and from what it holds.

`Tree` finds the main file. These are then offered, and the first that builds and plays is kept:

1. a script such as `run.sh`, after the usual build, unless the main file has such a name itself;
2. what a project file says, unless the bot at the top is in another language;
3. the commands of the main file's language;
4. an executable or a jar at the top, unless a bot's source lies beside it.

A `build` or `run` that is given takes the place of theirs. Where files tie, it asks for a bot.yaml.
"""

import posixpath
import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from referee.bots.bot import Program
from referee.bots.entries import doubts
from referee.bots.entries.source import Source
from referee.bots.languages.common.files import (
    as_argument,
    has_bot_name,
    is_program,
    is_script,
    language_of_command,
    language_of_file,
    shebang,
    some,
    stem,
)
from referee.bots.languages.common.make import MAKEFILES, read_makefile
from referee.bots.languages.common.recipes import commands_for
from referee.bots.languages.common.tree import Tree, best, the_one
from referee.bots.languages.known import LANGUAGES, PROJECT_FILES
from referee.bots.languages.language import Commands, Languages
from referee.bots.languages.names import unknown_language
from referee.errors import SubmissionError
from referee.failures import Code

_MAX_COMMAND = 100_000  # bytes; Linux takes no longer argument than 128 kB
_MAX_PROGRAMS = 5  # each may cost a build
_NOT_PROGRAMS = (".o", ".so", ".dylib", ".node")
_FIRST_WORD = re.compile(r"(?:^|[;&|\n(])[\s!]{0,40}(?:exec )?([\w+-]+)(?![^\s;&|()])")
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")


@dataclass(frozen=True)
class Recognised:
    programs: tuple[Program, ...]  # the likeliest first
    warnings: tuple[str, ...] = ()


def recognise(
    source: Source,
    languages: Languages = LANGUAGES,
    *,
    language: str | None = None,
    build: str | None = None,
    run: tuple[str, ...] = (),
    image: str | None = None,
) -> Recognised:
    """Fill in what was not given. An empty `build` means none. Raises SubmissionError."""
    if language and language not in languages:
        raise SubmissionError(Code.UNKNOWN_LANGUAGE, problem=unknown_language(language, languages))
    tree = Tree({name: file.content for name, file in source.files.items()}, languages)
    if "Dockerfile" in tree.files and image is None:
        language = language or language_of_command(" ".join((*run[:1], build or "")), languages)
        language = language or _main_language(tree)
        program = Program(source.digest, language, build or None, run, None, True, "Dockerfile")
        return Recognised((program,))

    search = _Search(tree, language, build, run)
    distinct: dict[object, Commands] = {}
    for each in filter(_can_be_started, search.offers()):
        distinct.setdefault((each.build, each.run), each)
    if not (offers := list(distinct.values())[:_MAX_PROGRAMS]):
        raise next(iter(search.damage + search.ties), None) or doubts.no_main_file(tree)
    warnings = doubts.passed_over(tree, offers[0])
    if not run and build is None:
        warnings += doubts.unused_projects(tree, offers[0], search.damage)
    programs = (
        Program(
            source.digest,
            language or each.language,
            each.build,
            each.run,
            image,
            main=each.main,
            tools=each.tools,
            native=each.native,
        )
        for each in offers
    )
    return Recognised(tuple(programs), tuple(warnings))


class _Search:
    def __init__(
        self, tree: Tree, language: str | None, build: str | None, run: tuple[str, ...]
    ) -> None:
        self._tree, self._build = tree, build
        self._run = self._with_own_program(run)
        self.damage: list[SubmissionError] = []  # of project files
        self.ties: list[SubmissionError] = []
        if language is None and (run or build):
            script = tree.files.get(posixpath.normpath(self._run[0]), b"") if run else b""
            said = " ".join((*self._run[:1], shebang(script)))
            named = (language_of_command(each, tree.languages) for each in (said, build or ""))
            language = next((k for k in named if k and not tree.languages[k].starts_others), None)
        self._language = language

    def offers(self) -> list[Commands]:
        build, run = self._build, self._run
        found = [] if run and build is not None else self._guesses()
        if run:
            found = self._builds_for(run, found)
        if build is None:
            return found
        tools = () if "PATH=" in build else _FIRST_WORD.findall(_QUOTED.sub("''", build))
        return [replace(each, build=build or None, tools=tuple(tools)) for each in found]

    def _guesses(self) -> list[Commands]:
        tree, main = self._tree, None
        with _noting(self.ties):
            likeliest = tree.likeliest(*self._family(self._language))
            words = re.findall(r"\w+", " ".join(self._run))
            main = the_one(best(likeliest, lambda name: stem(name) in words))
        loose = commands_for(tree, main) if main else []
        projects = self._projects(main)
        found = projects + loose
        is_at_top = main is not None and "/" not in main
        is_named = is_at_top and has_bot_name(main or "")
        if main and is_at_top and (is_named or tree.reads_input(main)):
            family = self._family(tree.sources[main])
            found.sort(key=lambda each: each.language not in family)
        if loose and is_at_top and not projects and tree.files.keys() & set(MAKEFILES):
            found.append(replace(loose[0], build="make -B", tools=("make",)))  # for what it loads
        return found if is_named or self._run else self._with_others_at_top(found, main)

    def _with_others_at_top(self, found: list[Commands], main: str | None) -> list[Commands]:
        """With the scripts, executables and jars there, and a `bot.py` that did not look it."""
        tree = self._tree
        top = [name for name in tree.files if "/" not in name and not name.startswith(".")]
        code = [n for n in top if n in tree.sources and not tree.language(n).starts_others]
        ready = [
            name
            for name in top
            if (is_program(tree.files[name]) or name.endswith((".jar", ".sh")))
            and not (name == main or name in code or name.endswith(_NOT_PROGRAMS))
            and not tree.is_for_a_tool(name)
        ]
        if script := next((n for n in ready if has_bot_name(n) and self._is_script(n)), None):
            as_sent = self._as_it_is(script)
            built = [replace(each, run=as_sent.run, native=False) for each in found if each.build]
            return [*built[:1], *found, as_sent] if built else [as_sent, *found]
        for name in filter(has_bot_name, code) if found else ():
            found += commands_for(tree, name)
        # An executable beside its source may be stale, or made for another machine.
        if main in code and main and (tree.likeness(main) > 0 or tree.language(main).linked):
            return found
        with _noting(self.ties):
            if other := the_one(best((n for n in ready if n not in tree.sources), has_bot_name)):
                is_stray = main and tree.likeness(main) <= 0 and not tree.language(main).linked
                found.insert(0 if is_stray else len(found), self._as_it_is(other))
        return found

    def _projects(self, main: str | None) -> list[Commands]:
        """Those at the top, or else of a folder around the main file, such as `bot/`."""
        tree = self._tree
        found = self._read_projects(tree)
        for folder in map(str, reversed(PurePosixPath(main or "").parents[:-1])):
            if not found and any(f"{folder}/{name}" in tree.files for name in PROJECT_FILES):
                # The rest run from the top, where their packages are, as loose files do.
                inner = self._read_projects(tree.below(folder))
                found = [_moved(each, folder) for each in inner if each.run[0].startswith("./")]
        wanted = self._family(self._language)
        return [each for each in found if not wanted or each.language in wanted]

    def _read_projects(self, tree: Tree) -> list[Commands]:
        readers: list[Callable[[Tree], list[Commands]]] = [
            each.read_project for each in tree.languages.values() if each.read_project
        ]
        found: list[Commands] = []
        # Make is last, since other kinds of project often have a Makefile that calls their tool.
        for read in (*reversed(readers), read_makefile):
            with _noting(self.damage):
                found += read(tree)
        return found

    def _builds_for(self, run: tuple[str, ...], guesses: list[Commands]) -> list[Commands]:
        """A given `run` with each build that may be for it, and with none if it needs none."""
        tree, program = self._tree, posixpath.normpath(run[0])
        is_tool = language_of_command(run[0], tree.languages) and program not in tree.files
        started = next((word for word in run[1:] if word[:1] != "-"), "") if is_tool else run[0]
        sent = posixpath.normpath(started) if posixpath.normpath(started) in tree.files else ""
        language = self._language or _main_language(tree)
        alone = Commands(language, run, main=sent)
        is_wrapper = run[0] in ("sh", "bash", "env") or self._is_script(program)
        makers = [each for each in guesses if posixpath.normpath(each.run[0]) == program]
        builds = [
            replace(each, run=run, guessed=None, native=each.native and each in makers)
            for each in guesses
            if each.build and (not each.guessed or each in makers or is_wrapper)
        ]
        if self._build:
            is_made = run[0].startswith("./") and not is_wrapper
            return [replace(alone, native=is_made and tree.languages[language or "shell"].linked)]
        is_a_file = started.startswith("./") or language_of_file(started, tree.languages)
        if is_a_file and not (sent or builds) and started in run[:2] and started[0] != "/":
            raise SubmissionError(Code.RUNS_A_MISSING_FILE, file=some([started]))
        if not sent or (makers and not is_tool):  # then a program that was sent may be stale
            return builds or [alone]
        return [*builds, alone] if is_wrapper else [alone, *builds]

    def _with_own_program(self, run: tuple[str, ...]) -> tuple[str, ...]:
        """Spell a program among the files as `./NAME`, so that it is not sought on PATH."""
        if not run or any(run[0] in each.programs for each in self._tree.languages.values()):
            return run
        name = posixpath.normpath(run[0])
        if name in self._tree.files:
            return (*self._as_it_is(name).run, *run[1:])
        outputs = re.findall(r"-o +(?:\./)?(\S+)", self._build or "")
        if name in outputs or (name == "bot" and self._build != ""):
            return (posixpath.join(".", name), *run[1:])
        return run

    def _as_it_is(self, name: str) -> Commands:
        """For a file that needs no build."""
        tree, run = self._tree, (f"./{name}",)
        if name.endswith(".jar"):
            return Commands("java", ("java", "-jar", *run), main=name, guessed=name)
        if not is_program(tree.files[name]):
            if name.endswith(".sh"):
                return Commands(_main_language(tree), ("sh", *run), main=name, guessed=name)
            if name in tree.sources and not (usual := commands_for(tree, name)[0]).build:
                return usual
        language = _main_language(tree) if name in tree.sources else None
        return Commands(language, run, main=name, guessed=name)

    def _is_script(self, name: str) -> bool:
        return name.endswith(".sh") or is_script(self._tree.files.get(name, b""))

    def _family(self, key: str | None) -> list[str]:
        """The language, and one that its projects may have too."""
        return list(filter(None, (key, self._tree.languages[key].mixes_with))) if key else []


def _main_language(tree: Tree) -> str | None:
    keys = {tree.sources[name] for name in tree.likeliest()}
    return keys.pop() if len(keys) == 1 else None


def _moved(commands: Commands, folder: str) -> Commands:
    """The same, for a project in that folder."""
    return replace(
        commands,
        build=f"cd {shlex.quote(as_argument(folder))} && {commands.build}",
        run=(f"./{folder}/{commands.run[0].removeprefix('./')}", *commands.run[1:]),
        main=f"{folder}/{commands.main}",
        guessed=commands.guessed and f"{folder}/{commands.guessed}",
    )


def _can_be_started(commands: Commands) -> bool:
    words = "".join((commands.build or "", *commands.run))
    sound = words.encode(errors="replace").decode() == words and "\0" not in words
    return bool(commands.run) and sound and len(words.encode()) < _MAX_COMMAND


@contextmanager
def _noting(problems: list[SubmissionError]) -> Iterator[None]:
    try:
        yield
    except SubmissionError as error:
        problems.append(error)
