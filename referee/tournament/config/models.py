"""Every key of a tournament's config. The docstrings are the JSON Schema's descriptions."""

import json
from typing import Annotated, Literal, get_args

import msgspec
from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    field_validator,
)

from referee.bots.entries.entries import Entry
from referee.parsing.section import Section
from referee.parsing.values import (
    Flag,
    Name,
    Text,
    choice,
    duration,
    one_or_many,
    size,
    whole,
)
from referee.results.plan import Finals, Scoring
from referee.sandbox.limits import Limits, SandboxName
from referee.tournament.config.arena import ArenaOptions
from referee.tournament.config.grading import GradingSection
from referee.tournament.config.languages import LanguagesSection, existing_path
from referee.tournament.config.packages import Packages
from referee.valepaska.game.cards import Rank
from referee.valepaska.game.rules import OPENING_RANKS, PRESETS, TABLE_SIZES, Rules

_DEFAULT = Limits()


class HouseRules(Section):
    """A preset, and the options that differ from it. A bare string is a `preset`."""

    shorthand = "preset"
    nullable = ("max_cards", "after_challenge_two_left")

    preset: Annotated[str, choice(PRESETS)] = "contest"
    """The rules to start from. Default: contest."""
    court_from: Annotated[Rank, choice(OPENING_RANKS)] | None = None
    """The lowest standing claim that a jack, queen or king may follow."""
    max_cards: Annotated[int, whole(1, 52)] | None = None
    """The most cards in one play; null allows the whole hand."""
    clearing: Annotated[str, choice(("keep_top", "whole_pile"))] | None = None
    """Whether unchallenged tens and aces stay as the pile, or are set aside with it."""
    four_of_a_kind: Flag | None = None
    """Whether four cards in a row claimed as one rank clear the pile."""
    honest_player_leads: Flag | None = None
    """Whether a player who was challenged in vain plays again."""
    may_draw: Flag | None = None
    """Whether a player may take a card from the stock instead of playing."""
    may_pick_up: Flag | None = None
    """Whether a player may take the pile instead of playing."""
    stall_limit: Annotated[int, whole(1, 10_000)] | None = None
    """How many turns in a row without progress end a game."""
    after_challenge: Annotated[str, choice(("taker", "player"))] | None = None
    """Whether play goes on after whoever took the pile, or after the player who was challenged."""
    after_challenge_two_left: Annotated[str, choice(("taker", "player"))] | None = None
    """The same, when the challenge leaves two players; null follows `after_challenge`."""

    def resolve(self) -> Rules:
        return self._changing(PRESETS[self.preset])

    def resolve_as_in_0_1(self) -> Rules:
        """The default was `standard` then, and `contest` had no ruling for the last two."""
        preset = PRESETS[self.preset if "preset" in self.model_fields_set else "standard"]
        return self._changing(msgspec.structs.replace(preset, after_challenge_two_left=None))

    def _changing(self, preset: Rules) -> Rules:
        changes = {key: getattr(self, key) for key in self.model_fields_set - {"preset"}}
        rules = msgspec.structs.replace(preset, **changes)
        # Rules that play alike must be equal, since they name the matches.
        if rules.after_challenge_two_left == rules.after_challenge:
            return msgspec.structs.replace(rules, after_challenge_two_left=None)
        return rules


def written_rules(rules: Rules) -> str:
    """The shortest value of a config's `rules` that gives these."""
    values = msgspec.structs.asdict(rules).items()
    changes = {
        name: [
            f"{key}: {value if isinstance(value, str) else json.dumps(value)}"
            for key, value in values
            if value != getattr(preset, key)
        ]
        for name, preset in PRESETS.items()
    }
    name = min(changes, key=lambda name: (len(changes[name]), name))
    return f"{{preset: {name}, {', '.join(changes[name])}}}" if changes[name] else name


class BotLimits(Section):
    """What each bot may use. Times and sizes need a unit."""

    startup: Annotated[int, duration("1ms", "1h")] = _DEFAULT.startup_ms
    """Time to start and answer `hello`. Default: 10s."""
    decision: Annotated[int, duration("1ms", "1h")] = _DEFAULT.decision_ms
    """Time for each decision. Default: 100ms."""
    bank: Annotated[int, duration("0", "24h")] = _DEFAULT.bank_ms
    """Spare time for decisions that take longer. Default: 2s."""
    build: Annotated[int, duration("1ms", "24h")] = _DEFAULT.build_ms
    """Time for the build. Default: 120s."""
    memory: Annotated[int, size("8MB", "1024GB")] = _DEFAULT.memory
    """Memory for all of a bot's processes. Default: 512MB."""
    processes: Annotated[int, whole(1, 32_768)] = _DEFAULT.processes
    """Processes and threads. Default: 128."""
    disk: Annotated[int, size("64kB", "1024GB")] = _DEFAULT.disk
    """Scratch space. Default: 64MB."""

    def resolve(self) -> Limits:
        return Limits(
            startup_ms=self.startup,
            decision_ms=self.decision,
            bank_ms=self.bank,
            build_ms=self.build,
            memory=self.memory,
            processes=self.processes,
            disk=self.disk,
        )


