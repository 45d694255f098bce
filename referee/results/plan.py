"""What a run set out to play. It is stored before the first match, and again with its final."""

import hashlib
from collections.abc import Container
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from referee.bots.bot import Bot, Excluded
from referee.bots.dependencies.packages import PackageSettings
from referee.bots.languages.settings import LanguageSettings
from referee.sandbox.limits import Limits, SandboxName
from referee.valepaska.game.rules import RULES_VERSION, Rules

Scoring = Literal["places", "loser"]

# The final's rounds are numbered from here, so its names and deals are never the round robin's.
FIRST_FINAL_ROUND = 1_000_000
# Each appeal has as many rounds again after those, and one match in each.
_ROUNDS_OF_A_STAGE = FIRST_FINAL_ROUND


class Conditions(Struct, frozen=True):
    """What all of a plan's matches share. Change what is `of_play`, and they are others."""

    seed: str
    rules: Rules
    limits: Limits
    sandbox: SandboxName
    rules_version: int = RULES_VERSION
    # Format 1 put the build limit in a match's name, and drew the deals from that name. Matches
    # that join such results go on in that way, with the limit that was first used.
    format_1_build_ms: int | None = None
    shared_deals: bool = False  # by all the matches of a round, as in a comparison

    @property
    def of_play(self) -> dict[str, object]:
        """All that can alter a game."""
        return {
            "seed": self.seed,
            "rules": self.rules,
            "limits": replace(self.limits, build_ms=0),
            "sandbox": self.sandbox,
            "rules version": self.rules_version,
        }

    @property
    def seed_hash(self) -> str:
        return hash_of_seed(self.seed)


def hash_of_seed(seed: str) -> str:
    return hashlib.sha256(seed.encode()).hexdigest()


