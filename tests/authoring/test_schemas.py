import json

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from referee.authoring.schemas import schema_of
from referee.bots.sample_bots import sample_folders
from tests.support.cli import ROOT, exported, referee, run_tournament


def validator(name):
    schema = schema_of(name)
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


@pytest.fixture(scope="module")
def cup(tmp_path_factory, variant):
    """The results of a bot that logs its replies and its `bye`, beside one that faults."""
    folder = tmp_path_factory.mktemp("cup")
    reply = "print(json.dumps(reply), flush=True)"
    logger = {
        reply: f"print(json.dumps(reply), file=sys.stderr); {reply}",
        "            break": "            sys.exit(line.strip())",
        '{"id": request["id"]}': '{"id": request["id"], "note": "hm"}',
    }
    bots = [
        {"name": "logger", "path": variant(logger)},
        {"name": "crasher", "path": variant({"request = json.loads(line)": "sys.exit(1)"})},
        "bluffer",
    ]
    run_tournament(folder, bots, qualify=False, rules="finnish")
    return folder / "out"


def test_real_configs_and_manifests_are_valid():
    manifests = [folder / "bot.yaml" for folder in sample_folders().values()]
    configs = list((ROOT / "tournaments").glob("*.yaml"))
    assert manifests and configs
    for name, paths in (("bot", manifests), ("config", configs)):
        for path in paths:
            validator(name).validate(YAML(typ="safe").load(path))


def test_real_lines_and_exports_are_valid(cup):
    games = exported(cup, "--private", "--times")
    game = validator("game")
    for record in (games[0], exported(cup)[-1]):
        game.validate(record)

    seat = games[0]["bots"].index("logger")
    lines = referee("rerun", cup, games[0]["game"], "--seat", seat, "--print-input").stdout
    (log,) = [log["text"].splitlines() for log in games[0]["logs"] if log["seat"] == seat]
    requests = [json.loads(line) for line in [*lines.splitlines(), log[-1]]]
    assert {request["type"] for request in requests} == {"hello", "play", "challenge", "bye"}
    request, reply = validator("request"), validator("reply")
    for message in requests:
        request.validate(message)
    for line in log[:40]:
        reply.validate(json.loads(line))
    assert not game.is_valid(games[0] | {"faults": [games[0]["faults"][0] | {"kind": "sulking"}]})


@pytest.mark.parametrize(
    ("name", "bad"),
    [
        ("config", {"bots": ["a"], "round": 2}),
        ("config", {"bots": ["a"], "table_sizes": [6]}),
        ("config", {"bots": ["a"], "limits": {"memory": "lots"}}),
        ("bot", {"run": "./bot", "name": "champion"}),
        ("bot", {"language": "cobol"}),
        ("request", {"type": "play", "id": 1}),
        ("request", {"type": "bye", "events": [{"type": "out"}]}),
        ("reply", {"action": "accept"}),
        ("reply", {"id": 1, "action": "play", "claim": 7, "cards": ["7C"]}),
        ("game", {"game": "abc-0"}),
    ],
)
def test_bad_documents_are_rejected(name, bad):
    assert not validator(name).is_valid(bad)


def test_the_command_prints_a_schema_or_names_them_all():
    assert json.loads(referee("schema", "config").stdout) == schema_of("config")
    assert "request, reply and game" in referee("schema", "move", status=2).stderr
