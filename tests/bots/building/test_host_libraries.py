"""A bot finds none of the libraries that are installed on the machine, unless the config says."""

import shutil
import sys

import pytest

from referee.bots.languages.settings import LanguageSettings
from tests.support.submissions import write_folder
from tests.support.table import bot_from, builder, faults, play
from tests.support.tools import missing

# Each ends with the places outside its own folders where it would look for a library.
FILES = {
    "bot.py": "import sys\nexit(f\"<{' '.join(p for p in sys.path if p.endswith('-packages'))}>\")",
    "run.sh": "python bot.py",
    "bot.js": "const paths = require.resolve.paths('x').filter(p => !p.endsWith('/node_modules'))\n"
    "console.error(`<${paths}>`)",
    "bot.lua": "local paths = ';' .. package.path .. ';' .. package.cpath\n"
    "io.stderr:write('<', paths:match(';/.*') or '', '>')",
    "bot.php": "<?php fwrite(STDERR, '<' . trim(get_include_path(), '.') . '>');",
}


def last_words(tmp_path, language, *run, **host):
    builds = builder(**host)
    bot = bot_from(builds, write_folder(tmp_path / "bot", FILES), *run, language=language)
    return faults(play(builds, bot))[0].log.strip()


@pytest.mark.parametrize(
    ("language", "run"),
    [
        ("python", "python3 bot.py"),
        ("python", "/usr/bin/python3 bot.py"),
        ("shell", "sh run.sh"),
        ("javascript", "node bot.js"),
        ("lua", "lua bot.lua"),
        ("php", "php bot.php"),
    ],
)
def test_a_bot_looks_in_no_folder_of_the_machines_libraries(tmp_path, language, run):
    if not shutil.which(run.split()[0]):
        missing(run.split()[0])
    assert last_words(tmp_path, language, *run.split()).endswith("<>")


def test_an_interpreter_that_the_config_names_keeps_its_libraries(tmp_path):
    named = {"python": LanguageSettings(sys.executable)}
    assert sys.prefix in last_words(tmp_path, "python", "python3", "bot.py", languages=named)
