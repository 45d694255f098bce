"""One bot with each combination of the arguments that `--param` lists."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations, product
from math import prod
from typing import Literal

from msgspec.structs import replace

from referee.authoring.compare.shared_deals import Side
from referee.bots.bot import Bot
from referee.errors import UsageError
from referee.text import one_line, shorten

MAX_VARIANTS = 256

Params = dict[str, list[str]]  # the values of each, by name

_PARAM = re.compile(r"\s*-*(\w[\w.-]*)\s*=(.*)", re.DOTALL)


@dataclass(eq=False)
class Variant(Side):
    values: dict[str, str] = field(default_factory=dict)
    moves: list[int] = field(default_factory=list)  # a hash of all those of each match
    dropped: Literal["behind", "same", "faults"] | None = None

    @classmethod
    def of(cls, bot: Bot, values: dict[str, str]) -> "Variant":
        arguments = tuple(word for name, value in values.items() for word in (f"--{name}", value))
        label = one_line(shlex.join(arguments)) or "no arguments"
        return cls(label, replace(bot, name=label, arguments=arguments), values=values)

    @property
    def never_works(self) -> bool:
        return 0 < self.games == self.faults.total()

    def plays_like(self, other: "Variant") -> bool:
        """In all the rounds that both have played."""
        both = min(len(self.moves), len(other.moves))
        return both > 0 and self.moves[:both] == other.moves[:both]

    def leads(self, other: "Variant") -> list[float]:
        """How much more it scored in each round that both have played."""
        return [own - theirs for own, theirs in zip(self.scores, other.scores, strict=False)]


def read_params(written: Sequence[str]) -> Params:
    params: Params = {}
    for text in written:
        shown = f"--param '{shorten(one_line(text), 60)}'"
        if not (found := _PARAM.fullmatch(text)):
            raise UsageError(f"{shown}: expected a name and its values, as in bluff=0.1,0.2,0.4.")
        name, values = found[1], [value.strip() for value in found[2].split(",")]
        if name in params:
            raise UsageError(f"{shown}: {name} is given twice. List all its values in one --param.")
        if not all(values):
            raise UsageError(f"{shown}: a value is empty.")
        for value, times in Counter(values).items():
            if times > 1:
                raise UsageError(f"{shown}: the value '{one_line(value)}' is given twice.")
        params[name] = values
    if (variants := prod(map(len, params.values()))) > MAX_VARIANTS:
        raise UsageError(
            f"--param: that makes {variants:,} combinations, and the limit is {MAX_VARIANTS}. "
            "Give fewer values, or tune a few parameters at a time."
        )
    return params


def variants_of(bot: Bot, params: Params) -> list[Variant]:
    chosen = product(*params.values())
    return [Variant.of(bot, dict(zip(params, values, strict=True))) for values in chosen]


def without_effect(variants: Sequence[Variant]) -> list[str]:
    """The parameters whose value, all else being equal, never changed a move."""
    idle = []
    for name in variants[0].values:
        alike: defaultdict[object, list[Variant]] = defaultdict(list)
        for variant in variants:
            if not variant.never_works:
                alike[tuple((variant.values | {name: ""}).values())].append(variant)
        pairs = [pair for group in alike.values() for pair in combinations(group, 2)]
        if pairs and all(one.plays_like(other) for one, other in pairs):
            idle.append(name)
    return idle
