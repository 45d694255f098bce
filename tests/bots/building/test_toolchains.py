"""Finding tools, what a bot is shown of them, and languages that a config defines."""

import json
import os
import shutil

import pytest

from referee.bots.bot import Program
from referee.bots.building.toolchains import find_toolchains
from referee.bots.entries.field import read_bot
from referee.bots.languages.known import LANGUAGES, languages_with
from referee.cli.doctor.languages import languages_data, survey
from referee.errors import SubmissionError, UsageError
from referee.sandbox.base import Caps, Launch
from referee.sandbox.limits import MB, Limits
from referee.tournament.config.settings import load_config
from tests.support.cli import ROOT, referee
from tests.support.submissions import write_folder
from tests.support.table import BAD_BOTS, bad_bot, builder, faults, play

LAUNCH = Launch((), None, Caps(300 * MB, 8, MB))


def install(folder, scripts):
    write_folder(folder, {name: f"#!/bin/sh\n{script}" for name, script in scripts.items()})
    for name in scripts:
        (folder / name).chmod(0o755)


def test_a_bot_is_shown_its_own_toolchain_and_no_other_is_asked(tmp_path, monkeypatch):
    install(
        tmp_path,
        {
            "shims/ruby": f"echo >> {tmp_path}/asked; echo {tmp_path}/3.3/bin/ruby",
            "3.3/bin/ruby": "",
        },
    )
    monkeypatch.setenv("PATH", f"{tmp_path}/shims")
    toolchains = find_toolchains({}, tmp_path / "cache")

    def shown(language, *run):
        return toolchains.prepare(LAUNCH, Program(language=language, run=run))

    assert f"{tmp_path}/3.3" not in shown("python", "python3", "bot.py").readable
    assert not (tmp_path / "asked").exists()
    assert shown("ruby", "ruby", "bot.rb").command == (f"{tmp_path}/3.3/bin/ruby", "bot.rb")
    assert f"{tmp_path}/3.3" in shown("python", "sh", "./run.sh").readable
    assert (tmp_path / "asked").read_text() == "\n"


def test_rust_is_found_behind_a_proxy_among_the_systems_programs(tmp_path, monkeypatch):
    install(tmp_path, {"usr/bin/rustc": f"echo {tmp_path}/stable"})
    install(tmp_path / "stable/bin", {"rustc": "", "cargo": ""})
    monkeypatch.setenv("PATH", f"{tmp_path}/usr/bin")
    monkeypatch.setattr("referee.bots.building.installed.SYSTEM_FOLDERS", (f"{tmp_path}/usr",))
    toolchains = find_toolchains({}, tmp_path / "cache")
    assert toolchains.programs["cargo"] == f"{tmp_path}/stable/bin/cargo"
    assert f"{tmp_path}/stable" in toolchains.show(["rustc"]).readable


def test_any_bot_has_the_heaps_of_java_and_node_limited():
    builds = builder("none")
    built = builds.build(bad_bot(builds, "plain").program, Limits(memory=300 * 2**20))
    variables = built.launch.environment("/scratch")
    assert variables["NODE_OPTIONS"] == "--max-old-space-size=200"
    assert "-Xmx200m" in variables["JAVA_TOOL_OPTIONS"]


@pytest.mark.parametrize(("version", "plays"), [("v20.20.2", False), ("v26.0.0", True)])
def test_without_tsc_typescript_takes_a_new_node(tmp_path, monkeypatch, version, plays):
    install(tmp_path, {"bin/node": f'[ "$1" = -p ] && echo "$0" || echo {version}'})
    monkeypatch.setenv("PATH", f"{tmp_path}/bin")
    monkeypatch.setattr("referee.bots.building.installed.SYSTEM_PATH", str(tmp_path))
    assert languages_data(survey())["typescript"]["available"] == plays
    stripped = read_bot("sample:typescript", id).fallbacks[0]
    assert (find_toolchains({}, tmp_path / "cache").lack(stripped) is None) == plays


