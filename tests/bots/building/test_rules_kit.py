"""Bots import `referee.valepaska` inside their sandboxes, and get nothing else."""

import subprocess
import sys

import pytest

from referee.bots.building.rules_kit import _files
from referee.bots.languages.settings import LanguageSettings
from tests.support.cli import ROOT, run_tournament
from tests.support.submissions import write_folder
from tests.support.table import BAD_BOTS, ISOLATING, PATIENT, bot_from, builder, faults, play
from tests.support.tools import need

PLAIN = (BAD_BOTS / "plain.py").read_text()
SEARCHING = """
import json, os, random, sys
from referee import valepaska

folder = os.path.dirname(valepaska.__path__[0])
print(*sorted(os.listdir(folder)), os.path.exists(valepaska.__cached__), file=sys.stderr)
for request in map(json.loads, sys.stdin):
    if request["type"] == "hello":
        knowledge = valepaska.Knowledge(request)
        print(json.dumps({"id": 0}), flush=True)
    elif request["type"] != "bye":
        knowledge.update(request)
        move = next(knowledge.sample(random.Random(1)).legal_moves())
        print(json.dumps(valepaska.reply(request, move)), flush=True)
"""


def entry(builds, folder, files, *run, **program):
    return bot_from(builds, write_folder(folder, files), *run or ("python3", "bot.py"), **program)


@pytest.mark.parametrize("sandbox", [*ISOLATING, "none"])
def test_a_bot_gets_the_rules_compiled_and_nothing_else(tmp_path, sandbox):
    builds = builder(sandbox)
    result = play(builds, entry(builds, tmp_path, {"bot.py": SEARCHING}))
    assert faults(result) == []
    assert result.logs[0].split() == ["__init__.py", "__pycache__", "valepaska", "True"]


def test_a_script_and_a_build_get_them_too(tmp_path):
    builds, files = builder(), {"src/main.py": SEARCHING, "go.sh": "exec python3 src/main.py"}
    build = "python3 -c 'import referee.valepaska'"
    bot = entry(builds, tmp_path, files, "sh", "go.sh", language=None, build=build)
    assert faults(play(builds, bot)) == []


def test_other_bots_start_without_them(tmp_path):
    builds = builder()
    bot = entry(builds, tmp_path, {"bot.py": f"# Valepaska, for the referee.\n{PLAIN}"})
    assert builds.build(bot.program, PATIENT).launch.variables == ()


@pytest.mark.parametrize(
    "files",
    [
        {"referee.py": "class valepaska: own = True"},
        {"referee/valepaska.py": "own = True"},
        {"lib/referee/__init__.py": "", "lib/referee/valepaska.py": "own = True"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_module_of_its_own_with_that_name_is_the_one_that_it_gets(tmp_path, files):
    start = "import sys; sys.path.append('lib'); from referee import valepaska; valepaska.own\n"
    builds = builder()
    assert faults(play(builds, entry(builds, tmp_path, files | {"bot.py": start + PLAIN}))) == []


def test_a_file_called_valepaska_is_told_from_the_referees(tmp_path):
    own = {"bot.py": f"from referee.valepaska import own\n{PLAIN}", "valepaska.py": "own = True"}
    named = {"valepaska.py": f"from referee.valepaska import deal\n{PLAIN}"}
    bots = [write_folder(tmp_path / "own", own), write_folder(tmp_path / "named", named), "honest"]
    board, _ = run_tournament(tmp_path, bots)
    assert [bot["faults"] for bot in board["bots"]] == [0, 0, 0]


def test_an_image_of_its_own_keeps_its_python_path(tmp_path):
    builds = builder("docker")
    base = builds.host.languages["python"].image
    dockerfile = f'FROM {base}\nCOPY . /a\nENV PYTHONPATH=/a/lib\nCMD ["python3", "/a/bot.py"]\n'
    files = {"Dockerfile": dockerfile, "lib/own.py": "", "bot.py": f"import own\n{SEARCHING}"}
    bot = bot_from(builds, write_folder(tmp_path, files), dockerfile=True, language=None)
    assert faults(play(builds, bot)) == []


def test_a_bot_that_imports_more_is_told_what_there_is(tmp_path):
    builds = builder()
    bot = entry(builds, tmp_path, {"bot.py": "import referee.valepaska, referee.results.store"})
    assert "A bot gets only `referee.valepaska`" in faults(play(builds, bot))[0].message


# It shows all that a bot can tell of the values, in games under each preset.
SHOW = """
import copy, glob, importlib, itertools, os, pickle
from referee import valepaska
from referee.valepaska import *

for file in glob.glob(valepaska.__path__[0] + "/[a-z]*.py"):
    importlib.import_module("referee.valepaska." + os.path.basename(file)[:-3])
for rules in PRESETS:
    game = deal(4, rules, seed=1)
    for number in range(80):
        moves = list(itertools.islice(game.legal_moves(), 9))
        assert {*moves} == {*copy.deepcopy(moves)} == {*pickle.loads(pickle.dumps(moves))}
        game.apply(moves[number % 7 % len(moves)])
    view = game.view(1)
    knowledge = Knowledge.from_view(view)
    print(view, game.moves, knowledge.events)
    assert knowledge.sample().view(1) == view != game.view(2)
try:
    game.moves[0].seat = 1
except AttributeError as error:
    print(error)
"""


def shown_by(python, folder):
    done = subprocess.run([*python, "-c", SHOW], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    files = {f"referee/{name}": content for name, content in _files().items()}
    return write_folder(tmp_path_factory.mktemp("kit"), files)


def test_the_copy_behaves_as_the_referees_own_without_any_package(kit):
    assert shown_by([sys.executable, "-S"], kit) == shown_by([sys.executable], ROOT)


@pytest.mark.slow
@pytest.mark.parametrize("version", ["3.8", "3.14"])
def test_the_copy_behaves_alike_on_other_pythons(kit, tmp_path, version):
    need("micromamba")
    channel = ("--override-channels", "--channel", "conda-forge")
    create = ["micromamba", "create", "--yes", "--prefix", tmp_path / "conda", *channel]
    subprocess.run([*create, f"python={version}"], check=True, capture_output=True)
    python = tmp_path / "conda/bin/python"
    assert shown_by([python], kit) == shown_by([sys.executable], ROOT)

    builds = builder(languages={"python": LanguageSettings(tool=str(python))})
    result = play(builds, entry(builds, tmp_path / "bot", {"bot.py": SEARCHING}))
    assert faults(result) == [] and result.logs[0].split()[-1] == "True"
