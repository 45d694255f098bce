"""Landlock on a host that has less to give: a kernel before 6.12, or root without cgroups."""

import os
import platform
import signal
import subprocess
import sys

import pytest

from referee.cli.doctor.examine import Examination
from referee.sandbox import child, landlock, nobody
from referee.sandbox.base import NOBODY
from tests.sandbox.test_trespass import PHASES, commons, worked_in_play  # noqa: F401
from tests.support.cli import ROOT
from tests.support.table import builder
from tests.support.tools import need

# tkill, tgkill, rt_sigqueueinfo and rt_tgsigqueueinfo
CALLS = {"x86_64": (200, 234, 129, 297), "aarch64": (130, 131, 138, 240)}[platform.machine()]
AS_ROOT = pytest.mark.skipif(os.geteuid() != 0, reason="only root has privileges to drop")


def new_builder(tmp_path):
    """Sandboxes are kept by what they hide, so this one looks at the machine anew."""
    return builder("landlock", hidden=(str(tmp_path),))


@pytest.fixture
def old_kernel(monkeypatch, tmp_path):
    monkeypatch.setattr(landlock, "_SCOPED_FROM_VERSION", 99)
    return new_builder(tmp_path)


def signals_to(pid):
    tkill, tgkill, queue, thread_queue = CALLS
    number = int(signal.SIGURG)  # harmless
    info = "__import__('struct').pack('3i116x', 0, 0, -1)"
    return [
        f"os.kill({pid}, {number})",
        f"c('syscall', {tkill}, {pid}, {number})",
        f"c('syscall', {tgkill}, {pid}, {pid}, {number})",
        f"c('syscall', {tgkill}, ctypes.c_long({pid} + 2**32), {pid}, {number})",
        f"c('syscall', {queue}, {pid}, {number}, {info})",
        f"c('syscall', {thread_queue}, {pid}, {pid}, {number}, {info})",
    ]


@PHASES
def test_no_signal_leaves_a_bot(worked, old_kernel):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as bystander:
        pid = bystander.pid
        owner = f"__import__('struct').pack('2i', 1, {pid})"
        attempts = [
            *signals_to(pid),
            f"os.killpg({pid}, 0)",
            f"c('fcntl', os.pipe()[0], 8, {pid})",
            f"c('fcntl', os.pipe()[0], 15, {owner})",
            *(
                f"__import__('fcntl').ioctl(socket.socketpair()[0], {request}, {owner}[4:])"
                for request in (0x8901, 0x8902)
            ),
        ]
        assert worked(old_kernel, attempts) == []
        assert worked(builder("none"), attempts) == attempts


def test_a_bot_can_signal_its_own_threads_and_children(old_kernel):
    in_child = "import signal as s, threading as t; s.pthread_kill(t.get_ident(), s.SIGURG)"
    started = "__import__('subprocess').Popen(['sleep', '9']).pid"
    attempts = [
        *signals_to("os.getpid()"),
        *signals_to(f"(globals().get('p') or globals().setdefault('p', {started}))"),
        f"__import__('subprocess').run(['python3', '-c', {in_child!r}], check=True)",
        "os.kill(0, 0)",
    ]
    assert worked_in_play(old_kernel, attempts) == attempts


@pytest.mark.slow
def test_go_can_interrupt_its_threads_in_a_child_process(old_kernel, tmp_path_factory):
    """Its collector stops a loop without calls by a signal, and would wait for ever without."""
    need("go")
    source = tmp_path_factory.mktemp("go") / "spin.go"
    source.write_text(
        'package main\nimport ("runtime"; "time")\n'
        "func main() { go func() { for {} }(); time.Sleep(1e7); runtime.GC() }\n"
    )
    subprocess.run(["go", "build", source], cwd=source.parent, check=True)
    builds = builder("landlock", hidden=old_kernel.host.hidden, read_only=(str(source.parent),))
    attempt = f"__import__('subprocess').run('{source.with_suffix('')}', check=True, timeout=20)"
    assert worked_in_play(builds, [attempt]) == [attempt]


@AS_ROOT
@PHASES
def test_root_without_cgroups_runs_bots_as_nobody(worked, commons, monkeypatch, tmp_path):  # noqa: F811
    monkeypatch.setattr(child, "parent_cgroup", lambda: None)
    (commons / "secret").touch(0o600)
    lower_limit = "__import__('resource').setrlimit(6, (1, 1))"
    works = [
        f"os.getresuid() == ({NOBODY},) * 3 or open('')",
        "open(os.environ['TMPDIR'] + '/notes', 'w').write('x')",
        "os.access(os.path.abspath('plain.py'), os.R_OK) or open('')",
    ]
    fails = [
        "os.setuid(0)",
        f"open('{commons}/secret')",
        f"{lower_limit}, os.fork() or os._exit(0)",  # root would be let through
    ]
    builds = new_builder(tmp_path)
    assert worked(builds, works + fails) == works
    assert builds.unguarded() == ()


@AS_ROOT
def test_that_holds_with_only_the_capabilities_of_a_container():
    need("setpriv")
    code = """
import os, pathlib
from referee.sandbox import child, landlock
from referee.sandbox.base import Caps, Launch

child.parent_cgroup = lambda: None
sandbox = landlock.Landlock(())
hog = "cd; exec 3>a 4>b; rm a b; for n in 3 4; do head -c 900k /dev/zero >&$n; done; echo; cat"
bot = sandbox.start(Launch(("sh", "-c", hog), pathlib.Path("/usr"), Caps(2**26, 8, 2**20)))
os.read(bot.stdout, 1)
assert sandbox.runs_as_nobody and bot.breach() == "disk"
"""
    dropped = "--bounding-set=-dac_read_search,-sys_ptrace,-sys_resource,-sys_admin"
    subprocess.run(["setpriv", dropped, sys.executable, "-c", code], cwd=ROOT, check=True)


@AS_ROOT
def test_root_that_may_not_change_its_user_is_promised_no_process_limit(monkeypatch):
    monkeypatch.setattr(child, "parent_cgroup", lambda: None)
    monkeypatch.setattr(nobody, "can_become_nobody", lambda: False)
    examination = Examination("landlock", declared=landlock.Landlock(()).guarantees())
    assert examination.declared["processes"] == "absent"
    assert any("fork bomb" in cure for cure in examination.cures())
