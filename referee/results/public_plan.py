"""A run's plan as anyone may see it, with a hash of each match. Its own hash is the digest.

Published digests depend on every byte here, so a new field needs a default. See docs/audit.md.
"""

import hashlib
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from referee.bots.bot import Bot, Excluded, Program
from referee.failures import Code, Failure
from referee.results.naming import namer_of
from referee.results.plan import (
    Appeal,
    Conditions,
    Finals,
    Format,
    Kept,
    Plan,
    PlannedMatch,
    Scoring,
    hash_of_seed,
)
from referee.sandbox.limits import Limits, SandboxName
from referee.valepaska.game.rules import Rules

MAX_BOTS = 10_000

_Count = Annotated[int, Meta(ge=1, le=10_000)]
_Index = Annotated[int, Meta(ge=0)]
_Size = Literal[3, 4, 5]
_PRIVATE = Failure.of(Code.WITHHELD)


class PublicBot(Struct, frozen=True, omit_defaults=True):
    name: str
    source: str | None  # the digest of its files, or the id of its image
    owner: int | None = None  # a number, since the config may have an address there
    redone: _Index = 0
    kept_from: int | None = None  # the run, if its resubmission is broken


class PublicMatch(Struct, frozen=True, omit_defaults=True, gc=False):
    name: Annotated[str, Meta(pattern="^[0-9a-f]{16}$")]
    round: _Index
    seats: tuple[_Index, ...]
    hash: str | None  # None until it is played
    deal_name: str | None = None  # in format 1, the deals were drawn from this


class PublicFinals(Struct, frozen=True):
    top: _Count
    rounds: _Count
    finalists: tuple[_Index, ...]
    fillers: tuple[_Index, ...]


class PublicAppeal(Struct, frozen=True):
    bot: PublicBot
    number: _Count
    times: _Count
    seed_hash: str
    absent: tuple[_Index, ...]
    matches: list[PublicMatch]


class PublicPlan(Struct, frozen=True, omit_defaults=True):
    name: str
    seed_hash: str
    rules: dict[str, Any]  # those that differ from `standard`
    sandbox: SandboxName
    scoring: Scoring
    table_sizes: Annotated[tuple[_Size, ...], Meta(min_length=1, max_length=3)]
    games_per_match: _Count
    rounds: _Count
    max_matches: Annotated[int, Meta(ge=1)]
    sampled: tuple[_Size, ...]
    bots: Annotated[list[PublicBot], Meta(min_length=3, max_length=MAX_BOTS)]
    left_out: list[str]
    matches: list[PublicMatch]
    baseline: str | None = None
    finals: PublicFinals | None = None
    shares: tuple[_Count, ...] = ()
    precision: _Count | None = None
    precise: bool | None = None
    # What has been done since the close. Without these two, it is the closed plan, byte for byte.
    appeals: Annotated[tuple[PublicAppeal, ...], Meta(max_length=MAX_BOTS)] = ()
    disqualified: tuple[str, ...] = ()

    @property
    def all_matches(self) -> list[PublicMatch]:
        return [*self.matches, *(match for appeal in self.appeals for match in appeal.matches)]

    def __post_init__(self) -> None:
        names = {bot.name for bot in self.bots}
        groups = [match.seats for match in self.matches]
        if len(names) < len(self.bots) or self.baseline not in (None, *names):
            raise ValueError("the bots' names do not agree")
        if len(self.shares) not in (0, len(names)):
            raise ValueError("the shares are not those of the bots")
        if not {len(seats) for seats in groups} <= set(self.table_sizes):
            raise ValueError("a match has a wrong number of seats")
        if self.finals:
            groups.append(self.finals.finalists + self.finals.fillers)
        if any(len({seat for seat in seats if seat < len(names)}) < len(seats) for seats in groups):
            raise ValueError("a seat names no bot, or one bot twice")
        appellants = {appeal.bot.name for appeal in self.appeals}
        names |= appellants
        if not len(self.appeals) == len(appellants) == len({each.number for each in self.appeals}):
            raise ValueError("an appeal is listed twice")
        if not names.issuperset(self.disqualified):
            raise ValueError("a disqualified bot is not one of its bots")


