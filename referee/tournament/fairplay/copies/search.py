"""Entries whose code is the same, or the same but for names, comments and layout.

Starters and libraries never count. What the other samples or much of the field have counts only
where two entries are the same all through, since it may be a skeleton that all were given.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray

from referee.bots.entries.entry import SAMPLE_PREFIX
from referee.bots.entries.source import read_source
from referee.bots.entries.unpacking.listing import Member
from referee.bots.languages.known import LANGUAGES
from referee.bots.sample_bots import sample_folders
from referee.results.results import Results
from referee.results.sources import Submitted, stored_files, submissions
from referee.text import count, listing
from referee.tournament.fairplay.copies.code import Code, CodeReader, lexer_name
from referee.tournament.fairplay.copies.overlap import (
    Overlap,
    Passages,
    distinct,
    held_by,
    joined,
    own_tokens,
    passages_of,
)

# In tokens, of which a line has about ten.
_SMALL_EDIT = 25  # two people can make the same one, as the tutorial's
_LONG_STRETCH = 50

_ALL_THROUGH = 0.9  # of each entry
_MOSTLY = 0.6  # of the shorter one
_COMMON = 5, 0.25  # so many different entries, and this share of those in a language

_OWN = "starter"  # the config's
_STARTERS = {each.template: each.title for each in LANGUAGES.values() if each.template}
_STARTERS[_OWN] = "organiser's"


@dataclass(frozen=True)
class Copy:
    bots: tuple[str, str]
    similarity: float  # the share of the shorter one's own code that the other has too
    files: tuple[str, str]  # of each, the one that shares the most
    evidence: str


@dataclass(frozen=True)
class Starter:
    bot: str
    starter: str  # the sample's name
    evidence: str


@dataclass(frozen=True)
class NotCompared:
    bot: str
    evidence: str


@dataclass(frozen=True)
class Copies:
    copies: list[Copy] = field(default_factory=list)  # the most alike first
    starters: list[Starter] = field(default_factory=list)
    not_compared: list[NotCompared] = field(default_factory=list)


def find_copies(results: Results) -> Copies:
    """Among all of a run's entries but the samples, also those that were left out."""
    plan, samples = results.plan, {SAMPLE_PREFIX + name for name in sample_folders()}
    entries = submissions(plan)
    if all(entry.origin in samples for entry in entries):
        return Copies()
    reader = CodeReader(ending for each in plan.languages.values() for ending in each.endings)
    codes, played = {}, {}
    for entry in entries:
        with stored_files(results.store, entry) as files:
            code = reader.read(files, entry.main)
        if entry.origin in samples:
            played[entry.origin.removeprefix(SAMPLE_PREFIX)] = passages_of(code)
        else:
            codes[entry] = code
    with stored_files(results.store, Submitted(_OWN, "", None, results.course.starter)) as files:
        if files:
            played[_OWN] = passages_of(reader.read(files, ""))
    return compare_code(codes, reader, played)


def compare_code(
    codes: Mapping[Submitted, Code], reader: CodeReader, played: dict[str, Passages] | None = None
) -> Copies:
    """A sample that has `played` counts in that version, which is the one that entrants had."""
    samples = _samples(reader, codes) | (played or {})
    starters = list(_untouched(codes, samples))
    untouched = {each.bot for each in starters if each.starter in _STARTERS}
    suspects = {entry: code for entry, code in codes.items() if entry.name not in untouched}
    copies = sorted(_pairs(suspects, samples), key=lambda copy: (-copy.similarity, copy.bots))
    return Copies(copies, starters, list(_not_compared(codes)))


def _samples(reader: CodeReader, codes: Mapping[Submitted, Code]) -> dict[str, Passages]:
    """Those in the field's languages, by name."""
    languages = {file.language for code in codes.values() for file in code.files.values()}
    samples = {}
    for name, folder in sample_folders().items():
        if any(lexer_name(path.name) in languages for path in folder.iterdir()):
            files = {
                path: Member(path, 0, len(file.content), partial(bytes, file.content))
                for path, file in read_source(folder).files.items()
            }
            samples[name] = passages_of(reader.read(files, ""))
    return samples


