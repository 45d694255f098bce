"""What is made of whole projects, without building them."""

import random
import shlex

import pytest

from referee.bots.entries.source import File, Source, is_program, read_source
from referee.bots.recognition.recognise import recognise
from referee.bots.sample_bots import sample_folders
from referee.errors import SubmissionError
from tests.support.submissions import write_folder

PY = "import sys\nfor line in sys.stdin: pass\n"
C = "int main(void) { getchar(); }"
RS = "fn main() { stdin(); }"
GO = "package main\nfunc main() { os.Stdin }"
JAVA = "public class Bot { public static void main(String[] a) { System.in } }"
CC = "cc -O2 -o bot ./*.c -lm"
CARGO = "cargo build --release --offline"
CRATE = '[package]\nname = "ann"\n'
NPM = 'export PATH="$PWD/node_modules/.bin:$PATH" && '
STARTER = (sample_folders()["honest"] / "bot.py").read_text()


def found(files, **given):
    contents = {n: c.encode() if isinstance(c, str) else c for n, c in sorted(files.items())}
    held = {name: File(c, name.endswith(".sh") or is_program(c)) for name, c in contents.items()}
    return recognise(Source("digest", b"", held), **given)


def commands(files, **given):
    return [(each.build, shlex.join(each.run)) for each in found(files, **given).programs]


PROJECTS = [
    ({"Cargo.toml": CRATE, "src/main.rs": RS, "build.rs": "fn main() {}"},
     CARGO, "./target/release/ann"),
    ({"Cargo.toml": f'{CRATE}[[bin]]\nname = "b"\npath = "a.rs"', "a.rs": RS},
     CARGO, "./target/release/b"),
    ({"Cargo.toml": f'\ufeff{CRATE}default-run = "x"\r\n', "src/main.rs": RS, "src/bin/x.rs": RS},
     CARGO, "./target/release/x"),
    ({"Cargo.toml": CRATE, "src/bin/play.rs": RS, "src/bin/tune.rs": "fn main() {}"},
     CARGO, "./target/release/play"),
    ({"go.mod": "module a", "cmd/x/main.go": GO, "cmd/gen/main.go": "func main() {}"},
     "go build -o bot ./cmd/x", "./bot"),
    ({"Makefile": "OUT = bin/ann\n.PHONY: all\nall: $(OUT)\n$(OUT): a.c\n\tcc a.c \\\n -o $@",
      "a.c": C}, "make -B bin/ann", "./bin/ann"),
    ({"makefile": "CFLAGS = -O3\r\nann: ann.o b.o\r\n", "ann.c": C}, "make -B ann", "./ann"),
    ({"Makefile": "all:\n\tg++ -o tests t.cpp\n\tg++ -o ann a.cpp", "a.cpp": C},
     "make -B all", "./ann"),
    ({"Makefile": "all:\n\tgcc src/a.c\n", "src/a.c": C}, "make -B all", "./a.out"),
    ({"package.json": '{"main": "lib/a.js"}', "lib/a.js": "", "eslint.config.js": ""},
     None, "node lib/a.js"),
    ({"package.json": '{"scripts": {"prebuild": "npm ci", "build": "npx tsc || true",'
      ' "start": "npm run build && node --no-warnings dist/a.js"}}', "src/a.ts": ""},
     f"{NPM}true && (tsc || true) && (true && tsc || true)", "node --no-warnings dist/a.js"),
    ({"pyproject.toml": '[tool.poetry.scripts]\nann = "ann:go"', "ann/__init__.py": PY},
     None, shlex.join(["python3", "-c", "import sys; sys.path.insert(0, '.');"
                       " from ann import go; sys.exit(go())"])),
    ({"pom.xml": "<mainClass>b.Bot</mainClass>", "a/Bot.java": f"package a;\n{JAVA}",
      "b/Bot.java": f"package b;\n{JAVA}"},
     "javac -encoding UTF-8 -cp '.packages/java/*' -d classes a/Bot.java b/Bot.java",
     "java -cp 'classes:.packages/java/*' b.Bot"),
    ({"src/X.java": "class A {}\nclass B { static void main(String[] a) {} }", "lib/g.jar": ""},
     "javac -encoding UTF-8 -cp 'lib/*' -d classes src/X.java", "java -cp 'classes:lib/*' B"),
    ({"src/ann.py": PY, "tools/tune.py": "__main__", "tests/test_a.py": PY},
     None, "python3 src/ann.py"),
    ({"src/go.py": "import wire", "src/wire.py": PY, "notes": ""}, None, "python3 src/go.py"),
    ({"ann/play.py": f"from . import cards\n{PY}", "ann/cards.py": "", "notes": ""},
     None, "python3 -m ann.play"),
    ({"src/a.c": C, "src/b.c": "", "src/tune.c": "int main() {}", "src/b_test.c": ""},
     "cc -O2 -I src -o bot src/a.c src/b.c -lm", "./bot"),
    ({"Makefile": 'help:\n\techo\nbuild:\n\tcc a.c -o "ann"', "a.c": C}, "make -B build", "./ann"),
    ({"-x.rb": ""}, None, "ruby ./-x.rb"),
    ({"Makefile": "SRC = $(wildcard *.c)\nOBJ = $(SRC:%.c=%.o)\nall: ann\nann: $(OBJ)\n"
      "\tcc $^ -o $@", "a.c": C}, "make -B ann", "./ann"),
    ({"bin/play": "#!/usr/bin/env ruby\nrequire 'ann'", "lib/ann.rb": "gets",
      "bin/console": "#!/usr/bin/env ruby\nrequire 'ann'"}, None, "ruby bin/play"),
    ({"my bot/Cargo.toml": CRATE, "my bot/src/main.rs": RS, "notes": ""},
     f"cd 'my bot' && {CARGO}", "'./my bot/target/release/ann'"),
    ({"Cargo.toml": CRATE, "src/bin/a.rs": "fn main() { go() }", "src/lib.rs": "stdin",
      "src/bin/b.rs": 'fn main() { println!("Hello, world!") }'}, CARGO, "./target/release/a"),
]  # fmt: skip