def public_plan(whole: Plan, hash_of: Callable[[PlannedMatch], str | None]) -> bytes:
    plan = whole.as_closed
    conditions, format, finals = plan.conditions, plan.format, plan.finals
    standard = asdict(Rules())
    owners = list(dict.fromkeys(bot.owner for bot in whole.bots if bot.owner))
    name_of = namer_of(replace(plan, redone={}))

    def deal_name(match: PlannedMatch) -> str | None:
        return None if conditions.format_1_build_ms is None else name_of(match.round, match.seats)

    def public_appeal(appeal: Appeal) -> PublicAppeal:
        bot, own = whole.bots[appeal.bot], (m for m in whole.matches if m.appeal == appeal.number)
        owner = owners.index(bot.owner) if bot.owner else None
        return PublicAppeal(
            PublicBot(bot.name, bot.program.source or bot.program.image, owner),
            appeal.number,
            appeal.times,
            hash_of_seed(appeal.seed),
            appeal.absent,
            [PublicMatch(match.name, match.round, match.seats, hash_of(match)) for match in own],
        )

    public = PublicPlan(
        appeals=tuple(map(public_appeal, whole.appeals)),
        disqualified=tuple(whole.disqualified),
        name=plan.name,
        seed_hash=conditions.seed_hash,
        rules={
            key: rule for key, rule in asdict(conditions.rules).items() if rule != standard[key]
        },
        sandbox=conditions.sandbox,
        scoring=plan.scoring,
        table_sizes=format.table_sizes,  # type: ignore[arg-type]
        games_per_match=format.games_per_match,
        rounds=format.rounds,
        max_matches=format.max_matches,
        sampled=plan.sampled,  # type: ignore[arg-type]
        bots=[
            PublicBot(
                bot.name,
                bot.program.source or bot.program.image,
                owners.index(bot.owner) if bot.owner else None,
                plan.redone.get(bot.name, 0),
                plan.kept[bot.name].run if bot.name in plan.kept else None,
            )
            for bot in plan.bots
        ],
        left_out=[left.name for left in plan.excluded],
        matches=[
            PublicMatch(match.name, match.round, match.seats, hash_of(match), deal_name(match))
            for match in plan.matches
        ],
        baseline=format.baseline,
        shares=plan.shares,
        precision=format.precision,
        precise=plan.precise,
        finals=PublicFinals(finals.top, finals.rounds, finals.finalists, finals.fillers)
        if finals
        else None,
    )
    return msgspec.json.encode(public)


def digest_at_close(public: PublicPlan) -> str:
    closed = replace(public, appeals=(), disqualified=())
    return hashlib.sha256(msgspec.json.encode(closed)).hexdigest()


def as_plan(public: PublicPlan, seed: str, appeal_seeds: Sequence[str] = ()) -> Plan:
    """Enough of a plan to deal its games and rate them. Raises ValueError or ValidationError."""
    plan = _closed_plan(public, seed)
    for each, own_seed in zip(public.appeals, appeal_seeds, strict=True):
        names = [*(bot.name for bot in plan.bots), each.bot.name]
        appeal = Appeal(names.index(each.bot.name), each.number, own_seed, each.absent, each.times)
        matches = [PlannedMatch(match.name, match.round, match.seats) for match in each.matches]
        plan = plan.with_appeal(appeal, _as_bot(each.bot), matches)
    if public.disqualified:
        out = [Excluded(name, Failure.of(Code.DISQUALIFIED)) for name in public.disqualified]
        plan = replace(plan, closed=plan.as_closed, excluded=plan.excluded + out)
    return plan


def _as_bot(bot: PublicBot) -> Bot:
    return Bot(bot.name, Program(bot.source), owner=None if bot.owner is None else str(bot.owner))


def _closed_plan(public: PublicPlan, seed: str) -> Plan:
    bots, finals = public.bots, public.finals
    return Plan(
        name=public.name,
        conditions=Conditions(seed, msgspec.convert(public.rules, Rules), Limits(), public.sandbox),
        format=Format(
            public.table_sizes,
            public.games_per_match,
            public.rounds,
            public.max_matches,
            public.baseline,
            precision=public.precision,
        ),
        scoring=public.scoring,
        bots=list(map(_as_bot, bots)),
        excluded=[Excluded(name, _PRIVATE) for name in public.left_out],
        matches=[PlannedMatch(match.name, match.round, match.seats) for match in public.matches],
        sampled=public.sampled,
        shares=public.shares,
        precise=public.precise,
        paces={},
        redone={bot.name: bot.redone for bot in bots if bot.redone},
        unguarded=(),
        started="",
        referee_version="",
        finals=Finals(finals.top, finals.rounds, finals.finalists, finals.fillers)
        if finals
        else None,
        kept={
            bot.name: Kept(Excluded(bot.name, _PRIVATE), bot.kept_from)
            for bot in bots
            if bot.kept_from
        },
    )
