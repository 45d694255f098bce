"""One arena with two entrants, and what each kind of caller gets from each route."""

import io
import re
import socket
import sqlite3
import zipfile
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import urlencode

import httpx
import pytest

from referee.arena.register import Register
from referee.arena.web import app
from referee.report.site.pages import page_key
from tests.support.arena import HONEST, Arena, bearer, invite, telltale
from tests.support.cli import SEED, referee, wait_until

ANN = "<i>Ann & Åke"

PUBLIC = {
    *("GET /", "GET /index.html", "GET /bot.html", "GET /replay.html", "GET /phase"),
    *("GET /data/tournament.js", "GET /data/games/{game}.js", "GET /data/{name:path}.js"),
    *("GET /contest.yaml", "GET /handout.zip", "GET /handout/{path:path}", "GET /play"),
    *("GET /docs", "GET /enter", "GET /api/leaderboard", "GET /api/status"),
}
OF_ANY_ENTRANT = {
    *("GET /me", "GET /me/matches", "GET /api/submissions", "POST /api/submissions"),
    *("POST /enter", "POST /me/leave", "GET /me/practice", "POST /api/practice"),
}
OF_ITS_OWNER = {
    *("GET /api/submissions/{id}", "POST /api/submissions/{id}/play"),
    *("GET /me/versions/{id}", "GET /me/versions/{id}/file", "GET /api/practice/{id}"),
}
OF_A_PLAYER = {"GET /me/matches/{match}", "GET /me/games/{game}"}
OF_THE_ORGANISER = {
    *("GET /organiser", "POST /organiser/pause", "POST /organiser/resume"),
    *("POST /organiser/close", "POST /organiser/disqualify", "POST /organiser/leave"),
    *("POST /organiser/undo-close", "POST /organiser/reveal", "GET /organiser/entrant"),
    *("POST /organiser/extend", "POST /organiser/rename", "POST /organiser/remove"),
}
GUARDED = OF_ANY_ENTRANT | OF_ITS_OWNER | OF_A_PLAYER | OF_THE_ORGANISER


@pytest.fixture(scope="module")
def cup(tmp_path_factory):
    """Ann and Bob share every table with the house bot. Cat has sent nothing."""
    settings = {"games_per_match": 9, "arena": {"uploads_per_day": 2, "upload_size": "100kB"}}
    folder = tmp_path_factory.mktemp("arena")
    (folder / "shared.txt").touch()
    folder.chmod(0o755)
    with Arena(folder, ["sceptic"], read_only=[folder], **settings) as arena:
        empty = arena.board(), arena.status(), arena.get("/").text
        ann, bob, cat, dan = arena.invite(ANN, "bob", "cat", "dan")
        (organiser,) = arena.invite("--organiser")
        sent = [(ann, telltale("annsecret")), (bob, telltale("bobsecret")), (ann, "annsecret(")]
        ids = [(token, arena.send(token, source).json()["id"]) for token, source in sent]
        good, _, bad = (arena.verdict(token, id) for token, id in ids)
        arena.settled(ANN, "bob", "sceptic")
        found = wait_until(lambda: re.search(r'/me/matches/(\w+)"', arena.get("/me", ann).text))
        wait_until(lambda: "places" in arena.get(f"/data/bots/{page_key(ANN)}.js").text)
        practice = arena.practise(ann, "bob", "sceptic")
        tokens = {"ann": ann, "bob": bob, "cat": cat, "dan": dan, "organiser": organiser}
        yield SimpleNamespace(
            arena=arena,
            good=good,
            bad=bad,
            match=found[1],
            practice=practice,
            empty=empty,
            **tokens,
        )


def requests_for(cup, route):
    """Each names something of Ann's."""
    method, template = route.split()
    fillings = {
        "practice/{id}": [f"practice/{cup.practice['id']}"],
        "{id}": [cup.good["id"], cup.bad["id"]],
        "{match}": [cup.match, cup.practice["id"]],
        "{game}.js": [f"{cup.match}-0.js", f"{cup.match}-8.js"],
        "{game}": [f"{cup.match}-0", f"{cup.match}-8", f"{cup.practice['id']}-8"],
        "/entrant": [f"/entrant?{urlencode({'name': ANN})}"],
        "{name:path}": ["contest", "field", "replays", "boards/all", f"bots/{page_key(ANN)}"],
        "{path:path}": ["rules.md", "protocol.md", "README.md"],
    }
    for blank, values in fillings.items():
        if blank in template:
            return [(method, template.replace(blank, value)) for value in values]
    return [(method, template)]


