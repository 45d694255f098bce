"""What only Docker has: images, Dockerfiles and containers. The engine is a real one."""

import json
import os
import socket
import subprocess
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from referee.bots.bot import Bot, Program
from referee.bots.building.dockerfile_rules import vet
from referee.bots.host_settings import HostSettings
from referee.errors import HostError, SubmissionError
from referee.sandbox.base import Caps, Launch
from referee.sandbox.docker.backend import Docker
from referee.sandbox.docker.engine import engine, remove_abandoned
from referee.sandbox.limits import MB
from tests.support.cli import exported, referee, run_tournament, write_config
from tests.support.engine import BASE, READY, add_images, from_dockerfile
from tests.support.submissions import write_folder
from tests.support.table import PATIENT, bot_from, builder, faults, need_sandbox, play


@pytest.fixture(scope="module", autouse=True)
def images(tmp_path_factory):
    need_sandbox("docker")
    add_images(tmp_path_factory.mktemp("image"))


@pytest.mark.slow
def test_images_dockerfiles_and_plain_bots_share_a_table(tmp_path):
    dockerfile = f'FROM {BASE}\nRUN cp /bin/bot /mine\nCMD ["/mine"]\n'
    bots = [
        {"name": "ready", "image": READY},
        write_folder(tmp_path / "baked", {"Dockerfile": dockerfile}),
        {"name": "lost", "image": "referee-test-absent:1"},
        write_folder(tmp_path / "odd", {"Dockerfile": f"FROM {BASE}\nVOLUME /proc/x\nCMD bot"}),
        "honest",
    ]
    board, _ = run_tournament(tmp_path, bots)
    assert {bot["name"]: bot["faults"] for bot in board["bots"]} == dict.fromkeys(
        ("ready", "baked", "honest"), 0
    )
    assert "Run `docker pull referee-test-absent:1`" in board["excluded"][0]["reason"]
    assert "its container does not start" in board["excluded"][1]["reason"]
    assert len(exported(tmp_path / "out")) == 6
    referee("verify", tmp_path / "out")


