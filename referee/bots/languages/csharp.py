"""C#, on Mono or .NET. NuGet needs a network, so a project's sources are compiled directly."""

import posixpath
import re
import shlex
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from referee.bots.languages.common.project_files import read_project_file
from referee.bots.languages.common.recipes import follow, source_sets
from referee.bots.languages.common.tree import Tree, the_one
from referee.bots.languages.language import OPENSSL, Commands, Language, Recipe, Tool
from referee.errors import SubmissionError
from referee.failures import Code

_MAX_PROJECTS = 50
_USINGS = "'' .Collections.Generic .IO .Linq .Threading .Threading.Tasks"
# The SDK's own compiler, since `dotnet build` starts with NuGet, which hangs in a sandbox.
_CSC = (
    r"sdk=$(dotnet --list-sdks | sed -n '$s/\(.*\) \[\(.*\)\]/\2\/\1/p')"
    ' && libraries=$(ls -dv "$sdk"/../../packs/Microsoft.NETCore.App.Ref/*/ref/* | tail -n 1)'
    f" && mkdir -p .build && printf 'global using System%s;' {_USINGS} > .build/usings.cs"
    """ && printf -- '-r:"%s"\\n' "$libraries"/*.dll > .build/libraries"""
    ' && cp "$sdk/Roslyn/bincore/csc.runtimeconfig.json" .build/bot.runtimeconfig.json'
    ' && dotnet "$sdk/Roslyn/bincore/csc.dll" -nologo -optimize -unsafe @.build/libraries'
    " -out:.build/bot.dll {sources}"
)
# Under Landlock, Mono runs only as the first process.
_MCS = "exec mcs -optimize -unsafe -out:bot.exe {sources}{libraries}"
_MONO = Recipe(("mono", "bot.exe"), _MCS, ("mcs",))
_DOTNET = Recipe(
    ("dotnet", ".build/bot.dll"),
    f"{_CSC} .build/usings.cs",
    # Mono has neither this library nor statements outside a `Main`.
    suits=r"System\.Text\.Json|\A(?![\s\S]*\bMain\b)",
)


def _read_csproj(tree: Tree) -> list[Commands]:
    projects = tree.own(".csproj")[:_MAX_PROJECTS]
    main = the_one(tree.likeliest("csharp")) if projects else None
    if main is None:
        return []

    def project_of(name: str) -> str:
        around = (p for p in projects if f"./{name}".startswith(f"./{p}".rpartition("/")[0] + "/"))
        return max(around, key=len, default="")

    used = [project := project_of(main) or projects[0]]
    for each in used:  # it grows by the projects that these refer to
        named = set(re.split(r"""["'/\\]""", read_project_file(tree, each)))
        used += [p for p in projects if posixpath.basename(p) in named and p not in used]
    linked = [name for name in source_sets(tree, main)[0] if project_of(name) in ("", *used)]
    settings = [*used, *tree.own("Directory.Build.props")[:_MAX_PROJECTS]]
    said = "".join(read_project_file(tree, name) for name in settings)
    implicit = re.search(r"(?i)<ImplicitUsings>\s*(enable|true)", said)
    recipes = [_DOTNET if implicit else replace(_DOTNET, build=_CSC), _MONO]
    # A project that names an SDK is written for today's .NET, and any other for what Mono has.
    ordered = recipes if "Sdk" in read_project_file(tree, project) else recipes[::-1]
    return [replace(follow(each, tree, main, linked), main=project) for each in ordered]


def _without_shell(build: str, folder: Path, tools: Mapping[str, str]) -> str:
    """The steps of `_CSC` before the compiler's."""
    before, compiler, options = build.partition('"$sdk/Roslyn/bincore/csc.dll"')
    if not compiler or not _CSC.startswith(before) or "dotnet" not in tools:
        return build
    root = Path(tools["dotnet"]).resolve().parent
    compilers, libraries = (
        sorted(root.glob(pattern), key=lambda path: [*map(int, re.findall(r"\d+", str(path)))])
        for pattern in ("sdk/*/Roslyn/bincore/csc.dll", "packs/Microsoft.NETCore.App.Ref/*/ref/*")
    )
    if not (compilers and libraries):
        raise SubmissionError(
            Code.TOOL_MISSING, tool="the .NET SDK, which has the compiler,", install=""
        )
    (out := folder / ".build").mkdir(exist_ok=True)
    usings = (f"global using System{name};" for name in shlex.split(_USINGS))
    (out / "usings.cs").write_text("".join(usings), "utf-8")
    references = (f'-r:"{library}"\n' for library in libraries[-1].glob("*.dll"))
    (out / "libraries").write_text("".join(references), "utf-8")
    shutil.copy(compilers[-1].with_suffix(".runtimeconfig.json"), out / "bot.runtimeconfig.json")
    return f"dotnet {shlex.quote(str(compilers[-1]))}{options}"


LANGUAGE = Language(
    title="C#",
    aliases=("c#", "cs", "dotnet"),
    endings=(".cs",),
    tools=(
        Tool("mono", "mono-devel", beside=("mcs",), settings=("/etc/mono",)),
        Tool("dotnet", comes_with="Microsoft's .NET SDK", settings=("/etc/dotnet", *OPENSSL)),
    ),
    recipes=(_MONO, _DOTNET),
    image="mono:6.12",
    template="csharp",
    without_shell=_without_shell,
    variables={
        "DOTNET_PROCESSOR_COUNT": "1",
        "DOTNET_EnableDiagnostics": "0",
        "DOTNET_EnableWriteXorExecute": "0",  # it maps a file far beyond the disk limit
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    },
    entry=r"\bstatic\s[\w<>\s]{1,40}\sMain\s{0,40}\(|^(?:while|for|foreach|var|await)\b",
    reads=r"Console\.(In\b|ReadLine|OpenStandardInput)",
    linked=True,
    libraries={
        r"System\.Web\.Script": "-r:System.Web.Extensions",
        r"System\.Numerics": "-r:System.Numerics",
        r"System\.Runtime\.Serialization": "-r:System.Runtime.Serialization",
        r"System\.Xml\.Linq": "-r:System.Xml.Linq",
    },
    read_project=_read_csproj,
    flush="Console.Out.Flush()",
    log="Console.Error.WriteLine(text)",
)