def _untouched(
    codes: Mapping[Submitted, Code], samples: Mapping[str, Passages]
) -> Iterator[Starter]:
    known = {name: distinct(sample) for name, sample in samples.items()}
    for entry, code in codes.items():
        passages = passages_of(code)
        for name, sample in samples.items():
            if code.unread or abs(len(passages) - len(sample)) > _SMALL_EDIT:
                continue
            added, cut = own_tokens(passages, known[name]), own_tokens(sample, distinct(passages))
            if not added.any() and not cut.any():
                what = f"{_STARTERS[name]} starter" if name in _STARTERS else f"sample bot {name}"
                evidence = f"{entry.name} is the untouched {what}, or differs only in names, "
                yield Starter(entry.name, name, evidence + "comments and layout.")
                break


def _pairs(suspects: Mapping[Submitted, Code], samples: Mapping[str, Passages]) -> Iterator[Copy]:
    entries, codes = list(suspects), list(suspects.values())
    given = joined([*(samples[name] for name in samples if name in _STARTERS), *_libraries(codes)])
    whole = Overlap(codes, distinct(given))
    rest = whole.own[:, None] - whole.shared
    within = (whole.share >= _ALL_THROUGH) & (whole.shared >= _SMALL_EDIT)
    within &= (rest < _SMALL_EDIT) | (whole.share >= 0.98)
    same = within & within.T

    rare = Overlap(codes, distinct(joined([given, *samples.values(), *_common(codes, same)])))
    mostly = (rare.share >= _MOSTLY) & (rare.shared >= _LONG_STRETCH)

    digests = np.array([entry.source or entry.name for entry in entries])
    unread = np.array([bool(code.unread) or not code.files for code in codes], bool)
    identical = digests[:, None] == digests
    for a, b in np.argwhere(np.triu(same | mostly | mostly.T | identical & unread, 1)).tolist():
        first, second = entries[a], entries[b]
        if first.owner and first.owner == second.owner:
            continue
        both, overlap = f"{first.name} and {second.name}", whole if same[a, b] else rare
        part, other = (a, b) if overlap.share[a, b] >= overlap.share[b, a] else (b, a)
        similarity = 1.0 if identical[a, b] else round(float(overlap.share[part, other]), 2)
        files = overlap.file(a, b), overlap.file(b, a)
        if identical[a, b]:
            evidence = f"{both} have the very same files."
        elif same[a, b]:
            nearly = "" if rest[a, b] == rest[b, a] == 0 else "nearly "
            evidence = f"{both} are {nearly}the same but for names, comments and layout."
        else:
            evidence = (
                f"{similarity:.0%} of the own code of {entries[part].name} is also in "
                f"{entries[other].name}, but for names, comments and layout. "
                f"Compare {first.name}'s {files[0]} with {second.name}'s {files[1]}."
            )
        if same[a, b] and rare.own[a] < _SMALL_EDIT:
            evidence += " A sample bot or many other entries have this code too."
        yield Copy((first.name, second.name), similarity, files, evidence)


def _libraries(codes: Sequence[Code]) -> Iterator[Passages]:
    """Files with nothing of the game in them, which several entries have to the letter."""
    files = [{file.library_text: file for file in code.files.values()} for code in codes]
    holders = Counter(text for each in files for text in each if text)
    return (
        file.passages for each in files for text, file in each.items() if holders[text or ""] > 1
    )


def _common(codes: Sequence[Code], same: NDArray[np.bool_]) -> Iterator[Passages]:
    """Copies of one entry count as one, or a large ring would hide itself."""
    by_language = defaultdict(list)
    for entry, code in enumerate(codes):
        if code.files and not same[entry, :entry].any():
            longest = max(code.files.values(), key=lambda file: len(file.passages))
            by_language[longest.language].append(passages_of(code))
    least, share = _COMMON
    return (held_by(each, max(least, share * len(each))) for each in by_language.values())


def _not_compared(codes: Mapping[Submitted, Code]) -> Iterator[NotCompared]:
    for entry, code in codes.items():
        if code.unread:
            files = (
                listing(code.unread) if len(code.unread) < 4 else count(len(code.unread), "file")
            )
            yield NotCompared(entry.name, f"Too large or slow to read, of {entry.name}: {files}.")
        elif not code.files:
            yield NotCompared(entry.name, f"No source code of {entry.name} is stored.")
