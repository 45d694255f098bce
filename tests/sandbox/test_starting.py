"""Who is in a bot's cgroup as bubblewrap starts, and what a failed start says."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from referee.errors import HostError
from referee.records.specs import MB
from referee.sandbox.base import Caps, Launch
from referee.sandbox.bubblewrap import _joining
from referee.sandbox.cgroups import Cgroup, parent_cgroup
from referee.sandbox.choose import open_sandbox
from tests.support.table import need_sandbox
from tests.support.tools import missing


@contextmanager
def started(script, folder=None, processes=8):
    need_sandbox("bubblewrap")
    launch = Launch(("sh", "-c", script), folder, Caps(64 * MB, processes, MB))
    confined = open_sandbox("bubblewrap").start(launch)
    try:
        yield confined
    finally:
        confined.close()
        confined.close_pipes()


def own_groups():
    if parent_cgroup() is None:
        missing("no cgroup can be made here")
    return Path("/proc/thread-self/cgroup").read_text()


def test_the_whole_sandbox_is_in_every_group_and_the_referee_in_none():
    before = own_groups()
    with started("read _") as confined:
        assert confined.cgroup.can_be_visited() != confined.cgroup.unified
        for path in confined.cgroup.paths():
            assert len(Path(path, "cgroup.procs").read_text().split()) == 3
        assert own_groups() == before


def test_a_limit_of_one_process_lets_a_bot_start_and_holds_at_once():
    own_groups()
    with started("echo started; /bin/true; echo forked", processes=1) as confined:
        assert confined.exit_status(30) != 0
        assert os.read(confined.stdout, 100) == b"started\n"
        assert confined.breach() == "processes"


def test_a_sandbox_that_fails_gives_its_reason_and_lets_the_referee_go(tmp_path):
    before = own_groups()
    with pytest.raises(HostError, match=r"did not start: bwrap: .*gone"):
        started("true", tmp_path / "gone").__enter__()
    assert own_groups() == before


def test_under_version_2_a_command_runs_only_once_it_has_joined(tmp_path):
    folder = tmp_path / "a $group"
    with _joining(Cgroup._unified(str(folder))) as prefix:
        command = [*prefix, "cat", folder / "cgroup.procs"]
    assert subprocess.run([*prefix, "echo", "ran"], capture_output=True).stdout == b""
    folder.mkdir()
    assert subprocess.check_output(command) == b"0\n"


ORPHAN = """
import time
from referee.spawn import die_with_parent
die_with_parent()
print("watching", flush=True)
time.sleep(60)
"""


@pytest.mark.parametrize("early", [True, False])
def test_a_process_of_the_referee_ends_with_its_parents_pipe(early):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", ORPHAN], **pipes) as child:
        if not early:
            assert child.stdout.readline() == b"watching\n"
        child.stdin.close()
        assert child.wait(30) == 1
