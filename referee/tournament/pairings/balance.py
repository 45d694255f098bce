"""What can truly be said of how even a round robin is."""

from referee.results.plan import Plan
from referee.text import listing
from referee.tournament.pairings.round_robin import Balance, balance, matches_unsampled


def balance_of(plan: Plan) -> list[Balance]:
    seatings = (match.seats for match in plan.matches if not match.in_final)
    return balance(len(plan.bots), [bot.owner for bot in plan.bots], seatings, plan.baseline)


def is_balanced(plan: Plan) -> bool:
    """Whether every bot plays at every table size, and about as often as any other."""
    even = {found.players for found in balance_of(plan) if found.even}
    return even.issuperset(plan.format.table_sizes)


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
    if plan.conditions.shared_deals:
        return "This is a comparison of two bots, and not a round robin."
    sentences, unplayed = [], unplayed_sizes(plan)
    if sampled := [size for size in plan.sampled if size not in unplayed]:
        kind = "a balanced" if is_balanced(plan) else "an uneven"
        sentences.append(f"Tables of {listing(sampled)} are {kind} sample of the round robin.")
    if unplayed:
        sentences.append(f"No table of {listing(unplayed, 'or')} fits within max_matches.")
    if final_is_sampled(plan):
        sentences.append("The final is a sample too.")
    return " ".join(sentences)
