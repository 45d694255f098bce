"""What can truly be said of how even a round robin is."""

from collections import Counter

from referee.results.plan import Plan
from referee.text import listing
from referee.tournament.pairings.round_robin import matches_unsampled
from referee.tournament.pairings.seating import ORDERS


def is_balanced(plan: Plan) -> bool:
    """Whether at every table size all bots play, none more than a set's orders above another.

    The baseline is not counted.
    """
    matches = (match.seats for match in plan.matches if not match.in_final)
    played = Counter((len(seats), bot) for seats in matches for bot in seats)
    bots = set(range(len(plan.bots))) - {plan.baseline}
    loads = {size: [played[size, bot] for bot in bots] or [0] for size in plan.format.table_sizes}
    return all(min(of) > 0 and max(of) - min(of) <= ORDERS[size] for size, of in loads.items())


def unplayed_sizes(plan: Plan) -> list[int]:
    """The table sizes for which `max_matches` is too low."""
    seated = {len(match.seats) for match in plan.matches if not match.in_final}
    return [size for size in plan.sampled if size not in seated]


def final_is_sampled(plan: Plan) -> bool:
    """Whether the finalists' own round robin is over `max_matches` too."""
    if plan.finals is None:
        return False
    owners = [plan.bots[bot].owner for bot in plan.finals.finalists + plan.finals.fillers]
    return matches_unsampled(owners, plan.format.table_sizes) > plan.format.max_matches


def describe_sample(plan: Plan) -> str:
    """Empty for a whole round robin."""
    if not plan.sampled:
        return ""
    if plan.kind == "match":
        return "This is one table of `referee match`, and not a round robin."
    if plan.conditions.shared_deals:
        return "This is a comparison of two bots, and not a round robin."
    sentences, unplayed = [], unplayed_sizes(plan)
    if sampled := [size for size in plan.sampled if size not in unplayed]:
        weighted = len(set(plan.shares)) > 1
        kind = "a weighted" if weighted else "a balanced" if is_balanced(plan) else "an uneven"
        sentences.append(f"Tables of {listing(sampled)} are {kind} sample of the round robin.")
    if unplayed:
        sentences.append(f"No table of {listing(unplayed, 'or')} fits within max_matches.")
    if final_is_sampled(plan):
        sentences.append("The final is a sample too.")
    return " ".join(sentences)
