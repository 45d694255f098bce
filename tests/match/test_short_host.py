"""A host that is short of memory, processes, disk or files never makes that a bot's fault."""

import errno
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, contextmanager

import pytest
from msgspec.structs import replace

from referee.errors import HostError, OverloadError, SubmissionError
from referee.sandbox import child, guardian, meter, procfs, shortage
from referee.sandbox.base import Caps
from referee.sandbox.cgroups import parent_cgroup
from referee.sandbox.limits import MB, Limits
from referee.sandbox.scratch import bytes_in_folders
from tests.match.test_busy_host import crowded_core
from tests.support.cli import COMMAND, exported, run_tournament, wait_until, write_config
from tests.support.submissions import write_folder
from tests.support.table import BAD_BOTS, PATIENT, bot_from, builder, faults, play
from tests.support.tools import missing

NATIVE = pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
BRISK = Limits(startup_ms=30_000, decision_ms=300, bank_ms=0)
HOLD = "held = b'x' * ({} << 20)"
THREADS = "for _ in range({}): threading.Thread(target=time.sleep, args=[9], daemon=True).start()"


def files(at_start="", in_play=""):
    code = f"import os, sys, threading, time, plain\n{at_start}\n"
    code += f"plain.run(lambda r: r['id'] == 1 and exec({in_play!r}, globals()))"
    return {"bot.py": code, "plain.py": (BAD_BOTS / "plain.py").read_text()}


@pytest.fixture
def bot(tmp_path):
    def make(builds, at_start="", in_play="", **program):
        folder = write_folder(tmp_path / "bot", files(f"{at_start}  # {tmp_path}", in_play))
        made = bot_from(builds, folder, "python3", "bot.py", **program)
        if not program:
            builds.build(made.program, PATIENT)
        return made

    return make


@contextmanager
def outer_group(memory=2**32, processes=1000):
    if parent_cgroup() is None:
        missing("an outer limit needs a cgroup")
    group = parent_cgroup().child()
    group.create(Caps(memory, processes, 0))
    try:
        yield group
    finally:
        guardian.Remains(cgroups=tuple(group.paths())).remove()


@pytest.fixture
def limit_host(monkeypatch):
    """Bots' groups go inside one with these limits, which leaves the test itself outside."""
    with ExitStack() as stack:

        def limit(**limits):
            group = stack.enter_context(outer_group(**limits))
            if group.unified:
                procfs.write(f"{group.paths()[0]}/cgroup.subtree_control", "+memory +pids")
            monkeypatch.setattr(child, "parent_cgroup", lambda: group)
            monkeypatch.setattr(shortage, "own_cgroup", lambda: group)
            return group

        yield limit


@NATIVE
@pytest.mark.parametrize("when", ["at_start", "in_play"])
def test_a_kill_under_an_outer_memory_limit_is_the_hosts(sandbox, when, bot, limit_host):
    builds = builder(sandbox)
    modest = bot(builds, **{when: HOLD.format(60)})
    limit_host(memory=40 * MB)
    with pytest.raises(OverloadError, match="short of memory"):
        play(builds, modest)


@NATIVE
@pytest.mark.parametrize("limits", [{"memory": 128 * 1024}, {"processes": 2}], ids=str)
def test_so_is_an_outer_limit_that_hits_the_start(sandbox, limits, bot, limit_host):
    builds = builder(sandbox)
    modest = bot(builds, THREADS.format(3))
    limit_host(**limits)
    with pytest.raises(OverloadError):
        play(builds, modest)


@pytest.mark.parametrize(
    ("code", "limits"),
    [(HOLD.format(60), {"memory": 40 * MB}), (THREADS.format(20), {"processes": 10})],
    ids=["memory", "processes"],
)
def test_so_is_an_outer_limit_in_a_build(code, limits, bot, limit_host):
    builds = builder()
    modest = bot(builds, build=f'python3 -c "import threading, time\n{code}"')
    limit_host(**limits)
    with pytest.raises(OverloadError):
        builds.build(modest.program, PATIENT)


def test_a_stall_under_a_full_outer_limit_is_the_hosts(bot, limit_host):
    builds = builder()
    fill = "held = [b'x' * 2**20 for _ in range(92)]"
    stalls = bot(builds, fill, "time.sleep(9)")
    limit_host(memory=104 * MB)
    with pytest.raises(OverloadError, match="short of memory"):
        play(builds, stalls, limits=BRISK)


def test_a_kill_is_the_hosts_without_a_cgroup_of_the_bots_own(bot, monkeypatch):
    builds = builder("none")
    with outer_group(memory=40 * MB) as group:
        monkeypatch.setattr(shortage, "own_cgroup", lambda: group)
        monkeypatch.setattr(meter, "own_cgroup", lambda: group)
        join = f"for door in {group.doors()}: open(door, 'w').write('0')"
        with pytest.raises(OverloadError, match="short of memory"):
            play(builds, bot(builds, join, HOLD.format(60)))


