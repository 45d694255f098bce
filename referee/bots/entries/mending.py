"""Undoing what editors and archivers do to files unasked, where that would keep a bot from playing.

It changes the digest, so the files as they were sent always stay behind as a fallback.
"""

import codecs
import posixpath
import re

from referee.bots.entries.unpacking.listing import Parts, Stored, reporting_unreadable
from referee.bots.entries.unpacking.uploads import Contents
from referee.bots.languages.known import Languages
from referee.bots.recognition.doubts import PROJECT_FILES
from referee.bots.recognition.projects.sources import HEADERS
from referee.bots.recognition.ways import language_of_file
from referee.parsing.decoding import decode_text
from referee.sandbox.limits import MB

_MAX_DECODED = 4 * MB  # of all files together
_MAX_TOOLS = 100
_DECLARED = re.compile(rb"(.*\n)?[ \t]*#.*coding[:=]")  # Python and Ruby obey this comment


def mend(contents: Contents, languages: Languages) -> Contents:
    """The very same object, if nothing is amiss. Raises SubmissionError."""
    with reporting_unreadable():
        texts, tools = _in_utf8(contents, languages), _tool_links(contents)
    if not texts and not tools:
        return contents
    return Contents({**contents.files, **texts}, {**contents.links, **tools})


def _in_utf8(contents: Contents, languages: Languages) -> dict[Parts, Stored]:
    mended, left = {}, _MAX_DECODED
    for parts, item in contents.files.items():
        name = parts[-1]
        key = language_of_file(name, languages)
        is_code = key or name in PROJECT_FILES or posixpath.splitext(name)[1] in HEADERS
        if not is_code or "node_modules" in parts or item.size > left:
            continue
        content = item.read()
        refused = languages[key].refuses if key else ("ansi",) if name.endswith(".toml") else ()
        if _form(content) in ("utf-16", *refused):
            left -= item.size
            content = decode_text(content).encode()
            mended[parts] = Stored(len(content), content.__bytes__)
    return mended


def _form(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if content.startswith(codecs.BOM_UTF8):
        return "mark"
    is_utf8 = content.decode(errors="replace").encode() == content
    return "plain" if is_utf8 or _DECLARED.match(content[:500]) else "ansi"


def _tool_links(contents: Contents) -> dict[Parts, Parts]:
    """`zip` stores npm's links as copies, which do not find the rest of their package."""
    found = {}
    files = {
        parts: item
        for parts, item in contents.files.items()
        if not any(parts[: depth + 1] in contents.links for depth in range(len(parts)))
    }
    copies = [parts for parts in files if parts[-3:-1] == ("node_modules", ".bin")]
    for copy in copies[:_MAX_TOOLS]:
        modules, size = copy[:-2], files[copy].size
        alike = [
            parts
            for parts, item in files.items()
            if item.size == size and parts[: len(modules)] == modules and ".bin" not in parts
        ]
        for parts in alike[:10]:
            if files[parts].read() == files[copy].read():
                found[copy] = parts
                break
    return found
