"""A comparison's answer, for people and as JSON."""

from collections.abc import Iterator

from referee.authoring.compare import Comparison, Side
from referee.stats.sequential import FIRST_LOOK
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
        "stopped": why_it_stopped(comparison, interrupted),
        "seed": comparison.seed,
        **{side.label.lower(): _side_data(side) for side in comparison.sides},
        "opponents": [bot.name for bot in comparison.opponents],
    }


def _side_data(side: Side) -> dict[str, object]:
    return {"bot": side.bot.origin, "score": side.score, "faults": side.faults.total()}


def describe_verdict(comparison: Comparison, interrupted: bool) -> Iterator[str]:
    test = comparison.test
    width = max(len(side.bot.origin) for side in comparison.sides)
    for side in comparison.sides:
        score = "no games" if side.score is None else f"score {side.score:.3f}"
        kinds = listing(f"{times:,} {kind}" for kind, times in side.faults.most_common())
        faults = f"  {count(side.faults.total(), 'fault')}: {kinds}" if side.faults else ""
        yield f"{side.label}  {side.bot.origin:{width}}  {score}{faults}"
    yield ""
    interval = f"95% interval {test.low:+.3f} to {test.high:+.3f}"
    if test.observations < FIRST_LOOK:
        interval = "too few pairs for an interval"
    yield (
        f"A - B: {test.difference:+.3f} ({interval}), "
        f"from {count(comparison.games, 'game')} in {count(test.observations, 'pair')} of matches."
    )
    conclusions = {
        "sure": f"A is {test.verdict} than B.",
        "margin": f"Any difference is within the margin of {comparison.margin:g}.",
        "max_games": "A higher --max-games would narrow the interval.",
        "interrupted": "The comparison was stopped early.",
    }
    yield f"Verdict: {test.verdict}. {conclusions[why_it_stopped(comparison, interrupted)]}"
