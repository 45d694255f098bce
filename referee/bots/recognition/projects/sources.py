"""A main file anywhere in the tree, built and run by its language's recipes."""

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable

from referee.bots.languages.language import fill
from referee.bots.recognition.tree import Tree, folder_of, is_test
from referee.bots.recognition.ways import MAIN_STEMS, Way, as_argument, stem, undecided
from referee.errors import SubmissionError

HEADERS = (".h", ".hh", ".hpp", ".hxx")
_INCLUDED_SOURCE = re.compile(r'^# ?include ?"(?:[^"\n]{0,200}/)?([^"/\n]{1,200}\.c\w{0,2})"', re.M)
_SET_ASIDE = re.compile(r"(^|/)(old|backups?|bak|examples?|samples?)/| \(\d+\)\.| copy\b", re.I)


def by_recipes(tree: Tree, main: str) -> list[Way]:
    key = tree.sources[main]
    language = tree.languages[key]
    linked = linked_with(tree, main)
    code = "\n".join(map(tree.code, linked))
    headers = {folder_of(name) for name in tree.own(*HEADERS)}
    folders = {*map(folder_of, linked), *headers, *map(folder_of, headers)}
    words = {
        "main": as_argument(main),
        "stem": as_argument(posixpath.splitext(main)[0]),
        "folder": as_argument(folder_of(main)),
    }
    in_shell = {name: shlex.quote(word) for name, word in words.items()} | {
        "sources": spell(tree, linked),
        "siblings": spell(tree, [name for name in linked if folder_of(name) == folder_of(main)]),
        "includes": " ".join(f"-I {shlex.quote(as_argument(name))}" for name in sorted(folders)),
        "libraries": " ".join(f for sign, f in language.libraries.items() if re.search(sign, code)),
    }
    recipes = sorted(
        language.recipes,
        key=lambda recipe: not (recipe.suits and re.search(recipe.suits, tree.code(main))),
    )
    return [
        Way(
            key,
            recipe.build and fill(recipe.build, in_shell).strip(),
            tuple(fill(word, words) for word in recipe.run),
            main,
            main,
        )
        for recipe in recipes
    ]


def linked_with(tree: Tree, main: str) -> list[str]:
    """The main file and what is compiled with it: no tests, copies or other programs."""
    key = tree.sources[main]
    language = tree.languages[key]
    names = tree.own(*language.endings, *language.also_compiles)
    included = {found for name in names for found in _INCLUDED_SOURCE.findall(tree.code(name))}
    others = [
        name
        for name in names
        if posixpath.basename(name) not in included
        and (not _SET_ASIDE.search(name) or _SET_ASIDE.search(main))
        and not (tree.has_entry(name, key) and _is_another_program(tree, name, main))
    ]
    return sorted({main, *others})


def _is_another_program(tree: Tree, name: str, main: str) -> bool:
    if tree.sources[main] == "java":  # any class may have a `main`
        return False
    if tree.languages[tree.sources[main]].linked:
        return True
    return not re.search(rf"\b{re.escape(stem(name).capitalize())}\b", tree.code(main))


def spell(tree: Tree, names: Iterable[str]) -> str:
    """The files as words of a shell command, with a pattern where it means just the same."""
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name in names:
        groups[_kind(name)].append(name)
    present: dict[tuple[str, str], set[str]] = defaultdict(set)
    for name in tree.files:
        present[_kind(name)].add(name)
    words = []
    for (folder, ending), group in groups.items():
        if len(group) > 2 and set(group) == present[folder, ending]:
            words.append(f"{shlex.quote(as_argument(folder))}/*{shlex.quote(ending)}")
        else:
            words += [shlex.quote(as_argument(name)) for name in group]
    return " ".join(words)


def _kind(name: str) -> tuple[str, str]:
    return folder_of(name), posixpath.splitext(name)[1]


def choose_program(project: str, programs: dict[str, str], tree: Tree, favourite: str = "") -> str:
    """One of a project's programs, which come by name with a source file. Raises on a tie."""
    pool = list(programs)
    for sign in (
        lambda name: not is_test(f"{name}.x"),
        lambda name: not tree.is_no_bot(programs[name]),
        lambda name: tree.reads_input(programs[name]),
        lambda name: name.lower() in MAIN_STEMS or name == favourite,
        lambda name: "bot" in name.lower(),
    ):
        pool = list(filter(sign, pool)) or pool
    if len(pool) > 1:
        raise SubmissionError(f"{project} makes several programs, so the referee {undecided(pool)}")
    return pool[0]
