"""A submission's source files at any depth, and which of them could be the bot."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from referee.bots.languages.known import Languages
from referee.bots.recognition.ways import (
    MAIN_STEMS,
    Files,
    language_of_file,
    language_of_script,
    stem,
    undecided,
)
from referee.errors import SubmissionError

_LOOKED_AT = 256 * 1024  # bytes of each file
_SEARCHED = 4 * 2**20  # bytes of all source files together; beyond that, only their starts

_NOT_ITS_OWN = re.compile(
    r"(^|/)(\.[^/]*|node_modules|site-packages|CMakeFiles|cmake-build-[^/]*|_build|dist-newstyle)/"
    r"|(^|/)obj/.*\.cs$|(^|/)\.[^/]*$|\.d\.ts$"
)
_TEST = re.compile(
    r"(?i:(^|/)([\w.-]*[._-]|unit)?(tests?|specs?|__tests__|benches|benchmarks?)/"
    r"|(^|/)(tests?[_-][^/]*|[^/]*[._-](tests?|spec)|(unit)?tests?|conftest)\.\w+$)"
    r"|(^|/)(Test[A-Z]\w*|\w+(Tests?|Spec))\.\w+$"
)
_TEST_LIBRARY = re.compile(
    r"^\W{0,4}(import|using|include)\b.{0,30}"
    r"\b(org\.junit|org\.testng|kotlin\.test|Xunit|NUnit|gtest/|catch2/|doctest\.h|CUnit/)",
    re.M,
)
_FOR_A_TOOL = re.compile(
    r"(^|/)(gradlew|mvnw|configure|[Ss]etup\.(py|hs)|noxfile\.py|build\.rs|bin/(setup|console)"
    r"|(setup|install|build|compile|clean|test|run_?tests)\.sh"
    r"|([^/]*\.config|[Gg](ulp|runt)file)\.[cm]?[jt]s)$"
)
_COMMAND = re.compile(r"(bin|exe)/[\w-]+")  # a script without an ending
_GREETING = re.compile(r"""["'](Hello,? ([Ww]orld|from)|Hi, )""")  # as new projects print
_INPUT = re.compile(
    r"(?i:\bstdin\b)|\binput\(|\bfileinput\b|System\.`?in\b|\bcin\b|\bscanf ?\(|\bgetchar\b"
    r"|Console\.(In\b|ReadLine|OpenStandardInput)|\bread(Line|ln\w*|_line) ?\(\)|\bread_line\b"
    r"|\bgets\b|\bARGF\b|<>\)|\bio\.(read|lines) ?\(|\bgetLine\b|\bgetContents\b|\binteract\b"
    r"|\bread -r\b|\bwhile read\b|\b(open|read|readSync|readFileSync)\(0"
)
_IMPORT = re.compile(
    r"(?<!Hello )\b"
    r"(?:import|from|require|require_relative|require_once|include|include_once|dofile|open|use)"
    r"\b([^\n]{1,200})"
)
_COMMENT = re.compile(r"^[ \t]*(?://|/?\*|--|#(?! ?include)).*", re.M)


def is_test(name: str) -> bool:
    return _TEST.search(name) is not None


def is_left_by_a_tool(name: str) -> bool:
    return _NOT_ITS_OWN.search(name) is not None


