"""Java source trees, and Maven projects, which are compiled the same way: with javac alone."""

import posixpath
import re
import shlex
from dataclasses import replace

from referee.bots.languages.language import fill
from referee.bots.recognition.projects.documents import read_project_file
from referee.bots.recognition.projects.sources import by_recipes, linked_with, spell
from referee.bots.recognition.tree import Tree, folder_of
from referee.bots.recognition.ways import Way, as_argument, stem

_POM = "pom.xml"
_FETCHED = ".packages/java/*"  # where a Maven project's dependencies are put
_RESOURCES = "src/main/resources"
_PACKAGE = re.compile(r"^[ \t]*package\s{1,9}([\w.]{1,200}) *;", re.M)
_PUBLIC_TYPE = re.compile(
    r"^public (?:(?:final|abstract|sealed) ){0,2}(?:class|interface|enum|record) (\w{1,200})", re.M
)
_TYPE = re.compile(r"^(?:(?:public|final|abstract) ){0,3}(?:class|enum|record) (\w{1,200})", re.M)
_MAIN_CLASS = re.compile(r"<(?:[\w.]{1,20}\.)?main\.?[Cc]lass>\s*([\w.]{1,200})\s*<")


def read_maven(tree: Tree) -> list[Way]:
    if _POM not in tree.files:
        return []
    pom = read_project_file(tree, _POM)
    mains = {_main_class(tree, n): n for n in tree.starters if tree.sources[n] == "java"}
    named = next((mains[name] for name in _MAIN_CLASS.findall(pom) if name in mains), None)
    main = named or tree.main_file("java", "kotlin")
    if main is None:
        return []
    ways = read_tree(tree, main) if tree.sources[main] == "java" else by_recipes(tree, main)
    return [replace(each, main=_POM, guessed=None if named else main) for each in ways]


def read_tree(tree: Tree, main: str) -> list[Way]:
    # Of two files that declare one class, the main file counts, or the one that is named after it.
    candidates = [name for name in linked_with(tree, main) if stem(name) != "module-info"]
    candidates.sort(key=lambda name: (name != main, _proper_name(tree, name) != name))
    classes: dict[tuple[str, str], str] = {}
    for name in candidates:
        classes.setdefault((_package(tree, name), stem(_proper_name(tree, name))), name)
    names = sorted(classes.values())

    steps = [step for name in names for step in _renaming(tree, name)]
    jars = sorted({f"{folder_of(name)}/*" for name in tree.own(".jar") if "wrapper" not in name})
    jars += [_FETCHED] if _POM in tree.files else []
    options = ["-encoding", "UTF-8"]
    options += ["-cp", as_argument(":".join(jars))] if jars else []
    recipe = tree.languages["java"].recipes[0]
    sources = spell(tree, (_proper_name(tree, name) for name in names))
    steps.append(fill(recipe.build or "", {"options": shlex.join(options), "sources": sources}))
    if any(name.startswith(f"{_RESOURCES}/") for name in tree.files):
        steps.append(f"cp -R {_RESOURCES}/. classes")
    words = {"path": ":".join(["classes", *_data(tree, main), *jars])}
    words["stem"] = _main_class(tree, main)
    run = tuple(fill(word, words) for word in recipe.run)
    return [Way("java", " && ".join(steps), run, main, main)]


def _renaming(tree: Tree, name: str) -> list[str]:
    """javac refuses a public class in a file of another name."""
    written, proper = (shlex.quote(as_argument(n)) for n in (name, _proper_name(tree, name)))
    return [f"mv {written} {proper}"] if written != proper else []


def _proper_name(tree: Tree, name: str) -> str:
    public = _PUBLIC_TYPE.findall(tree.code(name))
    if not public or stem(name) in public:
        return name
    return posixpath.join(posixpath.dirname(name), f"{public[0]}.java")


def _package(tree: Tree, name: str) -> str:
    found = _PACKAGE.search(tree.code(name))
    return found[1] if found else ""


def _main_class(tree: Tree, name: str) -> str:
    code = tree.code(name)
    entry = re.search(tree.languages["java"].entry, code)
    around = _TYPE.findall(code[: entry.start()] if entry else code)
    return ".".join(filter(None, (_package(tree, name), around[-1] if around else stem(name))))


def _data(tree: Tree, main: str) -> list[str]:
    """The root of the packages, if files lie among them that `getResource` may ask for."""
    inner = _package(tree, main).replace(".", "/")
    root = folder_of(main).removesuffix(inner).rstrip("/") or "."
    prefix = "" if root == "." else f"{root}/"
    has_data = any(name.startswith(prefix) and not name.endswith(".java") for name in tree.files)
    return [root] if has_data and _POM not in tree.files else []
