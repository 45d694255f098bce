"""A class download, untouched, through the real command."""

import csv

import pytest

from referee.bots.entries.platforms import read_label, restore_names
from referee.bots.entries.unpacking.listing import Stored
from referee.bots.sample_bots import sample_folders
from tests.support.cli import referee, run_tournament
from tests.support.submissions import packed, write_zip

CODE = (sample_folders()["honest"] / "bot.py").read_text()


def sent(name, files):
    return {name: packed(name, files)}


def test_the_csv_says_who_was_late(tmp_path):
    people = ("ann_101", "bo_LATE_102", "=cy_103")
    write_zip(tmp_path / "class.zip", {f"{person}_5001_bot-1.py": CODE for person in people})
    run_tournament(tmp_path, [{"download": "class.zip"}])
    table = referee("leaderboard", tmp_path / "out", "--format", "csv").stdout.splitlines()
    assert table[0].endswith(",source,owner,late,alias")
    late = {row["name"]: row["late"] for row in csv.DictReader(table)}
    assert late == {"ann": "false", "bo": "true", "'=cy": "false"}


@pytest.mark.slow
def test_a_moodle_download_plays(tmp_path):
    bot = {"bot.py": CODE}
    uploads = {
        "A_101": bot,
        "A_102": bot,
        "B_103": sent("bot.tar.gz", {"mybot/bot.py": CODE}),
        "C_104": sent("bot.7z", bot),
        "D_105": sent("bot.zip", bot) | {"report.pdf": "%PDF"},
        "E_106": sent("p.zip", {"p/src/player.py": CODE, "p/tests/test_player.py": ""}),
        "Ä_109": bot | {"bot (1).py": CODE + "# 2"},
        "I_110": sent("bot.zip", bot) | sent("bot_v2.zip", {"bot.py": CODE + "# 2"}),
        "J_111": {"bot.ipynb": "{}"},
        "K_112": {"bot.py.txt": CODE},
        "L_113": {"bot.py": "def broken(:"},
        "M_114": {"bot.rar": "Rar!"},
    }
    files = {
        f"Student {person}_assignsubmission_file_/{name}": content
        for person, own in uploads.items()
        for name, content in own.items()
    }
    files["Student B_103_assignsubmission_onlinetext_/onlinetext.html"] = "<p>hi</p>"
    write_zip(tmp_path / "class.zip", files)
    entries = [{"download": "class.zip"}]
    board, said = run_tournament(tmp_path, entries, table_sizes=4, max_matches=18)

    names = sorted(bot["name"].removeprefix("Student ") for bot in board["bots"])
    assert names == ["A (101)", "A (102)", "B", "C", "D", "E", "I", "Ä"]
    reasons = {left["name"]: left["reason"] for left in board["excluded"]}
    assert list(reasons) == [f"Student {letter}" for letter in "JKLM"]
    assert "notebook" in reasons["Student J"] and "Rename" in reasons["Student K"]
    assert "SyntaxError" in reasons["Student L"] and "send a .zip" in reasons["Student M"]
    assert "'bot_v2.zip'" in said and "'bot.zip'" in said and "bot (1).py" in said


def test_only_the_one_number_that_canvas_adds_is_taken_off_a_name():
    sent = {read_label(f"ann_101_500{n}_level-{n}-1.py"): Stored(0, bytes) for n in (1, 2)}
    listed, warnings = restore_names(sent, (".py",))
    assert (sorted(listed), warnings) == ([("level-1.py",), ("level-2.py",)], [])
