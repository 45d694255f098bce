"""A check's result, in words and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict
from statistics import median
from textwrap import indent
from typing import Literal, NamedTuple

from referee.authoring.check.check import (
    EVENTS,
    LONG_GAME,
    REQUESTS,
    CheckedTable,
    CheckResult,
    overdraft,
    strains_the_bank,
)
from referee.bots.bot import Bot
from referee.bots.dependencies.packages import refusals
from referee.match.game_record import Fault
from referee.report.narration import describe_fault
from referee.sandbox.limits import Limits
from referee.sandbox.unconfined import UNCONFINED
from referee.text import count, duration, listing, printable, size
from referee.tournament.config.models import written_rules
from referee.tournament.plan_summary import language_title

Mark = Literal["ok", "warn", "FAIL"]

_CLOSE = 0.8  # of a limit


class CheckLine(NamedTuple):
    mark: Mark
    title: str
    detail: str


def checklist(result: CheckResult) -> Iterator[CheckLine]:
    if result.bot is None:
        yield CheckLine("FAIL", "Submission", result.broken or "")
        return
    yield CheckLine("ok", "Submission", _describe(result.bot))
    for warning in (*result.bot.warnings, *refusals(result.bot.program.packages)):
        yield CheckLine("warn", "Submission", warning)
    if result.broken:
        yield CheckLine("FAIL", "Build", result.broken)
        return
    program = result.bot.program
    built = program.build or ("its Dockerfile" if program.dockerfile else "nothing to build")
    yield CheckLine("ok", "Build", built)
    if result.sandbox == "none":
        yield CheckLine("warn", "Sandbox", f"none. {UNCONFINED}")
    else:
        yield CheckLine("ok", "Sandbox", str(result.sandbox))
    yield CheckLine("ok", "Rules", written_rules(result.rules))
    yield from map(_table, result.tables)
    if result.passed:
        tables = [table for table in result.tables if not table.fault]
        yield _coverage("Requests", REQUESTS, [table.requests for table in tables])
        yield _coverage("Events", EVENTS, [table.events for table in tables])
        yield from _headroom(tables, result.limits)


def check_data(result: CheckResult) -> dict[str, object]:
    return {
        "passed": result.passed,
        "checklist": [
            {"mark": mark.lower(), "title": title, "detail": detail}
            for mark, title, detail in checklist(result)
        ],
        "debug": result.reproduction and asdict(result.reproduction),
    }


def logs(result: CheckResult) -> Iterator[str]:
    """What the bot wrote to standard error, table by table."""
    written = [table for table in result.tables if table.log.length]
    for table in written:
        yield f"Its log at the table of {table.players}:"
        yield indent(printable(table.log.text().rstrip()), "    ") + "\n"
    if result.tables and not written:
        yield "It wrote nothing to standard error.\n"


def _describe(bot: Bot) -> str:
    program = bot.program
    language = f"{language_title(program)}, " if program.language else ""
    return f"{language}run as `{' '.join(program.run)}`" if program.run else f"{language}an image"


def _table(table: CheckedTable) -> CheckLine:
    title = f"Table of {table.players}"
    if table.fault:
        detail = _explain(table.fault)
        if table.in_contest:
            return CheckLine("FAIL", title, detail)
        return CheckLine("warn", title, f"The contest has no such table, but: {detail}")
    played = f"{count(len(table.decisions), 'decision')} in {count(len(table.times), 'game')}"
    if table.unmet:
        return CheckLine(
            "warn", title, f"{played}, but its play never led to {listing(table.unmet)}"
        )
    return CheckLine("ok", title, played)


def _explain(fault: Fault) -> str:
    _, *evidence = describe_fault(fault, "")
    return "\n".join([f"{fault.kind}: {fault.message}", *evidence])


def _coverage(title: str, wanted: tuple[str, ...], by_table: list[set[str]]) -> CheckLine:
    met = [name for name in wanted if all(name in names for names in by_table)]
    return CheckLine("ok" if len(met) == len(wanted) else "warn", title, ", ".join(met))


def _headroom(tables: list[CheckedTable], limits: Limits) -> Iterator[CheckLine]:
    startup = max(table.usage.startup_ms for table in tables)
    yield CheckLine(
        _mark(startup, limits.startup_ms), "Start-up", _time(startup, limits.startup_ms)
    )

    if times := [ms for table in tables for ms in table.decisions]:
        usual, slowest = median(times), max(times)
        detail = f"median {duration(usual / 1000)}, slowest {_time(slowest, limits.decision_ms)}"
        # One slow decision is what the bank is for.
        mark = _mark(usual if limits.bank_ms else slowest, limits.decision_ms)
        yield CheckLine(mark, "Decisions", detail)
    if times and limits.bank_ms:
        drawn = max(overdraft(game, limits) for table in tables for game in table.times)
        detail = f"at most {_time(drawn, limits.bank_ms)} in a game"
        if strains_the_bank(times, limits):
            detail += f". At this pace a game of {LONG_GAME} decisions would empty it."
            yield CheckLine("warn", "Time bank", detail)
        else:
            yield CheckLine(_mark(drawn, limits.bank_ms), "Time bank", detail)

    if memory := max(table.usage.peak_memory for table in tables):
        detail = f"{size(memory)} of {size(limits.memory)} ({memory / limits.memory:.0%})"
        yield CheckLine(_mark(memory, limits.memory), "Memory", detail)
    else:
        yield CheckLine("warn", "Memory", "not measured in this sandbox")


def _time(used_ms: float, limit_ms: int) -> str:
    return f"{duration(used_ms / 1000)} of {duration(limit_ms / 1000)} ({used_ms / limit_ms:.0%})"


def _mark(used: float, limit: int) -> Mark:
    return "warn" if used >= _CLOSE * limit else "ok"
