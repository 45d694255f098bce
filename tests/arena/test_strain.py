"""Clients that stall, trickle or never stop, against a server of the test's own."""

import resource
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from types import SimpleNamespace

import httpx
import pytest

from tests.support import arena as support
from tests.support.arena import HONEST, Arena

MB = 1024 * 1024

# The arena's HTTP server, in a hurry, around routes that read a body, refuse one, or fail.
SERVER = """
import sys
from starlette.responses import Response
from referee.arena.web import bodies, connections

connections._HEAD_SECONDS = bodies._OTHER_SECONDS = bodies._PAUSE_SECONDS = 0.2
bodies._UPLOAD_SECONDS = 1
bodies._DISCARD_BYTES = 4 * 1024 * 1024

async def app(scope, receive, send):
    assert scope["path"] != "/fails"
    status = 403 if scope["path"] == "/refuses" else None
    while not status:
        message = await receive()
        status = 400 if "body" not in message else None if message["more_body"] else 200
    await Response("answered", status)(scope, receive, send)

connections.serve_http(app, int(sys.argv[1]))
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    log = tmp_path_factory.mktemp("server") / "log"
    with socket.create_server(("127.0.0.1", 0)) as listener, log.open("w") as stderr:
        command = [sys.executable, "-c", SERVER, str(listener.fileno())]
        process = subprocess.Popen(command, pass_fds=[listener.fileno()], stderr=stderr)
        server = SimpleNamespace(port=listener.getsockname()[1], log=log)
        try:
            with begun(server, head("/", "Content-Length: 0")) as wire:
                assert b" 200 " in wire.recv(4096)
            yield server
        finally:
            process.kill()
            process.wait()


def head(path, *headers):
    return "\r\n".join((f"POST {path} HTTP/1.1", "Host: arena", *headers, "", "")).encode()


@contextmanager
def begun(server, sent):
    with socket.create_connection(("127.0.0.1", int(server.port)), timeout=30) as wire:
        wire.sendall(sent)
        yield wire


def until_closed(wire):
    heard = b""
    with suppress(ConnectionError):
        while more := wire.recv(65536):
            heard += more
    return heard


def trickle(wire, piece, times):
    """What is answered first, if it is before the last piece."""
    wire.settimeout(0.05)
    for _ in range(times):
        try:
            wire.sendall(piece)
            return wire.recv(4096)
        except ConnectionError:
            return b""
        except TimeoutError:
            pass
    return None


@pytest.mark.parametrize("sent", [b"", b"GET / HT", head("/", "Content-Length: 0") + b"GET / HT"])
def test_half_a_head_is_timed_out(server, sent):
    with begun(server, sent) as wire:
        assert until_closed(wire).count(b"answered") == sent.count(b"POST")


def test_a_trickle_gains_no_time(server):
    with begun(server, b"GET /") as wire:
        assert trickle(wire, b"a", 500) == b""
    with begun(server, head("/api/submissions", "Content-Length: 1000")) as wire:
        assert b" 400 " in trickle(wire, b"a", 500)


def test_a_slow_upload_that_keeps_coming_is_waited_for(server):
    with begun(server, head("/api/submissions", "Content-Length: 24000")) as wire:
        answer = trickle(wire, b"a" * 1000, 24)
        wire.settimeout(30)
        assert b" 200 " in (answer or wire.recv(4096))


@pytest.mark.parametrize(("path", "status"), [("/", b" 400 "), ("/refuses", b" 403 ")])
def test_half_a_body_is_answered_and_closed(server, path, status):
    with begun(server, head(path, "Content-Length: 1000") + b"half") as wire:
        assert status in until_closed(wire)


@pytest.mark.parametrize(
    ("path", "status"), [("/", b" 400 "), ("/api/submissions", b" 200 "), ("/refuses", b" 403 ")]
)
def test_a_large_body_can_be_sent_to_its_end_but_only_an_upload_is_taken(server, path, status):
    sent = head(path, f"Content-Length: {3 * MB}", "Connection: close") + bytes(3 * MB)
    with begun(server, sent) as wire:
        assert status in wire.makefile("rb").read()


@pytest.mark.parametrize("length", ["Transfer-Encoding: chunked", f"Content-Length: {2**40}"])
def test_a_refused_body_is_not_read_without_end(server, length):
    with begun(server, head("/refuses", length)) as wire, pytest.raises(ConnectionError):
        for _ in range(64):
            wire.sendall(b"%x\r\n%s\r\n" % (MB, bytes(MB)))


def test_a_body_that_waits_for_leave_is_not_asked_for_in_vain(server):
    with begun(server, head("/refuses", "Content-Length: 9", "Expect: 100-continue")) as wire:
        assert wire.recv(4096).startswith(b"HTTP/1.1 403 ")


def test_no_client_can_flood_the_log(server):
    chunked = head("/refuses", "Transfer-Encoding: chunked")
    with begun(server, chunked + b"no chunk\r\n") as wire:
        until_closed(wire)
    with begun(server, chunked.replace(b"Host", b"Expect: 100-continue\r\nHost")) as wire:
        assert b" 403 " in wire.recv(4096)
        wire.sendall(b"no chunk\r\n")
        until_closed(wire)
    assert server.log.read_text() == ""
    for _ in range(5):
        with begun(server, head("/fails")) as wire:
            assert b" 500 " in until_closed(wire)
    assert server.log.read_text().count("Traceback") == 1


@pytest.mark.slow
def test_the_site_answers_among_more_half_sent_requests_than_it_may_open_files(
    tmp_path, monkeypatch
):
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    monkeypatch.setattr(support, "COMMAND", ["prlimit", "--nofile=1024", *support.COMMAND])
    halves = [
        b"GET / HTTP/1.1\r\nHost: ar",
        head("/api/submissions", "Content-Length: 1000") + b"half",
        head("/enter", "Transfer-Encoding: chunked") + b"ff\r\nhalf",
        head("/arena/live.js", "Content-Length: 1000").replace(b"POST", b"GET"),
    ]
    with Arena(tmp_path, []) as arena, ExitStack() as stack:
        (ann,) = arena.invite("ann")
        form = httpx.Request("POST", arena.url, files={"file": ("bot.py", HONEST)})
        headers = [f"{name}: {form.headers[name]}" for name in ("content-type", "content-length")]
        sent = head("/api/submissions", f"Authorization: Bearer {ann}", *headers) + form.read()
        upload = stack.enter_context(begun(arena, sent[:-100]))
        arena.status()
        said = arena.log.read_text()
        for half in halves:
            wires = [stack.enter_context(begun(arena, half)) for _ in range(1100)]
            assert httpx.get(arena.url, trust_env=False, timeout=8).status_code == 200
            if half is not halves[0]:
                for wire in wires:
                    until_closed(wire)
                    wire.close()
        upload.sendall(sent[-100:])
        assert b" 201 " in upload.recv(4096)
        assert "warning" not in arena.log.read_text().removeprefix(said)
