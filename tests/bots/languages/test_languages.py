"""A small bot in each language and each kind of project, built and played with real toolchains."""

import shutil

import pytest
from msgspec.structs import replace

from referee.bots.entries.field import read_bot
from referee.bots.languages.known import LANGUAGES
from referee.bots.sample_bots import sample_folders
from referee.errors import SubmissionError
from tests.support.submissions import write_folder
from tests.support.table import PATIENT, builder, faults, play
from tests.support.tools import need

pytestmark = pytest.mark.slow


def sample(path):
    folder, name = path.split("/")
    return (sample_folders()[folder] / name).read_text()


# These play their first card under the first claim, and accept everything.
PYTHON = """import json, sys
def main():
    for line in sys.stdin:
        asked = json.loads(line)
        reply = {"id": asked.get("id"), "action": "accept"}
        if "claims" in asked:
            reply.update(action="play", claim=asked["claims"][0], cards=asked["hand"][:1])
        print(json.dumps(reply), flush=True)
"""
PHP = """<?php
while ($asked = json_decode(fgets(STDIN), true)) {
    $reply = ["id" => $asked["id"] ?? 0, "action" => "accept"];
    if (isset($asked["claims"]) && ctype_alpha("from an extension that /etc/php loads") === false)
        $reply = ["action" => "play", "claim" => $asked["claims"][0],
                  "cards" => [$asked["hand"][0]]] + $reply;
    echo json_encode($reply), "\\n";
}
"""
PERL = """use strict; use JSON::PP; use Move; $| = 1;
while (<STDIN>) { my $asked = decode_json($_);
    print encode_json({id => $asked->{id}, Move::choose($asked)}), "\\n"; }
"""
PERL_MOVE = """package Move;
sub choose { my $asked = shift; return (action => "accept") unless $asked->{claims};
    return (action => "play", claim => $asked->{claims}[0], cards => [$asked->{hand}[0]]); }
1;
"""
LUA = """for line in io.lines() do
  local claim, move = line:match('"claims":%[(...)'), '"accept"'
  if claim then
    move = '"play","claim":' .. claim .. ',"cards":[' .. line:match('.*"hand":%[(....)') .. ']'
  end
  print('{"id":' .. (line:match('"id":(%d+)') or 0) .. ',"action":' .. move .. '}')
  io.stdout:flush()
end
"""
SHELL = r"""while read -r line; do
  [[ $line =~ \"id\":([0-9]+) ]] || exit 0
  id=${BASH_REMATCH[1]} move='"accept"' hand=${line##*\"hand\":[} claims=${line##*\"claims\":[}
  [[ $claims != "$line" ]] && move="\"play\",\"claim\":${claims:0:3},\"cards\":[${hand:0:4}]"
  echo "{\"id\":$id,\"action\":$move}"
done
"""
KOTLIN = r'''package app
fun main() {
    while (true) {
        val line = readLine() ?: return
        val id = line.substringAfter("\"id\":").substringBefore(",")
        val claim = line.substringAfter("\"claims\":[", "").take(3)
        val card = line.substringAfterLast("\"hand\":[").take(4)
        val move = if (claim == "") ACCEPT else """ "play","claim":$claim,"cards":[$card]"""
        println("""{"id":$id,"action":$move}""")
    }
}
'''
OCAML = r"""let () = try while true do
  let line = input_line stdin in
  let id = List.hd (String.split_on_char ',' (Text.after line "\"id\":" 9)) in
  let move = try Printf.sprintf "\"play\",\"claim\":%s,\"cards\":[%s]"
      (Text.after line "\"claims\":[" 3) (Text.after line "\"hand\":[" 4)
    with Not_found -> "\"accept\"" in
  Printf.printf "{\"id\":%s,\"action\":%s}\n%!" id move
done with _ -> ()
"""
OCAML_TEXT = """let after line key count =
  let at = Str.search_backward (Str.regexp_string key) line (String.length line - 1) in
  String.sub line (at + String.length key) count
"""
HASKELL = r"""import System.IO
import Search
main = hSetBuffering stdout LineBuffering >> interact (unlines . map answer . lines)
answer line = "{\"id\":" ++ takeWhile (/= ',') (after "\"id\":" line) ++ move ++ "}" where
  move = case take 3 (after "\"claims\":[" line) of
    "" -> ",\"action\":\"accept\""
    claim -> ",\"action\":\"play\",\"claim\":" ++ claim
      ++ ",\"cards\":[" ++ take 4 (after "\"hand\":[" line) ++ "]"
"""
HASKELL_SEARCH = """module Search where
import Data.List
after key line = last ("" : [drop (length key) rest | rest <- tails line, key `isPrefixOf` rest])
"""
BROKEN = "this is no code, in any language ("
C = {"src/main.c": sample("c/bot.c"), "include/json.h": sample("c/json.h"), "tests/a.c": BROKEN}
CPP = {"src/play.cxx": sample("cpp/bot.cpp"), "src/json.hpp": sample("cpp/json.hpp")}
RUST = {"src/main.rs": sample("rust/bot.rs"), "src/json.rs": sample("rust/json.rs")}
CRATE = '[package]\nname = "my-bot"\nversion = "0.1.0"\nedition = "2021"\n'
JAVA_BOT, JAVA_JSON = (f"package fi.ann;\n{sample(f'java/{n}.java')}" for n in ("Bot", "Json"))
CSHARP = {f"Bot/{name}": sample(f"csharp/{name}") for name in ("Bot.cs", "Json.cs")}
NODE = sample("javascript/bot.js")