@NATIVE
@pytest.mark.parametrize(
    ("code", "message"),
    [
        (HOLD.format(60), "memory limit of 40 MB"),
        (THREADS.format(30), "processes limit of 8"),
        ("os.kill(os.getpid(), 9)", "killed by SIGKILL"),
        ('sys.exit("MemoryError: EAGAIN, Too many open files in system")', "status 1"),
        ('sys.exit("No space left on device")', "exited with status 1"),
        ('sys.exit("JavaScript heap out of memory")', "exited with status 1"),
        ('sys.exit("Cannot fork")', "exited with status 1"),
    ],
    ids=["memory", "processes", "kills itself", "says so", "says disk", "says heap", "says fork"],
)
def test_a_bot_earns_no_other_match_where_it_had_its_due(sandbox, code, message, bot, limit_host):
    builds = builder(sandbox)
    cheat = bot(builds, in_play=code)
    limit_host(memory=200 * MB, processes=40)
    (fault,) = faults(play(builds, cheat, limits=replace(PATIENT, memory=40 * MB, processes=8)))
    assert message in fault.message


@pytest.mark.parametrize(
    ("free", "free_swap", "stalled", "code", "blameless"),
    [
        (1500, 100, 0, "os.kill(os.getpid(), 15)", True),
        (1601, 100, 0, "os.kill(os.getpid(), 9)", True),  # short until the bot's own was freed
        (9000, 2000, 55, "os.kill(os.getpid(), 9)", True),
        (1500, 2000, 40, "os.kill(os.getpid(), 9)", False),
        (1500, 100, 55, "sys.exit(1)", False),
    ],
)
def test_a_kill_is_the_hosts_where_earlyoom_or_oomd_would_kill(
    free, free_swap, stalled, code, blameless, bot, monkeypatch
):
    builds = builder("bubblewrap")
    victim = bot(builds, in_play=f"time.sleep(0.1); {code}")
    megabytes = {"MemTotal": 16000, "MemAvailable": free, "SwapTotal": 2000, "SwapFree": free_swap}
    shown = {
        "/proc/meminfo": "".join(f"{key}: {n * 1024} kB\n" for key, n in megabytes.items()),
        "/proc/pressure/memory": f"some avg10=99.00 total=9\nfull avg10={stalled}.00 total=9\n",
    }
    read = procfs.read
    monkeypatch.setattr(procfs, "read", lambda path: shown.get(path, "").encode() or read(path))
    if blameless:
        with pytest.raises(OverloadError, match="short of memory"):
            play(builds, victim)
    else:
        assert [fault.kind for fault in faults(play(builds, victim))] == ["crash"]


def test_any_other_kill_is_named_at_the_end_of_the_run(tmp_path):
    killed = write_folder(tmp_path / "killed", files(in_play="os.kill(os.getpid(), 15)"))
    fails = write_folder(tmp_path / "fails", files(in_play="sys.exit(1)"))
    _, said = run_tournament(tmp_path, [killed, fails, "honest"], qualify=False, games_per_match=1)
    assert "--redo killed" in " ".join(said.split()) and "--redo fails" not in said


@pytest.mark.parametrize("full", ["its own", "the outer"])
def test_cached_files_fill_no_limit(full, bot, limit_host):
    builds = builder("landlock")
    cache = "with open(os.environ['TMPDIR'] + '/f', 'wb', 0) as f:\n"
    cache += "  for n in range(12000): f.write(bytes(4096)); n % 999 or os.fsync(f.fileno())"
    sleeper = bot(builds, f"{cache}\n", "time.sleep(9)")
    limit_host(memory=40 * MB if full == "the outer" else 400 * MB)
    limits = replace(BRISK, memory=40 * MB if full == "its own" else 400 * MB, disk=99 * MB)
    (fault,) = faults(play(builds, sleeper, limits=limits))
    assert fault.kind == "timeout"


def test_a_stall_at_its_own_memory_limit_is_the_bots(bot, limit_host):
    builds = builder("landlock")
    fill = "held = b'x' * (90 << 20)\nwith open(os.environ['TMPDIR'] + '/f', 'wb', 0) as f:\n"
    fill += "  for _ in range(20): f.write(bytes(1 << 20)); os.fsync(f.fileno())\n"
    stalls = bot(builds, fill, "time.sleep(9)")
    limit_host()
    (fault,) = faults(play(builds, stalls, limits=replace(BRISK, memory=102 * MB)))
    assert "memory limit of 102 MB" in fault.message


