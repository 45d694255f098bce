"""What an entrant's versions hold on the disk, here and on a cluster's machines."""

import io
import signal
import zipfile

import pytest

from tests.match.workers.test_cluster import scheduler, start_workers  # noqa: F401
from tests.support.arena import HONEST, Arena
from tests.support.cli import wait_until

pytestmark = pytest.mark.slow

HOUSE = ["honest", "sceptic"]


def version(name, code=HONEST):
    """Its build leaves a file that is named after it, and says when it was made."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("bot.py", code)
        archive.writestr("bot.yaml", f"build: date +%N >{name}.mark\nrun: python3 bot.py\n")
    return packed.getvalue(), "bot.zip"


@pytest.mark.parametrize("on_a_cluster", [False, True])
def test_only_builds_that_play_are_kept(tmp_path, monkeypatch, request, on_a_cluster):
    monkeypatch.setenv("REFEREE_CACHE", str(tmp_path / "cache"))
    flags = ["--workers", "2"]
    if on_a_cluster:
        flags = ["--scheduler", request.getfixturevalue("scheduler")[0]]
        request.getfixturevalue("start_workers")({})

    def held():
        try:
            return {path.stem: path.read_text() for path in tmp_path.rglob("*.mark")}
        except FileNotFoundError:  # it is being removed
            return held()

    with Arena(tmp_path, HOUSE, *flags, games_per_match=3) as arena:
        (ann,) = arena.invite("ann")
        first = arena.upload(ann, *version("v1"))
        built = held()
        assert list(built) == ["v1"]
        arena.settled("ann", *HOUSE)
        assert arena.upload(ann, *version("v2", "exit()"))["status"] == "rejected"
        assert held() == built

        assert arena.upload(ann, *version("v3"))["status"] == "accepted"
        wait_until(lambda: list(held()) == ["v3"])
        arena.settled("ann", *HOUSE)
        built = held()

        asked = {"against": HOUSE, "submission": first["id"]}
        practice = f"/api/practice/{arena.post('/api/practice', ann, json=asked).json()['id']}"
        wait_until(lambda: arena.get(practice, ann).json()["status"] == "played")
        assert arena.get(practice, ann).json()["scores"]
        assert held().keys() == {"v1", "v3"} and held()["v3"] == built["v3"]

        arena.upload(ann, *version("v4"))
        wait_until(lambda: list(held()) == ["v4"])
        assert arena.post(f"/api/submissions/{first['id']}/play", ann).is_success
        arena.post("/organiser/close", *arena.invite("--organiser"))
        (bot,) = (bot for bot in arena.over()["bots"] if bot["name"] == "ann")
        assert bot["games"] and not bot["faults"] and "v1" in held()
    assert "done again" not in arena.log.read_text()


def test_files_have_a_limit_in_all_and_one_that_a_kill_cut_short_is_swept(tmp_path):
    settings = {"upload_size": "1kB", "uploads_per_day": 1000}
    with Arena(tmp_path, [], arena=settings) as arena:
        ann, bo = arena.invite("ann", "bo")
        sent = [arena.send(ann, "#" * 1024, "notes.txt") for _ in range(101)]
        assert [each.status_code for each in sent] == [201] * 100 + [413]
        assert "in all" in sent[-1].json()["detail"]
        assert arena.send(bo, "#", "notes.txt").status_code == 201
        arena.stop(signal.SIGKILL)

        whole = set((uploads := arena.out / "arena/uploads").glob("*/*"))
        (uploads / ("0" * 16)).mkdir()
        (uploads / ("0" * 16) / "bot.zip").write_text("half")
        arena.start()
        page = arena.get("/handout/README.md").text
        assert f"referee submit my-bot --to {arena.url}" in page
        assert set(uploads.glob("*/*")) == whole and len(whole) == 101