def whole_circuits(games: int, players: int) -> int:
    """`games` rounded up, so that all deal equally often."""
    return -(-games // players) * players


class Format(Struct, frozen=True):
    """The shape of the round robin."""

    table_sizes: tuple[int, ...]
    games_per_match: int
    rounds: int
    max_matches: int
    baseline: str | None = None  # the bot that all others meet, and are measured from
    exact_games: bool = False  # rather than whole circuits, as in `referee match`
    precision: int | None = None  # play ends once every interval is within so many points

    def games_at(self, players: int) -> int:
        if self.exact_games:
            return self.games_per_match
        return whole_circuits(self.games_per_match, players)


class Finals(Struct, frozen=True):
    """The stage after the round robin. Its bots are drawn once all of that has been played."""

    top: int
    rounds: int
    finalists: tuple[int, ...] = ()  # indexes into the plan's bots, best first
    fillers: tuple[int, ...] = ()  # the next best, who make up its tables and are not ranked there


class Appeal(Struct, frozen=True):
    """A mended bot's matches against the closed field."""

    bot: int  # an index into the plan's bots
    number: int  # from 1, among all appeals against this result
    seed: str
    absent: tuple[int, ...]  # the bots that were disqualified by then, and do not sit
    times: int  # how often this entrant has appealed. Only the last counts

    @property
    def first_round(self) -> int:
        return (self.number + 1) * _ROUNDS_OF_A_STAGE


class Kept(Struct, frozen=True):
    """Why an entry plays on with an earlier version."""

    refused: Excluded  # what would have left it out
    run: int  # the last in which that version was the one handed in


class Pace(Struct, frozen=True):
    """How fast a bot was in qualifying."""

    startup: float  # seconds
    per_game: float  # seconds of thought
    decisions: float  # its own, per game


class PlannedMatch(Struct, frozen=True, array_like=True, gc=False):
    name: str
    round: int  # from 0
    seats: tuple[int, ...]  # indexes into the plan's bots

    @property
    def in_final(self) -> bool:
        return self.round // _ROUNDS_OF_A_STAGE == 1

    @property
    def appeal(self) -> int:
        """The number of the appeal that it is part of, or 0."""
        return _appeal_in(self.round)


def _appeal_in(round: int) -> int:
    return max(0, round // _ROUNDS_OF_A_STAGE - 1)


def place_in_plan(match: PlannedMatch) -> tuple[int, tuple[int, ...]]:
    return match.round, match.seats


# A comparison and a match are of those commands. The last two are the stages of an arena.
Kind = Literal["tournament", "comparison", "match", "ladder", "final"]
AUTHORS_KINDS = ("comparison", "match")


class Plan(Struct, frozen=True):
    name: str
    conditions: Conditions
    format: Format
    scoring: Scoring
    bots: list[Bot]  # sorted by name
    excluded: list[Excluded]
    matches: list[PlannedMatch]  # by round and seats; from format 1, in the order of play
    sampled: tuple[int, ...]  # the table sizes at which only a sample of the matches is played
    paces: dict[str, Pace]  # of the bots that passed qualifying
    redone: dict[
        str, int
    ]  # how often each bot's matches have been played again by order, in all runs
    unguarded: tuple[str, ...]  # guarantees that the sandbox lacked
    started: str  # ISO 8601, in UTC
    referee_version: str
    packages: PackageSettings = PackageSettings()  # with every version resolved
    languages: dict[str, LanguageSettings] = {}  # the config's own, less what names a path
    finals: Finals | None = None  # once they are drawn, their matches end `matches`
    kept: dict[str, Kept] = {}  # by the names of those of `bots` whose resubmission is broken
    kind: Kind = "tournament"
    # By bot: how many times the usual matches it is given. Empty for a complete round robin
    # without `precision`, and for the samples of formats 1 and 2, which are of whole sets.
    shares: tuple[int, ...] = ()
    precise: bool | None = None  # once no batch is to come: whether `precision` was reached
    # A plan that amends a closed result holds that one's plan. Its own `bots` and `matches` begin
    # as those do: a mended bot takes its entrant's index, or else a new one. A bot that has been
    # disqualified since stays in `bots`, and is also in `excluded`.
    closed: "Plan | None" = None
    appeals: tuple[Appeal, ...] = ()

    @property
    def baseline(self) -> int | None:
        """Its index in `bots`."""
        name = self.format.baseline
        return next((index for index, bot in enumerate(self.bots) if bot.name == name), None)

    @property
    def awaits_final(self) -> bool:
        return self.finals is not None and not self.finals.finalists

    @property
    def awaits_batch(self) -> bool:
        return bool(self.format.precision) and self.precise is None and self.kind != "ladder"

    @property
    def awaits_more(self) -> bool:
        """Whether there may be matches to come that `matches` does not have yet."""
        return self.awaits_batch or self.awaits_final

    def is_closed(self, played: Container[str]) -> bool:
        """Whether it has a final, or is an arena's, and that is over."""
        drawn = (self.finals is not None or self.kind == "final") and not self.awaits_more
        return bool(self.closed) or (drawn and all(match.name in played for match in self.matches))

    @property
    def as_closed(self) -> "Plan":
        """Without any amendments."""
        return self.closed or self

    @property
    def disqualified(self) -> list[str]:
        """Since the close."""
        seated = {bot.name for bot in self.bots} if self.closed else ()
        return [left.name for left in self.excluded if left.name in seated]

    def appeal_of(self, bot: int) -> Appeal | None:
        return next((appeal for appeal in self.appeals if appeal.bot == bot), None)

    def counts_for(self, match: PlannedMatch, bot: int) -> bool:
        """An appeal's matches count for its bot alone, and that bot's earlier ones do not."""
        appeal = self.appeal_of(bot)
        return match.appeal == (appeal.number if appeal else 0)

    def as_played(self, round: int) -> "Plan":
        """With the seed, and the versions of the bots, that the matches of this round had."""
        closed, number = self.as_closed, _appeal_in(round)
        if not (appeal := next((each for each in self.appeals if each.number == number), None)):
            return closed
        bots = closed.bots + self.bots[len(closed.bots) :]
        bots[appeal.bot] = self.bots[appeal.bot]
        conditions = replace(closed.conditions, seed=appeal.seed, format_1_build_ms=None)
        return replace(closed, bots=bots, conditions=conditions)

    def with_appeal(self, appeal: Appeal, bot: Bot, matches: list[PlannedMatch]) -> "Plan":
        """It takes the place of any earlier appeal of the same entrant."""
        appeals = tuple(({each.bot: each for each in self.appeals} | {appeal.bot: appeal}).values())
        standing = {0, *(each.number for each in appeals)} - {appeal.number}
        return replace(
            self,
            closed=self.as_closed,
            appeals=appeals,
            bots=[*self.bots[: appeal.bot], bot, *self.bots[appeal.bot + 1 :]],
            excluded=[left for left in self.excluded if left.name != bot.name],
            kept={name: kept for name, kept in self.kept.items() if name != bot.name},
            matches=[match for match in self.matches if match.appeal in standing] + matches,
        )

    def before_final(self) -> "Plan":
        """As it was until the final was drawn."""
        if self.finals is None:
            return self
        return replace(
            self,
            finals=Finals(self.finals.top, self.finals.rounds),
            matches=[match for match in self.matches if not match.in_final],
        )

    def names(self, match: PlannedMatch) -> list[str]:
        return [self.bots[index].name for index in match.seats]