def answers(cup, routes, token):
    return {
        path: cup.arena.http.request(method, path, headers=bearer(token))
        for route in sorted(routes)
        for method, path in requests_for(cup, route)
    }


def statuses(cup, routes, token):
    return {
        answer.status_code for route in routes for answer in answers(cup, [route], token).values()
    }


def test_the_tests_below_know_every_route():
    routers = (app.api, app.practice, app.public, app.access, app.entrant, app.organiser)
    routes = [route for module in routers for route in module.router.routes]
    assert {f"{method} {r.path}" for r in routes for method in r.methods} == PUBLIC | GUARDED


def test_without_a_known_token_only_the_public_routes_answer(cup):
    for token in (None, "vp" + "0" * 40):
        assert statuses(cup, PUBLIC, token) == {200}
        assert statuses(cup, GUARDED, token) == {401}


def test_a_rival_is_refused_what_is_not_theirs(cup):
    assert statuses(cup, OF_ITS_OWNER, cup.bob) == {404}
    assert statuses(cup, OF_ITS_OWNER | OF_A_PLAYER, cup.cat) == {404}
    assert statuses(cup, OF_THE_ORGANISER, cup.bob) == {403}
    assert statuses(cup, OF_ITS_OWNER | OF_A_PLAYER, cup.organiser) == {403}
    id = cup.practice["id"]  # at whose table Bob's bot sat
    for path in (f"/me/matches/{id}", f"/me/games/{id}-0", f"/data/games/{id}-0.js"):
        assert cup.arena.get(path, cup.bob).status_code == 404
    assert cup.arena.status()["phase"] == "ladder"


def test_no_route_gives_away_a_secret(cup):
    final_seed = Register(cup.arena.out).settings().final_seed
    nobodys = [SEED, final_seed, cup.ann, cup.bob, cup.organiser, str(cup.arena.folder)]
    for token in (None, cup.bob, cup.cat):
        for route in PUBLIC | GUARDED:
            for path, answer in answers(cup, [route], token).items():
                said = [secret for secret in [*nobodys, "annsecret"] if secret in answer.text]
                assert not said, path
    own = "".join(answer.text for answer in answers(cup, OF_A_PLAYER, cup.ann).values())
    assert all(f"annsecret-{kind}" in own for kind in ("note", "log", "output"))
    assert "bobsecret" not in own


def test_the_owner_gets_the_checklist_and_the_file(cup):
    assert (cup.good["status"], cup.good["reason"]) == ("accepted", None)
    assert {"Build", "Table of 3", "Memory"} <= {line["title"] for line in cup.good["checklist"]}
    assert cup.bad["status"] == "rejected" and "SyntaxError" in cup.bad["reason"]
    listed = cup.arena.get("/api/submissions", cup.ann).json()
    assert [(each["version"], each["playing"]) for each in listed] == [(2, False), (1, True)]
    assert cup.arena.get(f"/me/versions/{cup.bad['id']}/file", cup.ann).text == "annsecret("
    assert cup.arena.post(f"/api/submissions/{cup.bad['id']}/play", cup.ann).status_code == 409


def test_a_practice_match_has_scores_replays_and_its_owners_log_alone(cup):
    played = cup.practice
    assert list(played["scores"]) == [ANN, "bob", "sceptic"] and not played["problem"]
    assert sum(played["scores"].values()) == pytest.approx(1.5, abs=0.001)
    assert (played["submission"], played["faults"]) == (cup.good["id"], 1)
    assert "annsecret-log" in played["log"] and "bobsecret" not in str(played)
    assert [cup.arena.get(path, cup.ann).status_code for path in played["replays"]] == [200] * 9


