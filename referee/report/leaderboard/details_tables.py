"""The details as tables for people, in a terminal or in Markdown."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rich.console import Group, RenderableType
from rich.text import Text

from referee.report.leaderboard.board import Leaderboard
from referee.report.leaderboard.board_text import markdown_safe
from referee.report.leaderboard.details import BotDetails, Score
from referee.report.leaderboard.terminal import bare_table
from referee.text import duration, one_line, size

_UNKNOWN = "–"
_OF_WORDS = ("Bot", "Kind", "Best before", "Worst before", "Best after", "Worst after")


class _Section(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: list[list[str]]
    legend: str = ""


def terminal_details(board: Leaderboard, details: list[BotDetails]) -> RenderableType:
    parts: list[RenderableType] = []
    for section in _sections(board, details):
        table = bare_table(section.title)
        for heading in section.headings:
            if heading in _OF_WORDS:
                table.add_column(heading, overflow="fold", style="bold" if heading == "Bot" else "")
            else:
                table.add_column(heading, justify="right", no_wrap=True)
        for row in section.rows:
            table.add_row(*(Text(one_line(cell)) for cell in row))
        parts += [Text(), table]
        if section.legend:
            parts.append(Text(section.legend, style="dim"))
    return Group(*parts)


def markdown_details(board: Leaderboard, details: list[BotDetails]) -> str:
    lines = []
    for section in _sections(board, details):
        rule = [":--" if heading in _OF_WORDS else "--:" for heading in section.headings]
        rows = [[markdown_safe(cell) for cell in row] for row in section.rows]
        lines += ["", f"### {section.title}", ""]
        lines += [f"| {' | '.join(cells)} |" for cells in (section.headings, rule, *rows)]
        if section.legend:
            lines += ["", section.legend]
    return "".join(f"{line}\n" for line in lines)


def _sections(board: Leaderboard, details: list[BotDetails]) -> Iterator[_Section]:
    bots = {row.name: details[row.bot] for row in board.rows}
    names = [bot.name for bot in board.plan.bots]
    yield _Section(
        "Lies and challenges",
        ("Bot", "Lies", "Caught", "Challenges", "Right", "Picked up"),
        [[name, *_play(bot)] for name, bot in bots.items()],
        "Shares of its plays, its lies, its chances and its challenges; cards a game.",
    )
    yield from _places(board)
    yield _Section(
        "Score by neighbour",
        ("Bot", "Best before", "Worst before", "Best after", "Worst after"),
        [
            [name, *_extremes(bot.before, names), *_extremes(bot.after, names)]
            for name, bot in bots.items()
        ],
        "Its own score with that bot in the seat before it, or after it.",
    )
    yield _Section(
        "Time and memory",
        ("Bot", "Mean", "Worst", "Over limit", "Start-up", "CPU", "Memory"),
        [[name, *_costs(bot)] for name, bot in bots.items()],
        f"Decisions over {duration(board.plan.conditions.limits.decision_ms / 1000)} draw on the "
        "bank, or time out. A timeout counts as long as it was waited for. "
        "CPU is the total, and memory the peak.",
    )
    faults = [
        [name, kind, f"{len(found):,}", found[0].game_id, str(found[0].move)]
        for name, bot in bots.items()
        for kind, found in bot.faults_by_kind()
    ]
    if faults:
        yield _Section("Faults", ("Bot", "Kind", "Games", "First in", "Move"), faults)


def _shown(value: float | None, show: Callable[[float], str]) -> str:
    return _UNKNOWN if value is None else show(value)


def _play(bot: BotDetails) -> list[str]:
    *shares, picked_up = bot.rates().values()
    return [
        *(_shown(share, "{:.1%}".format) for share in shares),
        _shown(picked_up, "{:.1f}".format),
    ]


def _places(board: Leaderboard) -> Iterator[_Section]:
    for players in board.plan.format.table_sizes:
        rows = [
            [row.name, *(f"{games / sum(places):.1%}" for games in places)]
            for row in board.rows
            if any(places := row.places.get(players, []))
        ]
        if rows:
            headings = ("Bot", *("1st", "2nd", "3rd", "4th", "5th")[:players])
            yield _Section(f"Places at tables of {players}", headings, rows)


def _extremes(scores: dict[int, Score], names: list[str]) -> list[str]:
    if not scores:
        return [_UNKNOWN] * 2
    order = sorted(scores, key=lambda other: (-scores[other].mean, other))
    return [f"{scores[other].mean:.2f} {names[other]}" for other in (order[0], order[-1])]


def _costs(bot: BotDetails) -> list[str]:
    costs = bot.costs()

    def time(key: str) -> str:
        return _shown(costs[key], lambda ms: duration(ms / 1000))

    return [
        time("mean_decision_ms"),
        time("worst_decision_ms"),
        f"{bot.tally.time_bins[-1]:,}",
        time("worst_startup_ms"),
        time("cpu_ms"),
        _shown(bot.usage.peak_memory or None, size),
    ]
