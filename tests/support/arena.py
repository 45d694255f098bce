"""A real `referee serve` on loopback, and the people who use it."""

import csv
import io
import json
import re
import signal
import subprocess

import httpx

from referee.arena.people import People
from referee.arena.register import Register
from referee.arena.uploads import Uploads
from tests.support.cli import COMMAND, ROOT, referee, wait_until, write_config

HONEST = (ROOT / "sample_bots/honest/bot.py").read_text()
BLUFFER = (ROOT / "sample_bots/bluffer/bot.py").read_text()
# It passes any check, and then forfeits every game.
CRASHING = HONEST.replace(
    "        print(json.dumps(reply)",
    """\
        assert all(event.get("game", 0) < 8 for event in request.get("events", []))
        print(json.dumps(reply)""",
)
# Quick in any check, and then far too slow for a test to wait for one of its matches.
SLOW = HONEST.replace(
    "        print(json.dumps(reply)",
    """\
        if any(event.get("game", 0) >= 8 for event in request.get("events", [])):
            globals()["slow"] = True
        __import__("time").sleep(0.5 * ("slow" in globals()))
        print(json.dumps(reply)""",
)


def register_with(folder, *names):
    """Of an arena that is not served, with its people and their uploads."""
    People(register := Register(folder)).invite(names)
    return register, Uploads(register)


def send_to(uploads, name, **options):
    return uploads.add(name, "bot.py", io.BytesIO(b"x"), per_day=100, **options)


def invite(folder, *arguments):
    """The rows that it prints, by name."""
    printed = referee("invite", folder, *arguments).stdout
    return {row["name"]: row for row in csv.DictReader(printed.splitlines())}


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


def telltale(secret):
    """It has the secret in its source, log and notes. In game 8, beyond any check, it prints it."""
    return HONEST.replace(
        "        print(json.dumps(reply)",
        f"""\
        reply["note"] = "<i>{secret}-note"
        for event in request.get("events", []):
            if event["type"] == "game_start":
                print("<i>{secret}-log", file=sys.stderr, flush=True)
                if event["game"] == 8:
                    print("<i>{secret}-output", flush=True)
        print(json.dumps(reply)""",
    )


class Arena:
    """Started again, it is at the same address."""

    def __init__(self, folder, house, *flags, **settings):
        self.folder, self.out, self.log = folder, folder / "out", folder / "serve.log"
        self.flags, self.port = flags, 0
        self.configure(house, **settings)

    def configure(self, house, **settings):
        usual = {"table_sizes": [3], "limits": {"decision": "2s"}, "rules": "contest"}
        self.config = write_config(self.folder, house, **usual | settings)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        said = self.log.read_text()
        assert "Traceback" not in said and "not being updated" not in said, said

    def refusal(self):
        """What a start that must be refused says."""
        return referee("serve", self.config, "--out", self.out, "--port", 0, status=2).stderr

    def start(self, *flags):
        flags = (*self.flags, *flags)
        arguments = ["serve", self.config, "--out", self.out, "--port", self.port, *flags]
        with self.log.open("a") as log:
            before = log.tell()
            command = [*COMMAND, *map(str, arguments)]
            self.process = subprocess.Popen(command, stdout=log, stderr=log)

        def announced():
            said = self.log.read_bytes()[before:].decode()
            assert self.process.poll() is None, said
            return re.search(r"at (http://127\.0\.0\.1:(\d+))", said)

        self.url, self.port = wait_until(announced).groups()
        self.http = httpx.Client(base_url=self.url, timeout=60, trust_env=False)

    def stop(self, how=signal.SIGTERM):
        self.http.close()
        self.process.send_signal(how)
        return self.process.wait(60)

    def invite(self, *names):
        return [row["token"] for row in invite(self.out, *names).values()]

    def get(self, path, token=None):
        return self.http.get(path, headers=bearer(token))

    def post(self, path, token=None, **options):
        return self.http.post(path, headers=bearer(token), **options)

    def send(self, token, content, name="bot.py"):
        return self.post("/api/submissions", token, files={"file": (name, content)})

    def verdict(self, token, id):
        def checked():
            submission = self.get(f"/api/submissions/{id}", token).json()
            return submission["status"] in ("accepted", "rejected") and submission

        return wait_until(checked, 120)

    def upload(self, token, content, name="bot.py"):
        """Returns the verdict."""
        return self.verdict(token, self.send(token, content, name).json()["id"])

    def practise(self, token, *against, **wish):
        """Returns the match, once it has been played."""
        id = self.post("/api/practice", token, json={"against": against, **wish}).json()["id"]

        def played():
            match = self.get(f"/api/practice/{id}", token).json()
            return match["status"] == "played" and match

        return wait_until(played, 120)

    def status(self):
        return self.get("/api/status").json()

    def board(self, condition=lambda board: True):
        """The first leaderboard that meets the condition."""

        def met():
            board = self.get("/api/leaderboard").json()
            return condition(board) and board

        return wait_until(met, 120)

    def settled(self, *names):
        """The leaderboard, once exactly these bots have played all their matches."""
        return self.board(
            lambda board: (
                board["complete"]
                and board["matches"]
                and {bot["name"] for bot in board["bots"]} == set(names)
            )
        )

    def over(self):
        wait_until(lambda: self.status()["phase"] == "over", 120)
        return self.board()

    def printed_board(self):
        return json.loads(referee("leaderboard", self.out, "--format", "json").stdout)
