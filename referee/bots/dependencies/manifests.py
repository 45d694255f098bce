"""A submission's files as its manifests' readers see them, and what those readers find."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from referee import text
from referee.bots.dependencies.packages import Package
from referee.parsing.decoding import decode_text
from referee.sandbox.limits import MB

MAX_MANIFEST_BYTES = 4 * MB
MAX_MANIFESTS = 50  # of one kind
MAX_PACKAGES = 300

FOREIGN = "it comes from a URL, a git repository or a path, and not from the registry"
OTHER_REGISTRY = (
    "it comes from a registry of the submission's choice, and a namesake in the contest's may be "
    "anybody's. Put its files in the submission"
)

_PROSE = re.compile(r"[A-Za-z]{2}\s+[A-Za-z]")
_NOT_ITS_OWN = re.compile(r"(^|/)(node_modules|vendor|site-packages|testdata)/")


@dataclass(frozen=True)
class Files:
    names: Collection[str]
    read: Callable[[str], bytes]
    builds: bool = True  # whether tools for development may be needed

    def called(self, pattern: str) -> list[str]:
        """The submission's own files whose name fits, from the top down."""
        fits = re.compile(rf"(.*/)?({pattern})").fullmatch
        found = [name for name in self.names if fits(name) and not _NOT_ITS_OWN.search(name)]
        return sorted(found, key=lambda name: (name.count("/"), name))[:MAX_MANIFESTS]

    def beside(self, manifest: str, path: str) -> str | None:
        """Where a manifest's `path` leads, if to something in the submission."""
        found = posixpath.normpath(
            posixpath.join(posixpath.dirname(manifest), path.replace("\\", "/"))
        )
        inside = any(f"{name}/".startswith(f"{found}/") for name in self.names)
        return found if inside or found == "." else None

    def text(self, name: str) -> str:
        """Raises ValueError."""
        content = self.read(name)
        if len(content) > MAX_MANIFEST_BYTES:
            raise ValueError(f"it is larger than {text.size(MAX_MANIFEST_BYTES)}, the limit")
        return decode_text(content)


@dataclass
class Needs:
    """Nothing in a manifest keeps a bot out: it may well play without what it cannot have."""

    language: str
    wanted: dict[Package, None] = field(default_factory=dict)  # in the order of the manifest
    locked: list[Package] = field(default_factory=list)  # the versions in its lock file
    refused: list[Package] = field(default_factory=list)

    def want(self, parse: Callable[[str], Package], written: str) -> None:
        try:
            package = parse(written)
            # Package managers quote it, and it must not pass for their own words.
            if _PROSE.search(re.sub(r" (and|or|not|in)\b", ",", package.version)):
                raise ValueError("its version is not a version")
            self.wanted[package] = None
        except ValueError as error:
            self.refuse(written, str(error))

    def refuse(self, name: str, reason: str) -> None:
        if len(self.refused) < MAX_PACKAGES:
            self.refused.append(refused(self.language, name, reason))

    def withdraw(self, name: str, reason: str) -> None:
        """Refuse a package wherever it was listed, once one file says that it is another."""
        if listed := [package for package in self.wanted if package.name == name]:
            for package in listed:
                del self.wanted[package]
            self.refuse(name, reason)

    @contextmanager
    def reading(self, manifest: str) -> Iterator[None]:
        """Readers take a manifest's shape on trust, and any other shape ends here."""
        try:
            yield
        except (ValueError, SyntaxError) as error:
            self.refuse(f"What {manifest} lists", f"the file cannot be read: {error}")
        except (TypeError, AttributeError, LookupError, RecursionError):
            self.refuse(f"What {manifest} lists", "the file is not laid out as such a file is")


def refused(language: str, name: str, reason: str) -> Package:
    name = text.shorten(text.one_line(re.sub(r"//[^/@]*@", "//", name[:500])), 100)  # no password
    reason = text.shorten(text.one_line(reason.rstrip(".")), 300)
    return Package(language, name, refusal=f"{name} was not fetched: {reason}.")
