"""Commands for a main file that no project file describes."""

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from referee.bots.languages.common.files import HEADERS, as_argument, folder_of, shebang, stem
from referee.bots.languages.common.tree import SET_ASIDE, TEST_LIBRARY, Tree
from referee.bots.languages.language import Commands, Recipe

_PLACEHOLDER = re.compile(r"(?<!\$)\{(\w+)\}")
_INCLUDED_SOURCE = re.compile(r'^# ?include ?"(?:[^"\n]{0,200}/)?([^"/\n]{1,200}\.c\w{0,2})"', re.M)


def commands_for(tree: Tree, main: str) -> list[Commands]:
    """By its language's rule, and then by its `#!` line if that asks for anything else."""
    language = tree.language(main)
    found = (language.read_files or by_recipes)(tree, main)
    asked = [posixpath.basename(word) for word in shebang(tree.files[main]).split()]
    if set(asked) - {"env", *(name for tool in language.tools[:1] for name in tool.names)}:
        found.append(replace(found[0], run=(f"./{main}",), build=None, tools=(), native=False))
    return found


def by_recipes(tree: Tree, main: str) -> list[Commands]:
    recipes = sorted(
        tree.language(main).recipes,
        key=lambda recipe: not (recipe.suits and re.search(recipe.suits, tree.code(main))),
    )
    return [follow(r, tree, main, linked) for linked in source_sets(tree, main) for r in recipes]


def follow(recipe: Recipe, tree: Tree, main: str, linked: list[str], **more: str) -> Commands:
    """The recipe with its placeholders filled. `more` are the language's own, already quoted."""
    words = {
        "main": as_argument(main),
        "stem": as_argument(posixpath.splitext(main)[0]),
        "folder": as_argument(folder_of(main)),
        "program": program_name(tree),
    }
    code, libraries = "\n".join(map(tree.code, linked)), tree.language(main).libraries
    in_shell = {name: shlex.quote(word) for name, word in words.items()} | {
        "sources": spell(tree, linked),
        "siblings": spell(tree, [name for name in linked if folder_of(name) == folder_of(main)]),
        "includes": _includes(tree, linked),
        "libraries": "".join(f" {f}" for sign, f in libraries.items() if re.search(sign, code)),
    }
    build = recipe.build and _fill(recipe.build, in_shell | more)
    run = tuple(_fill(word, words | more) for word in recipe.run)
    native = recipe.run == ("./{program}",)
    return Commands(tree.sources[main], run, build, recipe.tools, main, main, native)


def _fill(template: str, words: Mapping[str, str]) -> str:
    """Other braces stay, since shells use them too."""
    return _PLACEHOLDER.sub(lambda found: words.get(found[1], found[0]), template)


def program_name(tree: Tree) -> str:
    """For what a compiler makes. It cannot write where there is a folder of that name."""
    return "bot.out" if any(name.startswith("bot/") for name in tree.files) else "bot"


def _includes(tree: Tree, linked: list[str]) -> str:
    headers = {folder_of(name) for name in tree.own(*HEADERS)}
    folders = {*map(folder_of, linked), *headers, *map(folder_of, headers)}
    if folders == {"."}:  # so that its own `time.h` does not hide the system's
        return " -idirafter ." if headers else ""
    return "".join(f" -I {shlex.quote(as_argument(name))}" for name in sorted(folders))


def source_sets(tree: Tree, main: str) -> list[list[str]]:
    """What to compile a main file with: all its language's files, and failing that those beside it.

    The first leaves out tests and copies, and neither has another program.
    """
    language = tree.language(main)
    endings = (*language.endings, *language.also_compiles)
    own = tree.own(*endings)
    included = {found for name in own for found in _INCLUDED_SOURCE.findall(tree.code(name))}
    sets = [[name for name in own if not SET_ASIDE.search(name) or SET_ASIDE.search(main)]]
    if "/" not in main:
        beside = (name for name in tree.files if "/" not in name and name.endswith(endings))
        sets.append([name for name in beside if not TEST_LIBRARY.search(tree.code(name))])

    named = set(re.findall(r"\w+", tree.code(main)))

    def belongs(name: str) -> bool:
        if posixpath.basename(name) in included:
            return False
        if not tree.has_entry(name) or tree.sources[main] == "java":  # any class may have a `main`
            return True
        return not language.linked and stem(name).capitalize() in named  # an OCaml module

    return [sorted({main, *filter(belongs, names)}) for names in sets]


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
