"""Each person's points, as a sum whose every term has its reason."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from referee.bots.bot import Bot, Excluded
from referee.bots.entries import roster as rosters
from referee.bots.entries.entry import SAMPLE_PREFIX
from referee.bots.entries.platforms import Label, label_of_origin
from referee.errors import UsageError
from referee.failures import Code
from referee.report.leaderboard.board import Leaderboard, Row
from referee.results.people import Grading, Person
from referee.results.results import Results
from referee.text import listing
from referee.tournament.config.settings import load_config
from referee.tournament.people.class_list import ClassList
from referee.tournament.people.enrolment import is_late

_VERDICTS = {
    "better": "better than {}",
    "undecided": "too close to {} to call",
    "worse": "worse than {}",
}

_Term = tuple[float, str]


@dataclass(frozen=True)
class Grade:
    person: Person
    entry: str  # the key of their bot, or their group's
    row: rosters.Row | None
    sender: Label | None  # of their latest upload, if a platform named it
    terms: list[_Term]  # none for someone who gets no points

    @property
    def points(self) -> float | None:
        return round(sum(points for points, _ in self.terms), 2) if self.terms else None

    @property
    def explained(self) -> str:
        """`90 = 100 (better than counter) - 10 (late)`."""
        if not self.terms:
            return "none, since no bot of theirs has played"
        (first, why), *rest = self.terms
        added = "".join(f" {'+-'[more < 0]} {abs(more):g} ({reason})" for more, reason in rest)
        return f"{self.points:g} = " * bool(rest) + f"{first:g} ({why}){added}"


class Grades:
    """By the config as it is now, so that a change needs no run, or else as it last was."""

    def __init__(self, results: Results) -> None:
        self._plan, self._results, course = results.stored_plan, results, results.course
        self.config = Path(course.config) if Path(course.config).is_file() else None
        self.grading, self.roster = course.grading, None
        if self.config:
            config = load_config(self.config, need_bots=False, need_roster=True)
            self.grading, self.roster = config.grading, config.roster
        if (
            course.roster
            and not self.roster
            and (not self.config or self._plan.kind != "tournament")
        ):
            self.roster = rosters.parse_roster(course.roster, course.name_column)

    @cached_property
    def _entries(self) -> dict[str, Bot | Excluded]:
        """All that are somebody's, by key."""
        plan, course = self._plan, self._results.course
        people = {person.key for person in course.people}
        return {
            each.name: each
            for each in plan.bots + plan.excluded
            if not each.origin.startswith(SAMPLE_PREFIX)
            and each.name not in course.house
            and (each.name != plan.format.baseline or each.name in people)
        }

    @cached_property
    def _everyone(self) -> ClassList:
        course = self._results.course
        known = {p.key: p for p in course.people if p.key not in course.house}
        everyone = ClassList(({key: Person(key, key) for key in self._entries} | known).values())
        if self.roster:
            everyone.add_roster(self.roster.rows)
        return everyone

    def warnings(self) -> Iterator[str]:
        if not self._results.complete:
            yield "This run is unfinished, so the points may change."
        if strangers := self._not_listed():
            yield f"Not on the roster, and so given no points: {listing(strangers)}."

    def _not_listed(self) -> list[str]:
        """Those who sent something, and whom the roster lacks."""
        people, rows = self._everyone.people, self._everyone.rows
        listed = {people[at].group or people[at].key for at in rows}
        sent = {key for key, entry in self._entries.items() if not _sent_nothing(entry)} - listed
        return sorted(person.full_name for person in people if self.roster and person.key in sent)

    def all(self) -> list[Grade]:
        """In the roster's order, or by name. Raises UsageError."""
        if self.grading is None:
            again = "" if self.config else ", and run the tournament again, which plays nothing"
            raise UsageError(
                f"No points are set. Add a line like this to {self.config or 'the config'}{again}:"
                "\n  grading: {better: 100, undecided: 80, worse: 60}"
            )
        if self.grading.against_baseline and self._plan.baseline is None:
            raise UsageError("This run has no `baseline`. Play with one, or grade by `ratings`.")
        changed = self.roster and self.roster.text != self._results.course.roster
        if changed and (strangers := self._not_listed()):
            raise UsageError(
                f"The roster has changed since the last run, and lacks {listing(strangers[:5])}. "
                "Run the tournament again, which finds out whose work is whose."
            )
        people = self._everyone.people
        if self.roster:
            return [self._grade(people[at], row) for at, row in self._everyone.rows.items()]
        groups = {person.group for person in people}
        graded = (p for p in people if (p.group or p.key) in self._entries and p.key not in groups)
        return [self._grade(p, None) for p in sorted(graded, key=lambda p: p.full_name)]

    def _grade(self, person: Person, row: rosters.Row | None) -> Grade:
        assert self.grading
        entry = self._entries.get(key := person.group or person.key)
        latest = self._plan.kept[key].refused if key in self._plan.kept else entry
        sender = label_of_origin(latest.origin) if latest else None
        if entry is None or _sent_nothing(entry):
            missing = self.grading.missing
            terms = [] if missing is None else [(missing, "nothing was sent")]
        else:
            terms = list(self._earned(entry, self.grading))
            if terms and self.grading.late and (entry.late or is_late(row, sender)):
                terms.append((self.grading.late, "late"))
        return Grade(person, key, row, sender, self._within_limits(terms))

    def _earned(self, entry: Bot | Excluded, grading: Grading) -> Iterator[_Term]:
        if isinstance(entry, Excluded):
            out = entry.failure.has(Code.DISQUALIFIED)
            yield grading.excluded, "disqualified" if out else "left out"
            return
        if not (row := self._ranked.get(entry.name)):
            return
        if grading.ratings:
            rating = round(row.rating)  # as the leaderboard has it
            points = np.interp(rating, *np.transpose(grading.ratings))
            yield round(float(points), 2), f"a rating of {rating}"
        else:
            verdict = row.vs_baseline or "undecided"
            baseline = self._results.course.names(public=True).get(key := self._baseline, key)
            yield grading.against_baseline[verdict], _VERDICTS[verdict].format(baseline)
        place = 1 + sum(rank < row.rank for rank in self._ranks)
        if place <= len(grading.top):
            yield grading.top[place - 1], f"place {place}"

    @property
    def _baseline(self) -> str:
        return self._plan.format.baseline or ""

    @cached_property
    def _board(self) -> Leaderboard:
        return Leaderboard.read(Results(self._results.store.showing({}), self._results.run))

    @cached_property
    def _ranks(self) -> list[int]:
        """Of those who are graded, as they were before any appeal, which takes nobody's place."""
        graded = {row.bot for row in self._ranked.values()}
        rows = (self._board.before_appeals or self._board.standings).rows
        return [row.rank for row in rows if row.games and row.bot in graded]

    @cached_property
    def _ranked(self) -> Mapping[str, Row]:
        """Of those who are graded, so that a sample takes nobody's place."""
        people, listed = self._everyone.people, self._everyone.rows
        keys = {people[at].group or people[at].key for at in listed} or self._entries
        return {row.name: row for row in self._board.rows if row.games and row.name in keys}

    def _within_limits(self, terms: list[_Term]) -> list[_Term]:
        """Moodle drops, without a word, a grade that is negative or over the maximum."""
        total, most = sum(points for points, _ in terms), self.roster and self.roster.maximum
        if total < 0:
            return [*terms, (round(-total, 2), "never below 0")]
        if most and total > most:
            return [*terms, (round(most - total, 2), f"Moodle takes at most {most:g}")]
        return terms


def _sent_nothing(entry: Bot | Excluded) -> bool:
    return isinstance(entry, Excluded) and entry.failure.has(Code.SENT_NOTHING)
