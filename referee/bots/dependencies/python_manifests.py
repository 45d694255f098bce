"""requirements.txt and pyproject.toml."""

import re
import sys
import tomllib
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from referee.bots.dependencies.manifests import FOREIGN, MAX_MANIFESTS, OTHER_REGISTRY, Files, Needs
from referee.bots.dependencies.packages import Package

_LOCATION = re.compile(r"://|^[.~/]|^\w:|^git[+@]|[/\\]|\.(whl|zip|tar\.gz)$")
_INCLUSION = re.compile(r"(?:-r|--requirement)[ =]*(.+)")
_ITSELF = re.compile(r"\./?(\[.*\])?")
# packaging undoes the escapes in a marker's strings for good, and lets any text follow `===`.
_TERMS = re.compile(r'(?!.* -)[\w.*+!~<>=,-]*(; ([\w.!~<>=() ]|"[\w.*+, -]*")+)?', re.ASCII)
_EDITABLE = re.compile(r"^(-e|--editable)[ =]*")
# `pip freeze` gives a package that conda installed as the folder in which conda built it.
_CONDA_FOLDER = re.compile(r" ?@ ?file:\S*[_-]\w+/work(/\S*)?")
_CONDA_EXPORT = re.compile(r"[\w.-]+=\d[^=]*(=\w+)?")


def parse(written: str) -> Package:
    if len(written) > 300:
        raise ValueError("it is too long for a package's name and version")
    if _LOCATION.search(written.partition(";")[0].strip()):
        raise ValueError(FOREIGN)
    if _CONDA_EXPORT.fullmatch(written):
        raise ValueError("that is conda's spelling. Write the list with `pip list --format=freeze`")
    try:
        found = Requirement(written)
    except (InvalidRequirement, SyntaxError, RecursionError):
        raise ValueError("expected the likes of numpy, numpy>=2 or numpy==2.1.0") from None
    if found.url:
        raise ValueError(FOREIGN)
    version = f"{found.specifier}; {found.marker}" if found.marker else str(found.specifier)
    if not _TERMS.fullmatch(version):
        raise ValueError("its version or its marker has characters that neither may have")
    return Package("python", canonicalize_name(found.name), version, tuple(sorted(found.extras)))


def read(files: Files, needs: Needs) -> None:
    # Notepad adds the second ending unasked.
    pending = files.called(r"(?i:requirements?\.txt(\.txt)?)")[:1]
    for name in pending:
        with needs.reading(name):
            for included in _read_requirements(name, files, needs):
                if included not in pending and len(pending) < MAX_MANIFESTS:
                    pending.append(included)
    for name in files.called(r"pyproject\.toml")[:1]:
        with needs.reading(name):
            _read_pyproject(name, files, needs)
    # People list `random` and `json`, which on the registry are anybody's.
    needs.wanted = {
        package: None for package in needs.wanted if package.name not in sys.stdlib_module_names
    }


def _read_requirements(name: str, files: Files, needs: Needs) -> list[str]:
    """The files that it includes."""
    included = []
    lines = (" ".join(line.split()) for line in files.text(name).splitlines())
    uncommented = "\n".join(re.sub(r"(^| )#.*", "", line) for line in lines)
    for line in uncommented.replace("\\\n", " ").split("\n"):
        line = _EDITABLE.sub("", line.strip(" \u200b"))
        if inclusion := _INCLUSION.fullmatch(line):
            if (other := files.beside(name, inclusion[1])) in files.names:
                included.append(str(other))
            else:
                needs.refuse(f"What {inclusion[1]} lists", "that file is not in the submission")
        elif line and not line.startswith("-") and not _ITSELF.fullmatch(line):
            written = line.partition(" --")[0]  # other options choose a registry
            needs.want(parse, _CONDA_FOLDER.sub("", written[:1000]))
    return included


def _read_pyproject(name: str, files: Files, needs: Needs) -> None:
    project = tomllib.loads(files.text(name))
    tools = project.get("tool", {})
    listed = project.get("project", {}).get("dependencies", [])
    if not isinstance(listed, list):
        raise ValueError("`dependencies` is not a list")
    for written in listed:
        needs.want(parse, written)
    poetry = tools.get("poetry", {}).get("dependencies", {})
    for package, terms in poetry.items():
        if package != "python":
            _read_poetry(package, _choices(terms)[-1], needs)
    for package, terms in [*poetry.items(), *tools.get("uv", {}).get("sources", {}).items()]:
        for choice in _choices(terms):
            if {"git", "url", "path", "file", "workspace"} & choice.keys():
                needs.withdraw(canonicalize_name(package), FOREIGN)
            elif choice.get("source", choice.get("index", "pypi")).lower() != "pypi":
                needs.withdraw(canonicalize_name(package), OTHER_REGISTRY)


def _choices(terms: Any) -> list[dict[str, Any]]:
    """A package has a version, a table, or a table for each of several platforms."""
    if isinstance(terms, str):
        return [{"version": terms}]
    return terms if isinstance(terms, list) else [terms]


def _read_poetry(name: str, terms: dict[str, Any], needs: Needs) -> None:
    if not terms.get("optional"):
        ranges = ",".join(map(_poetry_range, terms.get("version", "*").split("|")[-1].split(",")))
        marker = f"; {terms['markers']}" if "markers" in terms else ""
        needs.want(parse, f"{name}[{','.join(terms.get('extras', []))}]{ranges}{marker}")


def _poetry_range(written: str) -> str:
    written = written.strip()
    if found := re.fullmatch(r"([~^]) *(\d+(?:\.\d+)*)(.*)", written):
        numbers = found[2].split(".")
        first_above_zero = next((i for i, n in enumerate(numbers) if int(n)), len(numbers) - 1)
        kept = numbers[: first_above_zero + 1 if found[1] == "^" else 2]
        return f">={found[2]}{found[3]},=={'.'.join(kept)}.*"
    return "" if written == "*" else f"=={written}" if written[:1].isdigit() else written
