import os
import random
import re
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

from referee.bots.entries.manifest import Manifest
from referee.bots.languages.settings import LanguageSettings
from referee.errors import UsageError
from referee.results.plan import Finals
from referee.sandbox.limits import MB, Limits
from referee.tournament.config.settings import ConfigFile, default_config, load_config
from referee.valepaska.game.rules import PRESETS, Rules
from tests.support.submissions import Link, write_folder

BOTS = "bots: [bots/*]\n"
CLEAN = """\
name: Äijä cup
seed: "2026"
table_sizes: [3]
games_per_match: 12
rounds: 2
max_matches: 1000
rules:
  preset: finnish
  court_from: "6"
  max_cards: null
scoring: loser
qualify: false
sandbox: landlock
docker: {build_network: true}
languages:
  cpp: {compiler: clang++, image: "gcc:13"}
limits: {startup: 1s, decision: 500ms, bank: 0, build: 3s, memory: 64MB, processes: 9, disk: 1MB}
bots:
  - bots/ann
  - bots/bo
  - {path: bots/cy, name: "no"}
"""
DOCS = Path(__file__).parents[3] / "docs"


def test_every_key(load, tmp_path):
    config = load(CLEAN)
    assert (config.path, config.name, config.seed) == (tmp_path / "cup.yaml", "Äijä cup", "2026")
    assert (config.table_sizes, config.games_per_match) == ((3,), 12)
    assert (config.rounds, config.max_matches) == (2, 1000)
    assert config.rules == Rules("6", None, "whole_pile", True, True, may_pick_up=True)
    assert (config.scoring, config.qualify, config.sandbox) == ("loser", False, "landlock")
    assert config.build_network
    assert config.languages == {"cpp": LanguageSettings("clang++", "gcc:13")}
    assert config.limits == Limits(1000, 500, 0, 3000, 64 * MB, 9, MB)


def test_defaults(load):
    config = load(BOTS + "limits:\nseed:\n")
    assert config.name == "cup"
    assert replace(config, path=None, name="tournament", entrants=()) == default_config()
    assert (config.seed, config.table_sizes, config.games_per_match) == (None, None, 30)
    assert (config.rules, config.limits, config.sandbox) == (PRESETS["contest"], Limits(), "auto")


def test_a_preset_by_name(load):
    assert load(BOTS + "rules: Finnish").rules == PRESETS["finnish"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_files_from_windows(load, encoding):
    assert load(CLEAN.replace("\n", "\r\n").encode(encoding)) == load(CLEAN)


TYPED = [
    ("500ms", "0.5 s"),
    ("64MB", "64 MiB"),
    ("finnish", "Finnish"),
    ('"6"', "6"),
    ('"2026"', "2026"),
    ("[3]", "3"),
    ("[3]", "3, 3"),
    ('"no"', "no"),
    ("false", "No"),
    ("1000", "1,000"),
    ("cpp: {compiler", "C++: {interpreter"),
    ("Äijä", "A\u0308ija\u0308"),
    ("rounds: 2", "<<: {rounds: 2, scoring: places}"),
    (" ", "\u00a0"),
    ("name: Ä", "---\nname: Ä"),
]


@pytest.mark.parametrize(("clean", "typed"), TYPED)
def test_as_people_type_it(load, clean, typed):
    assert clean in CLEAN
    assert load(CLEAN.replace(clean, typed)) == load(CLEAN)


def test_odd_spaces_in_quotes_are_read_by_the_kind_of_value(load):
    config = load(
        BOTS + 'name: "a\u00a0b, c"\nrounds: "1\u00a0000"\nrules: {clearing: "whole\u00a0pile"}'
    )
    assert (config.name, config.rounds) == ("a b, c", 1000)
    assert config.rules.clearing == "whole_pile"


def test_paths(load, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "bots"))
    write_folder(tmp_path, {"venv/bin/python": Link("/bin/sh")})
    config = load(
        BOTS + "read_only: [~, ~/ann, .\\bots\\bo\\]\n"
        "languages: {python: {interpreter: venv/bin/python}}"
    )
    assert config.read_only == tuple(str(tmp_path / "bots" / name) for name in ("", "ann", "bo"))
    assert config.languages["python"].tool == str(tmp_path / "venv/bin/python")


@pytest.mark.parametrize("bots", ["", "bots: [not/here]"])
def test_bots_can_be_ignored(load, bots):
    assert load("rounds: 2\n" + bots, need_bots=False).rounds == 2


