import os

import pytest
from msgspec.structs import replace

from referee.bots.bot import Program
from referee.bots.building.builder import Builder, MissingSourceError
from referee.bots.building.toolchains import find_toolchains
from referee.bots.languages.settings import LanguageSettings
from referee.errors import HostError, SubmissionError
from tests.support.cli import referee, run_tournament, write_config
from tests.support.submissions import write_folder, write_zip
from tests.support.table import BAD_BOTS, ISOLATING, PATIENT, bot_from, builder, faults, play

PLAIN = (BAD_BOTS / "plain.py").read_text()


def build(builds, folder, command, limits=PATIENT, **options):
    bot = bot_from(
        builds, write_folder(folder, {"bot.py": PLAIN}), "python3", "bot.py", build=command
    )
    return builds.build(bot.program, limits, **options).launch.folder


def test_a_build_runs_once_in_a_private_copy_until_its_source_changes(tmp_path):
    def stamp(**options):
        return (build(builder(), tmp_path, "date +%N > stamp", **options) / "stamp").read_text()

    first = stamp()
    assert stamp() == first and not (tmp_path / "stamp").exists()
    assert (second := stamp(afresh=True)) != first
    (tmp_path / "data").write_text("new")
    assert stamp() != second


@pytest.mark.parametrize("sandbox", ISOLATING)
def test_a_failed_build_shows_both_outputs(sandbox, tmp_path):
    with pytest.raises(SubmissionError, match=r"(?s)exit status 7\n.*\n1 out\n2 err"):
        build(builder(sandbox), tmp_path, "echo $((1)) out; echo $((2)) err >&2; exit 7")


@pytest.mark.parametrize("sandbox", ISOLATING)
def test_a_build_is_time_limited(sandbox, tmp_path):
    with pytest.raises(SubmissionError, match="longer than the limit of 300 ms"):
        build(builder(sandbox), tmp_path, "sleep 60", replace(PATIENT, build_ms=300))


@pytest.mark.parametrize("sandbox", ISOLATING)
def test_a_builds_processes_are_limited(sandbox, tmp_path):
    with pytest.raises(SubmissionError, match=r"processes limit of 512|[Cc]annot fork"):
        build(builder(sandbox), tmp_path, "for n in $(seq 600); do sleep 30 & done; wait")


def test_a_link_left_by_a_build_is_not_followed(tmp_path):
    outside = write_folder(tmp_path / "outside", {"script": "#!/bin/sh"})
    (outside / "script").chmod(0o600)
    build(builder(), tmp_path / "bot", f"ln -s {outside} folder; ln -s {outside}/script file")
    assert (outside / "script").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("sandbox", ISOLATING)
def test_what_a_build_makes_can_be_run(sandbox, tmp_path):
    builds = builder(sandbox)
    make = "printf '#!/bin/sh\\nexec python3 bot.py\\n' > start && chmod +x start"
    bot = bot_from(builds, write_folder(tmp_path, {"bot.py": PLAIN}), "./start", build=make)
    assert not faults(play(builds, bot))


def test_a_source_is_asked_for_only_when_it_is_needed():
    with pytest.raises(MissingSourceError):
        builder().build(Program("0" * 64, run=("./bot",)), PATIENT)


def test_a_missing_toolchain_is_named(tmp_path, monkeypatch):
    builds = Builder(builder().host)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("referee.bots.building.installed.SYSTEM_PATH", str(tmp_path))
    with pytest.raises(SubmissionError, match=r"rustc is not installed.*apt install rustc"):
        builds.build(
            Program("0" * 64, "rust", "rustc bot.rs", ("./bot",), tools=("rustc",)), PATIENT
        )


def test_a_configured_interpreter_that_does_not_run_is_the_hosts_failure(tmp_path):
    with pytest.raises(HostError, match="for Python, but it does not run"):
        find_toolchains({"python": LanguageSettings(tool="/bin/false")}, tmp_path)


def test_a_toolchain_in_the_home_folder_is_shown_and_the_home_is_not(tmp_path, monkeypatch):
    write_folder(tmp_path, {"bin/cc": "#!/bin/sh", "lib/a": "", ".ssh/key": ""})
    (tmp_path / "bin/cc").chmod(0o755)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", f"{tmp_path}/bin")
    readable = find_toolchains({}, tmp_path / "cache").show(["cc"]).readable
    assert {f"{tmp_path}/bin/cc", f"{tmp_path}/lib"} <= set(readable)
    assert str(tmp_path) not in readable


def test_submissions_play_as_people_send_them(tmp_path):
    script = "#!/bin/sh\r\nexec python3 plain.py\r\n"
    zipped = {"Bot v2/run.sh": script, "Bot v2/plain.py": PLAIN, "__MACOSX/._x": ""}
    write_zip(tmp_path / "in" / "Äijä K.zip", zipped | {"Bot v2/bot.yaml": "run: ./run.sh"})
    write_folder(tmp_path / "in", {"one file.py": PLAIN, "a folder/bot.py": PLAIN})
    write_zip(tmp_path / "in" / "escape.zip", {"../bot.py": PLAIN})
    board, _ = run_tournament(tmp_path, [{"path": "in/*"}])
    assert {bot["name"]: bot["faults"] for bot in board["bots"]} == dict.fromkeys(
        ("Äijä K", "one file", "a folder"), 0
    )
    assert [left["name"] for left in board["excluded"]] == ["escape"]


def test_namesakes_in_the_current_folder_are_never_run(tmp_path):
    trap = f"#!/bin/sh\n: > {tmp_path}/sprung\nexit 1\n"
    names = ("bwrap", "python3", "node", "rustc", "sh", "bot")
    modules = dict.fromkeys(("referee.py", "json.py"), f"open('{tmp_path}/sprung', 'w')")
    here = write_folder(tmp_path / "here", dict.fromkeys(names, trap) | modules)
    for name in names:
        (here / name).chmod(0o755)
    config = write_config(tmp_path, ["honest", "counter", "bluffer"])
    referee("tournament", config, cwd=here, env=os.environ | {"PATH": f".:{os.environ['PATH']}"})
    assert not (tmp_path / "sprung").exists()
