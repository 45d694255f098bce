import json
import random
import re

import pytest

from referee.bots.dependencies.known import registry_for
from referee.bots.dependencies.manifests import MAX_PACKAGES, Files
from referee.bots.dependencies.resolution import read_needs
from referee.text import one_line

REQUIREMENTS = """# für Zoë
NumPy >= 1.26 , <3  # comment
tree_search[fast]==1.0 \\
    --hash=sha256:00
a; os_name not in "a" or os_name == "b"
--extra-index-url http://registry.invalid/simple
-r more/base.txt
-e .
random
-e git+http://ann:secret@host.invalid/a.git#egg=a
../outside
"""
PYPROJECT = """[project]
dependencies = ["scipy>=1", "mine"]
[tool.uv.sources]
mine = { git = "http://host.invalid/mine" }
[tool.poetry.dependencies]
python = "^3.11"
rich = "^13.7"
tiny = { version = "^0.2.1", extras = ["a"] }
attrs = "~23.1.0"
plain = "1.0"
"""
PACKAGE = {
    "dependencies": {"lodash": "^4", "old": "npm:ms@1", "far": "ann/far", "near": "file:../near"},
    "devDependencies": {"@types/node": "20.x", "shipped": "1"},
}
CARGO = """[workspace.dependencies]
rand = { version = "0.8", features = ["small_rng"] }
[dependencies]
json = { package = "serde_json", version = "1", optional = true }
cards = { path = "cards" }
near = { path = "../near" }
[features]
all = ["json?/std"]
[target.'cfg(unix)'.dev-dependencies]
libc = "0.2"
[patch.crates-io]
far = { git = "http://host.invalid/far" }
"""
GO = """module example.com/bot // mine
go 1.21
require example.com/one v1.0.0
require (
\t"example.com/two" v2.0.0+incompatible // indirect
\texample.com/cards v0.0.0
\texample.com/near v0.0.0
)
replace example.com/one => example.com/fork v1.1.0
replace (
\texample.com/cards => ./cards
\texample.com/near v0.0.0 => ../near
)
"""
POM = """<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="urn:pom"><artifactId>bot</artifactId>
<parent><groupId>a</groupId><artifactId>parent</artifactId><version>3</version></parent>
<properties><one>1.${two}</one><two>2</two></properties>
<dependencyManagement><dependencies>
<dependency><groupId>a</groupId><artifactId>managed</artifactId><version>4</version></dependency>
</dependencies></dependencyManagement>
<dependencies>
<dependency><groupId>a</groupId><artifactId>b</artifactId><version> ${one} </version></dependency>
<dependency><groupId>a</groupId><artifactId>managed</artifactId></dependency>
<dependency><groupId>a</groupId><artifactId>inherited</artifactId></dependency>
<dependency><groupId>a</groupId><artifactId>junit</artifactId><scope>test</scope></dependency>
<dependency><groupId>a</groupId><artifactId>near</artifactId><scope>system</scope></dependency>
</dependencies></project>
"""
LOCK = '[[package]]\nname = "rand"\nversion = "0.8.5"\nsource = "registry"'

# The language, the files, what is wanted, and what is refused.
SUBMISSIONS = [
    (
        "python",
        {"requirements.txt": REQUIREMENTS, "more/base.txt": "six\n-r ../requirements.txt"},
        [
            "numpy<3,>=1.26",
            "tree-search[fast]==1.0",
            'a; os_name not in "a" or os_name == "b"',
            "six",
        ],
        ["git+http://host.invalid/a.git#egg=a", "../outside"],
    ),
    (
        "python",
        {"pyproject.toml": PYPROJECT},
        [
            *("scipy>=1", "rich==13.*,>=13.7", "tiny[a]==0.2.*,>=0.2.1"),
            *("attrs==23.1.*,>=23.1.0", "plain==1.0"),
        ],
        ["mine"],
    ),
    (
        "javascript",
        {
            "package.json": json.dumps(PACKAGE, indent=1),
            "package-lock.json": '{"packages": {"node_modules/lodash": {"version": "4.0.0"}}}',
            "node_modules/shipped/package.json": '{"dependencies": {"inner": "1"}}',
        },
        ["@types/node@20.x", "lodash@^4", "old@npm:ms@1"],
        ["far@ann/far", "near@file:../near"],
    ),
    (
        "rust",
        {
            "Cargo.toml": CARGO,
            "Cargo.lock": LOCK,
            "cards/Cargo.toml": "[dependencies]\nrand.workspace = true",
        },
        ["serde_json[std]@1", "libc@0.2", "rand[small_rng]@0.8"],
        ["far", "near"],
    ),
    (
        "go",
        {"go.mod": GO, "cards/go.mod": "module example.com/cards"},
        ["example.com/fork@v1.1.0", "example.com/two@v2.0.0+incompatible"],
        ["example.com/near"],
    ),
    (
        "java",
        {"pom.xml": POM},
        ["a:parent:3:bom", "a:b:1.2", "a:managed:4", "a:inherited"],
        ["a:near"],
    ),
]
EACH = pytest.mark.parametrize(
    ("language", "files", "wanted", "refused"),
    SUBMISSIONS,
    ids=[next(iter(s[1])) for s in SUBMISSIONS],
)


def needs_of(language, files):
    files = {
        name: data if isinstance(data, bytes) else data.encode() for name, data in files.items()
    }
    return read_needs(registry_for(language), Files(files, files.__getitem__))


