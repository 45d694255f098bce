"""An arena's workers keep the builds that will play, and free the rest."""

import gc
import re
import subprocess
import sys

import pytest

from referee.bots.building.cache import cache_folder
from referee.bots.building.pruning import survey
from referee.bots.entries.source import read_source
from referee.match.result import MatchResult
from referee.match.tidying import tidy_after
from referee.match.workers.jobs import Build, JobRequest, Rejected, Survey
from referee.match.workers.worker import perform
from referee.sandbox.docker.engine import image_id
from tests.support.engine import BASE, add_images
from tests.support.submissions import write_folder
from tests.support.table import BAD_BOTS, PATIENT, bot_from, builder, faults, spec

PLAIN = (BAD_BOTS / "plain.py").read_text()
NOTHING = Survey((), PATIENT)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("REFEREE_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def version(tmp_path):
    """Of the bot `ann`. Each build of it has a file that is named after it."""

    def version(name, worker, **program):
        folder = write_folder(tmp_path / name / "ann", {"bot.py": PLAIN, f"{name}.mark": ""})
        return bot_from(worker, folder, "python3", "bot.py", **program)

    return version


def do(worker, job):
    tidy_after(job, answer := perform(JobRequest(job, worker.host), worker), worker)
    return answer


def play(worker, bot):
    result = do(worker, spec(bot, bot, bot))
    assert isinstance(result, MatchResult) and not faults(result)


def held():
    return sorted(path.stem for path in cache_folder().glob("builds/*/*.mark"))


def test_a_version_goes_once_the_next_has_played_and_comes_back_when_wanted(version, tmp_path):
    busy, idle = builder(arena="cup"), builder(arena="cup")
    play(idle, first := version("v1", idle))
    do(busy, Build(second := version("v2", busy), PATIENT))
    assert held() == ["v1", "v2"]
    play(busy, second)
    assert held() == ["v2"] and len(list(cache_folder().glob("sources/*"))) == 1

    assert do(idle, spec(first, first, first)).digest == first.program.source  # it asks for it
    idle.add_source(first.program.source, read_source(tmp_path / "v1/ann").archive)
    play(idle, first)
    assert "v1" in held()


def test_what_nobody_keeps_leaves_nothing(version):
    worker, check = builder(arena="cup"), builder(arena="cup")
    check.build(version("rejected", check).program, PATIENT)
    assert isinstance(do(worker, Build(version("bad", worker, build="false"), PATIENT)), Rejected)
    for shelf in ("builds", "sources", "loans"):
        assert not list(cache_folder().glob(f"{shelf}/*"))


def test_a_prune_leaves_what_a_resting_worker_has(version):
    worker = builder(arena="cup")
    do(worker, Build(version("v1", worker), PATIENT))
    survey(cache_folder(), prune=True)
    assert held() == ["v1"]


def test_what_another_run_has_used_or_another_arena_keeps_stays(version):
    cup, league, tournament = builder(arena="cup"), builder(arena="league"), builder()
    tournament.build(version("before", tournament).program, PATIENT)
    do(league, Build(version("shared", league), PATIENT))
    for name in ("before", "after", "shared", "own"):
        cup.build(version(name, cup).program, PATIENT)
    tournament.build(version("after", tournament).program, PATIENT)
    del tournament
    gc.collect()
    do(cup, NOTHING)
    assert held() == ["after", "before", "shared"]


def test_a_build_in_use_stays_until_its_worker_is_killed(version, tmp_path):
    worker = builder(arena="cup")
    version("v1", worker)
    script = (
        "import sys; from pathlib import Path; from tests.support.table import *\n"
        "from referee.bots.building.loans import folder_on_loan\n"
        "worker = builder(arena='cup')\n"
        "worker.build(bot_from(worker, Path(sys.argv[1]), 'true').program, PATIENT)\n"
        "with folder_on_loan(): print(flush=True); input()"
    )
    command = [sys.executable, "-c", script, tmp_path / "v1/ann"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        do(worker, NOTHING)
        assert held() == ["v1"] and len(list(cache_folder().glob("sources/*"))) == 2
        other.kill()
    do(worker, NOTHING)
    assert held() == [] and not list(cache_folder().glob("sources/*"))


@pytest.mark.slow
def test_images_go_too_and_a_failed_build_leaves_none(tmp_path):
    worker = builder("docker", arena="cup")
    add_images(tmp_path)

    def admit(name, step):
        text = f"FROM {BASE}\nRUN touch /{name}\nRUN {step}\nCMD /bin/bot"
        folder = write_folder(tmp_path / name / "ann", {"Dockerfile": text})
        return do(worker, Build(bot_from(worker, folder, dockerfile=True), PATIENT))

    base, *steps = re.findall(r"---> (\w{12})", admit("bad", "exit 1").failure.output)
    assert image_id(base) and steps and not any(map(image_id, steps))
    first = worker.build(admit("v1", "id"), PATIENT).launch.image
    assert image_id(first)
    second = worker.build(admit("v2", "id"), PATIENT).launch.image
    assert image_id(second) and not image_id(first)
