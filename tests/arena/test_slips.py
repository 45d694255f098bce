"""What an organiser may do by mistake changes no result without a word."""

import shutil
import subprocess
from contextlib import suppress

import pytest

from referee.arena.register import Register
from tests.support.arena import BLUFFER, HONEST, Arena
from tests.support.cli import referee, wait_until
from tests.support.tools import missing

pytestmark = pytest.mark.slow

HOUSE = ["honest", "sceptic"]


def names_in(board):
    return {bot["name"] for bot in board["bots"]}


def test_new_terms_need_reopen_which_checks_again_and_tells_everyone(tmp_path):
    with Arena(tmp_path, HOUSE) as arena:
        (ann,), (organiser,) = arena.invite("ann"), arena.invite("--organiser")
        arena.upload(ann, BLUFFER)
        arena.upload(ann, "import time; time.sleep(2)\n" + HONEST)
        wait_until(lambda: arena.get("/api/submissions", ann).json()[0]["games"])
        before = arena.settled("ann", *HOUSE)
        arena.stop()

        arena.configure(HOUSE, arena={"closes": "2021-05-17 18:00"})
        assert "has passed" in arena.refusal()
        stricter = {"decision": "2s", "startup": "1.5s"}
        arena.configure(HOUSE, limits=stricter, games_per_match=6, seed="another")
        said = arena.refusal()
        assert "Start-up: 1500 ms (was 10 s)" in said and "Games a match: 6 (was 3)" in said
        assert "new seed" in said and arena.printed_board() == before

        arena.start("--reopen")
        wait_until(
            lambda: (
                [each["playing"] for each in arena.get("/api/submissions", ann).json()]
                == [False, True]
            )
        )
        assert arena.board(lambda board: board["games"] == 12)["complete"]
        assert arena.status()["terms_changed"] and "Start-up: 1500 ms" in arena.get("/").text
        assert "so version 1 takes its place" in arena.get("/me", ann).text
        assert (
            '"games": 6,'
            in referee("leaderboard", arena.out, "--run", 1, "--format", "json").stdout
        )

        # After the final, a change does not lie in wait either.
        arena.post("/organiser/close", organiser)
        final = arena.over()
        arena.stop()
        arena.configure([*HOUSE, "random"], limits=stricter, games_per_match=6, rounds=2)
        said = arena.refusal()
        assert "Rounds: 2 (was 1)" in said and "random joins" in said
        assert arena.printed_board() == final
        arena.start("--reopen")
        arena.board(
            lambda board: board["seed_hash"] == final["seed_hash"] and board["matches"] == 16
        )
        assert arena.send(ann, HONEST).status_code == 403
    referee("verify", arena.out, "--seed-hash", final["seed_hash"])


def test_a_disqualified_bot_leaves_a_paused_final_and_one_that_cannot_be(tmp_path):
    with Arena(tmp_path, ["honest"], "--workers", 1, arena={"final_rounds": 5000}) as arena:
        tokens, (organiser,) = arena.invite("ann", "bob", "cat"), arena.invite("--organiser")
        for token in tokens:
            arena.upload(token, BLUFFER)
        arena.post("/organiser/close", organiser)
        promised = arena.status()["final_seed_hash"]
        arena.board(lambda board: board["seed_hash"] == promised and board["matches"])
        arena.post("/organiser/pause", organiser)

        for name, left in (("ann", {"bob", "cat", "honest"}), ("bob", {"cat", "honest"})):
            arena.post(f"/organiser/disqualify?name={name}", organiser)
            arena.board(lambda board, left=left: names_in(board) == left)
            assert f",{name}," not in referee("leaderboard", arena.out, "--format", "csv").stdout
        arena.post("/organiser/resume", organiser)
        wait_until(lambda: "There can be no final" in arena.get("/phase").text)
        assert "has been played" not in arena.get("/phase").text

        arena.post("/organiser/disqualify?name=bob&undo=true", organiser)
        arena.board(lambda board: board["seed_hash"] == promised and board["matches"])


def test_a_folder_whose_files_disagree_is_refused_and_can_be_restored(tmp_path):
    with Arena(tmp_path, HOUSE) as arena:
        (ann,), (organiser,) = arena.invite("ann"), arena.invite("--organiser")
        sent = arena.upload(ann, BLUFFER)
        arena.stop()
        shutil.copytree(arena.out, early := tmp_path / "early")
        arena.start()
        arena.post("/organiser/close", organiser)
        final = arena.over()
        arena.stop()
        shutil.copytree(arena.out, whole := tmp_path / "whole")

        def replace_files(pattern, source):
            for path in arena.out.glob(f"{pattern}*"):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
            for path in source.glob(f"{pattern}*") if source else ():
                copy = shutil.copytree if path.is_dir() else shutil.copy
                copy(path, arena.out / path.relative_to(source))

        (arena.out / "arena" / Register.file_name).write_bytes(b"")
        assert "register.sqlite is empty" in referee("invite", arena.out, "bob", status=2).stderr
        for pattern, source, words in (
            ("arena/register.sqlite", None, "register.sqlite is empty"),
            ("arena/register.sqlite", early, "uploads never closed"),
            ("arena", None, "a ladder that the register does not know"),
            ("results.sqlite", None, "the results have none"),
            ("results.sqlite", early, "the results have none"),
            (f"arena/uploads/{sent['id']}", None, "version 1 of ann is missing"),
        ):
            replace_files(pattern, source)
            assert words in arena.refusal()
            replace_files(pattern, whole)
        replace_files("arena/scores.sqlite", None)  # which is only made again
        arena.start()
        assert arena.over() == final


def test_on_a_full_disk_the_page_says_why_play_has_stopped(tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=20m", "tmpfs", tmp_path]).returncode:
        missing("it takes root to mount a small disk")
    try:
        with Arena(tmp_path, [*HOUSE, "random"], "--workers", 1, rounds=1000) as arena:
            (ann,), (organiser,) = arena.invite("ann"), arena.invite("--organiser")
            arena.board(lambda board: board["matches"])
            with suppress(OSError):
                (tmp_path / "filler").write_bytes(bytes(20 * 2**20))
            assert "Play has stopped" in wait_until(lambda: arena.status()["holdup"])
            assert "disk is full" in arena.get("/organiser", organiser).text
            assert "disk" in arena.send(ann, HONEST).json()["detail"]

            (tmp_path / "filler").unlink()
            wait_until(lambda: not arena.status()["holdup"])
            arena.upload(ann, HONEST)
            arena.board(lambda board: "ann" in names_in(board))
            arena.log.write_text("")  # the scorer has complained too
    finally:
        subprocess.run(["umount", "--lazy", tmp_path], check=True)
