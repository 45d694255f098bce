"""A result that stands. A finished final closes its folder, for `tournament` and the arena alike.

The closed plan is never changed again. What comes afterwards is a new run whose plan holds the
closed one, with the amendments around it: appeals, which play, and disqualifications, which do not.
Anything else that would move the standings is refused, until the organiser reopens the folder.
"""

import dataclasses
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from msgspec.structs import asdict, replace

from referee.bots.bot import Bot, Excluded
from referee.errors import UsageError
from referee.failures import Code
from referee.results.naming import derive_key
from referee.results.plan import Appeal, Plan
from referee.results.store.writer import new_seed, timestamp
from referee.text import listing
from referee.tournament import appeals
from referee.tournament.admission import Admitted
from referee.tournament.contest import Contest
from referee.tournament.planning import make_plan
from referee.tournament.seeds import is_revealed
from referee.tournament.setup import Setup


def refusal(contest: Contest, changes: Iterable[str]) -> UsageError:
    listed = "".join(f"  {change}\n" for change in changes)
    return UsageError(
        f"The final in {contest.history.folder} is over, and its result stands. Nothing was "
        f"played, since this would change it:\n{listed}There are two ways on:\n"
        "  --appeal BOT  plays that entrant's mended version against the closed field, and moves "
        "nobody else\n"
        "  --reopen      plays on as a new run, with a new final. The closed run stays readable"
    )


def on_closed_terms(contest: Contest) -> Contest:
    """For an appeal, which is tried and played as the closed field was, whatever is set now."""
    closed = contest.history.latest
    assert closed
    terms = closed.conditions
    config = dataclasses.replace(
        contest.config,
        rules=terms.rules,
        limits=terms.limits,
        packages=closed.packages,
        table_sizes=closed.format.table_sizes,
        games_per_match=closed.format.games_per_match,
    )
    machines = dataclasses.replace(contest.machines, sandbox=terms.sandbox)
    return dataclasses.replace(contest, config=config, machines=machines)


def amend(contest: Contest, setup: Setup, field: Admitted, appealing: Collection[str]) -> Plan:
    """The folder's latest plan, with what the `field` and these appeals make of it.

    Raises UsageError if anything else would change the standings, unless there is an appeal.
    """
    latest = contest.history.standing
    assert latest
    entries: list[Bot | Excluded] = [*field.bots, *field.excluded, *setup.config.absent]
    now = {each.name: each for each in entries}
    if contest.dry_run:  # it has built nothing, so files that failed before would fail again
        sources = {bot.name: bot.program.source for bot in field.bots if bot.name not in appealing}
        failed = (left for left in latest.excluded if left.name not in latest.disqualified)
        now |= {left.name: left for left in failed if sources.get(left.name, "") == left.source}
        kept = (bot for bot in latest.bots if bot.name in latest.kept)
        now |= {
            b.name: b for b in kept if sources.get(b.name) == latest.kept[b.name].refused.source
        }
    others = {name: entry for name, entry in now.items() if name not in appealing}
    changes = [*_changed_terms(contest, setup, latest.as_closed)]
    changes += _changed_field(latest, others, appealing)
    if changes and not appealing:
        raise refusal(contest, changes)
    if changes:
        contest.display.warn("\n  ".join(["Only the appeal counts, and none of this:", *changes]))

    plan = _with_entries(latest, others)
    if not changes:
        plan = replace(plan, name=setup.config.name, kept=field.kept)
    for name in appealing:
        plan = _with_appeal(contest, plan, field, name)
    return latest if _gist(plan) == _gist(latest) else plan


def with_disqualified(plan: Plan, out: Sequence[Excluded]) -> Plan:
    """A closed plan, in which just those of its bots that are `out` are disqualified."""
    seated = {bot.name for bot in plan.bots}
    excluded = [left for left in plan.excluded if left.name not in seated]
    excluded += (left for left in out if left.name in seated)
    excluded.sort(key=lambda left: left.name)
    return replace(plan, closed=plan.as_closed, excluded=excluded, started=timestamp())


def _changed_terms(contest: Contest, setup: Setup, closed: Plan) -> Iterator[str]:
    def terms(plan: Plan) -> dict[str, object]:
        finals = plan.before_final().finals
        return (
            plan.conditions.of_play
            | asdict(plan.format)
            | {"scoring": plan.scoring, "finals": finals}
        )

    wanted = terms(make_plan(setup, Admitted(closed.bots, []), contest.history, contest.display))
    if changed := [key for key, value in terms(closed).items() if wanted[key] != value]:
        yield f"Settings: {listing(changed)}."


