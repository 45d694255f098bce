"""JavaScript. A package's scripts run without npm, which is slow and prints among replies."""

import posixpath
import re
import shlex
from dataclasses import replace

from referee.bots.languages.common.files import as_argument
from referee.bots.languages.common.project_files import read_json, string, table
from referee.bots.languages.common.recipes import commands_for
from referee.bots.languages.common.tree import Tree
from referee.bots.languages.language import OPENSSL, Commands, Language, Recipe, Tool

NODE = Tool(
    "node",
    "nodejs",
    beside=("npm",),
    packaged_apart=("npm",),
    question=("-p", "process.execPath"),
    settings=OPENSSL,
    isolating=("--no-global-search-paths",),
)
NPM_TOOLS = 'export PATH="$PWD/node_modules/.bin:$PATH"'  # its own, and those that are provided

_PACKAGE = "package.json"
_CALL = re.compile(
    r"\b(?:npm run(?:-script)?|yarn(?: run)?|pnpm(?: run)?) (?:-s |--silent )?([\w:.-]+)"
)
_INSTALL = re.compile(r"\b(?:npm (?:install|ci|i)|yarn install|pnpm install)\b[^&;|]*")
_NPX = re.compile(r"\bnpx (?:-y |--yes )?")
_SHELL_SYNTAX = re.compile(r"[;|<>$`()*]|&|^\w+=")
_MAX_CALLS = 30


class _Scripts:
    def __init__(self, scripts: dict[str, object]) -> None:
        self._scripts = scripts
        self._calls = 0

    def line(self, name: str) -> str:
        """A script, with the scripts that it calls written out. Dependencies are there already."""
        line = _NPX.sub("", _INSTALL.sub("true ", string(self._scripts.get(name))[:2000]))
        return _CALL.sub(self._call, line).strip()

    def with_hooks(self, name: str) -> list[str]:
        return list(filter(None, map(self.line, (f"pre{name}", name, f"post{name}"))))

    def _call(self, found: re.Match[str]) -> str:
        self._calls += 1  # scripts may call each other without end
        if found[1] not in self._scripts or self._calls > _MAX_CALLS:
            return found[0]
        return " && ".join(self.with_hooks(found[1])) or "true"


def _read_package(tree: Tree) -> list[Commands]:
    if _PACKAGE not in tree.files:
        return []
    package = read_json(tree, _PACKAGE)
    scripts = _Scripts(table(package, "scripts"))
    # A bot cannot write to its folder, so all that `start` does first belongs to the build.
    *before, start = (step.strip() for step in scripts.line("start").split("&&"))
    steps = [*scripts.with_hooks("build"), scripts.line("prestart"), " && ".join(before)]
    if any(step.startswith("cd ") for step in before):
        steps[-1], start = "", scripts.line("start")
    steps = list(dict.fromkeys(filter(None, steps)))
    grouped = (f"({step})" if re.search(r"[;|]|\bcd ", step) else step for step in steps)
    build = " && ".join((NPM_TOOLS, *grouped)) if steps else None
    key = "typescript" if "typescript" in tree.sources.values() else "javascript"

    words = _words(start)
    if words[:1] == ["nodemon"]:
        words[0] = "node"
    if words[:1] == ["node"] and not words[-1].endswith(".ts"):
        return [Commands(key, tuple(words), build, main=_PACKAGE)]
    if start:
        as_written = Commands(key, ("sh", "-c", f"{NPM_TOOLS}; {start}"), build, main=_PACKAGE)
        return [*_compiled(tree, words[-1] if words else ""), as_written]
    for name in (*table(package, "bin").values(), package.get("bin"), package.get("main")):
        main = posixpath.normpath(string(name))
        if compiled := _compiled(tree, main):
            return compiled
        # `npm init` names an index.js whether or not there is one.
        if main in tree.files or (build and "/" in main):
            guessed = main if main in tree.sources and not build else None
            return [Commands(key, ("node", as_argument(main)), build, (), _PACKAGE, guessed)]
    return []


def _compiled(tree: Tree, name: str) -> list[Commands]:
    """For a file that ts-node or tsx would compile each time that the bot starts."""
    main = posixpath.normpath(name)
    if tree.sources.get(main) != "typescript":
        return []
    return [replace(each, main=_PACKAGE, guessed=None) for each in commands_for(tree, main)]


def _words(line: str) -> list[str]:
    """None, if it takes a shell to read it."""
    try:
        return [] if _SHELL_SYNTAX.search(line) else shlex.split(line)
    except ValueError:
        return []


LANGUAGE = Language(
    title="JavaScript",
    aliases=("js", "node", "nodejs"),
    endings=(".js", ".mjs", ".cjs"),
    tools=(NODE,),
    commands=("nodejs",),
    recipes=(Recipe(("node", "{main}")),),
    image="node:22-slim",
    template="javascript",
    variables={
        # Node sizes its heap from the host's memory unless it is told.
        "NODE_OPTIONS": "--max-old-space-size={heap}",
        # npm dies without a word if the machine's settings name a file that it may not read.
        "npm_config_globalconfig": "/dev/null",
        "npm_config_update_notifier": "false",
    },
    entry=r"require\.main ==|== require\.main",
    reads=r"\b(readSync|readFileSync)\(0",
    tool_files=r"([^/]*\.config|[Gg](ulp|runt)file)\.[cm]?[jt]s",
    mixes_with="typescript",
    project_files=(_PACKAGE,),
    read_project=_read_package,
    registry="npm",
    manifest="the `dependencies` of package.json",
    missing_module=r"Cannot find \w+ '(\w[\w.-]{0,60}|@[\w./-]{1,60})(/.*)?'",
    flush='process.stdout.write(reply + "\\n")',
    log="console.error(text)",
)
