"""Rust, as one crate root or as a Cargo package or workspace."""

import posixpath
import re
from fnmatch import fnmatchcase

from referee.bots.languages.common.project_files import (
    Table,
    damaged,
    items,
    read_toml,
    string,
    table,
)
from referee.bots.languages.common.tree import Tree
from referee.bots.languages.language import Commands, Language, Recipe, Tool
from referee.failures import Code

_MANIFEST = "Cargo.toml"
_BUILD = "cargo build --release --offline"
_MAX_MEMBERS = 50


def _read_cargo(tree: Tree) -> list[Commands]:
    if _MANIFEST not in tree.files:
        return []
    manifest = read_toml(tree, _MANIFEST)
    package = table(manifest, "package")
    programs, build = _programs(tree, manifest, ""), _BUILD
    if not programs:
        for name in _members(tree, manifest):
            programs |= _programs(tree, read_toml(tree, name), name.removesuffix(_MANIFEST))
        build += " --workspace"
    if not programs:
        raise damaged(_MANIFEST, "describes no program. Give it a `name` and src/main.rs.")
    name = string(package.get("default-run"))
    if name not in programs:
        name = tree.choose(_MANIFEST, programs, string(package.get("name")))
    guessed = programs[name] if len(programs) > 1 and "default-run" not in package else None
    run = (f"./target/release/{name}",)
    return [Commands("rust", run, build, ("cargo",), _MANIFEST, guessed, native=True)]


def _members(tree: Tree, manifest: Table) -> list[str]:
    listed = items(table(manifest, "workspace").get("members"))[:_MAX_MEMBERS]
    patterns = [posixpath.normpath(f"{string(member)[:200]}/{_MANIFEST}") for member in listed]
    nested = [name for name in tree.files if name.endswith(f"/{_MANIFEST}")][:_MAX_MEMBERS]
    return [name for name in nested if any(fnmatchcase(name, each) for each in patterns)]


def _programs(tree: Tree, manifest: Table, folder: str) -> dict[str, str]:
    """Its binaries' main files, by name: those that it lists, and those that Cargo finds."""
    found = {}
    if f"{folder}src/main.rs" in tree.files:
        found[string(table(manifest, "package").get("name"))] = f"{folder}src/main.rs"
    for name in tree.files:
        if match := re.fullmatch(rf"{re.escape(folder)}src/bin/([^/]+)(?:/main)?\.rs", name):
            found[match[1]] = name
    listed = {}
    for target in map(table, items(manifest.get("bin"))):
        name = string(target.get("name"))
        path = string(target.get("path"))
        usual = found.get(name, f"{folder}src/main.rs")
        listed[name] = posixpath.normpath(folder + path) if path else usual
    paths = set(listed.values())
    found = {name: path for name, path in found.items() if path not in paths} | listed
    return {name: path for name, path in found.items() if re.fullmatch(r"[\w-]{1,200}", name)}


LANGUAGE = Language(
    title="Rust",
    aliases=("rs",),
    endings=(".rs",),
    tools=(
        # rustup's proxy may be installed for the whole system, with its toolchains elsewhere.
        Tool(
            "rustc",
            "rustc",
            beside=("cargo",),
            packaged_apart=("cargo",),
            question=("--print", "sysroot"),
            answer=r"(?P<root>/.+)",
            always_ask=True,
        ),
    ),
    recipes=(Recipe(("./{program}",), "rustc -O --edition 2021 -o {program} {main}", ("rustc",)),),
    image="rust:1-slim",
    template="rust",
    entry=r"\bfn main ?\(",
    tool_files=r"build\.rs",
    linked=True,
    refuses=("ansi",),
    project_files=(_MANIFEST,),
    read_project=_read_cargo,
    registry="cargo",
    flush="stdout.flush()",
    log='eprintln!("{text}")',
    failures={
        r"feature `edition20\d\d` is required|lock file version `?\d": Code.NEWER_TOOLCHAIN,
        r"requires rustc \d": Code.NEWER_TOOLCHAIN,
    },
)