# By name: the tool that it needs, its language, and its files.
BOTS = {
    "kotlin": ("kotlinc", "kotlin", {
        "src/main/kotlin/Play.kt": KOTLIN,
        "src/main/kotlin/Words.kt": 'package app\nconst val ACCEPT = "\\"accept\\""',
        "src/test/kotlin/PlayTest.kt": BROKEN,
    }),
    "php": ("php", "php", {"bot.php": PHP}),
    "perl": ("perl", "perl", {"bot.pl": PERL, "lib/Move.pm": PERL_MOVE}),
    "lua": ("lua", "lua", {"a/bot.lua": f'require("b")\n{LUA}', "a/b.lua": "", "notes": ""}),
    "shell": ("bash", "shell", {"bot.sh": f"#!/bin/bash\n{SHELL}"}),
    "ruby": ("ruby", "ruby", {
        "lib/ann.rb": f'require "cards"\n{sample("ruby/bot.rb")}',
        "lib/cards.rb": "",
        "spec/ann_spec.rb": BROKEN,
    }),
    "ocaml": ("ocamlopt", "ocaml", {"bot.ml": OCAML, "text.ml": OCAML_TEXT}),
    "haskell": ("ghc", "haskell", {"app/Main.hs": HASKELL, "src/Search.hs": HASKELL_SEARCH}),
    "typescript": ("tsc", "typescript", {"bot.ts": sample("typescript/bot.ts")}),
    "csproj": ("mcs", "csharp", CSHARP | {
        "Bot/Bot.csproj": '<Project ToolsVersion="4.0"/>',
        "Bot/obj/Debug/Made.cs": BROKEN,
        "Bot.Tests/Checks.cs": BROKEN,
    }),
    "c-tree": ("cc", "c", C),
    "cpp-tree": ("c++", "cpp", CPP | {"src/test_json.cpp": BROKEN, "notes": ""}),
    "make": ("make", "c", C | {
        "Makefile": "NAME := player\nall: $(NAME) check\n$(NAME): main.o\n\t$(CC) -o $@ $^\n"
        "main.o: src/main.c\n\t$(CC) -Iinclude -c $<\ncheck:\n\tfalse\n",
        "main.o": "stale",
    }),
    "cmake": ("cmake", "cpp", CPP | {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.10)\nproject(ann CXX)\n"
        "set(CMAKE_CXX_STANDARD 17)\nadd_executable(${PROJECT_NAME} src/play.cxx)\n"
        "set_target_properties(ann PROPERTIES OUTPUT_NAME other RUNTIME_OUTPUT_DIRECTORY out)\n"
        "add_executable(unit_tests tests/a.cpp)\n",
        "tests/a.cpp": BROKEN,
    }),
    "cargo": ("cargo", "rust", RUST | {"Cargo.toml": CRATE, "tests/a.rs": BROKEN}),
    "cargo-workspace": ("cargo", "rust", {f"crates/a/{n}": code for n, code in RUST.items()} | {
        "crates/a/Cargo.toml": CRATE, "Cargo.toml": '[workspace]\nmembers = ["crates/*"]\n',
    }),
    "go-module": ("go", "go", {
        "go.mod": "module example.org/ann\ngo 1.19\n",
        "cmd/ann/main.go": sample("go/bot.go"),
        "cmd/ann/more.go": 'package main\nimport _ "example.org/ann/cards"\n',
        "cards/cards.go": "package cards\n",
        "cards/cards_test.go": "package cards\nvar broken = missing\n",
    }),
    "maven": ("javac", "java", {
        "pom.xml": "<project/>",
        "src/main/java/fi/ann/Bot (1).java": "\ufeff" + JAVA_BOT.replace(
            "public class Bot {",
            'public class Bot { static { Bot.class.getResource("/odds.txt").getPath(); }',
        ),
        "src/main/java/fi/ann/Json.java": JAVA_JSON,
        "src/main/resources/odds.txt": "",
        "src/test/java/fi/ann/BotTest.java": BROKEN,
    }),
    "java-tree": ("javac", "java", {
        "src/fi/ann/Bot.java": f"// ä\n{JAVA_BOT}".replace(
            "package fi.ann;", "package fi.ann;\nimport fi.ann.cards.Deck;"
        ).encode("cp1252"),
        "src/fi/ann/Json.java": JAVA_JSON,
        "src/fi/ann/cards/Deck.java": "package fi.ann.cards;\npublic class Deck {}",
    }),
    "package-json": ("node", "javascript", {
        "package.json": '{"scripts": {"build": "npm run copy", "start": "node out/a.js",'
        ' "copy": "mkdir out && own-tool"}}',
        "node_modules/.bin/own-tool": "#!/bin/sh\ncp source.txt out/a.js",
        "source.txt": NODE,
    }),
    "package-json-typescript": ("tsc", "typescript", {
        "package.json": '{"scripts": {"start": "tsc && node dist/bot.js"}}',
        "tsconfig.json": '{"compilerOptions": {"outDir": "dist", "target": "es2020",'
        ' "module": "commonjs", "rootDir": "src"}}',
        "src/bot.ts": sample("typescript/bot.ts"),
    }),
    "ts-node": ("tsc", "typescript", {
        "package.json": '{"type": "module", "scripts": {"start": "npx tsx src/bot.ts"}}',
        "src/bot.ts": sample("typescript/bot.ts"),
    }),
    "npm": ("npm", "javascript", {
        "bot.yaml": "build: npm run build\nrun: npm start --silent",
        "package.json": '{"scripts": {"build": "cp a.txt a.js", "start": "node a.js"}}',
        "a.txt": NODE,
    }),
    "pyproject": ("python3", "python", {
        "pyproject.toml": '[project]\nname = "ann"\n[project.scripts]\nann = "ann.cli:main"',
        "src/ann/cli.py": "from ann.loop import main",
        "src/ann/loop.py": PYTHON,
    }),
    "python-src": ("python3", "python", {
        "src/ann/__main__.py": "from .loop import main\nmain()",
        "src/ann/loop.py": PYTHON,
        "tests/test_ann.py": BROKEN,
    }),
    "python-package": ("python3", "python", {
        "ann/__main__.py": "from ann.loop import main\nmain()", "ann/loop.py": PYTHON,
    }),
}  # fmt: skip


