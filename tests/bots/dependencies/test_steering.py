"""Whatever a submission lists, our manifest asks the registry for those packages and no more.

Each manifest is written as for a real fetch, and read back by a parser of its format.
"""

import json
import random
import re
import shutil
import subprocess
import tomllib
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import fromstring
from xml.sax.saxutils import escape

import pytest
from packaging.requirements import Requirement

from referee.bots.dependencies.fetcher import FOR_A_SUBMISSION, Fetcher, Target
from referee.bots.dependencies.known import registry_for
from referee.bots.dependencies.manifests import Files
from referee.bots.dependencies.resolution import read_needs, resolve
from tests.support.tools import need

SPLINTERS = [
    *"\n\r\t\0 \"'\\#;@:/.,=<>&$[](){}-*~é\u2028\u212a",
    *(r"\n", r"\r", r"\x22", r"\\", r"\u2028", " #", " --no-index", "${HOME}", "..", " ..", "..."),
    *(".tgz", ".TGZ", ".tar ", "-a.tgz", "-a.tar.gz", "file:", "npm:", "</version>", "a" * 95),
]


def spoiled(values, chance):
    values = list(values)
    for _ in range(chance.randint(1, 2)):
        index = chance.randrange(len(values))
        value, splinter = values[index], chance.choice(SPLINTERS)
        middle = chance.randint(0, len(value))
        values[index] = chance.choice(
            [
                splinter,
                splinter + value,
                value + splinter,
                value[:middle] + splinter + value[middle:],
            ]
        )
    return values


class StoppedError(Exception):
    pass


class Recorder(Fetcher):
    """Stops where the package manager would start."""

    def __init__(self, folder):
        super().__init__(folder, Target({"python3": "python3"}), FOR_A_SUBMISSION)

    def tool(self, name):
        return name

    def run(self, *command, **variables):
        if command[1:] == ("env", "GOPROXY"):
            return "http://proxy.invalid"
        self.command = command
        raise StoppedError


def fetches(language, write, values, folder, rounds=400):
    """For each spoiled list of one package that is let through, what is about to be run."""
    registry, chance, through = registry_for(language), random.Random(language), 0
    for _ in range(rounds):
        files = {name: text.encode() for name, text in write(*spoiled(values, chance)).items()}
        needs = read_needs(registry, Files(files, files.__getitem__))
        if len(needs.wanted) == 1:
            fetcher = Recorder(folder)
            fetcher.preferred += needs.locked
            with suppress(StoppedError):
                resolve(registry, list(needs.wanted), fetcher)
            through += 1
            yield fetcher
    assert rounds / 20 < through < rounds


def quoted(value):
    return json.dumps(value, ensure_ascii=False)


def requirements(name, extra, version, marker):
    return {"requirements.txt": f"{name}[{extra}]==={version}; os_name != '{marker}'"}


def poetry(name, extra, version, marker):
    terms = f"version = {quoted('===' + version)}, extras = [{quoted(extra)}]"
    terms += ", markers = " + quoted(f"os_name != '{marker}'")
    return {"pyproject.toml": f"[tool.poetry.dependencies]\n{quoted(name)} = {{ {terms} }}"}


@pytest.mark.parametrize("write", [requirements, poetry])
def test_uv_gets_one_requirement_with_no_option_comment_or_variable(write, tmp_path):
    for _ in fetches("python", write, ["six", "a", "1.0", "nt"], tmp_path):
        line = (tmp_path / "wanted.txt").read_bytes().decode("ascii")
        assert line.isprintable() and not re.search(r"(^| )-|[#$\\]", line)
        assert Requirement(line).url is None


def test_a_marker_that_holds_lines_is_refused_by_name():
    listed = rb"""six; os_name != 'x"\n--no-index\nsix; os_name != "y'"""
    needs = read_needs(registry_for("python"), Files(["requirements.txt"], lambda _: listed))
    assert not needs.wanted and needs.refused[0].refusal.startswith("six; ")


def package_json(name, version, locked):
    lock = {"packages": {f"node_modules/{name}": {"version": locked}}}
    return {
        "package.json": json.dumps({"dependencies": {name: version}}),
        "package-lock.json": json.dumps(lock),
    }


