"""Who is who from week to week, without playing."""

import pytest

from referee.errors import UsageError
from referee.results.people import Course
from referee.tournament.config.settings import load_config
from referee.tournament.people.enrolment import enrol
from tests.support.classes import gradebook, moodle, worksheet
from tests.support.cli import write_config
from tests.support.submissions import write_folder, write_zip


class Season:
    def __init__(self, folder):
        self.folder, self.course, self.played = folder, Course(), set()

    def week(self, *bots, roster=None, **settings):
        """By real name, each one's key and the origin of their work, or why they have none."""
        if roster:
            (self.folder / "class.csv").write_text(roster)
        path = write_config(self.folder, bots, roster=roster and "class.csv", **settings)
        config = load_config(path, whole_field=False)
        self.config, self.warnings = enrol(config, self.course, self.played, aliases=True)
        self.course = self.config.course
        found = {each.name: each.origin for each in self.config.entrants}
        found |= {left.name: left.failure.code for left in self.config.absent}
        self.played |= found.keys()
        real = self.course.names(public=False)
        self.keys = {real.get(key, key): key for key in found}
        return {real.get(key, key): what.partition("/")[0] for key, what in found.items()}

    def download(self, name, files, **keys):
        write_zip(self.folder / name, files)
        return {"download": name, **keys}


@pytest.fixture
def season(tmp_path):
    return Season(tmp_path)


def test_later_work_replaces_earlier_in_the_order_of_numbers(season):
    season.download("week2.zip", moodle({101: "Ann", 102: "Bo"}))
    season.download("week10.zip", moodle({201: "Ann"}))
    expected = {"Ann": "week10.zip", "Bo": "week2.zip"}
    assert season.week({"download": "week*.zip"}) == expected
    assert season.week({"download": ["week10.zip", "week2.zip"]})["Ann"] == "week2.zip"
    assert season.week({"download": "week2.zip"}, {"download": "week10.zip"}) == expected
    assert "replaces" in season.warnings[0]


def test_neither_a_namesake_nor_a_new_name_changes_anyones_key(season):
    season.week(season.download("a.zip", moodle({101: "Dee Doe"})))
    key = season.keys["Dee Doe"]
    both = season.download("a.zip", moodle({100: "Dee Doe", 101: "Dee Doe"}))
    assert set(season.week(both)) == {"Dee Doe", "Dee Doe (100)"}
    assert season.keys["Dee Doe"] == key != "Dee Doe"
    season.week(both | {"overrides": {"Dee Doe (101)": {"name": "Terminator"}}})
    assert season.keys["Terminator"] == key
    assert season.course.names(public=True)[key] == "Terminator"


def test_namesakes_are_followed_by_the_worksheet_and_never_guessed(season):
    first, second = {101: "Dee Doe", 102: "Dee Doe"}, {201: "Dee Doe", 202: "Dee Doe"}
    one = season.download("1.zip", moodle(first))
    season.week(one, roster=worksheet(first))
    season.download("2.zip", moodle({202: "Dee Doe"}))
    with pytest.raises(UsageError, match=r"'Dee Doe \(101\)' or 'Dee Doe \(102\)'"):
        season.week({"download": "*.zip"})
    expected = {"Dee Doe (101)": "1.zip", "Dee Doe (102)": "2.zip"}
    assert season.week({"download": "*.zip"}, roster=worksheet(second)) == expected

    mistaken = {"download": "2.zip", "overrides": {"Dee Doe": {"person": "Dee Doe (101)"}}}
    assert season.week(one, mistaken) == {"Dee Doe (101)": "2.zip", "Dee Doe (102)": "1.zip"}


def test_canvas_keeps_namesakes_apart_and_names_them_by_the_gradebook(season):
    season.download("1.zip", {"doedee_101_5001_bot.py": ""})
    season.download("2.zip", {"doedee_102_5002_bot.py": "", "leeann_103_5003_bot.py": ""})
    assert len(season.week({"download": "*.zip"})) == 3
    key = season.keys["leeann"]
    roster = gradebook({101: "Dee Doe", 102: "Dee Doe", 103: "Ann Lee", 104: "Bo Moss"})
    found = season.week({"download": "*.zip"}, roster=roster, disqualify=["Lee, Ann"])
    assert (found["Lee, Ann"], found["Moss, Bo"]) == ("disqualified", "sent_nothing")
    assert season.keys["Lee, Ann"] == key
    with pytest.raises(UsageError, match="Did you mean 'Lee, Ann'"):
        season.week({"download": "*.zip"}, roster=roster, disqualify=["Le, Ann"])


def test_the_worksheet_tells_who_was_late_in_its_own_assignment(season):
    people = {101: "Ann", 102: "Bo"}
    season.download("1.zip", moodle(people))
    season.download("2.zip", moodle({201: "Ann"}))
    season.week({"download": "*.zip"}, roster=worksheet(people, late=people))
    assert [each.name for each in season.config.entrants if each.late] == [season.keys["Bo"]]


def test_clones_files_and_groups_are_found_on_a_classroom_roster(season, tmp_path):
    roster = "identifier,github_username,github_id,name,group_name\n"
    roster += "Ann Lee,darth-ann,1,,\nBo Öst,,,,\nCy,cy,3,,Red Team\nDee,dee,4,,Red Team\nEve,,,,\n"
    names = ["cup-darth-ann", "ost_bo", "cup-red-team", "stranger"]
    write_folder(tmp_path, {f"clones/{name}/bot.py": "" for name in names} | {"eve.py": ""})
    found = season.week({"path": "clones/*"}, {"path": "eve.py", "person": "Eve"}, roster=roster)
    assert set(found) == {"Ann Lee", "Bo Öst", "cup-red-team", "stranger", "Eve"}
    assert "'stranger'" in season.warnings[0] and "red" not in season.warnings[0]
    assert not set(found) & set(season.keys.values())


def test_a_roster_that_comes_late_replays_nothing(season, tmp_path):
    write_folder(tmp_path, {"up/ann.py": "", "up/bo.py": ""})
    season.week({"path": "up/*"})
    season.week({"path": "up/*"}, roster="name\nAnn\nBo\n")
    assert season.keys == {"Ann": "ann", "Bo": "bo"}
    assert not {"Ann", "ann"} & set(season.course.names(public=True).values())


def test_names_that_are_typed_or_chosen_real_are_their_own_keys(season, tmp_path):
    write_folder(tmp_path, {"bo.py": ""})
    class_ = season.download("a.zip", moodle({1: "Ann"}))
    season.week(class_, {"path": "bo.py"}, roster="name\nAnn\nBo\n", public_names="real")
    assert season.keys == {"Ann": "Ann", "bo": "bo"} and not season.course.aliases()
    season.week(class_, {"path": "bo.py"}, roster="name\nAnn\nBo\n")
    assert list(season.course.aliases()) == ["Ann"]
