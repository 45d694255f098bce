"""Who gets the workers: nobody waits for a slow bot, and practice has at most half."""

from types import SimpleNamespace

import pytest

from referee.arena import practice_jobs
from referee.arena.practice import Practices
from referee.arena.practice_jobs import PracticeJobs
from referee.arena.refusal import Refused
from referee.bots.bot import Bot, Program
from referee.match.workers.jobs import Done
from tests.match.workers.test_cluster import scheduler, start_workers  # noqa: F401
from tests.support.arena import BLUFFER, HONEST, SLOW, Arena, register_with, send_to
from tests.support.cli import referee, wait_until
from tests.support.contest import contest

FIELD = [Bot(name, Program()) for name in "xy"]


def practice_on(workers, folder, *askers):
    register, uploads = register_with(folder, *set(askers))
    for name in askers:
        Practices(register).add(send_to(uploads, name), ["x", "y"], per_day=9)
    jobs, setup = PracticeJobs(register, None), contest().settle("seed", "none")
    jobs.begin_on(SimpleNamespace(executor=SimpleNamespace(workers=workers), setup=setup))
    return jobs


def test_practice_takes_half_of_the_workers_and_entrants_take_turns(tmp_path):
    jobs = practice_on(5, tmp_path, "ann", "ann", "ann", "bob")
    begun = list(iter(lambda: jobs.next_job(FIELD), None))
    assert [job.practice.entrant for job in begun] == ["ann", "bob"]


def test_a_lone_worker_rests_from_practice_as_long_as_it_took(tmp_path, monkeypatch):
    jobs, now = practice_on(1, tmp_path, "ann", "ann"), 100
    monkeypatch.setattr(practice_jobs, "monotonic", lambda: now)
    job, now = jobs.next_job(FIELD), 110
    jobs.finished(job, Done("It cannot be built."))
    now = 119
    assert jobs.next_job(FIELD) is None
    now = 120
    assert jobs.next_job(FIELD)


def test_practice_has_a_daily_limit_to_which_a_failure_does_not_count(tmp_path):
    register, uploads = register_with(tmp_path, "ann")
    practices, upload = Practices(register), send_to(uploads, "ann")
    first = practices.add(upload, ["x", "y"], per_day=1)
    with pytest.raises(Refused, match="1 practice match in 24 hours") as refused:
        practices.add(upload, ["x", "y"], per_day=1)
    assert refused.value.status == 429 and refused.value.retry_after > 23 * 3600
    practices.fail(first, "The machine failed.")
    assert practices.add(upload, ["x", "y"], per_day=1).status == "queued"


@pytest.mark.slow
def test_practice_has_its_own_deals_any_version_and_no_part_in_the_results(tmp_path):
    house = ["honest", "sceptic", "random"]
    with Arena(tmp_path, house, "--workers", 1, arena={"practice_per_day": 3}) as arena:
        (ann,), (organiser,) = arena.invite("ann"), arena.invite("--organiser")
        old = arena.upload(ann, "import sys; print('first', file=sys.stderr)\n" + HONEST)
        arena.upload(ann, BLUFFER)
        arena.post("/organiser/close", organiser)
        final = arena.over()
        games = referee("games", arena.out).stdout

        matches = [arena.practise(ann, *house, submission=old["id"]) for _ in range(2)]
        assert [(match["log"], len(match["scores"])) for match in matches] == [("first\n", 4)] * 2
        pages = (
            arena.get(match["replays"][0], ann).text.replace(match["id"], "") for match in matches
        )
        assert len(set(pages)) == 2
        assert arena.practise(ann, "random", "honest")["log"] == ""
        assert arena.post("/api/practice", ann, json={"against": house}).status_code == 429
        assert arena.over() == final and referee("games", arena.out).stdout == games


@pytest.mark.slow
@pytest.mark.parametrize("where", ["here", "on a cluster"])
def test_a_newcomer_is_rated_while_a_slow_table_holds_the_only_worker(where, tmp_path, request):
    flags = ["--workers", 1]
    if where == "on a cluster":
        request.getfixturevalue("start_workers")({})
        flags = ["--scheduler", request.getfixturevalue("scheduler")[0]]
    with Arena(tmp_path, ["honest", "sceptic"], *flags, games_per_match=30) as arena:
        slow, ann = arena.invite("slow", "ann")
        (organiser,) = arena.invite("--organiser")
        assert arena.upload(slow, SLOW)["status"] == "accepted"
        wait_until(lambda: ">playing<" in arena.get("/organiser", organiser).text)
        arena.upload(ann, BLUFFER)
        games = {bot["name"]: bot["games"] for bot in arena.board(lambda b: b["games"])["bots"]}
        assert games["ann"] and not games["slow"]