@pytest.mark.parametrize(
    ("wish", "status", "words"),
    [
        ({"against": ["bob"]}, 400, "two to four"),
        ({"against": ["bob", "bob"]}, 400, "each of them once"),
        ({"against": ["bob", ANN]}, 400, "no opponent"),
        ({"against": ["bob", "septic"]}, 400, "'sceptic'?"),
        ({"against": "bob"}, 400, "Send JSON"),
        ({"against": ["bob", "sceptic"], "version": 1}, 400, "Send JSON"),
        ({"against": ["bob", "sceptic"], "submission": "0"}, 404, "no submission"),
    ],
)
def test_a_practice_match_that_cannot_be_is_refused(cup, wish, status, words):
    answer = cup.arena.post("/api/practice", cup.ann, json=wish)
    assert answer.status_code == status and words in answer.json()["detail"]


def test_only_an_accepted_version_of_ones_own_can_practise(cup):
    def status(token, **wish):
        wish |= {"against": ["bob", "sceptic"]}
        return cup.arena.post("/api/practice", token, json=wish).status_code

    assert status(cup.ann, submission=cup.bad["id"]) == status(cup.cat) == 409
    assert status(cup.cat, submission=cup.good["id"]) == 404


def test_names_and_logs_stay_text(cup):
    pages = answers(cup, {"GET /me", "GET /me/matches", *OF_A_PLAYER}, cup.ann)
    pages |= answers(cup, {"GET /me/practice", "GET /me/matches"}, cup.bob)
    pages |= answers(cup, {"GET /organiser", "GET /organiser/entrant"}, cup.organiser)
    assert "&lt;i&gt;Ann &amp; Åke" in pages["/organiser"].text
    assert not [path for path, page in pages.items() if "<i>" in page.text]


def test_tokens_are_in_no_file_and_no_log(cup):
    for path in cup.arena.folder.rglob("*"):
        if path.is_file():
            assert not any(t.encode() in path.read_bytes() for t in (cup.ann, cup.organiser)), path
    assert cup.arena.get("/enter").headers["referrer-policy"] == "no-referrer"


def test_a_cookie_alone_changes_nothing(cup):
    with httpx.Client(base_url=cup.arena.url, trust_env=False) as browser:
        for token in (cup.ann, cup.organiser):
            cookie = browser.post("/enter", headers=bearer(token)).headers["set-cookie"]
            assert "HttpOnly" in cookie and "SameSite=strict" in cookie
        for route in GUARDED - {"POST /enter"}:
            for method, path in requests_for(cup, route):
                answer = browser.request(method, path, headers={"X-Form-Key": "0" * 64})
                assert answer.status_code == (403 if method == "POST" else 200), path
        key = re.search(r'data-form-key="(\w+)"', browser.get("/me").text)[1]
        assert browser.post("/me/leave", headers={"X-Form-Key": key}).is_success
        assert browser.get("/me").status_code == 401


def test_with_too_few_bots_it_says_that_it_waits(cup):
    board, status, page = cup.empty
    assert ([bot["name"] for bot in board["bots"]], board["games"]) == (["sceptic"], 0)
    assert status["holdup"] == "A table needs 3 bots, and the arena has 1."
    assert status["holdup"] in page and status["final_seed_hash"] in page


def test_the_api_has_the_leaderboard_that_the_command_prints(cup):
    board = cup.arena.board()
    unsent = [{"name": name, "reason": "Nothing was sent."} for name in ("cat", "dan")]
    assert board == cup.arena.printed_board() | {"excluded": unsent}  # in the public words
    assert board["seed_hash"] != cup.arena.status()["final_seed_hash"]
    assert "Verified 18 games" in referee("verify", cup.arena.out).stdout
    with closing(sqlite3.connect(cup.arena.out / "results.sqlite")) as database:
        assert database.execute("SELECT count(*) FROM runs").fetchone() == (1,)


