"""The config's `arena`: what only `referee serve` reads."""

import re
from datetime import datetime
from typing import Annotated
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from referee.parsing.section import Section
from referee.parsing.values import describe, scalar, size, whole
from referee.sandbox.limits import MB

_A_TIME = "a date and a time such as 2031-05-17 18:00, with or without a zone such as +03:00"
_TIME = re.compile(
    r"(?P<day>\d{4}-\d\d-\d\d)(?:T| +)(?P<clock>\d\d?:\d\d(?::\d\d(?:\.\d+)?)?) *"
    r"(?:(?:UTC|GMT)?(?P<offset>[+-]\d\d?(?::?\d\d)?)|(?P<zone>Z|UTC|GMT|\w+/[\w/+-]+))?",
    re.IGNORECASE,
)


def read_time(written: str) -> datetime:
    """Without a zone, it is this machine's local time."""
    problem = ValueError(f"expected {_A_TIME}, not {describe(written)}.")
    if not (found := _TIME.fullmatch(written.strip())):
        raise problem
    zone = found["zone"] or ""
    offset = found["offset"] or ("Z" if zone and "/" not in zone else "")
    padded = re.sub(r"(?<=[T+-])(?=\d(:|$))", "0", f"T{found['clock']}{offset}")
    try:
        time = datetime.fromisoformat(found["day"] + padded)
        if "/" in zone:
            return time.replace(tzinfo=ZoneInfo(zone))
        return time if offset else time.astimezone()
    except (KeyError, OSError):
        raise ValueError(f"there is no time zone '{zone}'. One is Europe/Helsinki.") from None
    except (ValueError, OverflowError):
        raise problem from None


def read_url(written: str) -> str:
    """The arena's address, without a slash at its end."""
    parts = urlsplit(written.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
        raise ValueError(
            "expected an address without a path, such as https://arena.example.org, "
            f"not {describe(written.partition('#')[0])}."
        )
    return f"{parts.scheme}://{parts.netloc}"


class ArenaOptions(Section):
    """Settings for `referee serve`."""

    closes: Annotated[datetime, scalar(read_time, _A_TIME, {"type": "string"})] | None = None
    """When uploads stop and the final begins. Default: when the organiser says so."""
    uploads_per_day: Annotated[int, whole(1, 1_000_000)] = 20
    """For each entrant, in any 24 hours. Default: 20."""
    upload_size: Annotated[int, size("1kB", "100MB")] = 20 * MB
    """The largest file that may be sent. Default: 20MB."""
    final_rounds: Annotated[int, whole(1, 10_000)] | None = None
    """The final's `rounds`. Default: the same as the ladder's."""
    url: Annotated[str, scalar(read_url, "an address", {"type": "string"})] | None = None
    """Where entrants reach the arena, for their links. Default: where it listens."""