def _changed_field(
    plan: Plan, now: Mapping[str, Bot | Excluded], appealing: Collection[str]
) -> Iterator[str]:
    old = {bot.name: (bot.program.identity, bot.owner) for bot in plan.bots}
    new = {name: (b.program.identity, b.owner) for name, b in now.items() if isinstance(b, Bot)}
    out = {*plan.disqualified, *appealing, *(name for name in now if is_disqualified(now[name]))}
    changes = {
        "Added": [name for name in new if name not in old],
        "Changed": [name for name in new if old.get(name, new[name]) != new[name]],
        "Removed or left out": [name for name in old if name not in new and name not in out],
    }
    yield from (f"{change}: {listing(names)}." for change, names in changes.items() if names)


def is_disqualified(entry: Bot | Excluded) -> bool:
    return isinstance(entry, Excluded) and entry.failure.has(Code.DISQUALIFIED)


def _with_entries(plan: Plan, now: Mapping[str, Bot | Excluded]) -> Plan:
    """With who is disqualified or left out now, and with what is said of each bot."""

    def refreshed(bot: Bot) -> Bot:
        new = now.get(bot.name)
        same = isinstance(new, Bot) and new.program.identity == bot.program.identity
        return replace(bot, origin=new.origin, late=new.late) if new and same else bot

    seated = {bot.name for bot in plan.bots}
    excluded = {left.name: left for left in plan.excluded}
    for name, entry in now.items():
        if isinstance(entry, Excluded) and (name not in seated or is_disqualified(entry)):
            excluded[name] = entry
        elif isinstance(entry, Bot) and name in seated:
            excluded.pop(name, None)
    out = list(excluded.values())
    plan = replace(plan, closed=plan.as_closed, bots=list(map(refreshed, plan.bots)), excluded=out)
    return with_disqualified(plan, out)


def _with_appeal(contest: Contest, plan: Plan, field: Admitted, name: str) -> Plan:
    failed = [*field.excluded, *(kept.refused for kept in field.kept.values())]
    for left in failed:
        if left.name == name:
            raise UsageError(f"--appeal: {name} still cannot play: {left.summary}")
    bot = next(bot for bot in field.bots if bot.name == name)
    at = next((at for at, old in enumerate(plan.bots) if old.name == name), len(plan.bots))
    earlier = next((appeal for appeal in plan.appeals if appeal.bot == at), None)
    if at == plan.baseline:
        raise UsageError(f"--appeal: {name} is the baseline, from which the others are measured.")
    if at < len(plan.bots):
        if plan.bots[at].program.identity == bot.program.identity:
            if earlier:  # the command was repeated
                return plan
            raise UsageError(
                f"--appeal: {name} is the same as in the closed result. Mend it first."
            )
        bot = replace(bot, owner=plan.bots[at].owner)

    number = 1 + max((appeal.number for appeal in plan.appeals), default=0)
    absent = tuple(at for at, rival in enumerate(plan.bots) if rival.name in plan.disqualified)
    times = earlier.times + 1 if earlier else 1
    appeal = Appeal(at, number, _seed(contest, plan, number), absent, times)
    plan = plan.with_appeal(appeal, bot, [])
    if not (matches := appeals.matches_of(plan, appeal)):
        raise UsageError(f"--appeal: too few rivals are left to fill a table for {name}.")
    paces = plan.paces | {name: field.paces[name]} if name in field.paces else plan.paces
    return replace(plan.with_appeal(appeal, bot, matches), paces=paces)


def _seed(contest: Contest, plan: Plan, number: int) -> str:
    """A new secret, since the closed seed has often been published. A config's own repeats."""
    seed, folder = plan.conditions.seed, contest.history.folder
    if contest.config.seed == seed and not (folder and is_revealed(folder, seed)):
        return derive_key(seed, "appeal", number)[:16].hex()
    return new_seed()


def _gist(plan: Plan) -> object:
    """What is worth a new run."""
    failed = [*plan.excluded, *(kept.refused for kept in plan.kept.values())]
    return (
        plan.name,
        plan.appeals,
        [(bot.origin, bot.late) for bot in plan.bots],
        sorted((left.name, left.summary, left.origin, left.late) for left in failed),
    )
