"""A comparison's answer, for people and as JSON."""

from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from referee.authoring.compare.compare import Comparison
from referee.authoring.compare.shared_deals import Side
from referee.results.stats.sequential import FIRST_LOOK
from referee.sandbox.systems import system
from referee.text import count, listing


class Part(NamedTuple):
    """The mean scores in some of the pairs."""

    pairs: int
    a: float
    b: float
    difference: float


def _part(comparison: Comparison, pairs: list[int]) -> Part:
    a, b = (fmean(side.scores[pair] for pair in pairs) for side in comparison.sides)
    return Part(len(pairs), a, b, a - b)


def by_players(comparison: Comparison) -> dict[int, Part]:
    sizes = [len(table) + 1 for table in comparison.tables]
    return {
        size: _part(comparison, [pair for pair, own in enumerate(sizes) if own == size])
        for size in sorted(set(sizes))
    }


def by_opponent(comparison: Comparison) -> dict[str, Part]:
    """At the tables where it sat."""
    met = {
        bot.name: [pair for pair, table in enumerate(comparison.tables) if bot.name in table]
        for bot in comparison.opponents
    }
    return {name: _part(comparison, pairs) for name, pairs in met.items() if pairs}


def why_it_stopped(comparison: Comparison, interrupted: bool) -> str:
    if comparison.test.verdict != "undecided":
        return "sure"
    if comparison.test.settled:
        return "margin"
    return "interrupted" if interrupted else "max_games"


def verdict_data(comparison: Comparison, interrupted: bool) -> dict[str, object]:
    test = comparison.test
    return {
        "verdict": test.verdict,
        "difference": test.difference,
        "low": test.low,
        "high": test.high,
        "games": comparison.games,
        "pairs": test.observations,
        "stalled": sum(side.stalled for side in comparison.sides),
        "stopped": why_it_stopped(comparison, interrupted),
        "seed": comparison.seed,
        **{side.label.lower(): _side_data(side) for side in comparison.sides},
        "opponents": [bot.name for bot in comparison.opponents],
        "cut_to": comparison.cut_to,
        "by_players": [{"players": n} | p._asdict() for n, p in by_players(comparison).items()],
        "by_opponent": [{"name": n} | p._asdict() for n, p in by_opponent(comparison).items()],
    }


def _side_data(side: Side) -> dict[str, object]:
    return {"bot": side.bot.origin, "score": side.score, **mishap_data(side)}


def mishap_data(side: Side) -> dict[str, int]:
    return {"faults": side.faults.total(), "stalled": side.stalled}


def describe_mishaps(side: Side) -> str:
    """To end a line with; empty if there were none."""
    kinds = listing(f"{times:,} {kind}" for kind, times in side.faults.most_common())
    faults = f"  {count(side.faults.total(), 'fault')}: {kinds}" if side.faults else ""
    stalls = f"  {side.stalled:,} of {count(side.games, 'game')} stalled" if side.stalled else ""
    return faults + stalls


def describe_difference(mean: float, low: float, high: float, games: int, pairs: int) -> str:
    interval = f"95% interval {low:+.3f} to {high:+.3f}"
    if pairs < FIRST_LOOK:
        interval = "too few pairs for an interval"
    return (
        f"{mean:+.3f} ({interval}), "
        f"from {count(games, 'game')} in {count(pairs, 'pair')} of matches."
    )


def describe_verdict(comparison: Comparison, interrupted: bool) -> Iterator[str]:
    test = comparison.test
    width = max(len(side.bot.origin) for side in comparison.sides)
    for side in comparison.sides:
        score = "no games" if side.score is None else f"score {side.score:.3f}"
        yield f"{side.label}  {side.bot.origin:{width}}  {score}{describe_mishaps(side)}"
    yield ""
    yield from _describe_parts(comparison)
    yield from _describe_limits(comparison)
    yield ""
    figures = test.difference, test.low, test.high, comparison.games, test.observations
    yield f"A - B: {describe_difference(*figures)}"
    conclusions = {
        "sure": f"A is {test.verdict} than B.",
        "margin": f"Any difference is within the margin of {comparison.margin:g}.",
        "max_games": "A higher --max-games would narrow the interval.",
        "interrupted": "The comparison was stopped early.",
    }
    yield f"Verdict: {test.verdict}. {conclusions[why_it_stopped(comparison, interrupted)]}"


def _describe_parts(comparison: Comparison) -> Iterator[str]:
    """Only those that are not the whole."""
    parts = {f"Tables of {size}": part for size, part in by_players(comparison).items()}
    parts |= {f"With {name}": part for name, part in by_opponent(comparison).items()}
    parts = {title: part for title, part in parts.items() if part.pairs < len(comparison.tables)}
    if parts:
        width = max(map(len, parts))
        yield f"{'':{width}}  Pairs      A      B   A - B"
        for title, (pairs, a, b, difference) in parts.items():
            yield f"{title:{width}} {pairs:6,}  {a:.3f}  {b:.3f}  {difference:+.3f}"
        yield "Each of these is less sure than the whole."
        yield ""


def _describe_limits(comparison: Comparison) -> Iterator[str]:
    if comparison.cut_to:
        yield (
            f"--max-games cut the matches short, to {count(comparison.cut_to, 'game')} or the next "
            "multiple of the table size. A bot that learns had less time."
        )
    both = " ".join(system.quote(side.bot.origin) for side in comparison.sides)
    yield "A and B never meet: they take the same seat in turn. To put them at one table:"
    yield f"  referee match {both} sample:counter --games 300 --rotate --quiet"
