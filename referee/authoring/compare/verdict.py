"""A comparison's answer, for people and as JSON."""

from collections.abc import Iterator

from referee.authoring.compare.compare import Comparison
from referee.authoring.compare.shared_deals import Side
from referee.results.stats.sequential import FIRST_LOOK
from referee.text import count, listing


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
    figures = test.difference, test.low, test.high, comparison.games, test.observations
    yield f"A - B: {describe_difference(*figures)}"
    conclusions = {
        "sure": f"A is {test.verdict} than B.",
        "margin": f"Any difference is within the margin of {comparison.margin:g}.",
        "max_games": "A higher --max-games would narrow the interval.",
        "interrupted": "The comparison was stopped early.",
    }
    yield f"Verdict: {test.verdict}. {conclusions[why_it_stopped(comparison, interrupted)]}"
