"""Results without the organiser's paths, which a traceback or a compiler can quote.

Results do not say where bots were built, so every absolute path goes but the system's own.
"""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from referee.bots.bot import Bot, Excluded
from referee.match.diagnosis import EVIDENCE_BYTES
from referee.match.game_record import Fault, GameRecord
from referee.results.plan import Plan
from referee.results.store.reader import Store

_PART = r"""[^/\s"'`:;,<>]++"""
_FOLDERS = rf"(?>(?:{_PART}(?: {_PART}){{0,3}}/)+)"  # a name may have spaces
_LAST = rf"({_PART})?"
# It starts at a slash that does not go on from a relative path, or that follows a compiler's flag.
_PATH = re.compile(rf"/(?:(?<![\w)\]]/)(?<!(?<!\.)\./)|(?<=-[IL]/)){_FOLDERS}{_LAST}")
_CUT_PATH = re.compile(rf"{_FOLDERS}{_LAST}")
_ANYONES = re.compile(r"/(bot|bin|dev|etc|lib|proc|usr/(bin|include|lib|share))/")
_FILE_NAME = re.compile(r".+\.[A-Za-z]")


def without_paths(text: str) -> str:
    """`/home/ann/builds/1f/bot.py` becomes `…/bot.py`."""
    return _PATH.sub(_shortened, text)


def _log_without_paths(log: str) -> str:
    """A long log is kept as its start and its end, and a cut can fall inside a path."""
    parts = log.split("…]\n")
    if len(log) >= EVIDENCE_BYTES / 2 and (cut := _CUT_PATH.match(parts[-1])):
        parts[-1] = "…" + parts[-1][cut.end() :]
    return without_paths("…]\n".join(parts))


def _shortened(path: re.Match[str]) -> str:
    if _ANYONES.match(path[0]) and " " not in path[0]:
        return path[0]
    return f"…/{path[1]}" if _FILE_NAME.match(path[1] or "") else "…"


class StoreWithoutPaths(Store):
    """Whatever is made from it has none."""

    def plan(self, run: int) -> Plan:
        plan = super().plan(run)
        return replace(
            plan,
            bots=[_bot(bot) for bot in plan.bots],
            excluded=[_excluded(left) for left in plan.excluded],
            kept={
                name: replace(kept, refused=_excluded(kept.refused))
                for name, kept in plan.kept.items()
            },
        )

    def games(self, match: str, numbers: Iterable[int] | None = None) -> list[GameRecord]:
        return [
            replace(
                record,
                notes={move: without_paths(note) for move, note in record.notes.items()},
                faults=[_fault(fault) for fault in record.faults],
            )
            for record in super().games(match, numbers)
        ]

    def logs(self, match: str) -> dict[int, str]:
        return {seat: _log_without_paths(log) for seat, log in super().logs(match).items()}


def _bot(bot: Bot) -> Bot:
    return replace(bot, origin="", warnings=tuple(map(without_paths, bot.warnings)))


def _excluded(left: Excluded) -> Excluded:
    return replace(
        left, origin="", stored=left.failure.rewritten(without_paths, _log_without_paths)
    )


def _fault(fault: Fault) -> Fault:
    return replace(
        fault,
        stored=fault.failure.rewritten(without_paths, _log_without_paths),
        reply=without_paths(fault.reply),
        log=_log_without_paths(fault.log),
    )