@pytest.mark.slow
def test_a_tournament_under_an_outer_limit_stores_no_fault(tmp_path):
    large = write_folder(tmp_path / "large", files(HOLD.format(200)))
    config = write_config(tmp_path, [{"path": str(large)}, "honest", "counter"], qualify=False)
    with outer_group(memory=230 * MB) as group:
        command = [*COMMAND, "tournament", config, "--out", tmp_path / "out"]
        done = subprocess.run(command, preexec_fn=group.join, capture_output=True, text=True)
        ask = "from referee.sandbox.host import available_memory as a; print(a())"
        seen = subprocess.check_output([sys.executable, "-c", ask], preexec_fn=group.join)
        if group.unified:
            os.rmdir(f"{group.paths()[0]}/referee")
    assert int(seen) == 230 * MB
    assert done.returncode != 0 and "no bot is to blame" in done.stderr, done.stderr
    assert "memory" in done.stderr and "512 MB" not in done.stdout + done.stderr


@pytest.fixture
def small_temporary_folder(tmp_path, monkeypatch):
    folder = tmp_path / "small"
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", folder]).returncode:
        missing("only root can make a small disk")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield folder
    subprocess.run(["umount", folder], check=True)


def test_a_full_or_unwritable_temporary_folder_is_the_hosts(bot, small_temporary_folder):
    builds = builder("landlock")
    writer = bot(builds, "open(os.environ['TMPDIR'] + '/f', 'wb').write(bytes(2 << 20))")
    with pytest.raises(HostError, match=r"is full.*TMPDIR"):
        play(builds, writer)
    subprocess.run(["mount", "-o", "remount,bind,ro", small_temporary_folder], check=True)
    with pytest.raises(HostError, match=r"Read-only.*TMPDIR"):
        play(builds, writer)


@NATIVE
def test_a_build_that_lost_a_file_is_made_again(sandbox, bot):
    builds = builder(sandbox)
    good = bot(builds)
    assert not faults(play(builds, good))
    (builds.build(good.program, PATIENT).launch.folder / "plain.py").unlink()
    with pytest.raises(HostError, match="was deleted"):
        play(builds, good)
    assert not faults(play(builder(sandbox), good))


def test_a_deleted_interpreter_is_the_hosts(tmp_path):
    tools = write_folder(tmp_path / "tools", {"snake": '#!/bin/sh\nexec python3 "$@"\n'})
    (tools / "snake").chmod(0o755)
    builds = builder("landlock", read_only=(str(tools),))
    good = bot_from(builds, write_folder(tmp_path / "bot", files()), str(tools / "snake"), "bot.py")
    assert not faults(play(builds, good))
    (tools / "snake").unlink()
    with pytest.raises(HostError, match="snake was deleted"):
        play(builds, good)


@pytest.mark.slow
def test_a_tournament_outlives_the_deletion_of_its_cache(tmp_path):
    config = write_config(tmp_path, ["honest", "counter", "bluffer"])
    cache = tmp_path / "cache"

    def delete():
        wait_until(lambda: len(list(cache.glob("builds/*.json"))) == 3)
        wait_until(lambda: procfs.running(str(cache)))
        shutil.rmtree(cache / "builds", ignore_errors=True)

    deleting = threading.Thread(target=delete)
    deleting.start()
    done = subprocess.run(
        [*COMMAND, "tournament", config, "--out", tmp_path / "out", "--sandbox", "bubblewrap"],
        env=os.environ | {"REFEREE_CACHE": str(cache)},
        capture_output=True,
        text=True,
    )
    deleting.join()
    assert done.returncode == 0 and "done again" in done.stderr, done.stderr
    assert not any(game["faults"] for game in exported(tmp_path / "out"))


def test_a_referee_without_descriptors_does_not_see_a_full_scratch_folder(tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
    try:
        with pytest.raises(OSError) as failure:
            bytes_in_folders([tmp_path], MB)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert failure.value.errno == errno.EMFILE and shortage.is_shortage(failure.value)


@pytest.mark.slow
def test_a_build_is_not_charged_for_a_crowded_core(bot):
    builds = builder("none")  # in no cgroup, so that it gets one share in eight
    work = "python3 -c 'import time\nwhile time.process_time() < 0.25: pass'"
    with crowded_core(7):
        built = builds.build(bot(builds, build=work).program, replace(PATIENT, build_ms=900))
    assert built.launch.folder.exists()


@pytest.mark.parametrize("command", ["sleep 9", "while :; do :; done", "exec >&- 2>&-; sleep 9"])
def test_a_build_is_charged_for_its_own_sleep_and_work(command, bot):
    builds = builder()
    with pytest.raises(SubmissionError, match="took longer than the limit"):
        builds.build(bot(builds, build=command).program, replace(PATIENT, build_ms=200))
