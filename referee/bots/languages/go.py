"""Go, as loose files or as a module."""

import re
import shlex

from referee.bots.languages.common.files import folder_of
from referee.bots.languages.common.recipes import program_name
from referee.bots.languages.common.tree import Tree
from referee.bots.languages.language import Commands, Language, Recipe, Tool
from referee.failures import Code

# `go mod init` asks for the author's very version, though few bots need what is new in it.
_ASK_FOR_OURS = (
    "ours=$(cd / && go env GOVERSION | cut -d. -f2 | grep -o '^[0-9]*')"
    ' && sed -i -e "/^toolchain /d" -e "s/^go 1.*/go 1.$ours/" go.mod'
)


def _read_module(tree: Tree) -> list[Commands]:
    if "go.mod" not in tree.files:
        return []
    mains = [
        name
        for name in sorted(tree.starters)
        if tree.sources[name] == "go"
        and not name.startswith("vendor/")
        and "//go:build ignore" not in tree.text(name)
    ]
    if not mains:
        return []
    # A program is a folder, named after its last part. The one at the top is the module's own.
    programs = {folder_of(name).rpartition("/")[2]: name for name in reversed(mains)}
    main = programs[tree.choose("go.mod", programs, ".")]
    package = "." if folder_of(main) == "." else shlex.quote(f"./{folder_of(main)}")
    builds = [f"go build -o {program_name(tree)} {package}"]
    if re.search(r"^go 1\.[2-9]\d", tree.text("go.mod"), re.M):
        builds.append(f"{_ASK_FOR_OURS} && {builds[0]}")
    run = (f"./{program_name(tree)}",)
    return [Commands("go", run, build, ("go",), "go.mod", main, native=True) for build in builds]


LANGUAGE = Language(
    title="Go",
    aliases=("golang",),
    endings=(".go",),
    tools=(Tool("go", "golang-go", question=("env", "GOROOT"), answer=r"(?P<root>/.+)"),),
    recipes=(Recipe(("./{program}",), "go build -o {program} {siblings}", ("go",)),),
    image="golang:1",
    template="go",
    variables={"GOMAXPROCS": "2", "GOTOOLCHAIN": "local"},
    entry=r"^func main ?\(",
    reads=r"\bfmt\.Scan",
    linked=True,
    refuses=("ansi",),
    project_files=("go.mod",),
    read_project=_read_module,
    registry="go",
    flush="writer.Flush()",
    log="fmt.Fprintln(os.Stderr, text)",
    failures={r"invalid go version|go\.mod requires go >=": Code.NEWER_TOOLCHAIN},
)
