"""What is made of whole projects, without building them."""

import random
import shlex

import pytest

from referee.bots.entries.recognition import recognise
from referee.bots.entries.source import File, Source, read_source
from referee.bots.languages.common.files import is_program
from referee.bots.sample_bots import sample_folders
from referee.errors import SubmissionError
from tests.support.submissions import write_folder

PY = "import sys\nfor line in sys.stdin: pass\n"
C = "int main(void) { getchar(); }"
RS = "fn main() { stdin(); }"
GO = "package main\nfunc main() { os.Stdin }"
JAVA = "public class Bot { public static void main(String[] a) { System.in } }"
CC = "cc -O2 -o bot bot.c -lm"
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


WIRE = "static class Wire { public static string Next() { return Console.ReadLine(); } }"
KIT = {"kit/index.js": "require('./wire')", "kit/wire.js": "process.stdin"}


@pytest.mark.parametrize(
    ("files", "main"),
    [
        ({"bot.pl": "while (<STDIN>) {}", "plot.py": "print(1)"}, "bot.pl"),
        ({"ann.rb": "gets", "main.py": "print(1)"}, "ann.rb"),
        (KIT | {"MyBot.js": "require('./kit')", "oldBot.js": "require('./kit');"}, "MyBot.js"),
        ({"MyBot.py": "import a.b", "Profile.py": "import a.b, cProfile", "a/b.py": PY},
         "MyBot.py"),
        ({"bot.py": "from referee.valepaska import play # claim", "human.py": "input()"}, "bot.py"),
        ({"ann.py": PY, "v1/bot.py": PY + "#"}, "ann.py"),
        ({"tune.py": "from src.main import go", "src/main.py": f"{PY}__main__"}, "src/main.py"),
        ({"main.py": "print('Hello from ann!')", "ann.py": PY}, "ann.py"),
        ({"setup.py": "", "setup.sh": "pip install a", "src/ann.py": PY}, "src/ann.py"),
        ({"eslint.config.js": "", "src/a.js": "stdin"}, "src/a.js"),
        ({"bot.js": "", "bot.ts": ""}, "bot.js"),
        ({"gradlew": "#!/bin/sh", "a.sh": "./gradlew", "b.sh": "",
          "gym/src/Gym.kt": "fun main() {}",
          "ann/src/Play.kt": "fun main() { Wire.next() }", "ann/src/Wire.kt": "readLine()"},
         "ann/src/Play.kt"),
        ({"Bot (1).java": JAVA, "Json.java": "class Json {}"}, "Bot (1).java"),
        ({"bot.py": "claims = (", "old/bot.py": f"{PY}claims"}, "bot.py"),
        ({"Pack/Program.cs": "static void Main() { Console.ReadLine(); }", "Wire/Wire.cs": WIRE,
          "Ann/Program.cs": 'static void Main() { Wire.Next(); Get("claims"); }',
          "Ann/Ann.csproj": "Wire.csproj", "Pack/Pack.csproj": "", "Wire/Wire.csproj": ""},
         "Ann/Ann.csproj"),
        ({"bot.py": PY, "aid.c": C, "Makefile": "aid: aid.c"}, "bot.py"),
        ({"bot.py": PY, "package.json": '{"main": "a.js"}', "a.js": ""}, "bot.py"),
        ({"go.mod": "", "cmd/ann/main.go": GO, "tools/watch.py": PY}, "go.mod"),
    ],
)  # fmt: skip
def test_the_bot_is_told_from_what_lies_around_it(files, main):
    assert found(files).programs[0].main == main


JAVAC = "javac -encoding UTF-8 -d classes Bot.java"


@pytest.mark.parametrize(
    ("files", "given", "offered"),
    [
        ({"bot.pl": "<STDIN>", "plot.py": ""}, {}, ["perl -I. -Ilib bot.pl"]),
        ({"bot.c": C, "bot_test.c": C, "bot": b"\x7fELF"}, {}, [f"{CC} && ./bot"]),
        ({"bot.c": C, "v1/cards.c": ""}, {},
         ["cc -O2 -I . -I v1 -o bot bot.c v1/cards.c -lm && ./bot", f"{CC} && ./bot"]),
        ({"Bot.java": JAVA, "Bot (1).java": JAVA, "A.java": "import org.junit.Test;"}, {},
         [f"{JAVAC} && java -cp classes Bot"]),
        ({"src/Bot.java": JAVA, "ann.jar": ""}, {}, ["javac", "java -jar ./ann.jar"]),
        ({"main.go": GO, "bot/a.go": ""}, {}, ["go build -o bot.out main.go && ./bot.out"]),
        ({"bot.lua": "#!/usr/bin/env luajit"}, {}, ["lua -e", "./bot.lua"]),
        ({"bot.py": PY, "a.c": "", "Makefile": "a.so: a.c\n\tcc -shared -o a.so a.c"}, {},
         ["python3 bot.py", "make -B && python3 bot.py"]),
        ({"run.sh": "", "src/bot.c": C}, {}, ["-lm && sh ./run.sh", "-lm && ./bot", "sh ./run.sh"]),
        ({"Cargo.toml": CRATE, "src/main.rs": RS}, {"run": ("target/release/ann", "-v")},
         [f"{CARGO} && target/release/ann -v"]),
        ({"a.exe": "", "a.cs": ""}, {"run": ("mono", "a.exe")}, ["mono a.exe", "mcs"]),
        ({"bot.c": C, "bot": b"\x7fELF"}, {"run": ("./bot",)}, [f"{CC} && ./bot"]),
    ],
)  # fmt: skip
def test_what_is_tried_and_in_which_order(files, given, offered):
    tried = [program.commands for program in found(files, **given).programs]
    assert len(tried) == len(offered) and all(map(str.__contains__, tried, offered)), tried


@pytest.mark.parametrize("asked", ["", "<ImplicitUsings>enable</ImplicitUsings>"])
def test_a_csproj_gets_the_usings_that_it_asks_for_and_only_its_own_files(asked):
    files = {"A/A.csproj": f"Sdk {asked}", "A/A.cs": "static void Main() {}"}
    build = found(files | {"B/B.csproj": "", "B/B.cs": ""}).programs[0].build
    assert build.endswith("bot.dll A/A.cs" + " .build/usings.cs" * bool(asked))


def test_a_program_says_which_tools_it_needs():
    assert found({"bot.c": C}).programs[0].tools == ("cc",)
    assert found({"bot.c": C}, build="cmake . && make 'a; go'").programs[0].tools == (
        "cmake",
        "make",
    )


def test_a_broken_bot_is_not_swapped_for_another_file():
    assert commands({"bot.py": f"{PY}(", "src/main.py": f"{PY}__main__"}) == [
        (None, "python3 bot.py")
    ]


@pytest.mark.parametrize(
    ("files", "given", "words"),
    [
        ({"bot.py": PY, "bot (1).py": PY + "#"}, {}, ["be bot.py, not bot (1).py"]),
        ({"bot.py": PY, "bot - Copy.py": ""}, {"run": ("python3", "bot.py")}, ["bot - Copy.py"]),
        (KIT | {"MyBot.js": "require('./kit')", "oldBot.js": "require('./kit')"}, {},
         ["be MyBot.js, not oldBot.js."]),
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