@pytest.mark.parametrize(("files", "build", "run"), PROJECTS)
def test_a_project_is_run_as_its_files_say(files, build, run):
    assert commands(files)[0] == (build, run)


# Each with the commands that the first release gave it, which name its stored matches.
@pytest.mark.parametrize(
    ("files", "given", "place", "build", "run"),
    [
        ({"bot.c": C, "Makefile": "bot: bot.c\n\tcc -o bot bot.c"}, {}, 1, CC, "./bot"),
        ({"bot.py": PY, "aid.c": C, "Makefile": "aid: aid.c"}, {}, 0, None, "python3 bot.py"),
        ({"bot.py": PY, "package.json": '{"main": "a.js"}', "a.js": ""}, {}, 0, None,
         "python3 bot.py"),
        ({"main.go": GO, "go.mod": ""}, {}, 0, "go build -o bot ./*.go", "./bot"),
        ({"run.sh": "", "Cargo.toml": CRATE, "src/main.rs": RS}, {}, 0, None, "sh ./run.sh"),
        ({"ann.py": "", "bot.rb": "gets"}, {}, 0, None, "python3 ann.py"),
        ({"bot.js": "", "bot.ts": ""}, {}, 0, None, "node bot.js"),
        ({"bot.rb": "#!/usr/bin/ruby"}, {}, 0, None, "./bot.rb"),
        ({"a.cpp": C, "main.cxx": C}, {}, 0, "c++ -O2 -std=c++17 -o bot ./*.cpp", "./bot"),
        ({"lua": b"\x7fELF", "a.lua": ""}, {"run": ("lua", "a.lua")}, 0, None, "./lua a.lua"),
        ({"a.exe": "", "a.cs": ""}, {"run": ("mono", "a.exe")}, 0, None, "mono a.exe"),
        ({"bot.c": C, "Makefile": "bot: bot.c"}, {"run": ("./bot",)}, 0, CC, "./bot"),
    ],
)  # fmt: skip
def test_what_played_before_keeps_its_commands(files, given, place, build, run):
    assert commands(files, **given).index((build, run)) == place


