"""The builds of one program. Each has a folder of its own, so a new one disturbs no table."""

import secrets
from collections.abc import Callable
from pathlib import Path
from time import monotonic

import msgspec

from referee.bots.building.cache import write_whole
from referee.bots.building.command import build_caps
from referee.sandbox.base import Caps
from referee.sandbox.limits import Limits
from referee.sandbox.scratch import remove_folder


class _Success(msgspec.Struct):
    name: str
    caps: Caps | None  # None if no command ran
    ms: int  # the most that it can have been charged

    def keeps_to(self, limits: Limits | None) -> bool:
        if limits is None or self.caps is None:
            return True
        allowed = build_caps(limits)
        return (
            self.ms <= limits.build_ms
            and self.caps.memory <= allowed.memory
            and self.caps.processes <= allowed.processes
            and self.caps.disk <= allowed.disk
        )


def built_once(
    stem: Path,
    limits: Limits | None,
    afresh: bool,
    make: Callable[[Path], None],
    exists: Callable[[Path], bool],
    finish: Callable[[Path], None],
) -> Path:
    """The folder of a build that kept to `limits`. The caller holds the lock on `stem`.

    Only `make` is timed. If it fails, the earlier builds stay as they are.
    """
    record = stem.with_suffix(".json")
    earlier = [] if afresh else _read(record)
    earlier = [success for success in earlier if exists(stem.with_name(success.name))]
    for success in earlier:
        if success.keeps_to(limits):
            return stem.with_name(success.name)
    folder = stem.with_name(f"{stem.name}-{secrets.token_hex(4)}")
    try:
        started = monotonic()
        make(folder)
        ms = min(round((monotonic() - started) * 1000), limits.build_ms if limits else 0)
        finish(folder)
        success = _Success(folder.name, build_caps(limits) if limits else None, ms)
        write_whole(record, msgspec.json.encode([*earlier, success]))
    except BaseException:
        remove_folder(folder)
        raise
    return folder


def _read(record: Path) -> list[_Success]:
    try:
        return msgspec.json.decode(record.read_bytes(), type=list[_Success])
    except (FileNotFoundError, msgspec.DecodeError):
        return []