@pytest.mark.slow
def test_without_an_engine_only_docker_bots_are_left_out(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/nothing")
    bots = [{"name": "ready", "image": READY}, "honest", "counter", "bluffer"]
    board, _ = run_tournament(tmp_path, bots)
    assert "No Docker engine answers" in board["excluded"][0]["reason"]
    config = write_config(tmp_path, bots, sandbox="docker")
    said = referee("tournament", config, "--out", tmp_path / "out", status=1).stderr
    assert "Install and start Docker" in said


def test_a_container_is_not_root_and_cannot_write_to_its_image_or_volumes():
    script = "id -u >&2; touch /new && echo root >&2; touch /data/new && echo volume >&2; bot"
    bot = Bot("ready", Program(image=READY, run=("sh", "-c", script)))
    result = play(builder("none"), bot)
    user, *refusals = result.logs[0].splitlines()
    assert user != "0" and not faults(result)
    assert len(refusals) == 2 and all("Read-only file system" in line for line in refusals)


@pytest.mark.parametrize(
    ("run", "message"), [((), "has no command"), (("/nothing",), "was not found")]
)
def test_an_image_that_cannot_start_is_the_bots_fault(run, message):
    (fault,) = faults(play(builder("none"), Bot("bare", Program(image=BASE, run=run))))
    assert fault.kind == "crash" and message in fault.message


def test_an_engine_in_a_virtual_machine_still_reports_usage_and_oom(monkeypatch):
    """As with Docker Desktop, where this machine's /proc does not show the containers."""
    monkeypatch.setattr("referee.sandbox.docker.engine.procfs", SimpleNamespace(read=lambda _: b""))
    result = play(builder("none"), Bot("ready", Program(image=READY)))
    assert not faults(result) and result.usage[0].peak_memory > 0
    hog = Bot(
        "hog",
        Program(
            image=READY, run=("busybox", "dd", "if=/dev/zero", "of=/dev/null", "bs=99M", "count=1")
        ),
    )
    (fault,) = faults(play(builder("none"), hog, limits=replace(PATIENT, memory=32 * MB)))
    assert fault.kind == "resource" and "memory limit of 32 MB" in fault.message


def test_containers_of_a_killed_run_are_removed_and_a_live_ones_are_not():
    with subprocess.Popen(["true"]) as dead:
        pass
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as live:
        ids = [
            engine().create_container(READY, labels={"referee.owner": owner})["Id"]
            for owner in (f"{socket.gethostname()}:{process.pid}" for process in (dead, live))
        ]
        remove_abandoned()
        left = {container["Id"] for container in engine().containers(all=True)}
    remove_abandoned()
    assert [each in left for each in ids] == [False, True]


def test_a_dockerfile_builds_without_a_network(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        step = f"RUN nc 127.0.0.1 {listener.getsockname()[1]} || busybox ls /sys/class/net /nothing"
        with pytest.raises(SubmissionError, match="net:\nlo\n") as refusal:
            from_dockerfile(tmp_path, f"FROM {BASE}\n{step}")
    assert "refused" in str(refusal.value) and "eth0" not in str(refusal.value)


@pytest.mark.parametrize(
    ("dockerfile", "reason"),
    [
        ("FROM 127.0.0.1:1/absent", "docker pull 127.0.0.1:1/absent"),
        (f"FROM {BASE}\nADD \\\n  http://127.0.0.1:1/file /file", "ADD may not download"),
        (f"FROM {READY}", "another entrant's image"),
        (f"FROM {BASE}\nCOPY --from={READY} /bin/bot /stolen", "another entrant's image"),
        (f"FROM {BASE}\nRUN echo out; echo err >&2; exit 3", "(?s)non-zero code: 3.*out.*err"),
        (f"FROM {BASE}\nBAKE cake", "(?i)unknown instruction"),
        (f"FROM {BASE}\nRUN --mount=type=cache,target=/x id", "mount.*needs BuildKit"),
        (f"FROM {BASE}\nCOPY --chmod=755 Dockerfile /x", "chmod.*needs BuildKit"),
        (f"FROM {BASE}\nCOPY <<'END' /bot.py\nfrom os import x\nEND", "here-doc.*BuildKit"),
    ],
)
def test_a_bad_dockerfile_is_refused_with_the_cause(tmp_path, dockerfile, reason):
    with pytest.raises(SubmissionError, match=reason):
        from_dockerfile(tmp_path, dockerfile, hidden_images=(READY,))


@pytest.mark.parametrize(
    ("step", "seconds", "reason"),
    [
        ("sleep 60", 2, "longer than the limit of 2 s"),
        ("for n in $(busybox seq 600); do sleep 30 & done; wait", 60, "processes limit of 512"),
    ],
)
def test_a_dockerfiles_steps_are_limited(tmp_path, step, seconds, reason):
    limits = replace(PATIENT, build_ms=seconds * 1000)
    with pytest.raises(SubmissionError, match=reason):
        from_dockerfile(tmp_path, f"FROM {BASE}\nRUN {step}", limits)
    assert not [each for each in engine().containers() if step in each["Command"]]


@pytest.mark.parametrize("network", [False, True])
@pytest.mark.parametrize(
    ("flag", "reason"),
    [
        ("--platform=linux/s390x", "platform linux/s390x, and this machine"),
        ('--plat"form"=windows', "platform windows"),
        ("--platform=$BUILDPLATFORM", "needs BuildKit"),
    ],
)
def test_a_foreign_platform_is_refused_before_the_engine_can_pull_it(flag, reason, network):
    with pytest.raises(SubmissionError, match=reason):
        vet(f"FROM {flag} {BASE}", HostSettings("docker", build_network=network))


def test_this_machines_own_platform_and_a_shift_are_allowed(tmp_path):
    platform = f"linux/{engine().version()['Arch']}"
    text = f"FROM --platform={platform} {BASE}\nRUN echo $((1 <<2))\nCMD bot"
    image = from_dockerfile(tmp_path, text).launch.image
    assert not faults(play(builder("none"), Bot("baked", Program(image=image))))


@pytest.mark.parametrize("answer", ["exit 1", """echo '{"127.0.0.1:1": "organiser"}'"""])
def test_a_build_asks_no_credential_helper_and_sends_no_login(tmp_path, monkeypatch, answer):
    config = {"credsStore": "ours", "auths": {"127.0.0.1:1": {"auth": "bWU6c2VjcmV0"}}}
    helper = f"#!/bin/sh\ntouch {tmp_path}/asked\n{answer}\n"
    write_folder(tmp_path, {"config.json": json.dumps(config), "docker-credential-ours": helper})
    (tmp_path / "docker-credential-ours").chmod(0o755)
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    sent = []
    engine.cache_clear()
    try:
        engine().hooks["response"].append(lambda reply, **_: sent.append(reply.request))
        from_dockerfile(tmp_path / "bot", f"FROM {BASE}\nLABEL at={tmp_path}")
    finally:
        engine.cache_clear()
    (build,) = [request for request in sent if "/build?" in request.url]
    assert not [name for name in build.headers if "registry" in name.lower()]
    assert not (tmp_path / "asked").exists()


def test_no_step_is_taken_from_the_engines_cache(tmp_path):
    text = f"FROM {BASE}\nRUN sleep 1 # {tmp_path}"
    from_dockerfile(tmp_path, text)
    with pytest.raises(SubmissionError, match="longer than the limit"):
        from_dockerfile(tmp_path, text, replace(PATIENT, build_ms=900))


def test_a_bots_own_signal_is_named_and_the_init_is_not_among_its_processes():
    aborts = Bot("aborts", Program(image=BASE, run=("sh", "-c", "kill -ABRT $$")))
    (fault,) = faults(play(builder("none"), aborts, limits=replace(PATIENT, processes=1)))
    assert "killed by SIGABRT" in fault.message


def test_a_bot_that_kills_itself_earns_no_replay():
    bot = Bot("quits", Program(image=BASE, run=("sh", "-c", "read hello; kill -KILL $$")))
    (fault,) = faults(play(builder("none"), bot))
    assert fault.kind == "crash" and "SIGKILL" in fault.message


def test_the_borrowed_image_has_an_init_too(tmp_path):
    builds = builder("docker")
    folder = write_folder(tmp_path, {"bot.py": "import os; os.abort()"})
    (fault,) = faults(play(builds, bot_from(builds, folder, "python3", "bot.py")))
    assert "killed by SIGABRT" in fault.message


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ('VOLUME /app/\nCMD ["/app/bot"]', "its program is /app/bot. /app is a VOLUME"),
        ("WORKDIR /tmp/x\nCMD sh run.sh", "its program is /tmp/x/run.sh. /tmp is empty"),
    ],
)
def test_a_program_under_a_volume_or_tmp_is_named(tmp_path, rest, cause):
    with pytest.raises(SubmissionError, match=cause):
        from_dockerfile(tmp_path, f"FROM {BASE}\n{rest}").try_out()


