"""How to build and run a submission, from what it says and from what it holds.

There may be several ways: those of its project files, the plain rule's, and those of the main
file in its whole tree. The plain rule's is always among them. Only a project file goes before it,
unless it is sure to fail.
"""

import posixpath
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from referee.bots.bot import Program
from referee.bots.entries.source import Source
from referee.bots.languages.known import LANGUAGES, Languages
from referee.bots.languages.names import unknown_language
from referee.bots.recognition import doubts
from referee.bots.recognition.plain import PlainRule, plain_languages
from referee.bots.recognition.projects import PROJECT_KINDS, read_sources
from referee.bots.recognition.projects.make import MAKEFILES
from referee.bots.recognition.tree import Tree
from referee.bots.recognition.ways import (
    MAIN_STEMS,
    Way,
    beside_bot_folder,
    is_wrapper,
    language_of_commands,
    language_of_file,
    language_of_script,
    moved_to,
    only_language,
    some,
    stem,
)
from referee.errors import SubmissionError

__all__ = ["Recognised", "language_of_commands", "recognise"]

_MAX_COMMAND = 100_000  # bytes; Linux takes no longer argument than 128 kB
_MAX_PROGRAMS = 4  # each may cost a build


@dataclass(frozen=True)
class Recognised:
    programs: tuple[Program, ...]  # the likeliest way to run it first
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
    files = source.files
    if language and language not in languages:
        raise SubmissionError(
            f"`language`: {unknown_language(language, languages)} "
            "The contest's config can define more under `languages`."
        )
    if "Dockerfile" in files and image is None:
        for known in (plain_languages(languages), languages):
            language = language or language_of_commands(build, run, known)
            language = language or only_language(files, known)
        program = Program(source.digest, language, build or None, run, None, True, "Dockerfile")
        return Recognised((program,))

    search = _Search(Tree(files, languages), Way(language, build, run))
    ways = search.ways()
    if not ways:
        raise SubmissionError(next(iter(search.problems), doubts.no_main_file(files, languages)))
    programs = (
        Program(source.digest, each.language, each.build, each.run, image, main=each.main)
        for each in ways
    )
    return Recognised(tuple(programs), tuple(search.warnings(ways[0])))


