"""An entry that has not changed plays its stored program, whatever today's rules would make of it.

Matches are named by a program's files and commands, so a better guess would play them all again.
"""

import hashlib
import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from referee.bots.bot import Program
from referee.bots.entries.entry import Entry
from referee.bots.entries.mending import mend
from referee.bots.entries.source import Source, source_of, stored_contents
from referee.bots.languages.language import Languages


def stamped(program: Program, source: Source, entry: Entry, languages: Languages) -> Program:
    """With `read_from` set: a digest of the files, and of what the config says of running them."""
    language = languages.get(program.language or "")
    recipes = (
        [(r.build, r.run) for r in language.recipes] if language and language.configured else []
    )
    said = repr((source.digest, entry.language, entry.build, entry.run, entry.image, recipes))
    digest = hashlib.sha256(said.encode()).hexdigest()[:32]
    return replace(program, read_from=digest, image=entry.image, packages=None)


@dataclass(frozen=True)
class Played:
    """The programs that have played under one name, newest first."""

    programs: Sequence[Program]
    archive: Callable[[str], bytes]  # by its digest

    def unchanged(
        self, source: Source, entry: Entry, languages: Languages, today: Sequence[Program]
    ) -> Program | None:
        """The one that was read from these files and overrides. `today` is what they give now."""
        for old in dict.fromkeys(self.programs):
            again = stamped(old, source, entry, languages)
            if old.read_from == again.read_from or (
                old.read_from is None
                and _may_follow(old, entry, languages, today)
                and self._has_same_files(old, source, entry, languages)
            ):
                return again
        return None

    def _has_same_files(
        self, old: Program, source: Source, entry: Entry, languages: Languages
    ) -> bool:
        """Formats 1 and 2 may have them unmended, out of their folder, or without `target`."""
        if old.source in (None, source.digest):
            return old.source is not None
        contents = stored_contents(self.archive(old.source or ""))
        then, now = _files(source_of(mend(contents, languages, entry.commands))), _files(source)
        # Names outside ASCII in a zip, and those that Canvas has numbered, were read otherwise.
        names = (name for name in now if name.isascii() and not re.search(r"-\d+\.", name))
        is_in_place = all(then.get(name) == now[name] for name in names)
        return is_in_place and sorted(then.values()) == sorted(now.values())


def _may_follow(old: Program, entry: Entry, languages: Languages, today: Sequence[Program]) -> bool:
    """Whether it can have come of these overrides, which formats 1 and 2 do not store."""
    language = languages.get(old.language or "")
    runs = [program.run for program in today]
    # A `run` that was taken away has most likely left its arguments behind.
    has_more = any(old.run != run == old.run[: len(run)] for run in runs)
    return (
        (old.run in (entry.run, *runs) if entry.run else not has_more)
        and entry.build in (None, old.build or "")
        and entry.language in (None, old.language)
        and (entry.image is None) == (old.image is None)
        and not (language and language.configured)
    )


def _files(source: Source) -> dict[str, bytes]:
    names = [name for name in source.files if "/target/" not in f"/{name}"]
    folder = posixpath.commonpath([posixpath.dirname(name) for name in names] or [""])
    return {name.removeprefix(f"{folder}/"): source.files[name].content for name in names}
