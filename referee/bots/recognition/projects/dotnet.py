"""C# projects. NuGet cannot be had offline, so their sources are compiled as loose files are."""

from dataclasses import replace

from referee.bots.recognition.projects.sources import by_recipes
from referee.bots.recognition.tree import Tree
from referee.bots.recognition.ways import Way


def read_csproj(tree: Tree) -> list[Way]:
    projects = tree.own(".csproj")
    main = tree.main_file("csharp") if projects else None
    if main is None:
        return []
    around = [name for name in projects if main.startswith(name.rpartition("/")[0])]
    project = max(around or projects, key=lambda name: name.count("/"))
    # A project that names an SDK is written for today's .NET, and any other for what Mono has.
    runtime = "dotnet" if "Sdk" in tree.text(project) else "mono"
    ways = sorted(by_recipes(tree, main), key=lambda way: way.run[0] != runtime)
    return [replace(way, main=project) for way in ways]
