"""What earlier runs in a results folder mean for the next one."""

from collections.abc import Iterator, Sequence

from referee.records.plan import Conditions, Format, Pace, Plan
from referee.records.specs import Bot
from referee.store.reader import Store


class History:
    def __init__(self, store: Store | None) -> None:
        self._store = store
        self.runs = store.runs() if store else 0
        self.latest = store.plan(self.runs) if store and self.runs else None
        self.played = store.played() if store else set()

    def _plans_under(self, conditions: Conditions) -> Iterator[Plan]:
        """Newest first, and one at a time, since plans can be large."""
        for run in range(self.runs, 0, -1):
            assert self._store and self.latest
            plan = self.latest if run == self.runs else self._store.plan(run)
            if plan.conditions == conditions:
                yield plan

    def paces(self, conditions: Conditions, bots: Sequence[Bot]) -> dict[str, Pace]:
        """Of those that have qualified before. A second trial could only unsettle the field."""
        programs = {bot.name: bot.program for bot in bots}
        paces: dict[str, Pace] = {}
        for plan in self._plans_under(conditions):
            for bot in plan.bots:
                if bot.name in plan.paces and programs.get(bot.name) == bot.program:
                    paces.setdefault(bot.name, plan.paces[bot.name])
        return paces

    def same_schedule(
        self, conditions: Conditions, format: Format, bots: Sequence[Bot]
    ) -> Plan | None:
        """An earlier plan whose seatings serve as they are."""
        entrants = [(bot.name, bot.owner) for bot in bots]
        for plan in self._plans_under(conditions):
            if plan.format == format and [(b.name, b.owner) for b in plan.bots] == entrants:
                return plan
        return None

    def played_sets(self, conditions: Conditions) -> set[tuple[int, frozenset[str]]]:
        return {
            (match.round, frozenset(plan.names(match)))
            for plan in self._plans_under(conditions)
            for match in plan.matches
            if match.name in self.played
        }

    def redone_with(self, names: Sequence[str]) -> dict[str, int]:
        """The count of replays by bot, after ordering one more for each of `names`.

        The same command that began a replay resumes it, rather than ordering another.
        """
        redone = dict(self.latest.redone) if self.latest else {}
        for name in set(names):
            if not self._is_redoing(name):
                redone[name] = redone.get(name, 0) + 1
        return dict(sorted(redone.items()))

    def _is_redoing(self, name: str) -> bool:
        plan = self.latest
        if plan is None or name not in plan.redone:
            return False
        assert self._store
        before = self._store.plan(self.runs - 1).redone if self.runs > 1 else {}
        unplayed = (match for match in plan.matches if match.name not in self.played)
        return before.get(name) != plan.redone[name] and any(
            name in plan.names(match) for match in unplayed
        )