def entered(builds, folder, files):
    write_folder(folder, files)
    return read_bot(str(folder), lambda source: builds.add_source(source.digest, source.archive))


@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
@pytest.mark.parametrize("name", BOTS)
def test_it_plays_by_the_first_guess(name, sandbox, tmp_path):
    tool, language, files = BOTS[name]
    need(tool)
    builds = builder(sandbox)
    bot = entered(builds, tmp_path, files)
    assert (bot.program.language, bot.warnings) == (language, ())
    builds.build(bot.program, PATIENT)
    assert faults(play(builds, bot)) == []


def test_a_go_module_plays_though_it_asks_for_a_newer_go(tmp_path):
    need("go")
    files = {
        "go.mod": "module a\n\ngo 1.99.1\n\ntoolchain go1.99.2\n",
        "bot/a.go": sample("go/bot.go"),
    }
    bot = entered(builds := builder(None), tmp_path, files)
    assert faults(play(builds, replace(bot, program=bot.fallbacks[0]))) == []


def test_a_bare_typescript_file_is_compiled_by_the_tsc_in_node_modules(tmp_path):
    need("node")
    files = {"bot.ts": "", "node_modules/.bin/tsc": "#!/bin/sh\necho 'error TS1000: its own'"}
    bot = entered(builds := builder(None), tmp_path, files)
    with pytest.raises(SubmissionError, match="TS1000: its own"):
        builds.build(bot.program, PATIENT)


