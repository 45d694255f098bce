"""Go modules."""

import re
import shlex

from referee.bots.recognition.projects.sources import choose_program
from referee.bots.recognition.tree import Tree, folder_of
from referee.bots.recognition.ways import Way

# `go mod init` asks for the author's very version, though few bots need what is new in it.
_ASK_FOR_OURS = (
    "ours=$(cd / && go env GOVERSION | cut -d. -f2 | grep -o '^[0-9]*')"
    ' && sed -i -e "/^toolchain /d" -e "s/^go 1.*/go 1.$ours/" go.mod'
)


def read_module(tree: Tree) -> list[Way]:
    if "go.mod" not in tree.files:
        return []
    mains = [
        name
        for name in tree.starters
        if tree.sources[name] == "go"
        and not name.startswith("vendor/")
        and "//go:build ignore" not in tree.text(name)
    ]
    if not mains:
        return []
    # A program is a folder, named after its last part. The one at the top is the module's own.
    programs = {folder_of(name).rpartition("/")[2]: name for name in reversed(mains)}
    main = programs[choose_program("go.mod", programs, tree, ".")]
    package = "." if folder_of(main) == "." else shlex.quote(f"./{folder_of(main)}")
    builds = [f"go build -o bot {package}"]
    if re.search(r"^go 1\.[2-9]\d", tree.text("go.mod"), re.M):
        builds.append(f"{_ASK_FOR_OURS} && {builds[0]}")
    return [Way("go", build, ("./bot",), "go.mod", main) for build in builds]
