"""The executor and a schedule take turns."""

from msgspec.structs import replace

from referee.match.spec import MatchSpec
from referee.match.workers.jobs import Build
from referee.match.workers.schedules import Schedule
from referee.tournament.contest import Machines
from tests.support.contest import contest
from tests.support.table import PATIENT, spec


class BuildThenPlay(Schedule):
    """Has nothing at first, then a build, then one match for each result that it has seen."""

    def __init__(self, bot):
        self.bot, self.asked, self.given, self.seen = bot, 0, 0, []

    @property
    def exhausted(self):
        return self.given == 4

    def next_job(self):
        self.asked += 1
        if self.asked < 3 or self.given > len(self.seen):
            return None
        self.given += 1
        if not self.seen:
            return Build(self.bot, PATIENT)
        return replace(spec(self.bot), name=f"after {len(self.seen)}")

    def finished(self, job, answer):
        self.seen.append(type(job))


def test_a_schedule_can_wait_mix_builds_with_matches_and_see_each_result_first():
    cup = contest(machines=Machines(workers=2))
    schedule = BuildThenPlay(cup.read("sample:honest"))
    with cup.start("seed") as runner:
        played = [result.name for _, result in runner.play(schedule)]
    assert schedule.seen == [Build, MatchSpec, MatchSpec, MatchSpec]
    assert played == ["after 1", "after 2", "after 3"]