class Tree:
    def __init__(self, files: Files, languages: Languages) -> None:
        self.files = files
        self.languages = languages
        self._code: dict[str, str] = {}
        self._imports: dict[str, set[str]] = {}

    def text(self, name: str) -> str:
        return self.files[name].content[:_LOOKED_AT].decode("utf-8-sig", "replace")

    def code(self, name: str) -> str:
        """Its text, less the lines that are comments."""
        if name not in self._code:
            self._code[name] = _COMMENT.sub("", self.text(name)[: self._share])
        return self._code[name]

    @cached_property
    def _share(self) -> int:
        """As much of each source file as keeps all of them within `_SEARCHED`."""
        endings = tuple(ending for each in self.languages.values() for ending in each.endings)
        names = [n for n in self.files if n.endswith(endings) and not is_left_by_a_tool(n)]
        sizes = sorted(len(self.files[name].content) for name in names)
        left = _SEARCHED
        for place, size in enumerate(sizes):
            if size > (share := left // (len(sizes) - place)):
                return share
            left -= size
        return _LOOKED_AT

    def own(self, *endings: str) -> list[str]:
        """The files with those endings, other than tests and what tools have left."""
        names = [n for n in self.files if n.endswith(endings) and not is_left_by_a_tool(n)]
        return [n for n in names if not is_test(n) and not _TEST_LIBRARY.search(self.code(n))]

    @cached_property
    def sources(self) -> dict[str, str]:
        """The language of each source file. Tests count only where there is nothing else."""
        endings = tuple(ending for each in self.languages.values() for ending in each.endings)
        names = self.own(*endings) or [n for n in self.files if not is_left_by_a_tool(n)]
        found = {name: language_of_file(name, self.languages) for name in names}
        for name in filter(_COMMAND.fullmatch, self.files):
            found[name] = language_of_script([name], self.files, self.languages)
        return {name: key for name, key in found.items() if key}

    def is_no_bot(self, name: str) -> bool:
        return _FOR_A_TOOL.search(name) is not None or self.only_greets(name)

    def only_greets(self, name: str) -> bool:
        """Whether it is still as a tool wrote it to start a new project with."""
        if name not in self.sources or not _GREETING.search(self.code(name)):
            return False
        if self._is_linked(name):  # it may call any other file without naming it
            return self.code(name).count("(") <= 2  # `main`, and the greeting
        return not self.reads_input(name) and not self.imports(name)

    def is_test_program(self, name: str) -> bool:
        """Whether it is a test that cannot be compiled together with the bot."""
        key = language_of_file(name, self.languages) or ""
        has_main = key in ("c", "cpp") and is_test(name) and self.has_entry(name, key)
        return has_main or _TEST_LIBRARY.search(self.code(name)) is not None

    def below(self, folder: str) -> "Tree":
        inside = {n: file for n, file in self.files.items() if n.startswith(f"{folder}/")}
        return Tree({n.removeprefix(f"{folder}/"): f for n, f in inside.items()}, self.languages)

    def has_entry(self, name: str, key: str) -> bool:
        entry = self.languages[key].entry
        return bool(entry and re.search(entry, self.code(name), re.M))

    def imports(self, name: str) -> set[str]:
        """The other source files that it seems to load."""
        if name not in self._imports:
            lines = " ".join(_IMPORT.findall(self.code(name)))
            words = {*re.findall(r"\w+", lines), *re.findall(r"[\w-]+", lines)}
            language = self.sources.get(name)
            named = (other for word in words for other in self._by_stem.get(word, ()))
            self._imports[name] = {n for n in named if n != name and self.sources[n] == language}
        return self._imports[name]

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in self.sources:
            names[stem(name)].append(name)
        return {word: found[:20] for word, found in names.items()}

    def reads_input(self, name: str) -> bool:
        return name in self._readers

    @cached_property
    def _readers(self) -> set[str]:
        """Those that read standard input, by themselves or through what they load."""
        importers = defaultdict(list)
        for name in self.sources:
            for other in self.imports(name):
                importers[other].append(name)
        pending = [name for name in self.sources if _INPUT.search(self.code(name))]
        linked = {self.sources[name] for name in pending if self._is_linked(name)}
        if not any(self.has_entry(name, self.sources[name]) for name in pending):
            pending += [name for name, key in self.sources.items() if key in linked]
        readers = set()
        while pending:
            if (name := pending.pop()) not in readers:
                readers.add(name)
                pending += importers[name]
        return readers

    def _is_linked(self, name: str) -> bool:
        return self.languages[self.sources[name]].linked

    @cached_property
    def starters(self) -> list[str]:
        """The source files at which a program could start."""
        scripts = [name for name in self.sources if not self._is_linked(name)]
        loaded = {other for name in scripts for other in self.imports(name)}
        return [
            name
            for name, key in self.sources.items()
            if self.has_entry(name, key) or not (self._is_linked(name) or name in loaded)
        ]

    def main_file(self, *keys: str) -> str | None:
        """Among those languages, or all. Raises SubmissionError if files tie."""
        pool = [name for name, key in self.sources.items() if not keys or key in keys]
        signs: list[Callable[[str], object]] = [
            set(self.starters).__contains__,
            lambda name: not self.is_no_bot(name),
            self.reads_input,
            lambda name: not self.languages[self.sources[name]].starts_others,
            lambda name: stem(name).lower() in MAIN_STEMS,
            lambda name: self.has_entry(name, self.sources[name]),
        ]
        for sign in signs:
            pool = list(filter(sign, pool)) or pool
        pool = _least(pool, lambda name: name.removeprefix("src/").count("/"))
        if len({self.sources[name] for name in pool}) == 1:
            pool = _least(pool, _place_of_name)
        pool = _least(pool, lambda name: name.count("/"))
        if len(pool) > 1:
            raise SubmissionError(undecided(pool))
        return pool[0] if pool else None


def _place_of_name(name: str) -> int:
    return (*MAIN_STEMS, stem(name).lower()).index(stem(name).lower())


def _least(names: Iterable[str], measure: Callable[[str], int]) -> list[str]:
    measures = {name: measure(name) for name in names}
    least = min(measures.values(), default=0)
    return [name for name, value in measures.items() if value == least]


def folder_of(name: str) -> str:
    return posixpath.dirname(name) or "."