KINDS_OF_SPEC = """
const npa = require(process.argv[1]);
const kind = (read) => { try { return read().registry ? "" : read().type } catch { return "" } };
for (const [name, spec] of JSON.parse(require("fs").readFileSync(0, "utf8"))) {
  const found = kind(() => npa.resolve(name, spec)) || kind(() => npa(`${name}@${spec}`));
  if (found) console.log(found, JSON.stringify([name, spec]));
}"""


@pytest.mark.slow
def test_npm_takes_every_spec_for_one_of_the_registry(tmp_path):
    need("node", "npm")
    listed = []
    for version in ("^1", "latest", "npm:ms@1"):
        for _ in fetches("javascript", package_json, ["deck", version, "1.0.0"], tmp_path, 1000):
            listed += json.loads((tmp_path / "package.json").read_text())["dependencies"].items()
    npm = Path(shutil.which("npm")).resolve().parents[1]
    # npm's own parser lies inside it, or on Debian beside it.
    parser = next(
        filter(Path.exists, (npm / "node_modules/npm-package-arg", npm.parent / "npm-package-arg"))
    )
    command = ["node", "-e", KINDS_OF_SPEC, parser]
    assert subprocess.check_output(command, input=json.dumps(listed), text=True) == ""


def cargo_toml(name, version, feature, locked):
    terms = f"version = {quoted(version)}, features = [{quoted(feature)}]"
    return {
        "Cargo.toml": f"[dependencies]\n{quoted(name)} = {{ {terms} }}",
        "Cargo.lock": f"[[package]]\nname = {quoted(name)}\nversion = {quoted(locked)}\nsource = 1",
    }


def test_cargo_gets_one_crate_with_no_key_of_a_strangers(tmp_path):
    for _ in fetches("rust", cargo_toml, ["itoa", "1", "std", "1.0.0"], tmp_path):
        manifest = tomllib.loads((tmp_path / "Cargo.toml").read_text())
        (crate,) = manifest.pop("dependencies").values()
        assert manifest.keys() == {"package", "workspace"}
        assert crate.keys() == {"package", "version", "features", "default-features"}
        assert not re.search(r"[/:\\]", " ".join([crate["package"], *crate["features"]]))


def go_mod(name, version, other):
    return {"go.mod": f"module bot\nrequire {name} v1.0.0\nreplace {name} => {other} {version}"}


def test_go_gets_one_module_and_no_flag_path_or_pattern(tmp_path):
    for fetcher in fetches("go", go_mod, ["a.test/b", "v1.0.0", "c.test/d"], tmp_path):
        *ours, query = fetcher.command
        assert ours == ["go", "list", "-m", "-f", "{{.Path}} {{.Version}}"]
        assert query.isascii() and query.isprintable() and query.count("@") == 1
        assert not re.search(r"^[-./]|/\.|\.\.\.|[\s\"`()=<>:\\]", query)


def pom_xml(*values):
    tags = zip(("groupId", "artifactId", "version", "classifier"), map(escape, values), strict=True)
    inside = "".join(f"<{tag}>{value}</{tag}>" for tag, value in tags)
    return {"pom.xml": f"<p><dependencies><dependency>{inside}</dependency></dependencies></p>"}


@pytest.mark.parametrize("version", ["1.0", "[1,2)"])
def test_maven_gets_one_jar_whose_name_can_be_a_file_and_an_address(version, tmp_path):
    """Maven reports any other as a failed transfer, which would stop the run."""
    values = ["a.b", "deck" * 15, version, "linux" * 19]
    for _ in fetches("java", pom_xml, values, tmp_path):
        (jar,) = fromstring((tmp_path / "pom.xml").read_text()).iter("dependency")
        tags = {tag.tag: tag.text for tag in jar.iterfind(".//*")}
        assert tags.keys() <= {"groupId", "artifactId", "version", "classifier"}
        if tags["version"][0] in "[(":
            tags["version"] = tags["version"][1:-1].replace(",", "")
        name = "-".join(tags.values())
        assert re.fullmatch(r"[\w.+-]{1,220}", name, re.ASCII) and ".." not in name
