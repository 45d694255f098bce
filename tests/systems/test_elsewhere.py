"""What authors do, on Windows and on macOS, with the same results as on Linux."""

import gzip
import json
import re
import shutil
import signal

import pytest

from referee.sandbox import procfs
from tests.support.arena import Arena, invite
from tests.support.cli import ROOT, referee, wait_until, write_config
from tests.support.submissions import write_folder
from tests.support.table import BAD_BOTS

pytestmark = pytest.mark.slow

# Wine takes seconds to start a Python on a busy machine.
ROOMY = {"startup": "90s", "bank": "60s"}
PLAIN = (BAD_BOTS / "plain.py").read_text()


def test_a_tournament_has_the_digest_of_linux_and_can_be_read(elsewhere, folder):
    elsewhere.referee("init", "cup", cwd=folder)
    files = {"bot.py": "import plain; plain.run()\r\n", "plain.py": PLAIN, "dätä/ö.bin": "\x1a\r\n"}
    shutil.make_archive(folder / "Åsa", "gztar", write_folder(folder / "packed", files))
    bots = ["Åsa.tar.gz", {"sample": "honest"}, {"sample": "counter"}]
    config = write_config(
        folder, [], games_per_match=2, qualify=False, sandbox="none", limits=ROOMY
    )
    config.write_text(json.dumps(json.loads(config.read_text()) | {"bots": bots}))
    referee("tournament", config, "--out", "linux", cwd=folder)
    elsewhere.referee("tournament", "cup.yaml", "--out", "there", cwd=folder)
    verified = (referee("verify", out, cwd=folder).stdout for out in ("linux", "there"))
    ours, theirs = (re.findall("[0-9a-f]{64}", said) for said in verified)
    assert ours == theirs != []
    board = ("leaderboard", "linux", "--format", "csv")
    assert elsewhere.referee(*board, cwd=folder).stdout == referee(*board, cwd=folder).stdout
    elsewhere.referee("report", "there", "--private", cwd=folder)
    game = json.loads(elsewhere.referee("export", "there", cwd=folder).stdout.splitlines()[0])[
        "game"
    ]
    elsewhere.referee("replay", "there", game, "--private", "--html", "game.html", cwd=folder)
    rerun = ("rerun", "there", game, "--seat", 0, "--sandbox", "none")
    assert "as recorded" in elsewhere.referee(*rerun, cwd=folder).stdout


def test_released_results_are_verified(elsewhere, folder):
    stored = ROOT / "tests/results/formats/2"
    (folder / "results.sqlite").write_bytes(
        gzip.decompress((stored / "results.sqlite.gz").read_bytes())
    )
    said = elsewhere.referee("verify", ".", cwd=folder).stdout
    assert (stored / "digest.txt").read_text().strip() in said


@pytest.fixture
def stuck(folder):
    """A bot that starts a child in a session of its own, and then thinks for ever."""
    marker = f"child-of-{folder.parent.name}"
    child = f"[sys.executable, '-c', 'import time; time.sleep(600) # {marker}']"
    code = (
        f"import subprocess, sys, plain\nsubprocess.Popen({child}, start_new_session=True)\n"
        "plain.run(lambda request: request['id'] and exec('while True: pass'))"
    )
    write_folder(folder / "stuck", {"bot.py": code, "plain.py": PLAIN})
    return marker


MATCH = ("match", "stuck", "sample:honest", "sample:honest", "--sandbox", "none")


def test_a_timeout_is_a_fault_and_leaves_no_process(elsewhere, folder, stuck):
    write_config(folder, ["honest"], limits=ROOMY | {"bank": "3s"})
    said = elsewhere.referee(*MATCH, "--config", "cup.yaml", cwd=folder).stdout
    assert "within 3100 ms. It was still working" in " ".join(said.split())
    wait_until(lambda: not procfs.running(stuck), 10)


