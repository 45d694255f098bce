"""A date and a time as people type them. dateutil reads it, and what it would guess is refused."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from referee.parsing.values import describe

A_TIME = "a date and a time such as 2031-05-17 18:00, with or without a zone such as +03:00"

# What is not written is taken from these, and so differs between two readings.
_FILLERS = datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1)
_PARTS = {"year": "year", "month": "month", "day": "day", "hour": "time of day"}
_ZONES = "Write one such as Europe/Helsinki or +03:00."


class _Doubt(Exception):
    """Its message ends a sentence that begins with what was written."""


def read_time(written: str) -> datetime:
    """Without a zone, it is this machine's local time. Raises ValueError."""
    words = written.split()
    named = words.pop() if words and words[-1][0].isalpha() and "/" in words[-1] else None
    try:
        time = _on_the_clock(" ".join(words).upper())
        if named and time.tzinfo:
            raise _Doubt("has two time zones. Leave one out.")
        if named:
            time = time.replace(tzinfo=_named_zone(named))
        if change := time.replace(fold=1).timestamp() - time.timestamp():
            what = (
                "comes twice, as the clocks go back" if change > 0 else "is skipped by summer time"
            )
            raise _Doubt(f"{what}. Choose another hour, or give an offset such as +03:00.")
        return time if time.tzinfo else time.astimezone()
    except _Doubt as doubt:
        raise ValueError(f"{describe(written)} {doubt}") from None
    except (ValueError, ArithmeticError, OSError) as error:
        if cause := error.__cause__:  # it was read, but is not in the calendar
            raise ValueError(f"{describe(written)} does not exist: {cause}.") from None
        raise ValueError(f"expected {A_TIME}, not {describe(written)}.") from None


def _on_the_clock(text: str) -> datetime:
    from dateutil.parser import parse, parserinfo  # few commands need it

    text = re.sub(r"(UTC|GMT|Z) ?(?=[+-])", "", text)  # or UTC+3 is three hours behind, as in POSIX
    text = re.sub(r"(?<=\d{4} )(\d\d?)\.(\d\d)(?![.\d])", r"\1:\2", text)  # 18.00
    time, other = (parse(text, default=filler, tzinfos=_offset) for filler in _FILLERS)
    for part, name in _PARTS.items():
        if getattr(time, part) != getattr(other, part):
            raise _Doubt(f"has no {name}. Write it as in 17 May 2031 18:00.")
    if len(re.findall(r"(?<![\d:+-])\d+(?::\d| ?[AP]M)", text)) > 1:
        raise _Doubt("has two times of day. An offset needs its sign, as in +03:00.")
    if f"{time.year:04}" not in text:
        raise _Doubt("needs all four digits of its year.")
    if not re.match(rf"\D*{time.year}", text):
        day_first = parse(text, dayfirst=True, tzinfos=_offset)
        if day_first != time and not re.search(r"\d\. ?\d\d?\. ?\d{4}", text):  # as in 5.6.2031
            either = " or ".join(f"{each.day} {each:%B %Y}" for each in (day_first, time))
            raise _Doubt(f"could be {either}. Write the month's name.")
        time = day_first
    if {parserinfo().weekday(word) for word in re.findall("[A-Z]+", text)} - {None, time.weekday()}:
        raise _Doubt(f"has the wrong weekday: that date is a {time:%A}.")
    return time


def _offset(abbreviation: str | None, seconds: int | None) -> tzinfo | None:
    if abbreviation in ("UTC", "GMT"):
        return UTC
    if abbreviation:  # CST is several zones, and people write CET also in summer
        raise _Doubt(f"has '{abbreviation}', which is no certain time zone. {_ZONES}")
    if seconds is not None and not -12 * 3600 <= seconds <= 14 * 3600:
        raise _Doubt(f"has an offset that no time zone has. {_ZONES}")
    return None if seconds is None else timezone(timedelta(seconds=seconds))


def _named_zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (KeyError, OSError, ValueError):
        raise _Doubt(f"names no time zone that is known. {_ZONES}") from None
