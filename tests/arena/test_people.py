"""A class in an arena: private names, and a row for everyone."""

import csv

from tests.support.arena import HONEST, Arena, invite
from tests.support.cli import referee

CLASS = ["Ann Aalto", "Bo Berg", "Cy Castro", "Dee Dahl", "Eve Eng"]


def test_everyone_has_a_row_and_only_the_organiser_their_names(tmp_path):
    (roster := tmp_path / "class.csv").write_text("\n".join(["name", *CLASS]))
    (early := tmp_path / "early.csv").write_text("\n".join(["name", *CLASS[:4]]))
    invited = invite(tmp_path / "out", "--roster", early)
    ann, bo, cy, _ = (invited[name]["token"] for name in CLASS[:4])
    organiser = invite(tmp_path / "out", "--organiser")["organiser"]["token"]
    alias = invited["Ann Aalto"]["alias"]
    settings = {"roster": roster, "grading": {"ratings": {1000: 50, 2000: 100}, "excluded": 5}}
    with Arena(tmp_path, ["honest", "bluffer"], **settings) as arena:
        for token, bot in ((ann, HONEST), (bo, "def broken(:"), (cy, HONEST)):
            arena.upload(token, bot)
        arena.post("/organiser/disqualify", organiser, params={"name": "Cy Castro"})
        arena.settled(alias, "honest", "bluffer")
        arena.post("/organiser/close", organiser)
        arena.over()
        for path in ("/api/leaderboard", "/api/status", "/data/contest.js", "/data/boards/all.js"):
            assert not [name for name in CLASS if name in arena.get(path).text]
        assert "Ann Aalto" in arena.get("/organiser", organiser).text

    printed = referee("leaderboard", arena.out, "--with-excluded", "--format", "csv").stdout
    rows = {row["name"]: row for row in csv.DictReader(printed.splitlines())}
    assert (rows["Ann Aalto"]["alias"], rows["Ann Aalto"]["reason"]) == (alias, "")
    reasons = ["rejected", "disqualified", "nothing was sent", "nothing was sent"]
    assert all(
        words in rows[name]["reason"] for name, words in zip(CLASS[1:], reasons, strict=True)
    )
    assert list(invite(arena.out, "--roster", roster)) == ["Eve Eng"]


def test_real_names_may_be_chosen_after_the_invitations(tmp_path):
    (roster := tmp_path / "class.csv").write_text("name\nAnn Aalto\n")
    token = invite(tmp_path / "out", "--roster", roster)["Ann Aalto"]["token"]
    with Arena(tmp_path, [], public_names="real") as arena:
        assert "Ann Aalto" in arena.get("/me", token).text
        arena.board(lambda board: [each["name"] for each in board["excluded"]] == ["Ann Aalto"])
