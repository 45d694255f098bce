"""What a config would change in a contest that has begun."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

from msgspec import structs

from referee.arena import plans
from referee.arena.deadlines import Deadlines
from referee.arena.register import ChangeOfTerms, Register
from referee.arena.uploads import Uploads, version_of
from referee.bots.entries.field import Field
from referee.errors import UsageError
from referee.report.site.contest import Facts, terms
from referee.results.plan import Plan
from referee.results.store.reader import Store
from referee.tournament.contest import Contest
from referee.tournament.pairings.round_robin import fillable_sizes
from referee.tournament.planning import plan_without_bots
from referee.tournament.setup import Setup

_ALTER_NO_RESULT = ("Started", "Referee", "Build", "Schedule", "Rule set")
# They make a ladder longer or shorter, and only in a final do they decide anything.
_OF_THE_FINAL = ("Rounds", "Most matches in a round", "Precision", "Baseline", "Final")


def take_terms(
    contest: Contest, setup: Setup, house: Field, register: Register, store: Store, *, reopen: bool
) -> None:
    """Raises UsageError if they are not those of the latest run, unless told to `reopen`."""
    settings, latest = register.settings(), contest.history.latest
    if not (latest and settings.ladder_run):
        return
    is_final = latest.conditions.seed == settings.final_seed
    found = _changes(latest, setup, house, is_final=is_final)
    if settings.ladder_run <= store.runs() and Deadlines(register).is_open():
        same_seed = store.plan(settings.ladder_run).conditions.seed == setup.conditions.seed
        found += [] if same_seed else ["The ladder has a new seed."]
    if not found or not (contest.history.played or Uploads(register).latest()):
        return
    if not reopen:
        raise _refusal(found, is_final=is_final)
    with register.writing():
        begin_again(register, store, found)
        Uploads(register).recheck()
    contest.display.say("\n  ".join(["A new run begins, under new terms:", *found]))


def begin_again(register: Register, store: Store, why: list[str]) -> None:
    """The ladder's next plan is a new run, and the site says why."""
    change = ChangeOfTerms(datetime.now(UTC), why)
    register.change(ladder_run=store.runs() + 1, final_field=None, revealed=False, change=change)


def _changes(played: Plan, setup: Setup, house: Field, *, is_final: bool) -> list[str]:
    """In words for everyone."""
    config, owners = setup.config, [bot.owner for bot in played.bots]
    if is_final:
        config = plans.of_the_final(config, owners)
    if played.matches:
        sizes = set(plan_without_bots(config).format.table_sizes) & set(fillable_sizes(owners))
        config = replace(config, table_sizes=tuple(sorted(sizes)) or config.table_sizes)
    wanted = structs.replace(plan_without_bots(config), conditions=setup.conditions)
    before, after = _facts(played), _facts(wanted)
    ignored = _ALTER_NO_RESULT if is_final else _ALTER_NO_RESULT + _OF_THE_FINAL
    found = [
        f"{name}: {after.get(name, 'none')} (was {before.get(name, 'none')})."
        for name in before | after
        if name not in ignored and before.get(name) != after.get(name)
    ]
    return [*found, *(_changed_house(played, house) if is_final else ())]


def _facts(plan: Plan) -> Facts:
    return {name: fact for group in terms(plan).values() for name, fact in group.items()} | {
        "Most matches in a round": f"{plan.format.max_matches:,}",
        "Version of the rules": str(plan.conditions.rules_version),
    }


def _changed_house(played: Plan, house: Field) -> Iterator[str]:
    before = {b.name: b.program.source for b in played.bots if not version_of(b.origin)}
    after = {bot.name: bot.program.source for bot in house.bots}
    known = before.keys() | {left.name for left in played.excluded}
    yield from (f"The house bot {name} joins." for name in after if name not in known)
    for name, source in before.items():
        if name not in after or after[name] != source:
            yield f"The house bot {name} {'is changed' if name in after else 'leaves'}."


def _refusal(found: list[str], *, is_final: bool) -> UsageError:
    effect = "the final would be played again" if is_final else "the ratings would begin again"
    listed = "".join(f"  {change}\n" for change in found)
    return UsageError(
        f"The config changes the contest's terms, so {effect}. The arena was not started.\n"
        f"{listed}Change it back, or add --reopen. That goes ahead as a new run, checks the "
        "playing versions again, and tells the entrants. The last run stays readable."
    )
