"""Closing, taking that back, grace, extensions, and a final that is hidden."""

import socket
from datetime import UTC, datetime, timedelta
from time import time

import pytest

from referee.arena.deadlines import GRACE_SECONDS, Deadlines
from referee.arena.refusal import Refused
from referee.errors import UsageError
from tests.support.arena import BLUFFER, HONEST, Arena, register_with, send_to
from tests.support.cli import referee, wait_until

HOUSE = ["honest", "sceptic"]


def from_now(seconds):
    return datetime.now(UTC) + timedelta(seconds=seconds)


def test_an_upload_counts_if_it_began_in_time_and_arrives_within_the_grace(tmp_path):
    register, uploads = register_with(tmp_path, "ann")
    deadlines, began = Deadlines(register), time() - 2 * GRACE_SECONDS
    deadlines.note_arriving(began)
    register.change(closed=from_now(10 - GRACE_SECONDS))
    assert not deadlines.is_open() and not deadlines.is_over()
    assert send_to(uploads, "ann", began=began).version == 1
    with pytest.raises(Refused, match="closed"):
        send_to(uploads, "ann", began=time() - 1)
    register.change(closed=from_now(-GRACE_SECONDS))
    assert deadlines.is_over()
    with pytest.raises(Refused, match="closed"):
        send_to(uploads, "ann", began=began)


def test_a_new_closes_that_has_passed_is_refused_and_an_old_one_closes(tmp_path):
    register, _ = register_with(tmp_path)
    deadlines, past = Deadlines(register), from_now(-60)
    with pytest.raises(UsageError, match="has passed"):
        deadlines.take_closes(past)
    assert deadlines.is_open()
    register.change(closes=past)  # and it went by while the server was down
    deadlines.take_closes(past)
    assert register.settings().closed == past
    with pytest.raises(UsageError, match="Set a later one"):
        deadlines.undo_close()
    deadlines.take_closes(from_now(60))
    assert deadlines.is_open()


def test_once_a_game_of_the_final_is_shown_the_close_is_for_good(tmp_path):
    register, _ = register_with(tmp_path, "ann")
    (deadlines := Deadlines(register)).close()
    assert deadlines.may_show_final(has_games=False) and not deadlines.is_for_good()
    assert deadlines.may_show_final(has_games=True)
    later = from_now(60)
    for undo in (
        deadlines.take_closes,
        lambda _: deadlines.undo_close(),
        lambda t: deadlines.extend("ann", t),
    ):
        with pytest.raises(UsageError, match="for good"):
            undo(later)
    assert deadlines.is_over() and register.settings().closes is None


def test_an_extension_needs_a_time_to_come_and_otherwise_invites_nobody(tmp_path):
    for until, words in (("1.5.2001 18:00", "has passed"), ("soon", "--until: ")):
        assert words in referee("invite", tmp_path, "ann", "--until", until, status=2).stderr
    assert "ann,vp" in referee("invite", tmp_path, "ann", "--until", "17 May 2999 18:00").stdout


def half_sent(arena, token, source):
    """Returns the connection, and the rest of what it is to send."""
    part = '--b\r\nContent-Disposition: form-data; name="file"; filename="bot.py"\r\n\r\n'
    body = f"{part}{source}\r\n--b--\r\n".encode()
    wire = socket.create_connection(("127.0.0.1", arena.port), timeout=60)
    wire.sendall(
        f"POST /api/submissions HTTP/1.1\r\nHost: arena\r\nAuthorization: Bearer {token}\r\n"
        "Content-Type: multipart/form-data; boundary=b\r\nExpect: 100-continue\r\n"
        f"Content-Length: {len(body)}\r\n\r\n".encode()
    )
    assert b" 100 " in wire.recv(4096)
    return wire, body


@pytest.mark.slow
def test_the_final_waits_for_an_upload_on_its_way_and_for_an_extension(tmp_path):
    with Arena(tmp_path, HOUSE) as arena:
        ann, bob, cat = arena.invite("ann", "bob", "cat")
        (organiser,), promised = arena.invite("--organiser"), arena.status()["final_seed_hash"]
        arena.upload(cat, HONEST)
        referee("invite", arena.out, "bob", "--until", "17.5.2999 18:00")
        arena.post("/organiser/close", organiser)
        assert arena.send(ann, HONEST).status_code == 403
        assert arena.upload(bob, HONEST)["status"] == "accepted"
        assert arena.settled("bob", "cat", *HOUSE)["seed_hash"] != promised
        assert "the final waits" in arena.get("/phase").text

        wire, rest = half_sent(arena, bob, BLUFFER)
        arena.post("/organiser/close?extensions=true", organiser)
        assert arena.status()["phase"] == "final" and arena.send(bob, HONEST).status_code == 403
        arena.practise(cat, *HOUSE)  # so the director has seen the close, and still waits
        with wire:
            wire.sendall(rest)
            assert b" 201 " in wire.recv(4096)
        assert arena.over()["seed_hash"] == promised
    assert "upload:2" in referee("leaderboard", arena.out, "--format", "csv").stdout
    assert "changed since" not in arena.log.read_text()


@pytest.mark.slow
def test_a_hidden_final_shows_nothing_and_its_close_can_be_undone(tmp_path):
    with Arena(tmp_path, HOUSE, arena={"reveal": "manual"}) as arena:
        ann, bob, cat = arena.invite("ann", "bob", "cat")
        (organiser,), promised = arena.invite("--organiser"), arena.status()["final_seed_hash"]
        for token in ann, cat:
            arena.upload(token, BLUFFER)
        ladder = arena.settled("ann", "cat", *HOUSE)
        assert arena.post("/organiser/reveal", organiser).status_code == 409

        def close_and_play():
            arena.post("/organiser/close", organiser)
            wait_until(lambda: "has been played" in arena.get("/organiser", organiser).text)

        close_and_play()
        assert arena.printed_board()["seed_hash"] == promised
        game = referee("games", arena.out, "--bot", "ann").stdout.splitlines()[1].split()[0]
        arena.post("/organiser/disqualify?name=cat", organiser)
        shown = arena.board(lambda board: len(board["bots"]) == 3)
        assert (shown["seed_hash"], arena.status()["phase"]) == (ladder["seed_hash"], "final")
        for path in f"/data/games/{game}.js", f"/me/games/{game}":
            assert arena.get(path, ann).status_code == 404
        assert "final<" not in arena.get("/me/matches", ann).text

        assert arena.post("/organiser/undo-close", organiser).is_success
        assert arena.upload(bob, HONEST)["status"] == "accepted"
        assert arena.settled("ann", "bob", *HOUSE)["seed_hash"] == ladder["seed_hash"]
        close_and_play()
        arena.post("/organiser/reveal", organiser)
        final = arena.over()
        assert (final["seed_hash"], len(final["bots"])) == (promised, 4)
        assert arena.post("/organiser/undo-close", organiser).status_code == 409
    referee("verify", arena.out, "--seed-hash", promised)
