"""CMake projects. Only the bot's own target is built, so tests are not."""

import posixpath
import re

from referee.bots.languages.common.project_files import damaged, read_project_file
from referee.bots.languages.common.tree import Tree
from referee.bots.languages.language import Commands

_LISTS = "CMakeLists.txt"
_COMMAND = re.compile(r"^[ \t]*(project|set|add_executable)[ \t]*\(([^()]{0,4000})\)", re.M | re.I)
_VARIABLE = re.compile(r"\$\{(\w+)\}")
# A project may put its program anywhere under any name, so CMake is asked to write down where.
_BUILD = (
    "mkdir -p .build"
    " && echo 'file(GENERATE OUTPUT ${{CMAKE_BINARY_DIR}}/where CONTENT $<TARGET_FILE:{target}>)'"
    " > .build/where.cmake"
    " && cmake -S . -B .build -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF"
    ' "-DCMAKE_PROJECT_INCLUDE=$PWD/.build/where.cmake"'
    ' && cmake --build .build --target {target} && cp "$(cat .build/where)" .build/program'
)


def read_cmake(tree: Tree) -> list[Commands]:
    if _LISTS not in tree.files:
        return []
    variables: dict[str, str] = {}
    programs: dict[str, str] = {}
    for name in sorted(tree.own(_LISTS), key=lambda name: name.count("/"))[:50]:
        lists = re.sub("#.*", "", read_project_file(tree, name))
        for command, written in _COMMAND.findall(lists):
            line = _VARIABLE.sub(lambda found: variables.get(found[1], "")[:1000], written)
            first, *rest = line.replace('"', " ").split() or [""]
            if command.lower() == "project":
                variables["PROJECT_NAME"] = first
                variables.setdefault("CMAKE_PROJECT_NAME", first)
            elif command.lower() == "set":
                variables[first] = " ".join(rest)
            elif re.fullmatch(r"\w[\w.+-]*", first) and not {"ALIAS", "IMPORTED"} & set(rest):
                folder = posixpath.dirname(name)
                paths = {posixpath.normpath(posixpath.join(folder, word)) for word in rest}
                programs[first] = min(paths.intersection(tree.starters), default="")
    if not programs:
        raise damaged(_LISTS, "names no executable. Add a bot.yaml with `build` and `run`.")
    target = tree.choose(_LISTS, programs, variables.get("CMAKE_PROJECT_NAME", ""))
    key = "cpp" if "cpp" in tree.sources.values() else "c"
    guessed = programs[target] if len(programs) > 1 else None
    build = _BUILD.format(target=target)
    return [Commands(key, ("./.build/program",), build, ("cmake",), _LISTS, guessed, native=True)]
