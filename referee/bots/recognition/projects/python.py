"""Python packages, with or without a pyproject.toml. Nothing is installed: they run in place."""

import posixpath
import re
import sys

from referee.bots.recognition.projects.documents import read_toml, string, table
from referee.bots.recognition.projects.sources import by_recipes, choose_program
from referee.bots.recognition.tree import Tree
from referee.bots.recognition.ways import Way, stem

_PYPROJECT = "pyproject.toml"
_ENTRY_POINT = re.compile(r"\s*([\w.]{1,200})\s*:\s*([\w.]{1,200})\s*(\[.*)?")
_IMPORTED = re.compile(r"^[ \t]*(?:from|import) +(\.|\w+)\.?(\w*)(?: +import +(\w+))?", re.M)


def read_pyproject(tree: Tree) -> list[Way]:
    if _PYPROJECT not in tree.files:
        return []
    project = read_toml(tree, _PYPROJECT)
    scripts = table(project, "tool", "poetry", "scripts") | table(project, "project", "scripts")
    modules = sorted(tree.own(".py"), key=len)
    entries, programs = {}, {}
    for name, value in list(scripts.items())[:50]:
        if found := _ENTRY_POINT.fullmatch(string(value)):
            path = found[1].replace(".", "/")
            for ending in (f"{path}/__init__.py", f"{path}.py"):
                if file := next((n for n in modules if f"/{n}".endswith(f"/{ending}")), None):
                    programs[name] = file
                    entries[name] = (file.removesuffix(ending).rstrip("/"), found[1], found[2])
    if not programs:
        return []
    name = choose_program(_PYPROJECT, programs, tree, string(table(project, "project").get("name")))
    root, module, function = entries[name]
    call = f"from {module} import {function.partition('.')[0]}; sys.exit({function}())"
    run = ("python3", "-c", f"import sys; sys.path.insert(0, {root or '.'!r}); {call}")
    return [Way("python", None, run, _PYPROJECT, programs[name])]


def read_tree(tree: Tree, main: str) -> list[Way]:
    """As a module if it imports from its own package, and otherwise as a script."""
    *folders, _ = main.split("/")
    imported = _IMPORTED.findall(tree.code(main))
    names = {name for name, _, _ in imported}
    depth = next((at for at, name in enumerate(folders) if name in names), None)
    if depth is None and "." in names and folders:
        depth = len(folders) - 1
        while depth and "/".join((*folders[:depth], "__init__.py")) in tree.files:
            depth -= 1
    if depth is not None:
        module = ".".join((*folders[depth:], stem(main)))
        return [Way("python", None, _run_module("/".join(folders[:depth]), module), main, main)]
    if not folders and (package := _lost_package(tree, imported)):
        build = f"mkdir -p .build && ln -s .. .build/{package}"
        run = _run_module(".build", f"{package}.{stem(main)}")
        # `referee.valepaska` may mean the referee's, in spite of a valepaska.py here.
        as_script = by_recipes(tree, main) if package == "referee" else []
        return [Way("python", build, run, main, main), *as_script]
    if main.startswith("src/") or not any(_is_module(tree, f"src/{name}") for name in names):
        return by_recipes(tree, main)
    code = _with_path("src", f"runpy.run_path({main!r}, run_name='__main__')")
    return [Way("python", None, ("python3", "-c", code), main, main)]


def _lost_package(tree: Tree, imported: list[tuple[str, str, str]]) -> str | None:
    """The name by which the top folder is imported, when that folder is itself the package."""
    for name, module, member in imported:
        is_elsewhere = name in sys.stdlib_module_names or _is_module(tree, name)
        if name != "." and not is_elsewhere and _is_module(tree, module or member):
            return name
    return "bot" if any(name == "." for name, _, _ in imported) else None


def _is_module(tree: Tree, path: str) -> bool:
    return f"{path}.py" in tree.files or posixpath.join(path, "__init__.py") in tree.files


def _run_module(root: str, module: str) -> tuple[str, ...]:
    module = module.removesuffix(".__main__")
    if not root:
        return ("python3", "-m", module)
    call = f"runpy.run_module({module!r}, run_name='__main__', alter_sys=True)"
    return ("python3", "-c", _with_path(root, call))


def _with_path(root: str, call: str) -> str:
    # PYTHONPATH is left alone, since the contest's packages arrive on it.
    return f"import runpy, sys; sys.path.insert(0, {root!r}); {call}"