def test_ctrl_c_leaves_no_process(elsewhere, folder, stuck):
    write_config(folder, ["honest"], limits=ROOMY | {"bank": "600s"})
    compare = ("compare", "stuck", "sample:honest", "--against", "sample:random", "--workers", 1)
    options = ("--sandbox", "none", "--config", "cup.yaml")
    with elsewhere.start("-m", "referee", *compare, *options, cwd=folder) as run:
        wait_until(lambda: procfs.running(stuck) or run.poll() is not None, 300)
        run.send_signal(signal.SIGINT)
        said = run.communicate(timeout=60)[1]
    assert run.returncode == 130 and "Traceback" not in said
    wait_until(lambda: not procfs.running(stuck), 10)


def test_training_works_against_a_bot_in_its_own_process(elsewhere, folder):
    write_config(folder, ["honest"], limits=ROOMY)
    code = """
import referee.valepaska
from referee.training import env, gym_env
env().reset(seed=1)
with gym_env(opponents=["sample:learner", "sample:honest"], config="cup.yaml") as game:
    _, info = game.reset(seed=1)
    assert game.step(int(info["action_mask"].argmax()))
"""
    elsewhere.python("-W", "error::UserWarning", "-c", code, cwd=folder)


def test_an_author_can_play_tune_and_submit(elsewhere, folder, monkeypatch):
    write_config(folder, ["honest", "random"], limits=ROOMY, table_sizes=[3])
    elsewhere.referee("new-bot", "my böt", cwd=folder)
    config = ("--config", "cup.yaml")
    played = elsewhere.referee(
        "play", "my böt", "sample:random", *config, cwd=folder, input="quit\n"
    )
    assert "my böt" in played.stdout and "warning" not in played.stderr
    tune = ("tune", "my böt", "--param", "x=1,2", "--max-games", 30, *config)
    assert "--x" in elsewhere.referee(*tune, cwd=folder).stdout
    with Arena(folder / "arena", ["honest", "random"]) as arena:
        token = invite(arena.out, "ann")["ann"]["token"]
        monkeypatch.setitem(elsewhere.environment, "REFEREE_TOKEN", token)
        said = elsewhere.referee("submit", "my böt", "--to", arena.url, cwd=folder).stdout
    assert "accepted" in said.lower()


def test_what_needs_linux_says_so(elsewhere, folder):
    write_config(folder, ["honest", "counter", "random"])
    for command in (("serve", "cup.yaml", "--port", 0), ("tournament", "cup.yaml")):
        assert "needs Linux" in elsewhere.referee(*command, cwd=folder, status=1).stderr
    assert "needs Linux" in elsewhere.referee("doctor", cwd=folder, status=1).stdout


def test_windows_builds_without_sh_and_refuses_names_that_it_forbids(windows, folder):
    write_config(folder, ["honest"], limits=ROOMY, sandbox="none")
    commands = {
        "build": "mkdir -p out && python3 -c 'import plain' && cp ./*.py out",
        "run": ["sh", "-c", "cd out && exec python3 plain.py"],
    }
    write_folder(folder / "built", {"plain.py": PLAIN, "bot.yaml": json.dumps(commands)})
    windows.referee("check", f"Z:{folder}/built", "--config", "cup.yaml", cwd=folder)
    for files, cause in (
        ({"bot.py": PLAIN, "C:aux.txt": ""}, "Windows forbids the name 'C:aux.txt'"),
        ({"bot.py": PLAIN, "a.txt": "", "A.txt": ""}, "differs only in case"),
        ({"bot.yaml": "build: a | b\nrun: ./bot"}, "install Git for Windows"),
    ):
        shutil.rmtree(folder / "odd", ignore_errors=True)
        shutil.make_archive(folder / "odd", "zip", write_folder(folder / "odd", files))
        said = windows.referee("check", "odd.zip", "--config", "cup.yaml", cwd=folder, status=1)
        assert cause in " ".join(said.stdout.split())