def test_typescript_plays_on_a_new_node_alone_and_imports_need_no_ending(tmp_path):
    files = {"bot.ts": f'import "./lib/cards";\n{sample("typescript/bot.ts")}', "lib/cards.ts": ""}
    bot = entered(builds := builder(None), tmp_path, files)
    if builds.lack(stripped := bot.fallbacks[0]):
        pytest.skip("Debian's Node is older than 22.15")
    assert faults(play(builds, replace(bot, program=stripped))) == []


def test_every_language_is_played_here_or_as_a_template():
    played = {language for _, language, _ in BOTS.values()}
    assert played | {key for key, each in LANGUAGES.items() if each.template} == set(LANGUAGES)


@pytest.mark.skipif(not shutil.which("dotnet"), reason="Debian has no .NET SDK")
def test_a_dotnet_project_plays_and_landlock_says_that_it_cannot_host_it(tmp_path):
    usings = "<PropertyGroup><ImplicitUsings>enable</ImplicitUsings></PropertyGroup>"
    files = CSHARP | {"Bot/Bot.csproj": f'<Project Sdk="Microsoft.NET.Sdk">{usings}</Project>'}
    files["Bot/Modern.cs"] = "record Card(List<int> Seen, System.Text.Json.JsonElement Raw);"
    builds = builder("bubblewrap")
    bot = entered(builds, tmp_path, files)
    assert faults(play(builds, bot)) == []
    with pytest.raises(SubmissionError, match=r"Landlock cannot host \.NET"):
        builder("landlock").build(bot.program, PATIENT)


@pytest.mark.parametrize(
    ("tool", "sandbox", "files", "cause"),
    [
        (
            "javac",
            None,
            {"a": b"// \xe4", "bot.yaml": "build: cp a A.java; javac A.java\nrun: a"},
            "Windows-1252. Save it as UTF-8",
        ),
        (
            "javac",
            None,
            {"Bot.java": "import a.B;", "build.gradle": ""},
            "build.gradle lists is not",
        ),
        (
            "go",
            None,
            {"bot.go": "package main", "go.mod": "module a\ngo 1.99.1"},
            "newer toolchain",
        ),
        ("tsc", None, {"bot.ts": BROKEN}, r"bot.ts\(1,\d+\): error TS1"),
        (
            "mcs",
            "landlock",
            {"a.cs": "", "bot.yaml": "build: mcs a.cs && true\nrun: mono a.exe"},
            "needs /proc.*`exec`",
        ),
        (
            "cc",
            "landlock",
            {"a.c": "int main() {}", "bot.yaml": "build: cc a.c && ./a.out"},
            "cannot run a program that it has just linked",
        ),
    ],
)
def test_a_failed_build_names_its_cause(tool, sandbox, files, cause, tmp_path):
    need(tool)
    builds = builder(sandbox)
    with pytest.raises(SubmissionError, match=cause):
        builds.build(entered(builds, tmp_path, files).program, PATIENT)