@EACH
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_names_and_versions_are_read_however_the_file_was_saved(
    language, files, wanted, refused, encoding
):
    ending = "\n" if encoding == "utf-8" else "\r\n"
    saved = {name: text.replace("\n", ending).encode(encoding) for name, text in files.items()}
    needs = needs_of(language, saved)
    assert list(map(registry_for(language).spell, needs.wanted)) == wanted
    assert [package.name for package in needs.refused] == refused
    assert all("a URL, a git repository or a path" in item.refusal for item in needs.refused)


@pytest.mark.parametrize(
    ("language", "files"),
    [
        ("rust", {"Cargo.toml": CARGO, "vendor/libc/.cargo-checksum.json": "{}"}),
        ("go", {"go.mod": GO, "vendor/modules.txt": ""}),
    ],
)
def test_a_vendored_project_needs_nothing(language, files):
    needs = needs_of(language, files)
    assert not needs.wanted and not needs.refused


@pytest.mark.parametrize(
    ("language", "name", "content"),
    [
        ("javascript", "package.json", "[" * 100_000),
        ("javascript", "package.json", '{"dependencies": ["a"]}'),
        ("python", "pyproject.toml", "a = " + "[" * 100_000),
        ("python", "requirements.txt", "a\n" * 3_000_000),
        ("rust", "Cargo.toml", 'dependencies.a = "spurious network error"'),
        ("python", "requirements.txt", "\n".join(f"a{n}" for n in range(MAX_PACKAGES + 1))),
        ("java", "pom.xml", '<!DOCTYPE a [<!ENTITY b SYSTEM "file:///b">]><a>&b;</a>'),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_used_is_refused_whole(language, name, content):
    needs = needs_of(language, {name: content})
    assert not needs.wanted and len(needs.refused) == 1


POETRY = '[tool.poetry.dependencies]\nsix = {version = "1", source = "PyPI"}\n'
PROJECT = '[project]\ndependencies = ["course_lib"]\n'


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": POETRY + 'course_lib = {version = "^1", source = "course"}'},
        {"pyproject.toml": POETRY + 'course_lib = [{source = "course"}, {version = "2"}]'},
        {"pyproject.toml": PROJECT + POETRY + 'Course-Lib = {source = "course"}'},
        {
            "requirements.txt": "six\ncourse-lib",
            "pyproject.toml": PROJECT + '[tool.uv.sources]\ncourse-lib = {index = "course"}',
        },
        {
            "package.json": '{"dependencies": {"six": "1", "@course/lib": "1"}}',
            ".npmrc": "@course:registry=http://registry.invalid",
        },
    ],
    ids=range(5),
)
def test_no_namesake_is_fetched_for_a_package_of_another_registry(files):
    needs = needs_of("javascript" if ".npmrc" in files else "python", files)
    assert [package.name for package in needs.wanted] == ["six"]
    (refused,) = needs.refused
    assert re.match(r"@?course.lib was not fetched: .* registry of the subm", refused.refusal)


def test_a_list_frozen_under_conda_is_fetched_by_name_or_told_the_cure():
    listed = """tomli_w @ file:///C:/b/abs_0000/croot/tomli-w_1/work
        six @ file:///home/conda/feedstock_root/build_artifacts/six_1620240208055/work
        numpy @ file:///croot/numpy_and_numpy_base_1708638617955/work/dist/numpy-1.whl#sha256=00
        mine @ file:///home/ann/work
        scipy=1.13.1=py312hc5e2394_0"""
    needs = needs_of("python", {"requirements.txt": listed})
    assert [package.name for package in needs.wanted] == ["tomli-w", "six", "numpy"]
    mine, scipy = needs.refused
    assert "or a path" in mine.refusal and "pip list --format=freeze" in scipy.refusal


SPLINTERS = [
    *(bytes([byte]) for byte in b"\0\xff\n\"'\\[]{}<>&$@:=,;#/-. *"),
    *(b"null", b"true", b"1", b"[]", b"{}", b"../", b"${one}", b"://", b"\\ud800", b"=>", b"\x1b"),
]


def damaged(content, chance):
    for _ in range(chance.randint(1, 3)):
        words = list(re.finditer(rb'"[^"]*"|\{[^{}]*\}|\w+|\W', content))
        start, end = chance.choice(words).span() if words else (0, 0)
        end = chance.choice([start, end, end, end, len(content)])
        content = content[:start] + chance.choice([b"", *SPLINTERS]) + content[end:]
    return content


@EACH
def test_damage_gives_no_traceback_and_nothing_but_names_and_versions(
    language, files, wanted, refused
):
    registry, chance = registry_for(language), random.Random(language)
    outcomes = set()
    for _ in range(150):
        name = chance.choice([*files, next(iter(files))])
        needs = needs_of(language, files | {name: damaged(files[name].encode(), chance)})
        outcomes.add((len(needs.wanted), len(needs.refused)))
        for package in needs.wanted:
            spelled = registry.spell(registry.narrowed(package, needs.locked))
            assert registry.parse(registry.spell(package)) == package
            assert not re.search(r"^[-./]|://|\.\./|[\n\0\\'&]", spelled.partition(";")[0])
        assert all(one_line(package.refusal) == package.refusal for package in needs.refused)
    assert len(outcomes) > 2