@pytest.mark.parametrize(
    ("written", "line", "message"),
    [
        ("round: 2", 2, "round: unknown key. Did you mean 'rounds'?"),
        ("limits:\n  memroy: 1GB", 3, "limits.memroy: unknown key. Did you mean 'memory'?"),
        ("memory: 1GB", 2, "under `limits`"),
        ("limits: {memory:1GB}", 2, "space after the colon"),
        ("limits: 5", 2, "expected `key: value` for startup, "),
        ("rounds: 1\nrounds: 2", 3, "rounds: already given on line 2"),
        ("limits:\n  decision: 500", 3, "limits.decision: '500' has no unit"),
        ("limits: {memory: 512kB}", 2, "expected from 8MB to"),
        ("rounds: 0", 2, "expected from 1 to 10,000, not '0'"),
        ("rounds: [1]", 2, "expected a whole number, not a list"),
        ("rules: finish", 2, "standard, contest or finnish, not 'finish'. Did you mean 'finnish'?"),
        ("qualify: ture", 2, "Did you mean 'true'?"),
        ("table_sizes:\n - 3\n - 6", 4, "table_sizes: expected from 3 to 5"),
        ("table_sizes: []", 2, "at least one"),
        ("table_sizes: [3, 4]", 2, "a table of 4 needs 4 bots, but `bots` has 3"),
        ("languages:\n  pyton: {}", 3, "Did you mean 'python'?"),
        ("languages: {js: node, node: node}", 2, "'js' and 'node' are the same language"),
        ("languages: {c: {compiler: a, interpreter: b}}", 2, "not both"),
        ("languages: {c: {compiler: bots/ann}}", 2, "is a folder"),
        ("languages: {c: {compiler: ./cc}}", 2, "'./cc' does not exist"),
        ("read_only: bot/ann", 2, "Did you mean 'bots/ann'?"),
        ("read_only: C:\\data", 2, "/mnt/c"),
        ('read_only: "bots\\ann"', 2, "use single quotes"),
        ('read_only: "bots\\cy"', 2, "use single quotes"),
        ("read_only:\n - *.zip", 3, "needs quotes"),
        ("limits:\n\tbank: 1s", 3, "a tab is used as indentation"),
        ("name: “cup”", 2, "curly quotes"),
        ("name: 'cup\nrounds: 1", 2, "quote is not closed"),
        ("name: \x1b[31m", 2, "U+001B"),
        ("name: !!python/object:os.system x", 2, "needs quotes"),
        ("```", 2, "Remove the ```"),
        ("---\nrounds: 2", 3, "second document"),
        ("seed: " + "[" * 2000, 2, "nested more than 16 deep"),
        ("seed: &a [*a]", 2, "no anchor"),
        ("#" * 300_000, 1, "larger than 256 kB"),
        (
            "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)),
            7,
            "with aliases expanded",
        ),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_mistake_gets_its_line_and_cause(mistakes, written, line, message):
    (mistake,) = mistakes(BOTS + written)
    assert mistake.startswith(f"cup.yaml:{line}: ")
    assert message in mistake


def test_all_mistakes_come_at_once(mistakes):
    found = mistakes("rond: 1\nseed: 1\nseed: 2\nbots:\n - bots/an\n - sample: x\nscoring: x")
    assert [mistake.split(": ")[:2] for mistake in found] == [
        ["cup.yaml:1", "rond"],
        ["cup.yaml:3", "seed"],
        ["cup.yaml:5", "bots.path"],
        ["cup.yaml:6", "bots.sample"],
        ["cup.yaml:7", "scoring"],
    ]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("cup.yml", "no such file. Did you mean 'cup.yaml'"),
        (".", "cup.yaml"),
        ("pipe", "not a file"),
    ],
)
def test_a_path_that_is_no_config(load, name, message):
    load(BOTS)
    os.mkfifo("pipe")
    with pytest.raises(UsageError, match=message):
        load_config(Path(name))


def test_no_mangling_ends_in_a_traceback(load):
    rng = random.Random(1)
    pieces = [*"[]{}:,-?&*!|>'\"%@\\#~\n\t\0 ", "null", "<<: ", "&a ", "*a", "\\U", "%YAML 1.9\n"]
    refused = 0
    for _ in range(200):
        content = CLEAN
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(content))
            content = content[:at] + rng.choice(pieces) + content[at + rng.randrange(8) :]
        try:
            load(content)
        except UsageError as error:
            assert re.match(r"cup\.yaml:\d+: ", str(error))
            refused += 1
    assert refused > 100


def test_the_schema_accepts_what_the_reader_does_and_no_more():
    schema = ConfigFile.model_json_schema()
    jsonschema.Draft202012Validator.check_schema(schema)
    is_valid = jsonschema.Draft202012Validator(schema).is_valid
    parse = YAML(typ="safe", pure=True).load
    forms = [CLEAN.replace(clean, typed) for clean, typed in TYPED[:12]]
    forms += ["rules: finnish", "limits:", "bots: [007, sample: honest]", "bots: a/*"]
    assert [form for form in forms if not is_valid(parse(form))] == []
    wrong = ["round: 1", "rules: danish", "limits: {decision: 500}", "bots: [{paht: a}]"]
    assert [form for form in wrong if is_valid(parse(form))] == []
    jsonschema.validate({"run": ["./bot", 3], "language": "C++"}, Manifest.model_json_schema())


def test_every_key_is_described_in_the_schema_and_the_manual():
    schema = ConfigFile.model_json_schema()
    manual = "".join(page.read_text() for page in DOCS.glob("*.md"))
    for section in [schema, *schema["$defs"].values(), Manifest.model_json_schema()]:
        for key, field in section["properties"].items():
            assert field["description"]
            assert f"`{key}`" in manual


def test_the_keys_of_a_season(load):
    config = load(BOTS + "baseline: bo\nfinals: {top: 2, rounds: 3}\nkeep_last_working: yes")
    assert (config.baseline, config.finals, config.keep_last_working) == ("bo", Finals(2, 3), True)
    assert load(BOTS + "finals: 4").finals == Finals(4, 1)
    assert load("baseline: later", need_bots=False).baseline == "later"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("baseline: anne", "not 'anne'. Did you mean 'ann'?"),
        ("baseline: shark", "Add `- sample: shark`"),
        ("finals: {top: 1}", "finals.top: "),
        ("finals: {rounds: 2}", "finals.top: missing"),
        ("top: 4", "indent it under `finals`"),
    ],
)
def test_mistakes_in_the_keys_of_a_season(mistakes, line, words):
    (mistake,) = mistakes(BOTS + line)
    assert mistake.startswith("cup.yaml:2: ") and words in mistake
