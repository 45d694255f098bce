"""Wording for people: quantities, suggestions, and strangers' text made harmless."""

import difflib
import re
from collections.abc import Iterable

# Control codes, line separators, direction overrides and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def ordinary_spaces(text: str) -> str:
    """With a space for each no-break space, as text that was copied from a web page has."""
    return re.sub("[\u00a0\u2007\u202f\u3000]", " ", text)


def one_line(text: str) -> str:
    """`text` with everything that could steer a terminal spelled out as an escape."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def printable(text: str) -> str:
    """Like `one_line`, but line breaks and indentation stay."""
    lines = text.replace("\r\n", "\n").split("\n")
    return "\n".join(one_line(line.expandtabs(4)) for line in lines)


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def count(number: int, noun: str) -> str:
    """`1 match`, `1,200 matches`."""
    ending = "" if number == 1 else "es" if noun.endswith(("ch", "s")) else "s"
    return f"{number:,} {noun}{ending}"


def listing(items: Iterable[object], last: str = "and") -> str:
    """`3, 4 and 5`."""
    *others, final = [str(item) for item in items] or [""]
    return f"{', '.join(others)} {last} {final}" if others else final


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{float(f'{seconds * 1000:.3g}'):g} ms"
    for limit, unit, length in ((150, "s", 1), (2 * 3600, "min", 60), (48 * 3600, "h", 3600)):
        if seconds < limit:
            return f"{round(seconds / length, 1):g} {unit}"
    return f"{round(seconds / 86400, 1):g} days"


def size(byte_count: float) -> str:
    for unit, scale in (("GB", 2**30), ("MB", 2**20), ("kB", 2**10)):
        if byte_count >= scale:
            return f"{round(byte_count / scale, 1):g} {unit}"
    return count(int(byte_count), "byte")


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append, with its leading space; empty if no choice is close."""
    by_lower = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(word.lower(), by_lower, n=1)
    return f" Did you mean '{by_lower[close[0]]}'?" if close else ""
