import shlex
import subprocess

import pytest

from referee.bots.entries.recognition import recognise
from referee.bots.entries.source import read_source, unpack
from referee.errors import SubmissionError
from tests.support.submissions import write_folder
from tests.support.tools import need

ELF = b"\x7fELF"
CC = "cc -O2 -o bot bot.c -lm"
JAVAC = "javac -encoding UTF-8 -d classes Bot.java"


@pytest.fixture
def program(tmp_path):
    return lambda files, **given: recognise(
        read_source(write_folder(tmp_path, files)), **given
    ).programs[0]


@pytest.mark.parametrize(
    ("files", "language", "build", "run"),
    [
        ({"bot.py": "", "cards.py": "", "fast.c": ""}, "python", None, "python3 bot.py"),
        ({"bot.py": "", "main.py": ""}, "python", None, "python3 bot.py"),
        ({"bot.py": "class Bot", "main.py": "sys.stdin"}, "python", None, "python3 main.py"),
        ({"ann.py": "", "notes.txt": ""}, "python", None, "python3 ann.py"),
        ({"a.py": "", "b.py": "__main__"}, "python", None, "python3 b.py"),
        ({"-c.py": ""}, "python", None, "python3 ./-c.py"),
        ({"index.js": "", "util.js": ""}, "javascript", None, "node index.js"),
        ({"bot.c": "", "bot": ELF}, "c", CC, "./bot"),
        ({"ann.c": "", "bot": ELF}, "c", "cc -O2 -o bot ann.c -lm", "./bot"),
        ({"a.cc": ""}, "cpp", "c++ -O2 -std=c++17 -o bot a.cc", "./bot"),
        ({"a; b.rs": ""}, "rust", "rustc -O --edition 2021 -o bot 'a; b.rs'", "./bot"),
        (
            {"Bot.java": "", "Main.java": "void main("},
            "java",
            f"{JAVAC} Main.java",
            "java -cp classes Main",
        ),
        ({"Bot.java": "package fi.ann;"}, "java", JAVAC, "java -cp classes fi.ann.Bot"),
        ({"ann.jar": "PK"}, "java", None, "java -jar ./ann.jar"),
        ({"my bot": ELF, "libm.so": ELF, "weights": ""}, None, None, "'./my bot'"),
        ({"ann": "#!/usr/bin/env python3\n"}, "python", None, "python3 ann"),
        ({"bot.rb": "#!/usr/bin/ruby\n", "train.py": ""}, "ruby", None, "ruby bot.rb"),
        ({"BOT.PY": ""}, "python", None, "python3 BOT.PY"),
        ({"bot": ELF, "plot.py": ""}, None, None, "./bot"),
        ({"run.sh": "python3 a.py", "a.py": ""}, "python", None, "sh ./run.sh"),
    ],
)
def test_defaults(program, files, language, build, run):
    found = program(files)
    assert (found.language, found.build, shlex.join(found.run)) == (language, build, run)


@pytest.mark.parametrize(
    ("files", "given", "language", "build", "run"),
    [
        ({"bot.c": ""}, {"build": "make"}, "c", "make", "./bot"),
        ({"bot.c": ""}, {"run": "bot -v"}, "c", CC, "./bot -v"),
        ({"bot.c": "", "bot": ELF}, {"build": ""}, "c", None, "./bot"),
        ({"a.x": ""}, {"build": "g++ -o ann a.x", "run": "ann"}, "cpp", "g++ -o ann a.x", "./ann"),
        ({"bot.c": "", "a.py": ""}, {"run": "python3.12 a.py"}, "python", None, "python3.12 a.py"),
        ({"bot.c": "", "bot.py": ""}, {"language": "c"}, "c", CC, "./bot"),
        ({"ann": ELF}, {"run": "ann"}, None, None, "./ann"),
        ({"python3": ELF, "a.py": ""}, {"run": "python3 a.py"}, "python", None, "python3 a.py"),
        ({"a.py": ""}, {"run": "./a.py -v"}, "python", None, "python3 a.py -v"),
        ({"bot.rb": ""}, {"run": "ruby bot.rb"}, "ruby", None, "ruby bot.rb"),
    ],
)
def test_what_is_given_wins(program, files, given, language, build, run):
    found = program(files, **given | {"run": tuple(given.get("run", "").split())})
    assert (found.language, found.build, shlex.join(found.run)) == (language, build, run)


def test_a_dockerfile_needs_no_commands_and_yields_to_an_image(program):
    files = {"Dockerfile": "FROM scratch", "bot.py": ""}
    assert (program(files).dockerfile, program(files).run) == (True, ())
    found = program(files, image="python:3")
    assert (found.dockerfile, found.image, found.run) == (False, "python:3", ("python3", "bot.py"))


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"report.docx": ""}, "only documents. Send the bot's source"),
        ({"bot.exe": "MZ"}, "bot.exe is compiled already"),
        ({"bot.swift": ""}, "ending of bot.swift.*`languages`.*bot.yaml"),
        ({"essay.txt": "", "src/a": ""}, "no main file among essay.txt and src/. .*bot.yaml"),
        ({"bot.ipynb": "{}"}, "bot.ipynb is a notebook.*nbconvert"),
        ({"bot.py.txt": ""}, "Rename bot.py.txt to bot.py"),
        (
            {"src/Player.groovy": "", "gradlew": "#!/bin/sh", "try.sh": "./gradlew jar"},
            "knows no language by the ending of src/Player.groovy",
        ),
        ({"Bot.java.docx": ""}, "is a document.*named Bot.java"),
        ({"a.rb": "", "b.rb": ""}, "main file: a.rb or b.rb"),
        ({"bot.rb": "", "bot.php": ""}, "main file: bot.php or bot.rb"),
        ({"Cargo.toml": "[package", "notes": ""}, "Cargo.toml is not valid TOML"),
        ({"a.py": "", "b.py": ""}, "main file: a.py or b.py"),
        ({"bot.py": "", "bot.js": ""}, "main file: bot.js or bot.py"),
    ],
)
def test_no_guess_is_made(program, files, reason):
    with pytest.raises(SubmissionError, match=reason):
        program(files)


@pytest.mark.parametrize("run", ["python3 bot.py -v", "./bot.py", "sh bot.sh"])
def test_a_run_that_starts_a_file_which_is_not_there_names_it(program, run):
    with pytest.raises(SubmissionError, match=r"names \S*bot\.\w+, which is not in the"):
        program({"agent.py": ""}, run=tuple(run.split()))


@pytest.mark.parametrize(
    ("tool", "name", "code"),
    [
        ("cc", "-o $(ann's).c", '#include <stdio.h>\nint main(void) { puts("ok"); }'),
        (
            "javac",
            "-ann 17.java",
            'public class Bot { public static void main(String[] a) { System.out.println("ok"); }}',
        ),
    ],
)
def test_an_awkwardly_named_file_builds_and_runs(tmp_path, tool, name, code):
    need(tool)
    source = read_source(write_folder(tmp_path, {name: code}) / name)
    found = recognise(source).programs[0]
    unpack(source.archive, tmp_path / "out")
    subprocess.run(found.build, shell=True, cwd=tmp_path / "out", check=True)
    assert subprocess.check_output(found.run, cwd=tmp_path / "out") == b"ok\n"
