"""Undoing what editors and archivers do to files, where that would keep a bot from playing."""

import codecs
import posixpath
import re

from referee.bots.entries.unpacking.listing import Parts, Stored, reporting_unreadable
from referee.bots.entries.unpacking.uploads import Contents, is_paperwork
from referee.bots.languages.common.files import HEADERS, language_of_file
from referee.bots.languages.known import PROJECT_FILES, Languages
from referee.parsing.decoding import decode_text
from referee.sandbox.limits import MB

_MAX_DECODED = 4 * MB  # of all files together
_MAX_TOOLS = 100
_MAX_RENAMED = 100
_DECLARED = re.compile(rb"(.*\n)?[ \t]*#.*coding[:=]")  # Python and Ruby obey this comment


def mend(contents: Contents, languages: Languages, commands: str) -> Contents:
    """`commands` are the entry's. Raises SubmissionError."""
    with reporting_unreadable():
        files = {**contents.files, **_in_utf8(contents, languages)}
        renamed = _proper_endings(contents, languages, commands)
        links = {**contents.links, **_tool_links(contents)}
    return Contents({renamed.get(parts, parts): item for parts, item in files.items()}, links)


def _proper_endings(contents: Contents, languages: Languages, commands: str) -> dict[Parts, Parts]:
    """Compilers refuse `Bot.JAVA`. A file keeps its name if anything else has that name in it."""
    renamed: dict[Parts, Parts] = {}
    linked = {*contents.links, *contents.links.values()}
    for parts in contents.files:
        base, ending = posixpath.splitext(parts[-1])
        key = language_of_file(parts[-1], languages)
        if key and ending not in languages[key].endings and len(renamed) < _MAX_RENAMED:
            proper = next(each for each in languages[key].endings if each.lower() == ending.lower())
            if not any(parts[: depth + 1] in linked for depth in range(len(parts))):
                renamed[parts] = (*parts[:-1], base + proper)
    if renamed:
        texts = {p: item.read() for p, item in contents.files.items() if item.size < _MAX_DECODED}
        for parts, new in list(renamed.items()):
            others = (text for p, text in texts.items() if p != parts and not is_paperwork(p))
            is_taken = new in contents.files or list(renamed.values()).count(new) > 1
            if is_taken or parts[-1] in commands or any(parts[-1].encode() in t for t in others):
                del renamed[parts]
    return renamed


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
    return "readable" if is_utf8 or _DECLARED.match(content[:500]) else "ansi"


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
