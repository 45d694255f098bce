"""The config's `grading`: from results to points."""

import re
from typing import Annotated, Self

from pydantic import Field, model_validator

from referee.parsing.section import Section
from referee.parsing.values import describe, one_or_many, scalar
from referee.results.people import Grading

_NUMBER = r"^[-+−]?[0-9]{1,6}(\.[0-9]{1,2})?$"
_VERDICTS = ("better", "undecided", "worse")


def _read_number(written: str) -> float:
    if not re.match(_NUMBER, written.strip()):
        raise ValueError(f"expected a number such as 80 or -7.5, not {describe(written)}.")
    return float(written.replace("−", "-"))


_SCHEMA = {"type": ["number", "string"], "pattern": _NUMBER}
Number = Annotated[float, scalar(_read_number, "a number", _SCHEMA)]


class GradingSection(Section):
    """The points that `referee grades` gives."""

    better: Number | None = None
    """For a bot that is surely better than the baseline."""
    undecided: Number | None = None
    """For one that is too close to the baseline to call."""
    worse: Number | None = None
    """For one that is surely worse."""
    ratings: dict[Number, Number] | None = None
    """In place of those three: points by rating, on a straight line, as {1300: 50, 1700: 100}."""
    excluded: Number = 0
    """For an entry that is left out, rejected or disqualified. Default: 0."""
    missing: Number | None = None
    """For someone who sent nothing. Default: no points at all."""
    late: Number = 0
    """Added for late work, as -10. Default: 0."""
    top: Annotated[list[Number], one_or_many()] = Field(default=[])
    """Added for the first place, the second, and so on."""

    @model_validator(mode="after")
    def _has_one_scale(self) -> Self:
        given = [getattr(self, verdict) is not None for verdict in _VERDICTS]
        if not all(given) if self.ratings is None else any(given):
            raise ValueError("expected either `better`, `undecided` and `worse`, or `ratings`.")
        if self.ratings is not None and len(self.ratings) < 2:
            raise ValueError("expected two or more `ratings`, as in {1300: 50, 1700: 100}.")
        if self.late > 0:
            raise ValueError(f"`late` is added, so a penalty is negative: write -{self.late:g}.")
        return self

    def resolve(self) -> Grading:
        verdicts = {} if self.ratings else {each: getattr(self, each) for each in _VERDICTS}
        ratings = sorted((self.ratings or {}).items())
        return Grading(verdicts, ratings, self.excluded, self.missing, self.late, tuple(self.top))
