"""A shared cache: what is in use stays, limits count, and a full disk is nobody's fault."""

import gc
import json
import os
import subprocess
from pathlib import Path

import pytest
from msgspec.structs import replace

from referee.bots.building.cache import cache_folder
from referee.bots.building.pruning import survey
from referee.bots.building.sources import MissingSourceError
from referee.cli.cache import cache
from referee.cli.options import ReportFormat
from referee.errors import HostError, SubmissionError
from referee.sandbox.docker import engine
from referee.sandbox.limits import MB
from tests.support.submissions import write_folder
from tests.support.table import PATIENT, bot_from, builder
from tests.support.tools import missing

STAMP = "date +%N >stamp"


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("REFEREE_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def build(tmp_path):
    """Each call is another run."""

    def build(command, limits=PATIENT, sandbox=None, **options):
        builds = builder(sandbox)
        bot = bot_from(builds, write_folder(tmp_path / "bot", {"a": ""}), "true", build=command)
        return builds.build(bot.program, limits, **options)

    return build


def stamp(built):
    return (built.launch.folder / "stamp").read_text()


def test_building_afresh_leaves_the_build_that_another_run_plays_from(build):
    playing = build(STAMP)
    before = stamp(playing)
    redone = build(STAMP, afresh=True)
    assert stamp(playing) == before != stamp(redone) == stamp(build(STAMP))


@pytest.mark.parametrize("damage", [Path.unlink, lambda file: file.write_text("")])
def test_a_build_that_lost_a_file_between_runs_is_made_again(build, damage):
    command = f"mkdir lib && echo code >lib/part && {STAMP}"
    first = build(command)
    assert stamp(build(command)) == stamp(first)
    damage(first.launch.folder / "lib/part")
    assert (build(command).launch.folder / "lib/part").read_text() == "code\n"


def test_so_are_packages_and_a_source_that_was_cut_short_is_asked_for(tmp_path):
    def run():
        builds = builder()
        folder = write_folder(tmp_path / "bot", {"bot.py": "import referee.valepaska"})
        return builds, bot_from(builds, folder, "python3", "bot.py").program

    builds, program = run()
    builds.build(program, PATIENT)
    (lost,) = cache_folder().glob("packages/*/referee/valepaska/__init__.py")
    lost.unlink()
    run()[0].build(program, PATIENT)
    assert lost.exists()

    source = cache_folder() / "sources" / program.source
    source.write_bytes(source.read_bytes()[:-30])
    with pytest.raises(MissingSourceError):
        builder().build(program, PATIENT)


def test_a_redo_that_fails_leaves_it_too(build):
    playing = build(f"sleep 0.2; {STAMP}")
    with pytest.raises(SubmissionError):
        build(f"sleep 0.2; {STAMP}", replace(PATIENT, build_ms=1), afresh=True)
    assert stamp(playing) == stamp(build(f"sleep 0.2; {STAMP}"))


def test_a_strict_time_limit_does_not_pass_on_a_lenient_ones_build(build):
    build("sleep 0.5")
    with pytest.raises(SubmissionError, match="longer than the limit of 100 ms"):
        build("sleep 0.5", replace(PATIENT, build_ms=100))


def test_only_a_limit_that_the_build_may_have_passed_has_it_built_again(build):
    roomy = replace(PATIENT, memory=4096 * MB)
    first = stamp(build(STAMP, roomy))
    for change in ({"build_ms": 10**7}, {"build_ms": 100_000}, {"memory": 8192 * MB}):
        assert stamp(build(STAMP, replace(roomy, **change))) == first
    assert stamp(build(STAMP)) != first == stamp(build(STAMP, roomy))


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "cache"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m,mode=700", "tmpfs", disk]).returncode:
        missing("a small disk cannot be mounted")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.parametrize(
    "command",
    [
        "head -c 9000000 /dev/zero >big",
        "head -c 9000000 /dev/zero >big || { rm big; exit 1; }",
        "head -c 9000000 /dev/zero >big 2>/dev/null; true",
    ],
)
def test_a_build_that_fills_the_disk_is_the_hosts_failure(small_disk, build, command):
    with pytest.raises(HostError, match="is full"):
        build(command)


def test_a_source_that_does_not_fit_is_the_hosts_failure(small_disk, tmp_path):
    builds = builder()
    bot = bot_from(builds, write_folder(tmp_path / "bot", {"a": bytes(9 * MB)}), "true")
    with pytest.raises(HostError, match="No space left"):
        builds.build(bot.program, PATIENT)
    assert not any(path.is_dir() for path in small_disk.glob("builds/*"))


def test_a_small_disk_excuses_no_other_failure(small_disk, build):
    with pytest.raises(SubmissionError, match="exit status 2"):
        build("exit 2")


def test_a_build_cannot_stop_the_run_by_saying_that_the_disk_is_full(build):
    with pytest.raises(SubmissionError, match="exit status 1"):
        build("echo No space left on device; exit 1")


def test_pruning_frees_only_what_no_live_run_uses(build, capsys):
    playing, finished = build(STAMP), build(f"true; {STAMP}").launch.folder
    gc.collect()
    cache(prune=False, format=ReportFormat.json)
    builds, sources, *_ = json.loads(capsys.readouterr().out)["contents"]
    assert (builds["count"], builds["in_use"], sources["in_use"]) == (2, 1, 1)
    assert finished.exists() and builds["size"] > 0

    cache(prune=True, format=ReportFormat.table)
    assert "Freed" in capsys.readouterr().out
    assert stamp(playing) == stamp(build(STAMP)) and not finished.exists()

    del playing
    gc.collect()
    write_folder(
        cache_folder(), {"leases/killed": "\n".join(os.listdir(cache_folder() / "sources"))}
    )
    assert not any(shelf.size for shelf in survey(cache_folder(), prune=True))
    assert stamp(build(f"true; {STAMP}"))


@pytest.mark.slow
def test_an_image_in_use_is_neither_replaced_nor_pruned(tmp_path):
    def build(**options):
        builds = builder("docker")
        files = {"Dockerfile": "FROM scratch\nCOPY a /a\nCMD a", "a": str(tmp_path)}
        bot = bot_from(builds, write_folder(tmp_path / "bot", files), dockerfile=True)
        return builds.build(bot.program, PATIENT, **options)

    playing = build()
    tags = [playing.launch.image, build(afresh=True).launch.image]
    survey(cache_folder(), prune=True)
    assert tags[0] != tags[1] and engine.image_id(tags[0])
    del playing
    gc.collect()
    assert survey(cache_folder())[-1].count == 2
    survey(cache_folder(), prune=True)
    assert not any(map(engine.image_id, tags))


@pytest.mark.slow
def test_an_engine_that_has_gone_is_not_the_entrys_fault(build, tmp_path, monkeypatch):
    import docker

    built = build(None, sandbox="docker")
    gone = docker.APIClient(f"unix://{tmp_path}/gone.sock", version="1.41")
    for module in ("backend", "engine"):
        monkeypatch.setattr(f"referee.sandbox.docker.{module}.engine", lambda: gone)
    with pytest.raises(HostError, match="Docker failed"):
        built.try_out()
