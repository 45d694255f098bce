"""A submission's source files at any depth, and which of them is the bot.

One ranking serves every language. A file is more of a bot if it, or what it uses, reads standard
input and has the game's words. Only among equals do places and names count. `likeliest` has the
signs in order.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from referee.bots.languages.common.files import (
    BOT_NAMES,
    folder_of,
    has_bot_name,
    language_of_command,
    language_of_file,
    shebang,
    some,
    stem,
)
from referee.bots.languages.language import Language, Languages
from referee.errors import SubmissionError
from referee.failures import Code, Failure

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
TEST_LIBRARY = re.compile(
    r"^\W{0,4}(import|using|include)\b.{0,30}"
    r"\b(org\.junit|org\.testng|kotlin\.test|Xunit|NUnit|gtest/|catch2/|doctest\.h|CUnit/)",
    re.M,
)
SET_ASIDE = re.compile(r"(^|/)(old|backups?|bak|examples?|samples?)/| \(\d+\)\.| copy\b", re.I)
_NO_ENDING = re.compile(r"((bin|exe)/)?[\w-]+")  # where a script needs none
_GREETING = re.compile(r"""["'](Hello,? ([Ww]orld|from)|Hi, )""")  # as new projects print
_GAME_WORDS = re.compile("claim|challenge", re.I)
_IMPORT = re.compile(
    r"""(?:^[ \t]*(?:import|from|use|open)\b|\b(?:require|include|dofile|import|from)\w*"""
    r"""(?= ?[("'_]))([^\n]{1,200})""",
    re.M,
)
_COMMENT = re.compile(r"^[ \t]*(?://|/?\*|--|#(?! ?include)).*", re.M)
_OF_ITS_FOLDER = ("index", "__init__", "init")  # files that are loaded by their folder's name

Sign = Callable[[str], int]  # the more, the likelier


def is_test(name: str) -> bool:
    return _TEST.search(name) is not None


def is_left_by_a_tool(name: str) -> bool:
    return _NOT_ITS_OWN.search(name) is not None


def best(names: Iterable[str], *signs: Sign) -> list[str]:
    """Those that do best by the first sign, then by the second, and so on."""
    pool = list(names)
    for sign in signs:
        marks = list(map(sign, pool))
        most = max(marks, default=0)
        pool = [name for name, mark in zip(pool, marks, strict=True) if mark == most]
    return pool


def the_one(names: Sequence[str], project: str = "") -> str | None:
    """Raises SubmissionError if there are several: the referee asks rather than guesses."""
    if len(names) > 1:
        tie = Failure.of(Code.MAIN_FILE_UNCLEAR, files=some(names, "or"))
        several = Failure.of(Code.SEVERAL_PROGRAMS, project=project)
        raise SubmissionError(several.because(tie) if project else tie)
    return names[0] if names else None


