"""C++, which is as C but for what is said here."""

from dataclasses import replace

from referee.bots.languages import c
from referee.bots.languages.language import Recipe, Tool

_BUILD = "c++ -O2 -std=c++%d{includes} -o {program} {sources}"

LANGUAGE = replace(
    c.LANGUAGE,
    title="C++",
    aliases=("c++",),
    endings=(".cpp", ".cc", ".cxx", ".c++"),
    tools=(Tool("c++", "g++"),),
    commands=("g++", "clang++"),
    recipes=tuple(Recipe(("./{program}",), _BUILD % year, ("c++",)) for year in (17, 20)),
    template="cpp",
    also_compiles=(".c",),
    mixes_with="c",
    project_files=(),
    read_project=None,  # C's reads both
    flush="std::cout << reply << std::endl",
    log="std::cerr << text",
)
