import json
import os
import subprocess
from functools import cache

import pytest

from referee.authoring.templates import TEMPLATES, language_named, write_template
from referee.bots.entries.field import read_bot
from referee.bots.languages.known import LANGUAGES
from referee.errors import UsageError
from referee.match.table import play_match
from referee.valepaska.game.rules import PRESETS
from tests.support.cli import ROOT, referee
from tests.support.table import builder, spec
from tests.support.tools import need


@pytest.fixture(scope="module")
def builds():
    return builder()


@pytest.fixture(scope="module")
def new_bot(builds, tmp_path_factory):
    @cache
    def write(language):
        need(LANGUAGES[language].tools[0].name)
        folder = tmp_path_factory.mktemp(language)
        write_template(language, folder)
        bot = read_bot(str(folder), lambda source: builds.add_source(source.digest, source.archive))
        assert bot.program.language == language
        return bot

    return write


@pytest.fixture(scope="module")
def moves_of(builds, new_bot):
    """A new bot's moves over the same deals and opponents, under each preset."""

    @cache
    def play(language):
        bot = new_bot(language)
        matches = [spec(bot, games=4, rules=rules) for rules in PRESETS.values()]
        games = [game for match in matches for game in play_match(match, builds).games()]
        assert [game.faults for game in games] == [[]] * 4 * len(PRESETS)
        return [move for game in games for move in game.moves if move.seat == 0]

    return play


def test_the_python_template_plays(moves_of):
    assert {"play", "accept", "challenge"} <= {move.action for move in moves_of("python")}


@pytest.mark.parametrize(
    "language",
    [
        *("javascript", "cpp", "java", "go", "rust"),
        *(pytest.param(key, marks=pytest.mark.slow) for key in ("typescript", "csharp", "ruby")),
    ],
)
def test_the_other_templates_make_the_moves_of_the_c_one(moves_of, language):
    expected = moves_of("c")
    assert {"play", "accept", "challenge"} <= {move.action for move in expected}
    assert moves_of(language) == expected


@pytest.mark.parametrize(
    "language",
    [
        pytest.param(key, marks=[pytest.mark.slow] * (key in ("typescript", "csharp", "ruby")))
        for key in TEMPLATES
    ],
)
def test_a_template_takes_a_file_of_requests(builds, new_bot, language, tmp_path):
    lines = (ROOT / "docs" / "protocol.md").read_text(encoding="utf-8").splitlines()
    requests = "".join(f"{line[2:]}\n" for line in lines if line.startswith("> {"))
    (tmp_path / "my input").write_text(requests)
    bot = new_bot(language)
    launch = builds.build(bot.program, spec(bot).limits).launch

    def replies(*arguments, typed=""):
        command = [*launch.command, *arguments]
        return subprocess.check_output(command, cwd=launch.folder, input=typed, text=True)

    from_the_file = replies(tmp_path / "my input", typed="for the debugger\n")
    assert [json.loads(line)["id"] for line in from_the_file.splitlines()] == [0, 1, 2]
    assert from_the_file == replies(typed=requests)


@pytest.mark.parametrize(
    ("written", "language"), [("c++", "cpp"), ("JS", "javascript"), ("Python", "python")]
)
def test_languages_have_their_usual_spellings(written, language):
    assert language_named(written) == language


def test_an_unknown_language_writes_nothing(tmp_path):
    done = referee("new-bot", tmp_path / "bot", "--language", "pyhton", status=2)
    assert "Did you mean 'python'?" in done.stderr
    assert not os.listdir(tmp_path)


def test_a_language_without_a_template_is_told_how_to_start():
    with pytest.raises(UsageError, match=r"A file named bot\.hs plays as it is"):
        language_named("Haskell")


def test_nothing_is_overwritten_or_half_written(tmp_path):
    (tmp_path / "bot.yaml").write_text("mine")
    assert "exists already" in referee("new-bot", tmp_path, "--language", "c", status=2).stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"bot.yaml": "mine"}


def test_a_file_cannot_be_the_folder(tmp_path):
    (tmp_path / "file").touch()
    assert "is a file" in referee("new-bot", tmp_path / "file" / "bot", status=2).stderr