@pytest.mark.parametrize(
    ("files", "given", "build", "run"),
    [
        ({"bot.sh": "[[ a ]]"}, {}, None, "bash bot.sh"),
        ({"Bot.java": JAVA, "Bot (1).java": JAVA}, {},
         "javac -encoding UTF-8 -d classes Bot.java", "java -cp classes Bot"),
        ({"Cargo.toml": CRATE, "src/main.rs": RS}, {"run": ("target/release/ann", "-v")},
         CARGO, "target/release/ann -v"),
        ({"bot.py": PY, "a.c": "", "Makefile": "a.so: a.c\n\tcc -shared -o a.so a.c"}, {},
         "make -B", "python3 bot.py"),
    ],
)  # fmt: skip
def test_there_is_another_way_where_the_plain_one_would_fail(files, given, build, run):
    assert commands(files, **given)[1] == (build, run)


@pytest.mark.parametrize(
    ("files", "first", "plain"),
    [
        ({"bot.c": C, "bot_test.c": C}, "cc -O2 -I . -o bot bot.c -lm", CC),
        (
            {"Bot.java": JAVA, "Checks.java": "import org.junit.Test;"},
            "classes Bot.java",
            "./*.java",
        ),
        ({"setup.py": "", "src/ann.py": PY}, "src/ann.py", "setup.py"),
        ({"setup.sh": "pip install a", "src/ann.py": PY}, "src/ann.py", "setup.sh"),
        ({"gradlew": "#!/bin/sh", "app/Bot.java": JAVA}, "app/Bot.java", "./gradlew"),
        ({"eslint.config.js": "", "src/a.js": "stdin"}, "src/a.js", "eslint.config.js"),
        ({"main.py": "print('Hello from ann!')", "ann.py": PY}, "ann.py", "main.py"),
        ({"go.mod": "", "main.go": GO, "bot/a.go": ""}, "-o .build/bot .", "-o bot ./*.go"),
    ],
)
def test_a_plain_way_that_is_sure_to_fail_goes_last(files, first, plain):
    programs = found(files).programs
    assert first in programs[0].commands and plain in programs[-1].commands


def test_a_broken_bot_is_not_swapped_for_another_file():
    assert commands({"bot.py": f"{PY}(", "src/main.py": f"{PY}__main__"}) == [
        (None, "python3 bot.py")
    ]


@pytest.mark.parametrize(
    ("files", "given", "words"),
    [
        ({"bot.py": PY, "bot (1).py": PY + "#"}, {}, ["be bot.py, not bot (1).py"]),
        ({"bot.py": PY, "bot - Copy.py": ""}, {"run": ("python3", "bot.py")}, ["bot - Copy.py"]),
        ({"bot.py": PY, "final.py": PY + "#"}, {}, ["be bot.py, not final.py"]),
        ({"bot.py": STARTER, "src/mybot.py": PY}, {}, ["bot.py", "starter", "src/mybot.py"]),
        ({"bot.py": STARTER.replace("\n", "\r\n"), "src/mybot.py": "x = 1"},
         {"run": ("python3", "bot.py")}, ["starter", "src/mybot.py"]),
        ({"main.py": "print('Hi, PyCharm')", "ann.py": PY}, {}, ["be ann.py, not main.py"]),
        ({"bot.py": PY, "bot.py.txt": "new"}, {}, ["not bot.py.txt", "Rename"]),
        ({"bot.py": STARTER, "Mine.ipynb": "{}"}, {}, ["Mine.ipynb is a notebook"]),
        ({"bot.c": C, "Makefile": "include rules.mk"}, {}, ["bot.c", "Makefile is not used"]),
        ({"bot.c": C, "Makefile.txt": ""}, {}, ["Makefile.txt is not used", "to Makefile."]),
        ({"cargo.toml": CRATE, "src/main.rs": RS}, {}, ["Rename it to Cargo.toml"]),
        ({"Cargo.toml": "", "src/main.rs": RS}, {}, ["src/main.rs", "describes no program"]),
        ({"bot.js": "", "package.json": "{,}"}, {}, ["bot.js", "package.json is not valid JSON"]),
        ({"Cargo.toml": CRATE, "src/main.rs": RS, "ann.py": PY}, {}, ["ann.py", "src/main.rs"]),
    ],
)  # fmt: skip
def test_no_guess_is_silent(files, given, words):
    (warning,) = found(files, **given).warnings
    assert all(word in warning for word in words), warning


