"""requirements.txt and pyproject.toml."""

import re
import sys
import tomllib
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from referee.dependencies.manifests import FOREIGN, MAX_MANIFESTS, Files, Needs
from referee.records.packages import Package

_LOCATION = re.compile(r"://|^[.~/]|^\w:|^git[+@]|[/\\]|\.(whl|zip|tar\.gz)$")
_INCLUSION = re.compile(r"(?:-r|--requirement)[ =]*(.+)")
_ITSELF = re.compile(r"\./?(\[.*\])?")
# packaging undoes the escapes in a marker's strings for good, and lets any text follow `===`.
_TERMS = re.compile(r'(?!.* -)[\w.*+!~<>=,-]*(; ([\w.!~<>=() ]|"[\w.*+, -]*")+)?', re.ASCII)
_EDITABLE = re.compile(r"^(-e|--editable)[ =]*")


def parse(written: str) -> Package:
    if len(written) > 300:
        raise ValueError("it is too long for a package's name and version")
    if _LOCATION.search(written.partition(";")[0].strip()):
        raise ValueError(FOREIGN)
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
            needs.want(parse, line.partition(" --")[0])  # other options choose a registry
    return included


def _read_pyproject(name: str, files: Files, needs: Needs) -> None:
    project = tomllib.loads(files.text(name))
    tools = project.get("tool", {})
    elsewhere = set(map(canonicalize_name, tools.get("uv", {}).get("sources", {})))
    listed = project.get("project", {}).get("dependencies", [])
    if not isinstance(listed, list):
        raise ValueError("`dependencies` is not a list")
    for written in listed:
        package = canonicalize_name(re.split(r"[^\w.-]", written.strip())[0])
        if package in elsewhere:
            needs.refuse(package, FOREIGN)
        else:
            needs.want(parse, written)
    for package, terms in tools.get("poetry", {}).get("dependencies", {}).items():
        if package != "python":
            _read_poetry(package, terms[-1] if isinstance(terms, list) else terms, needs)


def _read_poetry(name: str, terms: Any, needs: Needs) -> None:
    if isinstance(terms, str):
        terms = {"version": terms}
    if {"git", "url", "path", "file"} & terms.keys():
        needs.refuse(name, FOREIGN)
    elif not terms.get("optional"):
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