def test_a_missed_file_under_a_volume_is_named_in_the_log():
    bot = Bot("reads", Program(image=READY, run=("cp", "/data/weights", "/tmp")))
    (fault,) = faults(play(builder("none"), bot))
    assert "referee: /data is a VOLUME" in fault.log


@pytest.mark.parametrize(
    ("option", "mode", "building", "cause"),
    [
        ("name=rootless", 0o555, True, "engine is rootless"),
        ("name=selinux", 0o000, False, "SELinux .* chcon"),
        ("name=rootless", 0o555, False, None),
    ],
)
def test_a_folder_that_containers_may_not_use_is_the_hosts_failure(
    tmp_path, monkeypatch, option, mode, building, cause
):
    """The folder's mode stands in for what such an engine does."""
    info = engine().info() | {"SecurityOptions": [option]}
    monkeypatch.setattr(engine(), "info", lambda: info)
    (folder := tmp_path / "build").mkdir(mode)
    launch = Launch(("id",), folder, Caps(64 * MB, 8, MB), building, image=BASE)
    with pytest.raises(HostError, match=cause) if cause else nullcontext():
        container = Docker(()).start(launch)
        assert container.exit_status(60) == 0
        container.close()
        container.close_pipes()


@pytest.mark.slow
def test_check_rejects_an_image_that_the_engine_will_not_start(tmp_path):
    odd = write_folder(tmp_path / "odd", {"Dockerfile": f"FROM {BASE}\nVOLUME /proc/x\nCMD bot"})
    done = referee("check", odd, status=1, cwd=tmp_path)
    assert "its container does not start" in " ".join((done.stdout + done.stderr).split())
