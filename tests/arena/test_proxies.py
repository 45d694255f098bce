"""The manual's two reverse proxies, as it gives them, in front of a real arena."""

import os
import re
import shutil
import socket
import subprocess
from types import SimpleNamespace

import pytest
import requests

from tests.support.arena import HONEST, Arena, bearer, invite
from tests.support.cli import ROOT, referee, wait_until
from tests.support.tools import missing, need

pytestmark = pytest.mark.slow

MB = 1024 * 1024
PATH = os.environ["PATH"] + ":/usr/sbin"


def example(word, replacements):
    blocks = re.findall(r"```\w*\n(.*?)```", (ROOT / "docs/arena.md").read_text(), re.DOTALL)
    (text,) = (block for block in blocks if word in block)
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, str(new))
    return text


def nginx(folder, cup, port):
    site = example(
        "proxy_pass",
        {
            "listen 443": f"listen 127.0.0.1:{port}",
            "127.0.0.1:8000": f"127.0.0.1:{cup.arena.port}",
            "/etc/ssl/arena/fullchain.pem": cup.certificate,
            "/etc/ssl/arena/key.pem": cup.key,
        },
    )
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; events {}\n"
        f"http {{ access_log off; {paths}\n{site}}}"
    )
    return ["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]


def caddy(folder, cup, port):
    """With a certificate of ours, so that it asks nobody for one."""
    site = example(
        "reverse_proxy",
        {
            "127.0.0.1:8000": f"127.0.0.1:{cup.arena.port}",
            "arena.example.org {": f"https://127.0.0.1:{port} {{\ntls {cup.certificate} {cup.key}",
        },
    )
    apart = (
        "admin off\nauto_https off\nocsp_stapling off\nskip_install_trust\ndefault_bind 127.0.0.1"
    )
    (folder / "Caddyfile").write_text(f"{{\n{apart}\n}}\n{site}")
    return ["caddy", "run", "--config", folder / "Caddyfile"]


@pytest.fixture(scope="module")
def cup(tmp_path_factory):
    need("curl", "openssl")
    folder = tmp_path_factory.mktemp("proxied")
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=arena"
    make += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-out", certificate, "-keyout", key], check=True)
    with Arena(folder, [], arena={"uploads_per_day": 1}) as arena:
        names = ("spent", "fresh", "nginx", "caddy")
        tokens = dict(zip(names, arena.invite(*names), strict=True))
        tokens["organiser"] = invite(arena.out, "--organiser")["organiser"]["token"]
        arena.send(tokens["spent"], HONEST)
        yield SimpleNamespace(arena=arena, certificate=certificate, key=key, tokens=tokens)


@pytest.fixture(scope="module", params=[nginx, caddy])
def proxy(request, cup, tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = request.param(folder := tmp_path_factory.mktemp("proxy"), cup, port)
    if not shutil.which(command[0], path=PATH):
        missing(f"{command[0]} is not installed")
    process = subprocess.Popen(command, env={"HOME": folder, "PATH": PATH})

    def listening():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_until(listening)
        yield SimpleNamespace(name=command[0], url=f"https://127.0.0.1:{port}")
    finally:
        process.terminate()
        process.wait()


def with_requests(cup, url, token, file):
    """As `referee submit` does: it reads no answer until it has sent everything."""
    with requests.Session() as session:
        session.trust_env = False
        files = {"file": ("bot.zip", file.read_bytes())}
        answer = session.post(url, headers=bearer(token), files=files, verify=cup.certificate)
    return answer.status_code, answer.text


def with_curl(cup, url, token, file):
    """It asks leave to send the body, and speaks HTTP/2 where it can, as browsers do."""
    command = ["curl", "-qsS", "--noproxy", "*", "--cacert", cup.certificate, "-w", "%{http_code}"]
    command += ["-H", f"Authorization: Bearer {token}", "-F", f"file=@{file}", url]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout
    return int(printed[-3:]), printed[:-3]


@pytest.mark.parametrize("send", [with_requests, with_curl])
@pytest.mark.parametrize(
    ("sender", "size", "status", "detail"),
    [
        ("stranger", 19 * MB, 401, "This token is not known"),
        ("organiser", 19 * MB, 403, "This is for entrants"),
        ("spent", 19 * MB, 429, "The limit is 1 upload"),
        ("fresh", 20 * MB + MB // 2, 413, "The file is larger than"),
        ("fresh", 40 * MB, 413, "The file is larger than"),
    ],
)
def test_the_refusal_of_a_large_upload_arrives_as_itself(
    cup, proxy, tmp_path, send, sender, size, status, detail
):
    with (file := tmp_path / "bot.zip").open("wb") as empty:
        empty.truncate(size)
    url, token = f"{proxy.url}/api/submissions", cup.tokens.get(sender, sender)
    answers = [send(cup, url, token, file) for _ in range(3)]
    assert [code for code, _ in answers] == [status] * len(answers)
    assert all(text.startswith(f'{{"detail":"{detail}') for _, text in answers)


def test_a_large_bot_is_submitted_through_it(cup, proxy, tmp_path):
    (bot := tmp_path / "bot").mkdir()
    (bot / "bot.py").write_text(HONEST)
    (bot / "weights.bin").write_bytes(os.urandom(5 * MB))
    trusting = {"REFEREE_TOKEN": cup.tokens[proxy.name], "REQUESTS_CA_BUNDLE": str(cup.certificate)}
    printed = referee("submit", bot, "--to", proxy.url, env=os.environ | trusting).stdout
    assert "accepted" in printed