def test_doctor_names_the_package_of_each_missing_language(tmp_path, monkeypatch):
    install(tmp_path, {"bin/dotnet": "", "bin/tsc": ""})
    monkeypatch.setenv("PATH", f"{tmp_path}/bin")
    monkeypatch.setattr("referee.bots.building.installed.SYSTEM_PATH", str(tmp_path))
    found = languages_data(survey())
    assert [key for key in found if found[key]["available"]] == ["python", "csharp"]
    assert all(each["packages"] for each in found.values() if not each["available"])
    assert found["typescript"]["cure"] == "no node: apt install nodejs"
    assert found["kotlin"]["packages"] == ["kotlin", "default-jdk-headless"]


@pytest.mark.slow
def test_doctors_json_has_only_sandboxes_at_the_top():
    found = json.loads(referee("doctor", "--sandbox", "none", "--format", "json").stdout)
    assert list(found) == ["none"]
    alone = json.loads(referee("doctor", "--languages", "--format", "json").stdout)
    assert found["none"]["languages"] == alone and list(alone) == list(LANGUAGES)


def configured(folder, languages):
    write_folder(folder, {"c.yaml": f"languages: {languages}"})
    return load_config(folder / "c.yaml", need_bots=False).languages


@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
def test_a_config_defines_a_language(sandbox, tmp_path):
    # Its compiler joins the files to a prelude that only this language may read.
    write_folder(tmp_path, {"kit/prelude": (BAD_BOTS / "plain.py").read_text()})
    write_folder(tmp_path / "ann", {"src/bot.snake": "\n", "bot.yaml": "language: Snake"})
    os.chmod(tmp_path / "kit", 0o755)
    settings = configured(
        tmp_path,
        f"{{snake: {{endings: snake, read_only: kit, run: 'python3 {{stem}}.out',"
        f" build: 'cat {tmp_path}/kit/prelude {{sources}} > {{stem}}.out'}}}}",
    )
    builds = builder(sandbox, languages=settings)

    def keep(source):
        builds.add_source(source.digest, source.archive)

    bot = read_bot(str(tmp_path / "ann"), keep, languages_with(settings))
    assert (bot.program.language, bot.program.run) == ("snake", ("python3", "src/bot.out"))
    assert faults(play(builds, bot)) == []
    other = builds.toolchains.prepare(LAUNCH, Program(language="python", run=("python3",)))
    assert str(tmp_path / "kit") not in other.readable
    with pytest.raises(SubmissionError, match=r"no language 'snake'.*`languages`"):
        read_bot(str(tmp_path / "ann"), keep)


def test_a_config_replaces_a_languages_commands(tmp_path):
    settings = configured(tmp_path, "{c++: {build: 'c++ -O3 {sources}', run: ./a.out}}")
    folder = write_folder(tmp_path / "ann", {"my bot.cpp": "int main() {}"})
    program = read_bot(str(folder), lambda _: None, languages_with(settings)).program
    assert (program.build, program.run) == ("c++ -O3 'my bot.cpp'", ("./a.out",))


def test_the_missing_program_of_a_new_language_is_named(tmp_path):
    assert not shutil.which("no-such-runtime")
    settings = configured(tmp_path, "{new: {endings: [.new], run: 'no-such-runtime {main}'}}")
    program = Program(language="new", run=("no-such-runtime", "bot.new"))
    assert "no-such-runtime is not installed" in str(
        find_toolchains(settings, tmp_path).lack(program)
    )


@pytest.mark.parametrize(
    ("languages", "problem"),
    [
        ("{julia: {endings: .jl}}", "needs `endings` and `run`"),
        ("{julia: julia}", "no language 'julia'.*To define it"),
        ("{c: {build: make}}", "`build` needs a `run`"),
        ("{r: {endings: a/b, run: r}}", "an ending such as"),
        ("{a: {endings: x, run: a}, b: {endings: .x, run: b}}", "a has the ending .x too"),
        ("{r: {endings: r, run: r, read_only: nowhere}}", "does not exist"),
    ],
)
def test_a_language_that_is_badly_defined_is_refused(languages, problem, tmp_path):
    with pytest.raises(UsageError, match=problem):
        configured(tmp_path, languages)


def test_the_manual_has_a_row_for_each_language():
    rows = (ROOT / "docs" / "languages.md").read_text().splitlines()
    for key, language in LANGUAGES.items():
        row = next(row for row in rows if row.startswith(f"| {language.title} (`{key}`)"))
        facts = (*language.endings, language.image, language.tools[0].package)
        assert all(f"`{fact}`" in row for fact in facts if fact), key