class DockerOptions(Section):
    """Settings for bots that run under Docker."""

    build_network: Flag = False
    """Whether a submission's Dockerfile may use the network. Default: false."""


class FinalsSection(Section):
    """A second round robin, among the best of the first. A bare number is `top`."""

    shorthand = "top"

    top: Annotated[int, whole(2, 1_000)]
    """How many bots go on to the final."""
    rounds: Annotated[int, whole(1, 10_000)] = 1
    """Times through the final's schedule, with new deals. Default: 1."""

    def resolve(self) -> Finals:
        return Finals(self.top, self.rounds)


_SECTIONS: dict[str, type[Section]] = {
    "limits": BotLimits,
    "rules": HouseRules,
    "docker": DockerOptions,
    "finals": FinalsSection,
    "arena": ArenaOptions,
    "grading": GradingSection,
    "bots": Entry,
}


class ConfigFile(Section):
    """A Valepaska tournament. Paths start from the folder of this file."""

    model_config = ConfigDict(title="Tournament config")

    name: Name | None = None
    """The tournament's name. Default: the file's name."""
    seed: Text | None = None
    """Decides every deal. Default: 128 secret random bits, kept with the results."""
    table_sizes: (
        Annotated[
            list[Annotated[int, whole(min(TABLE_SIZES), max(TABLE_SIZES))]], one_or_many("[, ]+")
        ]
        | None
    ) = None
    """Players at a table. Default: those of 3, 4 and 5 that the field can fill."""
    games_per_match: Annotated[int, whole(1, 10_000)] = 30
    """Rounded up to a multiple of the table size. Default: 30."""
    rounds: Annotated[int, whole(1, 10_000)] = 1
    """Times through the schedule, with new deals. Default: 1."""
    max_matches: Annotated[int, whole(1, 1_000_000)] = 5_000
    """Per round. A larger round robin becomes a sample. Default: 5000."""
    precision: Annotated[int, whole(1, 10_000)] | None = None
    """Stop once every 95% interval is within ± this many points. Default: play all matches."""
    baseline: Name | None = None
    """The bot that is pinned at a rating of 1500, and that every other meets."""
    finals: FinalsSection | None = None
    """After the round robin, the best bots play their own and are ranked by it."""
    rules: HouseRules = HouseRules()
    """`standard`, `contest`, `finnish`, or a preset with changes. Default: contest."""
    scoring: Annotated[Scoring, choice(get_args(Scoring))] = "places"
    """Rate by the whole finishing order, or only by who came last. Default: places."""
    qualify: Flag = True
    """Whether to leave out a bot that faults in all of three trial games. Default: true."""
    keep_last_working: Flag = False
    """Whether a broken resubmission gives way to the last version that worked. Default: false."""
    sandbox: Annotated[Literal["auto"] | SandboxName, choice(("auto", *get_args(SandboxName)))] = (
        "auto"
    )
    """What isolates the bots. Default: auto, which is bubblewrap or else landlock."""
    read_only: Annotated[list[Annotated[Text, AfterValidator(existing_path)]], one_or_many()] = (
        Field(default=[])
    )
    """More paths that bots may read."""
    languages: LanguagesSection = Field(default={})
    """Another interpreter, compiler or image, by language."""
    packages: Packages = Packages()
    """What every bot may use, by language. The referee installs it from the registries."""
    fetch_dependencies: Flag = False
    """Whether to install what a submission lists, as in requirements.txt. Default: false."""
    limits: BotLimits = BotLimits()
    """Time, memory, processes and disk for each bot."""
    docker: DockerOptions = DockerOptions()
    """What Docker builds may do."""
    arena: ArenaOptions = ArenaOptions()
    """The deadline and the limits on uploads, for `referee serve`."""
    roster: Text | None = None
    """The class list: Moodle's worksheet, Canvas's gradebook, or a CSV with a column of names."""
    public_names: Annotated[str, choice(("alias", "real"))] = "alias"
    """How the public knows those whom a course platform or the roster names. Default: alias."""
    disqualify: Annotated[list[Name], one_or_many()] = Field(default=[])
    """Those who do not play, and keep their rows."""
    starter: Text | None = None
    """Your own skeleton. It goes in the handout, and its code does not make a copy."""
    grading: GradingSection | None = None
    """The points that `referee grades` gives."""
    bots: Annotated[list[Entry], one_or_many()] = Field(default=[])
    """The field. A tournament needs at least three bots."""

    @field_validator("table_sizes")
    @classmethod
    def _some_size(cls, sizes: list[int]) -> list[int]:
        if not sizes:
            raise ValueError("expected at least one of 3, 4 and 5.")
        return sorted(set(sizes))

    @classmethod
    def explain_unknown(cls, key: str) -> str:
        for name, section in _SECTIONS.items():
            if key in section.model_fields:
                return f"unknown key here. Did you mean to indent it under `{name}`?"
        return super().explain_unknown(key)
