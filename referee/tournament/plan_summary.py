"""What the organiser is told before play: what will be played, and why."""

from collections.abc import Iterator, Sequence

from referee.bots.bot import Program
from referee.bots.languages.known import LANGUAGES
from referee.results.plan import Plan, PlannedMatch, hash_of_seed
from referee.text import count, listing
from referee.tournament.batches import describe_precision
from referee.tournament.pairings.balance import (
    describe_sample,
    final_is_sampled,
    is_balanced,
    unplayed_sizes,
)

_SAFE_SEED_LENGTH = 24
_MANY_MATCHES = 1_000
_NOTHING_TO_PLAY = "Nothing to play: every match is already stored."


def games_in(plan: Plan, matches: Sequence[PlannedMatch]) -> int:
    return sum(plan.format.games_at(len(match.seats)) for match in matches)


def summary(plan: Plan, missing: Sequence[PlannedMatch], before: Plan | None) -> Iterator[str]:
    if plan.closed:
        yield f"{plan.name}: the final is over, and its result stands."
        yield from _describe_appeals(plan, missing)
        return
    yield from _describe_plan(plan)
    if before and (before.kind == "final" or plan.kind != "final"):  # a final starts from nothing
        yield from describe_changes(before, plan)
    yield from _describe_remainder(plan, missing)


def _describe_appeals(plan: Plan, missing: Sequence[PlannedMatch]) -> Iterator[str]:
    for appeal in plan.appeals:
        if left := sum(match.appeal == appeal.number for match in missing):
            yield (
                f"On appeal, {plan.bots[appeal.bot].name} has {count(left, 'match')} to play "
                f"against the closed field. Their seed's hash: {hash_of_seed(appeal.seed)}"
            )
    if not missing:
        yield _NOTHING_TO_PLAY


def _describe_plan(plan: Plan) -> Iterator[str]:
    matches, unplayed = plan.before_final().matches, unplayed_sizes(plan)
    sizes = listing(size for size in plan.format.table_sizes if size not in unplayed)
    yield (
        f"{plan.name}: {count(len(plan.bots), 'bot')} at tables of {sizes}; "
        f"{count(len(matches), 'match')}, {count(games_in(plan, matches), 'game')}. "
        f"Sandbox: {plan.conditions.sandbox}."
    )
    owners = [bot.owner for bot in plan.bots]
    shared = len({owner for owner in owners if owner}) < sum(map(bool, owners))
    if plan.sampled:
        yield describe_sample(plan)
    if shared:
        yield "Bots with one owner never share a table."
    if plan.format.precision:
        yield describe_precision(plan)
    if plan.finals and plan.awaits_final:
        top = min(plan.finals.top, len(plan.bots))
        yield f"Then the best {top} play a final of {count(plan.finals.rounds, 'round')}."
    elif plan.finals:
        yield describe_final(plan)


def describe_final(plan: Plan) -> str:
    assert plan.finals
    matches = [match for match in plan.matches if match.in_final]
    finalists = listing(plan.bots[bot].name for bot in plan.finals.finalists)
    fillers = listing(plan.bots[bot].name for bot in plan.finals.fillers)
    return (
        f"Final: {finalists}{fillers and f', with {fillers} to fill the tables'}; "
        f"{count(len(matches), 'match')}, {count(games_in(plan, matches), 'game')}."
        + " That is a sample, within max_matches."
        * final_is_sampled(plan)
    )


def suggest_precision(plan: Plan, missing: Sequence[PlannedMatch]) -> Iterator[str]:
    if not plan.format.precision and len(missing) > _MANY_MATCHES:
        yield (
            "With `precision: 25` in the config, play stops once every interval is within "
            "±25 points, which may take far fewer games."
        )


def seed_warning(seed: str) -> str | None:
    if len(seed) >= _SAFE_SEED_LENGTH:
        return None
    return (
        "A short, hand-picked seed can be guessed by a bot, which would then know every deal. "
        "It is for development only: for a contest, leave `seed` out."
    )


def describe_changes(before: Plan, plan: Plan) -> Iterator[str]:
    old_settings, new_settings = before.conditions.of_play, plan.conditions.of_play
    settings = [name for name in new_settings if old_settings[name] != new_settings[name]]
    if before.format.games_per_match != plan.format.games_per_match:
        settings.append("games_per_match")
    if settings:
        yield (
            f"The {listing(settings)} changed since the last run, so its results do not count "
            "in this one. They are kept, and count again if you change back."
        )
    old = {bot.name: bot.program.identity for bot in before.bots}
    new = {bot.name: bot.program.identity for bot in plan.bots}
    changes = {
        "Added": [name for name in new if name not in old],
        "Changed": [name for name in new if old.get(name, new[name]) != new[name]],
        "Removed": [name for name in old if name not in new],
        "Kept as it last worked": list(plan.kept),
        "Playing again, by --redo": [
            name for name, times in plan.redone.items() if before.redone.get(name) != times
        ],
    }
    for change, names in changes.items():
        if names:
            yield f"{change}: {listing(names)}."


def _describe_remainder(plan: Plan, missing: Sequence[PlannedMatch]) -> Iterator[str]:
    done = len(plan.matches) - len(missing)
    if not missing and plan.awaits_more:
        yield "Every match that is drawn so far is already stored."
    elif not missing:
        yield _NOTHING_TO_PLAY
    elif done:
        yield f"Resuming: {count(done, 'match')} already played, {len(missing):,} to play."


def describe_field(plan: Plan) -> Iterator[str]:
    """How each bot was understood, so that a wrong guess is seen before play."""
    width = max(len(bot.name) for bot in plan.bots)
    for bot in plan.bots:
        program = bot.program
        yield f"  {bot.name:{width}}  {bot.origin}{'  (late)' if bot.late else ''}"
        found = ", ".join(filter(None, (language_title(program), program.main)))
        yield f"  {'':{width}}    {found}{': ' if found else ''}{program.commands or 'its image'}"


def language_title(program: Program) -> str:
    known = LANGUAGES.get(program.language or "")
    return known.title if known else program.language or ""


def plan_data(plan: Plan, missing: Sequence[PlannedMatch]) -> dict[str, object]:
    """What `--dry-run --format json` prints."""
    return {
        "name": plan.name,
        "sandbox": plan.conditions.sandbox,
        "table_sizes": plan.format.table_sizes,
        "matches": len(plan.matches),
        "games": games_in(plan, plan.matches),
        "sampled": bool(plan.sampled),
        "balanced": is_balanced(plan.as_closed),
        "precision": plan.format.precision,
        "baseline": plan.format.baseline,
        "finals": plan.finals and {"top": plan.finals.top, "rounds": plan.finals.rounds},
        "matches_to_play": len(missing),
        "bots": [
            {
                "name": bot.name,
                "source": bot.origin,
                "language": bot.program.language,
                "main": bot.program.main or None,
                "build": bot.program.build,
                "run": bot.program.run,
                "late": bot.late,
                "warnings": bot.warnings,
            }
            for bot in plan.bots
        ],
        **refusals_data(plan),
    }


def refusals_data(plan: Plan) -> dict[str, object]:
    """The keys that the leaderboard's JSON has too."""
    return {
        "kept": [
            {"name": name, "run": kept.run, "reason": kept.refused.reason}
            for name, kept in plan.kept.items()
        ],
        "excluded": [{"name": left.name, "reason": left.reason} for left in plan.excluded],
    }