def begin_upload(cup, token, length):
    """Sends the headers of an upload, and none of its body."""
    wire = socket.create_connection(("127.0.0.1", cup.arena.port), timeout=30)
    wire.sendall(
        f"POST /api/submissions HTTP/1.1\r\nHost: arena\r\nAuthorization: Bearer {token}\r\n"
        f"Content-Type: multipart/form-data; boundary=b\r\n{length}\r\n\r\n".encode()
    )
    return wire


def test_an_upload_past_a_limit_is_refused_unread(cup):
    with begin_upload(cup, cup.cat, "Content-Length: 1000000000") as wire:
        assert b" 413 " in wire.recv(4096)
    with begin_upload(cup, cup.ann, "Content-Length: 1000") as wire:
        answer = wire.makefile("rb").read()
        assert b" 429 " in answer and b"retry-after" in answer
    with begin_upload(cup, cup.cat, "Transfer-Encoding: chunked") as wire:
        part = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.py"\r\n\r\n'
        part += b"#" * 120_000
        wire.sendall(b"%x\r\n%s\r\n" % (len(part), part))  # and the body never ends
        assert b" 413 " in wire.recv(4096)
    assert cup.arena.send(cup.cat, "#" * (100 * 1024 + 1)).status_code == 413
    assert cup.arena.get("/api/submissions", cup.cat).json() == []


@pytest.mark.parametrize(
    "options",
    [
        {"content": b"print()"},
        {"files": {"bot": ("bot.py", "print()")}},
        {"files": {"file": ("bot.py", "")}},
        {"files": {"file": ("x" * 300, "print()")}},
        {"files": [("file", ("a.py", "print()")), ("file", ("b.py", "print()"))]},
    ],
)
def test_a_malformed_upload_is_told_what_is_wrong(cup, options):
    answer = cup.arena.post("/api/submissions", cup.cat, **options)
    assert answer.status_code == 400 and answer.json()["detail"].endswith((".", "bot.py"))


def test_an_archive_cannot_write_outside_itself(cup):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("../../escaped.py", HONEST)
    verdict = cup.arena.upload(cup.dan, packed.getvalue(), "../../bot.zip")
    assert (verdict["status"], verdict["file_name"]) == ("rejected", "bot.zip")
    assert str(cup.arena.folder) not in verdict["reason"]
    assert not list(cup.arena.folder.rglob("escaped.py"))


def test_an_upload_cannot_see_the_arena_even_inside_a_readable_folder(cup):
    paths = [str(cup.arena.folder / name) for name in ("shared.txt", "cup.yaml", "out")]
    bot = f"import os, sys; sys.exit(str([os.access(path, os.R_OK) for path in {paths}]))"
    assert "[True, False, False]" in cup.arena.upload(cup.dan, bot)["reason"]


def test_revoking_and_reissuing_work_at_once(cup):
    row = invite(cup.arena.out, "eve")["eve"]
    assert row["link"] == f"{cup.arena.url}/enter#{row['token']}"
    (second,) = cup.arena.invite("--reissue", "eve")
    assert [cup.arena.get("/me", t).status_code for t in (row["token"], second)] == [401, 200]
    invite(cup.arena.out, "--revoke", "eve")
    assert cup.arena.get("/me", second).status_code == 401
    assert "house bot" in referee("invite", cup.arena.out, "Sceptic", status=2).stderr


def test_the_handout_and_the_api_are_described(cup):
    names = zipfile.ZipFile(io.BytesIO(cup.arena.get("/handout.zip").content)).namelist()
    assert {"handout/contest.yaml", "handout/starters/python/bot.py"} <= set(names)
    described = cup.arena.get("/openapi.json").json()["paths"]
    assert {"/api/leaderboard", "/api/submissions", "/api/submissions/{id}"} <= set(described)
    assert all(path in cup.arena.get("/docs").text for path in described)


@pytest.mark.slow
def test_a_second_server_leaves_the_folder_and_the_port_alone(cup, tmp_path):
    config, out, port = cup.arena.config, cup.arena.out, cup.arena.port
    assert "already using" in referee("serve", config, "--out", out, "--port", 0, status=1).stderr
    taken = referee("serve", config, "--out", tmp_path / "other", "--port", port, status=1)
    assert "already in use" in taken.stderr and not (tmp_path / "other").exists()
