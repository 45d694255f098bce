"""Points, and the files that go back to a course platform. A season has the rest."""

import csv
import io
import zipfile

import pytest

from referee.bots.entries.roster import parse_roster
from referee.errors import UsageError
from referee.report.grades.points import Grade, Grades
from referee.report.grades.uploads import grades_csv
from referee.results.people import Person
from referee.results.results import Results
from referee.results.store.reader import Store
from referee.tournament.config.settings import load_config
from tests.support.classes import canvas, gradebook, worksheet
from tests.support.cli import ROOT, referee, run_tournament, write_config
from tests.support.submissions import write_zip

CLASS = {101: "Ann Aalto", 102: "Bo Berg", 103: "Cy Castro"}
BOTS = [{"download": "class.zip"}, "counter"]
HONEST = (ROOT / "sample_bots/honest/bot.py").read_text()


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Bo is late, and Cy is left out."""
    folder = tmp_path_factory.mktemp("class")
    sent = canvas(CLASS, lambda name: "def (" if name == "Cy Castro" else HONEST, late=[102])
    write_zip(folder / "class.zip", sent)
    board, _ = run_tournament(folder, BOTS, baseline="counter", limits={"decision": "5s"})
    return folder, {row["name"]: row for row in board["bots"]}


def points(folder, grading, roster=None):
    """The config is changed after the run."""
    if roster:
        (folder / "class.csv").write_text(roster)
    write_config(folder, BOTS, baseline="counter", grading=grading, roster=roster and "class.csv")
    with Store(folder / "out") as store:
        return {grade.person.name: grade.points for grade in Grades(Results(store)).all()}


def test_points_by_the_baseline(played):
    folder, rows = played
    scale = {"better": 100, "undecided": 80, "worse": 60}
    ann, bo = rows["aaltoann"], rows["bergbo"]
    assert points(folder, scale | {"excluded": 2.5, "late": -10, "top": [7]}) == {
        "aaltoann": scale[ann["vs_baseline"]] + 7 * (ann["rank"] <= bo["rank"]),
        "bergbo": scale[bo["vs_baseline"]] + 7 * (bo["rank"] <= ann["rank"]) - 10,
        "castrocy": 2.5,
    }


def test_points_by_rating_and_for_nothing(played):
    folder, rows = played
    roster, line = gradebook(CLASS | {104: "Dee Dahl"}), {"ratings": {-5000: 0, 5000: 100}}
    found = points(folder, line | {"late": -200}, roster)
    assert found["Aalto, Ann"] == pytest.approx(50 + rows["aaltoann"]["rating"] / 100, abs=0.011)
    assert (found["Berg, Bo"], found["Dahl, Dee"]) == (0, None)
    assert points(folder, line | {"missing": 1}, roster)["Dahl, Dee"] == 1


def test_moodle_takes_no_more_than_its_maximum(played):
    found = points(played[0], {"ratings": {0: 150, 1: 150}}, worksheet(CLASS))
    assert found["Ann Aalto"] == 100


def test_the_roster_of_another_class_gives_no_grades(played):
    with pytest.raises(UsageError, match="lacks aaltoann"):
        points(played[0], {"ratings": {0: 1, 1: 1}, "missing": 0}, "name\nZed\n")


def test_without_a_roster_there_is_a_plain_table(played):
    folder, rows = played
    points(folder, {"ratings": {0: 5, 1: 5}})
    done = referee("grades", folder / "out", "--out", folder / "grades", "--no-review")
    table = list(csv.reader((folder / "grades/grades.csv").read_text().splitlines()))
    assert table[1][:3] == ["aaltoann", rows["aaltoann"]["alias"], "5"] and len(table) == 4
    assert table[1][3] in done.stdout
    with zipfile.ZipFile(folder / "grades/feedback.zip") as feedback:
        own = zipfile.ZipFile(io.BytesIO(feedback.read("aaltoann_101_5101_feedback.zip")))
    assert table[1][3] in own.read("README.txt").decode()
    assert not any(b"bergbo" in own.read(name) for name in own.namelist())


def filled(text, column=None):
    roster = parse_roster(text)
    grades = [Grade(Person("", ""), "", row, None, [(7.5, "")]) for row in roster.rows]
    return grades_csv(grades, roster, column).decode()


def test_a_roster_keeps_its_rows_and_columns():
    assert (
        filled("Class 7;\nname;note\nAnn;=1+1\n") == "Class 7;\nname;note;points\nAnn;'=1+1;7,5\n"
    )
    two = gradebook({101: "Ann Aalto"}, ["Essay (500)", "Bot (501)"])
    assert filled(two, "bot") == filled(two, "6") == two.replace("CS1,,,", "CS1,,7.5,")
    for column in (None, "Bott"):
        with pytest.raises(UsageError, match=r"'Essay \(500\)' or 'Bot \(501\)'"):
            filled(two, column)


@pytest.mark.parametrize(
    ("grading", "complaint"),
    [
        ({"better": 1}, "either"),
        ({"better": 1, "undecided": 1, "worse": 1}, "need a `baseline`"),
        ({"ratings": {1500: 1}}, "two or more"),
        ({"ratings": {"1,300": 1, 1700: 2}}, "expected a number"),
        ({"ratings": {0: 1, 1: 2}, "late": 10}, "write -10"),
    ],
)
def test_a_wrong_grading(tmp_path, grading, complaint):
    with pytest.raises(UsageError, match=complaint):
        load_config(write_config(tmp_path, ["honest", "random", "counter"], grading=grading))
