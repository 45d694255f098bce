"""Whole projects, a module for each kind. Their files are read here, and never run.

A reader returns the ways to build and run a submission, which are none if it is of another kind.
It raises SubmissionError for a project file that is damaged.
"""

from collections.abc import Callable

from referee.bots.languages.known import LANGUAGES
from referee.bots.recognition.projects import (
    cargo,
    cmake,
    dotnet,
    go,
    java,
    make,
    node,
    python,
    sources,
)
from referee.bots.recognition.tree import Tree
from referee.bots.recognition.ways import Way

# Make is last, since other kinds of project often have a Makefile that calls their own tool.
PROJECT_KINDS: tuple[Callable[[Tree], list[Way]], ...] = (
    cargo.read_cargo,
    go.read_module,
    java.read_maven,
    dotnet.read_csproj,
    cmake.read_cmake,
    node.read_package,
    python.read_pyproject,
    make.read_makefile,
)

_OWN_RULES: dict[str, Callable[[Tree, str], list[Way]]] = {
    "java": java.read_tree,
    "python": python.read_tree,
    "typescript": node.read_typescript,
}


def read_sources(tree: Tree, main: str) -> list[Way]:
    """The ways to run a main file that no project file describes."""
    key = tree.sources[main]
    is_usual = tree.languages[key].recipes == LANGUAGES[key].recipes if key in _OWN_RULES else False
    return _OWN_RULES[key](tree, main) if is_usual else sources.by_recipes(tree, main)
