"""From the bytes of a file that a person typed to its text."""

import logging
import re

logging.getLogger("bs4").addHandler(logging.NullHandler())  # it warns of an empty file


def decode_text(content: bytes) -> str:
    """By its byte-order mark, else as UTF-8, else as Windows-1252; with `\\n` for line ends."""
    from bs4 import UnicodeDammit  # slow to import, and workers never need it

    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    text = text.removeprefix("ÿþ")  # PowerShell's empty file is a mark too short to be known
    # Files that were joined have a mark each, and `copy` ends them with Ctrl-Z.
    return re.sub("(?m)^\ufeff+", "", re.sub("\r\n?", "\n", text.rstrip("\x1a")))
