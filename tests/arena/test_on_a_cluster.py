import pytest

from tests.match.workers.test_cluster import scheduler, start_workers  # noqa: F401
from tests.support.arena import BLUFFER, Arena
from tests.support.cli import referee

pytestmark = pytest.mark.slow


def test_a_cluster_plays_the_ladder_and_both_stages_of_a_final(tmp_path, scheduler, start_workers):  # noqa: F811
    start_workers({})
    house, settings = (
        ["honest", "sceptic"],
        {"baseline": "honest", "finals": {"top": 2, "rounds": 1}},
    )
    with Arena(tmp_path, house, "--scheduler", scheduler[0], **settings) as arena:
        arena.upload(*arena.invite("ann"), BLUFFER)
        assert arena.settled("ann", *house)["matches"] == 2
        arena.post("/organiser/close", *arena.invite("--organiser"))
        final = arena.over()
    assert final["matches"] == 4
    assert [bot["rating"] for bot in final["bots"] if bot["name"] == "honest"] == [1500]
    assert list((tmp_path / "machine0").rglob("bot.py"))
    referee("verify", arena.out)
