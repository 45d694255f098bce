"""A class in an arena: private names, and a row for everyone."""

import csv

import pytest

from referee.arena.people import People
from referee.arena.register import Register
from tests.support.arena import HONEST, Arena, invite
from tests.support.cli import ROOT, referee, wait_until, write_config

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


def test_someone_who_has_sent_nothing_can_be_renamed_and_removed(tmp_path):
    invite(tmp_path, "Ann", "Bpb")
    assert "is taken" in referee("invite", tmp_path, "Bpb", "--rename", "ann", status=2).stderr
    invite(tmp_path, "Bpb", "--rename", "Bob")
    invite(tmp_path, "Ann", "--remove")
    assert [person.name for person in People(Register(tmp_path)).all()] == ["Bob"]
    assert list(invite(tmp_path, "Ann", "Bob")) == ["Ann"]


@pytest.mark.slow
def test_a_new_name_is_everywhere_and_the_games_stay(tmp_path):
    with Arena(tmp_path, ["honest", "bluffer"]) as arena:
        ann, bob = arena.invite("rude", "bob")
        (organiser,) = arena.invite("--organiser")
        for token in ann, bob:
            arena.upload(token, HONEST)
        before = arena.settled("rude", "bob", "honest", "bluffer")
        invite(arena.out, "rude", "--rename", "Ann")
        after = arena.settled("Ann", "bob", "honest", "bluffer")
        assert [bot["rating"] for bot in after["bots"]] == [bot["rating"] for bot in before["bots"]]
        replay = arena.practise(bob, "Ann", "honest")["replays"][0]
        wait_until(lambda: "rude" not in arena.get("/data/replays.js").text)
        for path in "/me", "/me/matches", "/me/practice", "/data/boards/all.js", replay:
            assert "Ann" in (page := arena.get(path, bob).text) and "rude" not in page, path
        assert arena.printed_board() == after

        invite(arena.out, "bob", "--remove")
        assert arena.settled("Ann", "honest", "bluffer")["excluded"] == []
        assert arena.get("/me", bob).status_code == 401
        arena.invite("bob")
        assert arena.settled("Ann", "bob", "honest", "bluffer") == after

        arena.post("/organiser/close", organiser)
        arena.over()
        assert "Disqualify" in referee("invite", arena.out, "bob", "--remove", status=2).stderr
    invite(arena.out, "Ann", "--rename", "Anne")  # with no server
    assert "Anne" in referee("leaderboard", arena.out).stdout
    appeal = write_config(
        tmp_path / "appeal", [{"path": ROOT / "sample_bots/sceptic", "name": "Anne"}]
    )
    referee("tournament", appeal, "--out", arena.out, "--appeal", "Anne")
    heard = arena.printed_board()
    assert heard["appeals"] == {"Anne": 1} and len(heard["bots"]) == 4
    referee("verify", arena.out)
