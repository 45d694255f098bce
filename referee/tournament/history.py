"""What earlier runs in a results folder mean for the next one."""

from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from referee.bots.bot import Bot, Excluded, Program
from referee.bots.entries.played import Played
from referee.results.earlier import continuing
from referee.results.people import Course
from referee.results.plan import Conditions, Kept, Pace, Plan
from referee.results.store.reader import Store


class History:
    def __init__(self, store: Store | None = None) -> None:
        self._store = store
        self.folder = store.folder if store else None
        self._outlines: list[Plan] = []  # newest first, and without their many matches
        newest = None
        for newest in store.plans() if store else ():
            self._outlines.insert(0, replace(newest, matches=[], closed=None))
        self.latest = newest and newest.as_closed  # without amendments, on which no plan builds
        self.runs = len(self._outlines)
        self.played = store.played() if store else set()
        # The latest run's whole plan, if the folder is closed.
        self.standing = newest if newest and newest.is_closed(self.played) else None

    def course(self) -> Course:
        return self._store.course() if self._store else Course()

    def names(self) -> set[str]:
        """Of every entry of every run."""
        return {each.name for plan in self._outlines for each in plan.bots + plan.excluded}

    @property
    def is_finished(self) -> bool:
        """The latest run, if there is one."""
        if (plan := self.latest) is None:
            return True
        return not plan.awaits_more and all(match.name in self.played for match in plan.matches)

    def is_carrying_out(self, order: Callable[[Plan], object]) -> bool:
        """Whether the latest run changed this part of the plan, and is unfinished.

        Then the command that ordered the change resumes that run, rather than ordering another.
        """
        if (plan := self.latest) is None:
            return False
        before = self._outlines[1] if self.runs > 1 else replace(plan, redone={})
        return order(before) != order(plan) and not self.is_finished

    def continuing(self, conditions: Conditions) -> Conditions:
        """These conditions, such that matches are named as earlier ones under them were."""
        return continuing(conditions, self._under(conditions))

    def _under(self, conditions: Conditions) -> Iterator[Plan]:
        return (plan for plan in self._outlines if plan.conditions.of_play == conditions.of_play)

    def programs(self, name: str) -> Iterator[Program]:
        """That have played under this name, newest first."""
        return (bot.program for plan in self._outlines for bot in plan.bots if bot.name == name)

    def played_as(self, name: str) -> Played | None:
        return Played(list(self.programs(name)), self._store.source) if self._store else None

    def as_it_played(self, bot: Bot) -> Bot:
        """With the files that last played under its name, origin and commands, if any did."""
        for earlier in (each for plan in self._outlines for each in plan.bots):
            if (earlier.name, earlier.origin) == (bot.name, bot.origin):
                old = earlier.program
                for program in (bot.program, *bot.fallbacks):
                    same_commands = (program.build, program.run) == (old.build, old.run)
                    if same_commands and program.source != old.source:
                        kept = replace(program, source=old.source)
                        return replace(bot, program=kept, fallbacks=())
                break
        return bot

    def last_working(self, left: Excluded) -> tuple[Bot, Kept] | None:
        """The version that last played under this name."""
        for age, plan in enumerate(self._outlines):
            for bot in plan.bots:
                if bot.name == left.name:
                    run = plan.kept[bot.name].run if bot.name in plan.kept else self.runs - age
                    return replace(bot, owner=left.owner, warnings=()), Kept(left, run)
        return None

    def pace(self, conditions: Conditions, bot: Bot) -> Pace | None:
        """If it has qualified before. A second trial could only unsettle the field."""
        for plan in self._under(conditions):
            if bot.name in plan.paces:
                earlier = next(other for other in plan.bots if other.name == bot.name)
                if earlier.program.identity == bot.program.identity:
                    return plan.paces[bot.name]
        return None

    def hung(self, conditions: Conditions, bot: Bot) -> Excluded | None:
        """If its last trial was spent waiting for it to start."""
        plan = next(self._under(conditions), None)
        failed = [*plan.excluded, *(kept.refused for kept in plan.kept.values())] if plan else []
        hung = (left for left in failed if left.hung == bot.program)
        return next((left for left in hung if left.name == bot.name), None)

    def plans_under(self, conditions: Conditions) -> Iterator[Plan]:
        """Whole, and oldest first."""
        plans = self._store.plans() if self._store else ()
        unamended = (
            plan for plan in plans if not plan.closed
        )  # an earlier run has its closed plan
        return (plan for plan in unamended if plan.conditions.of_play == conditions.of_play)

    def redone_with(self, names: Iterable[str]) -> dict[str, int]:
        """The count of redos by bot, after ordering one more for each of `names`."""
        redone = dict(self.latest.redone) if self.latest else {}
        for name in names:
            if not self.is_carrying_out(lambda plan: plan.redone.get(name)):  # noqa: B023
                redone[name] = redone.get(name, 0) + 1
        return dict(sorted(redone.items()))
