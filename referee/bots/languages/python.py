"""Python. A project is never installed: it runs in place."""

import posixpath
import re
import sys
from dataclasses import replace

from referee.bots.languages.common.files import stem
from referee.bots.languages.common.project_files import read_toml, string, table
from referee.bots.languages.common.recipes import by_recipes
from referee.bots.languages.common.tree import Tree
from referee.bots.languages.language import Commands, Language, Recipe, Tool
from referee.failures import Code

_PYPROJECT = "pyproject.toml"
_ENTRY_POINT = re.compile(r"\s*([\w.]{1,200})\s*:\s*([\w.]{1,200})\s*(\[.*)?")
_IMPORTED = re.compile(r"^[ \t]*(?:from|import) +(\.|\w+)\.?(\w*)(?: +import +(\w+))?", re.M)
_WHERE = "import sys; print(sys.executable, sys.prefix, sys.base_prefix, sep='\\n')"
_TOP_AS_PACKAGE = (
    "import os, runpy, sys; p = sys.modules[{0!r}] = type(sys)({0!r}); p.__path__ = [os.getcwd()]; "
    "p.__package__ = {0!r}; i = '__init__.py'; os.path.exists(i) and exec(open(i, 'rb').read(), "
    "vars(p)); "
)


def _read_pyproject(tree: Tree) -> list[Commands]:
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
    name = tree.choose(_PYPROJECT, programs, string(table(project, "project").get("name")))
    root, module, function = entries[name]
    call = f"from {module} import {function.partition('.')[0]}; sys.exit({function}())"
    run = ("python3", "-c", f"import sys; sys.path.insert(0, {root or '.'!r}); {call}")
    return [Commands("python", run, main=_PYPROJECT, guessed=programs[name])]


def _read_files(tree: Tree, main: str) -> list[Commands]:
    """As a module if it imports from its own package, and otherwise as a script."""
    script = by_recipes(tree, main)[0]
    *folders, _ = main.split("/")
    imported = _IMPORTED.findall(tree.code(main))
    names = {name for name, _, _ in imported}
    depth = next((at for at, name in enumerate(folders) if name in names), None)
    if depth is None and "." in names and folders:
        depth = len(folders) - 1
        while depth and "/".join((*folders[:depth], "__init__.py")) in tree.files:
            depth -= 1
    if depth is not None:
        module = ".".join((*folders[depth:], stem(main))).removesuffix(".__main__")
        call = _with_path("/".join(folders[:depth]), _run_module(module))
        return [
            replace(script, run=("python3", "-c", call) if depth else ("python3", "-m", module))
        ]
    if not folders and (package := _lost_package(tree, imported)):
        call = _TOP_AS_PACKAGE.format(package) + _run_module(f"{package}.{stem(main)}")
        # It may as well be a package from outside that has a module of the same name.
        return [replace(script, run=("python3", "-c", call)), script]
    if main.startswith("src/") or not any(_is_module(tree, f"src/{name}") for name in names):
        return [script]
    call = _with_path("src", f"runpy.run_path({main!r}, run_name='__main__')")
    return [replace(script, run=("python3", "-c", call))]


def _lost_package(tree: Tree, imported: list[tuple[str, str, str]]) -> str | None:
    """The name by which the top folder is imported, when that folder is itself the package."""
    for name, module, member in imported:
        is_elsewhere = name in sys.stdlib_module_names or _is_module(tree, name)
        if name != "." and not is_elsewhere and _is_module(tree, module or member):
            return name
    return "bot" if any(name == "." for name, _, _ in imported) else None


def _is_module(tree: Tree, path: str) -> bool:
    return f"{path}.py" in tree.files or posixpath.join(path, "__init__.py") in tree.files


def _run_module(module: str) -> str:
    return f"runpy.run_module({module!r}, run_name='__main__', alter_sys=True)"


def _with_path(root: str, call: str) -> str:
    # PYTHONPATH is left alone, since the contest's packages arrive on it.
    return f"import runpy, sys; sys.path.insert(0, {root!r}); {call}"


LANGUAGE = Language(
    title="Python",
    aliases=("python3", "py"),
    endings=(".py",),
    tools=(
        Tool(
            "python3",
            "python3",
            synonyms=("python",),
            question=("-I", "-c", _WHERE),
            answer=r"(?P<program>/.+)\n(?P<folders>/.+\n/.+)",
            always_ask=True,
            settings=("/etc/python3.*",),
        ),
    ),
    commands=("pypy",),
    recipes=(Recipe(("python3", "{main}")),),
    image="python:3.12-slim",
    template="honest",
    variables={"PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": "1"},
    entry=r"__main__",
    reads=r"\binput\(|\bfileinput\b|\b(open|read)\(0|\breferee\.valepaska\b",
    tool_files=r"setup\.py|noxfile\.py",
    refuses=("ansi",),
    project_files=(_PYPROJECT,),
    read_project=_read_pyproject,
    read_files=_read_files,
    registry="python",
    manifest="requirements.txt",
    missing_module=r"No module named '(\w[\w.-]{0,60})'",
    flush="print(reply, flush=True)",
    log="print(text, file=sys.stderr)",
    failures={r"Non-UTF-8 code starting with": Code.NOT_UTF_8},
)
