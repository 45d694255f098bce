"""The shell that stands in for `sh` on Windows, held against the real one."""

import shutil
import subprocess
import sys

import pytest

from referee.bots.entries.field import read_bot
from referee.bots.languages.known import LANGUAGES
from referee.sandbox.minimal_shell import parse
from referee.spawn import own_module
from referee.tournament.first_files import copy_sample
from tests.support.submissions import write_folder

FILES = {
    "a b.c": "",
    "[z].c": "",
    "src/ä.c": "",
    "show": f"#!{sys.executable} -S\nimport os, sys; print(sys.argv[1:], sorted(os.listdir()))",
    "run.sh": '#!/bin/sh\n# a comment\nfalse\nexec ./show "$@" last\n./show never\n',
}


@pytest.mark.parametrize(
    "script",
    [
        "./show ./*.c '*.c' 'src'/*.c ./*.none \"a b\"'c'd '' -o=x '[z]'.c",
        "mkdir -p out/x && cp src/*.c ./*.c out && cd out && exec ../show",
        "false && ./show",
        "no-such-tool x",
        "./run.sh 'one word' two",
    ],
)
def test_it_does_what_sh_does(script, tmp_path):
    def outcome(name, shell):
        folder = write_folder(tmp_path / name, FILES)
        for program in ("show", "run.sh"):
            (folder / program).chmod(0o755)
        done = subprocess.run([*shell, "-c", script], cwd=folder, capture_output=True)
        return done.returncode, done.stdout

    assert parse(script) is not None
    assert outcome("ours", own_module("referee.sandbox.minimal_shell")) == outcome("real", ["sh"])


@pytest.mark.parametrize(
    "script",
    ["a | b", "a > b", "a; b", "a || b", "a &", "a $B", 'a "$B"', "a `b`", "A=1 b", "a ~", "a 'b"],
)
def test_it_leaves_all_else_to_a_real_one(script):
    assert parse(script) is None


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("dotnet"), reason="Debian has no .NET SDK")
def test_the_csharp_template_builds_on_dotnet_without_a_shell(tmp_path):
    copy_sample("csharp", tmp_path)
    csharp = LANGUAGES["csharp"]
    build = csharp.recipes[1].build.replace("{sources}", "./*.cs")
    rest = csharp.without_shell(build, tmp_path, {"dotnet": shutil.which("dotnet")})
    assert parse(rest) is not None
    subprocess.run(
        [*own_module("referee.sandbox.minimal_shell"), "-c", rest], cwd=tmp_path, check=True
    )
    hello = b'{"type":"hello","id":0}\n'
    assert (
        subprocess.check_output(csharp.recipes[1].run, input=hello, cwd=tmp_path) == b'{"id":0}\n'
    )


def test_the_typescript_template_needs_no_shell(tmp_path):
    bot = read_bot("sample:typescript", lambda _: None)
    assert parse(bot.program.build) is None
    ((words,),) = parse(LANGUAGES["typescript"].without_shell(bot.program.build, tmp_path, {}))
    assert words[:2] == ["tsc", "--noCheck"] and "bot.ts" in words
    assert (tmp_path / ".build/package.json").read_text() == "{}"