class _Search:
    def __init__(self, tree: Tree, given: Way) -> None:
        self._tree = tree
        self._given = given
        self._plain: Way | None = None
        self._damage: list[str] = []  # of project files
        self._ties: list[str] = []
        self._has_bot_folder = any(name.startswith("bot/") for name in tree.files)
        self._makefile = next((name for name in MAKEFILES if name in tree.files), None)

    @property
    def problems(self) -> list[str]:
        return self._damage + self._ties

    def ways(self) -> list[Way]:
        tree, given = self._tree, self._given
        try:
            plain = PlainRule(tree.files, tree.languages).read(
                given.language, given.build, given.run
            )
        except SubmissionError as error:
            plain = None
            self._ties.append(str(error))
        self._plain = plain = plain and self._with_language(plain)
        if plain and given.run and given.build is not None:
            return [plain]

        projects = self._completed(self._projects())
        first = [each for each in projects[:1] if self._outranks_plain(each)]
        ordered = [*first, *filter(None, [plain]), *projects, *self._completed(self._sources())]
        if plain and not projects and not given.run and given.build is None and self._makefile:
            ordered.append(replace(plain, build="make -B"))  # it may make what the bot loads
        distinct: dict[object, Way] = {}
        for way in ordered:
            same = plain and (way.build, way.run) == (plain.build, plain.run)
            distinct.setdefault((way.build, way.run), plain if plain and same else way)
        ways = sorted(distinct.values(), key=self._is_hopeless)
        return [way for at, way in enumerate(ways) if at < _MAX_PROGRAMS or way is plain]

    def warnings(self, chosen: Way) -> list[str]:
        tree, given, plain = self._tree, self._given, self._plain
        warnings = doubts.passed_over(tree, chosen)
        if given.run or given.build is not None:
            return warnings
        main = some([chosen.main])
        warnings += doubts.misnamed(tree.files)
        warnings += [f"The bot is taken to be {main}, since {problem}" for problem in self._damage]
        rival = plain.main if plain and plain.language != chosen.language else ""
        if tree.reads_input(rival) and not chosen.guessed:
            warnings.append(f"The bot is built as {main} says, and {some([rival])} is passed over.")
        makefile = self._makefile
        if makefile and chosen.main not in (makefile, "CMakeLists.txt"):
            warnings.append(
                f"The bot is taken to be {main}, and its {makefile} is not used. "
                "To use it, add a bot.yaml with `build: make` and how to `run` the bot."
            )
        return warnings

    def _is_hopeless(self, way: Way) -> bool:
        tree = self._tree
        if not self._given.run and tree.is_no_bot(way.guessed or way.main):
            return True
        if (
            way is not self._plain
            or self._given.build is not None
            or "./*" not in (way.build or "")
        ):
            return False
        if self._has_bot_folder and way.run == ("./bot",):
            return True
        ending = posixpath.splitext(way.main)[1]
        beside = (name for name in tree.files if "/" not in name and name.endswith(ending))
        return any(name != way.main and tree.is_test_program(name) for name in beside)

    def _projects(self) -> list[Way]:
        ways = self._read_projects(self._tree) or self._inner_projects()
        return [each for each in ways if self._given.language in (None, *_kin(each.language))]

    def _read_projects(self, tree: Tree) -> list[Way]:
        ways: list[Way] = []
        for read in PROJECT_KINDS:
            try:
                ways += read(tree)
            except SubmissionError as error:
                self._damage.append(str(error))
        return ways

    def _inner_projects(self) -> list[Way]:
        """Those of a folder around the main file, as where a repository has `bot/` and `docs/`."""
        tree, plain = self._tree, self._plain
        if self._given.run or (plain and not self._is_hopeless(plain)):
            return []
        try:
            main = PurePosixPath(tree.main_file() or "")
        except SubmissionError:
            return []
        for folder in map(str, reversed(main.parents[:-1])):
            if any(f"{folder}/{name}" in tree.files for name in doubts.PROJECT_FILES):
                ways = self._read_projects(tree.below(folder))
                # The rest run from the top, where their packages are, by the rules for a tree.
                return [moved_to(way, folder) for way in ways if way.run[0].startswith("./")]
        return []

    def _sources(self) -> list[Way]:
        tree, given, plain = self._tree, self._given, self._plain
        key = given.language or language_of_commands(given.build, given.run, tree.languages)
        if key and tree.languages[key].starts_others and not given.language:
            key = None
        try:
            main = tree.main_file(*filter(None, [key]))
        except SubmissionError as error:
            self._ties.append(str(error))
            main = plain.guessed if plain else None
        # A bot that is plainly there is not swapped for another when it fails.
        if plain and tree.reads_input(plain.main) and stem(plain.main).lower() in MAIN_STEMS:
            main = plain.main
        return read_sources(tree, main) if main in tree.sources and main else []

    def _completed(self, ways: list[Way]) -> list[Way]:
        """With what was given in place of their own commands, if that leaves anything to try."""
        given, plain = self._given, self._plain
        if plain and given.run:
            run = plain.run
            ways = [
                replace(each, run=run, guessed=None)
                for each in ways
                if each.build
                and (not each.guessed or run[0] == each.run[0] or is_wrapper(run, self._tree.files))
            ]
        elif given.build is not None:
            ways = [replace(each, build=given.build or None) for each in ways]
        elif self._has_bot_folder:
            ways = list(map(beside_bot_folder, ways))
        return list(filter(_can_be_started, ways))

    def _outranks_plain(self, project: Way) -> bool:
        plain = self._plain
        if plain is None or plain.main.endswith(".sh") or self._given.run:
            return False
        if self._given.build is not None:
            return False
        if project.guessed == plain.main and plain.language not in ("java", "csharp"):
            return False  # the project file adds nothing that the plain rule lacks
        is_a_bot = stem(plain.main).lower() in MAIN_STEMS or self._tree.reads_input(plain.main)
        is_source = plain.main in self._tree.sources
        return not (is_a_bot and is_source) or plain.language in _kin(project.language)

    def _with_language(self, plain: Way) -> Way:
        """The plain rule knows few languages. A bot without one is shown every toolchain."""
        if plain.language:
            return plain
        files, languages = self._tree.files, self._tree.languages
        key = language_of_commands(plain.build, plain.run, languages)
        if key is None or languages[key].starts_others:
            key = language_of_script(plain.run, files, languages) or key
        written_in = {language_of_file(name, languages) for name in files} - {None}
        if key and languages[key].starts_others:
            others = written_in - {key}
            return replace(plain, language=others.pop() if len(others) == 1 else key)
        is_alone = written_in <= {key} and not any(n.endswith((".jar", ".class")) for n in files)
        return replace(plain, language=key) if is_alone else plain


def _kin(key: str | None) -> tuple[str | None, ...]:
    """The languages that one project may mix."""
    families = (("c", "cpp"), ("javascript", "typescript"), ("java", "kotlin"))
    return next((family for family in families if key in family), (key,))


def _can_be_started(way: Way) -> bool:
    words = "".join((way.build or "", *way.run))
    sound = words.encode(errors="replace").decode() == words and "\0" not in words
    return bool(way.run) and sound and len(words.encode()) < _MAX_COMMAND
