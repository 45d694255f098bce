"""The config's `arena`: what only `referee serve` reads."""

from datetime import datetime
from typing import Annotated, Literal
from urllib.parse import urlsplit

from referee.parsing.section import Section
from referee.parsing.times import A_TIME, read_time
from referee.parsing.values import choice, describe, scalar, size, whole
from referee.sandbox.limits import MB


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

    closes: Annotated[datetime, scalar(read_time, A_TIME, {"type": "string"})] | None = None
    """When uploads stop and the final begins. Default: when the organiser says so."""
    uploads_per_day: Annotated[int, whole(1, 1_000_000)] = 20
    """For each entrant, in any 24 hours. Default: 20."""
    upload_size: Annotated[int, size("1kB", "100MB")] = 20 * MB
    """The largest file that may be sent. Default: 20MB."""
    practice_per_day: Annotated[int, whole(0, 1_000_000)] = 20
    """Unrated matches that each entrant may ask for in any 24 hours. Default: 20."""
    reveal: Annotated[Literal["auto", "manual"], choice(("auto", "manual"))] = "auto"
    """`manual` hides the final until the organiser shows it. Default: auto."""
    final_rounds: Annotated[int, whole(1, 10_000)] | None = None
    """The final's `rounds`. Default: the same as the ladder's."""
    url: Annotated[str, scalar(read_url, "an address", {"type": "string"})] | None = None
    """Where entrants reach the arena, for their links. Default: where it listens."""