class Tree:
    def __init__(self, files: Mapping[str, bytes], languages: Languages) -> None:
        self.files = files
        self.languages = languages
        self._code: dict[str, str] = {}

    def below(self, folder: str) -> "Tree":
        inside = {n: file for n, file in self.files.items() if n.startswith(f"{folder}/")}
        return Tree({n.removeprefix(f"{folder}/"): f for n, f in inside.items()}, self.languages)

    def text(self, name: str) -> str:
        return self.files[name][:_LOOKED_AT].decode("utf-8-sig", "replace")

    def code(self, name: str) -> str:
        """Its text, less the lines that are comments."""
        if name not in self._code:
            self._code[name] = _COMMENT.sub("", self.text(name)[: self._share])
        return self._code[name]

    @cached_property
    def _share(self) -> int:
        """As much of each source file as keeps all of them within `_SEARCHED`."""
        sizes = sorted(len(self.files[name]) for name in self._written_in)
        left = _SEARCHED
        for place, size in enumerate(sizes):
            if size > (share := left // (len(sizes) - place)):
                return share
            left -= size
        return _LOOKED_AT

    def own(self, *endings: str) -> list[str]:
        """The files with those endings, other than tests and what tools have left."""
        lower = tuple(map(str.lower, endings))
        names = [n for n in self.files if n.lower().endswith(lower) and not is_left_by_a_tool(n)]
        return [n for n in names if not is_test(n) and not TEST_LIBRARY.search(self.code(n))]

    @cached_property
    def _written_in(self) -> dict[str, str]:
        found = {
            name: language_of_command(shebang(content), self.languages)
            if _NO_ENDING.fullmatch(name)
            else language_of_file(name, self.languages)
            for name, content in self.files.items()
            if not is_left_by_a_tool(name)
        }
        return {name: key for name, key in found.items() if key}

    @cached_property
    def sources(self) -> dict[str, str]:
        """The language of each source file. Tests count only where there is nothing else."""
        names = best(
            (name for name in self._written_in if not self.is_for_a_tool(name)),
            lambda name: not is_test(name) and not TEST_LIBRARY.search(self.code(name)),
        )
        return {name: self._written_in[name] for name in names}

    def language(self, name: str) -> Language:
        return self.languages[self._written_in[name]]

    def is_for_a_tool(self, name: str) -> bool:
        """Whether it builds or installs, as `setup.py` does, or a script that calls `gradlew`."""
        if name not in self._written_in or not (language := self.language(name)).tool_files:
            return False
        if re.fullmatch(f"(.*/)?({language.tool_files})", name):
            return not _GAME_WORDS.search(self.code(name))
        return language.starts_others and bool(re.search(r"\b(gradle|mvn)w\b", self.code(name)))

    def only_greets(self, name: str) -> bool:
        """Whether it is still as a tool wrote it to start a new project with."""
        if name not in self.sources or not _GREETING.search(self.code(name)):
            return False
        if self.language(name).linked:  # it may call any other file without naming it
            return self.code(name).count("(") <= 2  # `main`, and the greeting
        return not self.reads_input(name) and not self.uses[name]

    def has_entry(self, name: str) -> bool:
        return name in self._entries

    @cached_property
    def _entries(self) -> set[str]:
        patterns = {name: self.language(name).entry for name in self._written_in}
        return {
            n for n, entry in patterns.items() if entry and re.search(entry, self.code(n), re.M)
        }

    @cached_property
    def uses(self) -> dict[str, set[str]]:
        """The other source files that each seems to load or to call."""
        known_as: dict[tuple[str, str], list[str]] = defaultdict(list)
        for name, key in self.sources.items():
            linked = self.language(name).linked
            if not (linked and self.has_entry(name)):
                known_as[key, stem(name)].append(name)
                known_as[key, f"{folder_of(name)}/"].append(name)
                if linked or stem(name) in _OF_ITS_FOLDER:
                    known_as[key, folder_of(name).rpartition("/")[2]].append(name)
        programs = Counter(folder_of(name) for name in self.sources if self.has_entry(name))
        found = {}
        for name, key in self.sources.items():
            code, linked = self.code(name), self.language(name).linked
            code = code if linked else " ".join(_IMPORT.findall(code))
            words = {*re.findall(r"\w+", code), *re.findall(r"[\w-]+", code)}
            if linked and self.has_entry(name) and programs[folder_of(name)] == 1:
                words.add(f"{folder_of(name)}/")  # all beside it are for it
            found[name] = {n for word in words for n in known_as.get((key, word), [])[:20]} - {name}
        return found

    def _with_users(self, marked: Iterable[str]) -> set[str]:
        """Those files, and all that use them at any remove."""
        users = defaultdict(list)
        for name, used in self.uses.items():
            for other in used:
                users[other].append(name)
        pending, found = list(marked), set()
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                pending += users[name]
        # Compiled code can call a file without naming it, so some program must use this one.
        unseen = {self.sources[name] for name in found if self.language(name).linked}
        unseen -= {self.sources[name] for name in found if self.has_entry(name)}
        return found | {name for name, key in self.sources.items() if key in unseen}

    @cached_property
    def _readers(self) -> set[str]:
        patterns = {n: rf"(?i:\bstdin\b)|{self.language(n).reads or '(?!)'}" for n in self.sources}
        return self._with_users(n for n in patterns if re.search(patterns[n], self.code(n)))

    @cached_property
    def _players(self) -> set[str]:
        return self._with_users(n for n in self.sources if _GAME_WORDS.search(self.code(n)))

    def reads_input(self, name: str) -> bool:
        return name in self._readers

    def likeness(self, name: str) -> int:
        """How much it is like a bot: a point for reading input, and one for the game's words."""
        return -1 if self.only_greets(name) else self.reads_input(name) + (name in self._players)

    @cached_property
    def starters(self) -> set[str]:
        """The source files at which a program could start."""
        scripts = {name for name in self.sources if not self.language(name).linked}
        loaded = {other for name in scripts for other in self.uses[name]}
        return (scripts - loaded) | (self._entries & self.sources.keys())

    def likeliest(self, *keys: str) -> list[str]:
        """The main file among those languages, or all; or the files that tie for it."""
        pool = [name for name, key in self.sources.items() if not keys or key in keys]
        named = (name for name in pool if has_bot_name(name) and not SET_ASIDE.search(name))
        has_own = any(self.likeness(name) > 0 for name in named)
        pool = best(
            pool,
            lambda name: not self.language(name).starts_others or self.reads_input(name),
            lambda name: not (has_own and SET_ASIDE.search(name)),  # even if that one is broken
            self.likeness,
            self.starters.__contains__,
            lambda name: not SET_ASIDE.search(name),
            lambda name: has_bot_name(name) and "/" not in name,
            # A tuner or a profiler is a script around the bot.
            lambda name: not any(map(has_bot_name, self.uses[name] & self.starters)),
            lambda name: "/" not in name,
            has_bot_name,
            self.has_entry,
            lambda name: -name.removeprefix("src/").count("/"),
            lambda name: not (name.endswith(".ts") and f"{name[:-3]}.js" in self.sources),
        )
        if len({self.sources[name] for name in pool}) == 1:
            pool = best(pool, lambda n: -(*BOT_NAMES, stem(n).lower()).index(stem(n).lower()))
        return best(pool, lambda name: -name.count("/"))

    def choose(self, project: str, programs: Mapping[str, str], favourite: str = "") -> str:
        """One of a project's programs, which come by name with a source file. Raises on a tie."""
        pool = best(
            programs,
            lambda name: not is_test(f"{name}.x"),
            lambda name: self.likeness(programs[name]),
            lambda name: name.lower() in BOT_NAMES or name == favourite,
            lambda name: "bot" in name.lower(),
        )
        return the_one(pool, project) or ""