@pytest.mark.parametrize(
    "files",
    [
        {"bot.py": "import wire", "wire.py": PY, "tune.py": "__main__", "tests/a.py": PY + "#"},
        {"bot.py": PY, "bot (1).py": PY},
        {"run.sh": "python3 ann.py", "ann.py": PY},
        {"bot.js": "stdin", "node_modules/a/index.js": "process.stdin"},
        {"bot.c": C, "Makefile": "bot: bot.c"},
        {"src/bot.ts": "stdin;", "dist/bot.js": "stdin"},
    ],
)
def test_there_is_no_warning_without_a_doubt(files):
    assert found(files).warnings == ()


@pytest.mark.parametrize("name", sample_folders())
def test_the_samples_draw_no_warning(name):
    assert recognise(read_source(sample_folders()[name])).warnings == ()


@pytest.mark.parametrize(
    ("files", "stays"),
    [
        ({"ann/__main__.py": "from .a import b", "ann/a.py": ""}, True),
        ({"ann/bot.py": PY, "ann/__init__.py": "from .bot import *"}, False),
        ({"ann/Bot.java": "package ann;\nimport ann.b.C;", "ann/b/C.java": ""}, True),
        ({"ann/Bot.java": "package ann;", "ann/C.java": "package ann;"}, False),
    ],
)
def test_a_lone_folder_stays_only_if_the_code_needs_it(files, stays, tmp_path):
    assert (set(read_source(write_folder(tmp_path, files)).files) == set(files)) == stays


SCRAPS = [
    *(bytes([byte]) for byte in b"\0\xff\n\t\"'\\[]{}()$=:;#%*,"),
    *(b"[" * 3000, b"null", b"[1]", b"{}", b"\\ud800", b"\\u0000", b"../", b"$(OUT)" * 300),
    *(b"9" * 5000, b"npm run start && ", b"${PROJECT_NAME}" * 50, b"`touch x`"),
]
MORE_PROJECTS = [
    {"CMakeLists.txt": "project(a)\nset(B ${PROJECT_NAME})\nadd_executable(${B} a.c)", "a.c": C},
    {"Cargo.toml": '[workspace]\nmembers = ["a"]', "a/Cargo.toml": CRATE, "a/src/main.rs": RS},
    {"a.csproj": '<Project Sdk="a"/>', "a.cs": "static void Main() {}"},
    {"package.json": '{"bin": {"a": "a.ts"}, "scripts": {"start": "tsx a.ts"}}', "a.ts": ""},
]


def damaged(content, chance):
    for _ in range(chance.randint(1, 3)):
        start = chance.randint(0, len(content))
        end = start + chance.choice([0, 0, 1, 5, 1000])
        content = content[:start] + chance.choice([b"", *SCRAPS]) + content[end:]
    return content


def test_damaged_project_files_give_commands_that_can_start_or_a_reason():
    chance, outcomes = random.Random(10), set()
    projects = [files for files, _, _ in PROJECTS] + MORE_PROJECTS
    for _ in range(1000):
        files = dict(chance.choice(projects))
        name = chance.choice([next(iter(files))] * 3 + list(files))
        files[name] = damaged(files[name].encode(), chance)
        try:
            recognised = found(files)
        except SubmissionError as error:
            said = [str(error)]
            outcomes.add("refused")
        else:
            said = recognised.warnings
            outcomes.add("warned" if said else "read")
            for program in recognised.programs:
                words = "".join((program.build or "", *program.run)).encode()
                assert program.run and b"\0" not in words and len(words) < 128 * 1024
                assert not program.run[0].startswith(("/", "../", "./../"))
        assert all(line.isprintable() for line in said)
    assert {"warned", "read"} <= outcomes
