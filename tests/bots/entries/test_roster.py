"""Class lists."""

import pytest

from referee.bots.entries.roster import parse_roster, read_roster
from referee.errors import UsageError

NAMES = ["Åke Öst", "Ann Lee"]


def names(path, column=None):
    return [row.name for row in read_roster(path, column).rows]


@pytest.mark.parametrize(
    "content",
    [
        "Åke Öst\nAnn Lee".encode(),
        "Name\r\n Åke\xa0 Öst \r\n\r\nAnn Lee\r\n".encode("utf-8-sig"),
        'id,E-mail,NAME\n1,a@x.example,Åke Öst\n2,"b,c",Ann Lee\n,,\n'.encode(),
        "Course 7;;\nEtunimi;Sukunimi;Pisteet\nÅke;Öst;1,5\nAnn;Lee;2,5\n".encode("cp1252"),
        "team\tFull name\nred\tÅke Öst\nred\tAnn Lee\n".encode("utf-16"),
        "sep=;\nid;name\n1;Åke Öst\n2;Ann Lee\n".encode(),
        "Name:,Programming 1\nTerm:,Spring\n\nLast name,First name\nÖst,Åke\nLee,Ann\n".encode(),
        "Name,Surname\nÅke,Öst\nAnn,Lee\n".encode(),
        "identifier,github_username,github_id,name\nÅke Öst,ao,1,Darth\nAnn Lee,,,\n".encode(),
        "1,Åke Öst\n2,Ann Lee\n".encode(),
    ],
)
def test_a_roster_is_read_as_spreadsheets_save_it(tmp_path, content):
    (path := tmp_path / "class.csv").write_bytes(content)
    assert names(path, "2" if content.startswith(b"1,") else None) == NAMES


def test_a_name_may_hold_a_comma(tmp_path):
    (path := tmp_path / "class.csv").write_text('name\nLee, Ann\n"Moss, Bo"\n')
    assert names(path) == ["Lee, Ann", "Moss, Bo"]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "no names"),
        (b"a,b\n1,2\n", "--column"),
        (b"name\nann\nAnn\n", "lines 2 and 3"),
        (b"name,id\nann,1\n,2\n", "line 3 has no name"),
        (b"Aces\nBluffers\nPlayers\nJokers\n", "is 'Players' on line 3 a heading"),
        (b"Matrikel\n1001\n1002\n", "is 'Matrikel' on line 1 a heading"),
        (b'name,mail\nann,a\n"bo,b\ncy,c\n', "line 3 opens a quote"),
        (b'name,mail\nann,"a\nbo,b"\ncy,c\n', "line 2 opens a quote"),
        (b"name,mail\nLee, Ann,a\n", "line 2 has more cells"),
        (b"name,points\nann,1\nTotal,1\n", "line 3, 'Total', is no person"),
        (b"name,Name\nann,bo\n", "twice"),
        (b"PK\3\4...", "Save it as CSV"),
        (b"x" * 101, "at most 100"),
        (b"ann\n" * 2**19, "the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_doubtful_roster_is_refused(tmp_path, content, complaint):
    (path := tmp_path / "class.csv").write_bytes(content)
    with pytest.raises(UsageError, match=complaint):
        read_roster(path)


def test_a_list_without_a_heading_says_how_it_was_read():
    assert "'Ann Lee' on line 1" in parse_roster("Ann Lee\nBo Moss\n").doubt
    assert not parse_roster("Student ID\ns1001\n").doubt


def test_moodles_worksheet_is_known_by_its_shape_in_any_language():
    roster = parse_roster(
        "ID;Vollständiger Name;E-Mail-Adresse;Status;Gruppe;Bewertung;Bestwertung;Am (Abgabe)\n"
        "Teilnehmer/in7;Dee Doe;d@x.org;Abgegeben - 2 Stunden später;Team - 1;5,00;5,00;-\n"
        "Teilnehmer/in8;Dee Doe;e@x.org;Abgegeben - Frist: 3. Mai 2031, 12:00;B;5,00;5,00;-\n"
    )
    assert (roster.platform, roster.grade_column) == ("moodle", 5)
    assert [(row.ids, row.late, row.group) for row in roster.rows] == [
        (("moodle:7", "email:d@x.org"), True, "Team - 1"),
        (("moodle:8", "email:e@x.org"), False, "B"),
    ]


def test_canvas_has_rows_that_are_no_people():
    roster = parse_roster(
        "Student,ID,SIS Login ID,Section,Bot (501)\n,,,,Manual Posting\n"
        '    Points Possible,,,,100.00\n"Lee, Ann",101,alee,CS1,\n'
        f'"Opiskelija, Testi",109,{"ab" * 20},CS1,\n'
    )
    assert [(row.name, row.ids) for row in roster.rows] == [
        ("Lee, Ann", ("canvas:101", "login:alee"))
    ]
