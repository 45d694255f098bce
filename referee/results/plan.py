"""What a run set out to play. It is stored before the first match, and again with its final."""

import hashlib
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
        return self.round >= FIRST_FINAL_ROUND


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
