"""TypeScript: compiled by tsc, or else stripped of its types by a new enough Node."""

import shlex
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from referee.bots.languages import javascript
from referee.bots.languages.common.files import as_argument
from referee.bots.languages.common.recipes import follow
from referee.bots.languages.common.tree import Tree
from referee.bots.languages.language import Commands, Recipe, Tool
from referee.failures import Code

# Without @types/node every bot has type errors, so only errors of syntax (TS1000 on) stop it.
_TSC = (
    javascript.NPM_TOOLS
    + " && ! tsc {options} --rootDir . --outDir .build | grep 'error TS1...:' && test -d .build"
)
_AS_COMMONJS = " && echo {} > .build/package.json"
_LOOSE = "--target es2020 --module commonjs --esModuleInterop --skipLibCheck"
# Node's own flags for this come and go, and with none does it find a file without its ending.
_STRIP = (
    'const m = require("module"), fs = require("fs");'
    "const strip = (code, mode) => m.stripTypeScriptTypes(code, {mode});"
    'let mode = "transform"; try { strip("", mode) } catch { mode = "strip" }'
    "m.registerHooks({resolve(name, from, next) { try { return next(name, from) } catch (error) {"
    ' for (const ts of [name.replace(/(\\.js)?$/, ".ts"), name + "/index.ts"])'
    " try { return next(ts, from) } catch {}; throw error } },"
    'load(file, from, next) { if (!file.endsWith(".ts")) return next(file, from);'
    ' const source = strip(fs.readFileSync(new URL(file), "utf8"), mode);'
    ' const format = /^\\s*(import|export)\\b/m.test(source) ? "module" : "commonjs";'
    " return {source, format, shortCircuit: true} }});"
    'process.argv[1] = require("path").resolve(process.argv[1]); m.runMain()'
)
_COMPILED = Recipe(("node", ".build/{stem}.js"), _TSC, ("tsc",))
_STRIPPED = Recipe(("node", "--no-warnings", "-e", _STRIP, "{main}"), tools=("node>=22.15",))


def _read_files(tree: Tree, main: str) -> list[Commands]:
    recipe = replace(_COMPILED, tools=())  # its packages may bring tsc
    if "tsconfig.json" in tree.files:
        options = "-p . --noEmit false --noEmitOnError false"
    else:
        options = f"{_LOOSE} {shlex.quote(as_argument(main))}"
        recipe = replace(recipe, build=_TSC + _AS_COMMONJS)
    return [follow(recipe, tree, main, [], options=options), follow(_STRIPPED, tree, main, [])]


def _without_shell(build: str, folder: Path, _: Mapping[str, str]) -> str:
    """From version 5.6, tsc can itself stop only at errors of syntax."""
    before, after = _TSC.split("{options}")
    options, found, rest = build.removeprefix(before).partition(after)
    if not (build.startswith(before) and found):
        return build
    if rest == _AS_COMMONJS:
        (folder / ".build").mkdir(exist_ok=True)
        (folder / ".build/package.json").write_text("{}", "ascii")
    own = "node_modules/typescript/bin/tsc"
    tsc = f"node {own}" if (folder / own).is_file() else "tsc"
    return f"{tsc} --noCheck {options} --rootDir . --outDir .build"


LANGUAGE = replace(
    javascript.LANGUAGE,
    title="TypeScript",
    aliases=("ts",),
    endings=(".ts",),
    tools=(Tool("tsc", "node-typescript"), javascript.NODE),
    commands=("tsx", "ts-node"),
    recipes=(_COMPILED, _STRIPPED),
    template="typescript",
    without_shell=_without_shell,
    mixes_with="javascript",
    project_files=(),
    read_project=None,  # JavaScript's reads both
    read_files=_read_files,
    failures={r"ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX|registerHooks is not a function": Code.NEEDS_TSC},
)
