"""The arena through kills, orders and its deadline."""

import os
import signal
from datetime import UTC, datetime, timedelta

import pytest

from referee.match.workers.executor import ATTEMPTS
from referee.sandbox import procfs
from tests.support.arena import BLUFFER, HONEST, Arena
from tests.support.cli import ROOT, referee, wait_until, write_config

pytestmark = pytest.mark.slow

HOUSE = ["sceptic", "honest"]


def children(arena, module):
    pids = procfs.running(f"referee.{module}")
    return [pid for pid in pids if (stat := procfs.stat(pid)) and stat.parent == arena.process.pid]


def kill_and_restart(arena):
    orphans = children(arena, "")
    arena.stop(signal.SIGKILL)
    assert orphans
    wait_until(lambda: not set(orphans) & set(procfs.running("referee.")))
    arena.start()


def test_a_kill_in_any_phase_loses_nothing(tmp_path):
    with Arena(tmp_path, HOUSE, "--workers", 1, rounds=12) as arena:
        (ann,), promised = arena.invite("ann"), arena.status()["final_seed_hash"]
        (organiser,) = arena.invite("--organiser")
        sent = arena.send(ann, BLUFFER).json()
        wait_until(lambda: arena.get("/api/submissions", ann).json()[0]["status"] != "queued")
        kill_and_restart(arena)
        assert arena.verdict(ann, sent["id"])["status"] == "accepted"

        ladder = arena.board(lambda board: board["matches"])
        kill_and_restart(arena)
        assert arena.settled("ann", *HOUSE)["seed_hash"] == ladder["seed_hash"] != promised
        os.kill(*children(arena, "arena.web.app"), signal.SIGKILL)
        wait_until(lambda: "started again" in arena.log.read_text())

        late = arena.send(ann, HONEST).json()  # in time, but not checked yet
        assert arena.post("/organiser/close", organiser).is_success
        assert arena.send(ann, HONEST).status_code == 403
        assert arena.post(f"/api/submissions/{sent['id']}/play", ann).status_code == 403
        kill_and_restart(arena)
        assert arena.verdict(ann, late["id"])["status"] == "accepted"

        arena.board(lambda board: board["seed_hash"] == promised and board["matches"])
        kill_and_restart(arena)
        final = arena.over()
        assert (final["seed_hash"], final["matches"]) == (promised, 24)
        kill_and_restart(arena)
        assert arena.over() == final == arena.printed_board()
    assert "upload:2" in referee("leaderboard", arena.out, "--format", "csv").stdout
    for run in (1, 2):
        referee("verify", arena.out, "--run", run)
    referee("verify", arena.out, "--run", 3, status=2)


def test_the_ladder_follows_versions_and_orders(tmp_path):
    with Arena(tmp_path, HOUSE) as arena:
        ann, bob = arena.invite("ann", "bob")
        (organiser,) = arena.invite("--organiser")
        first = arena.upload(ann, BLUFFER)
        before = arena.settled("ann", *HOUSE)
        assert arena.status()["provisional"] == []

        arena.post("/organiser/pause", organiser)
        arena.upload(ann, HONEST)
        arena.board(lambda board: board["matches"] == 0)
        assert "ann" in arena.status()["provisional"]
        arena.post(f"/api/submissions/{first['id']}/play", ann)
        assert arena.board(lambda board: board["matches"]) == before  # with nothing played again

        environment = os.environ | {"REFEREE_TOKEN": bob}
        (tmp_path / "broken.py").write_text("print('hello')")
        submit = ("submit", "--to", arena.url)
        assert "accepted" in referee(*submit, ROOT / "sample_bots/shark", env=environment).stdout
        assert "FAIL" in referee(*submit, tmp_path / "broken.py", env=environment, status=1).stdout
        wrong = referee(*submit, "sample:honest", env=os.environ | {"REFEREE_TOKEN": "x"}, status=1)
        assert "not known" in wrong.stderr
        arena.post("/organiser/resume", organiser)
        arena.settled("ann", "bob", *HOUSE)

        arena.post("/organiser/disqualify?name=ann", organiser)
        arena.settled("bob", *HOUSE)
        assert arena.send(ann, HONEST).status_code == 403
        arena.post("/organiser/close", organiser)
        final = arena.over()
        assert {bot["name"] for bot in final["bots"]} == {"bob", *HOUSE}

        # The result stands, as a tournament's does.
        arena.post("/organiser/disqualify?name=bob", organiser)
        amended = arena.board(lambda board: len(board["bots"]) == 2)
        assert amended["matches"] == final["matches"]
        assert [bot["rank"] for bot in amended["bots"]] in ([1, 2], [1, 1])
        arena.post("/organiser/disqualify?name=bob&undo=true", organiser)
        assert arena.board(lambda board: len(board["bots"]) == 3) == final
        arena.post("/organiser/disqualify?name=ann&undo=true", organiser)
        wait_until(lambda: "ann can enter only by appeal" in arena.log.read_text())

        arena.stop()
        appeal = write_config(
            tmp_path / "appeal", [{"path": ROOT / "sample_bots/bluffer", "name": "ann"}]
        )
        referee("tournament", appeal, "--out", arena.out, "--appeal", "ann")
        arena.start()
        heard = arena.board(lambda board: len(board["bots"]) == 4)
        others = [bot for bot in heard["bots"] if bot["name"] != "ann"]
        assert [bot["rating"] for bot in others] == [bot["rating"] for bot in final["bots"]]
        assert arena.over() == heard and arena.get("/me", ann).is_success
    referee("verify", arena.out)


def test_the_deadline_ends_the_ladder_and_starts_the_final(tmp_path):
    closes = datetime.now(UTC) + timedelta(seconds=10)
    settings = {"closes": closes.isoformat(), "final_rounds": 1}
    with Arena(tmp_path, [*HOUSE, "random"], rounds=10_000, arena=settings) as arena:
        (ann,) = arena.invite("ann")
        final = arena.over()
        assert datetime.now(UTC) > closes == datetime.fromisoformat(arena.status()["closes"])
        assert (final["matches"], final["seed_hash"]) == (2, arena.status()["final_seed_hash"])
        assert arena.send(ann, HONEST).status_code == 403

        assert arena.stop() == 130
        arena.configure([*HOUSE, "random"], arena={"closes": "2999-01-01 12:00", "final_rounds": 1})
        assert "closed for good" in arena.refusal()


def test_an_upload_whose_check_keeps_dying_gets_a_verdict(tmp_path):
    with Arena(tmp_path, [], arena={"uploads_per_day": 1}) as arena:
        (ann,) = arena.invite("ann")
        assert arena.board()["bots"] == []
        sent, killed = arena.send(ann, "import time; time.sleep(100)").json(), set()
        while len(killed) < ATTEMPTS:
            (checker,) = wait_until(lambda: set(children(arena, "match.workers.worker")) - killed)
            os.kill(checker, signal.SIGKILL)
            killed.add(checker)
        assert "says nothing about your bot" in arena.verdict(ann, sent["id"])["reason"]
        assert arena.upload(ann, HONEST)["status"] == "accepted"


def test_a_ladder_leaves_its_seed_once_that_is_revealed(tmp_path):
    with Arena(tmp_path, [*HOUSE, "random"], seed=None) as arena:
        first = arena.settled(*HOUSE, "random")["seed_hash"]
        referee("verify", arena.out, "--reveal-seed")
        arena.board(lambda board: board["seed_hash"] != first and board["complete"])
