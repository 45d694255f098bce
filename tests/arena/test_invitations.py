import os
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from referee.arena.roster import read_roster
from referee.errors import UsageError
from referee.tournament.config.arena import read_time
from tests.support.arena import invite
from tests.support.cli import referee, write_config

NAMES = ["Åke Öst", "Ann Lee"]


@pytest.mark.parametrize(
    "content",
    [
        "Åke Öst\nAnn Lee".encode(),
        "Name\r\n Åke\xa0 Öst \r\n\r\nAnn Lee\r\n".encode("utf-8-sig"),
        'id,E-mail,NAME\n1,a@x.example,Åke Öst\n2,"b,c",Ann Lee\n,,\n'.encode(),
        "Course 7;;\nEtunimi;Sukunimi;Pisteet\nÅke;Öst;1,5\nAnn;Lee;2,5\n".encode("cp1252"),
        "team\tFull name\nred\tÅke Öst\nred\tAnn Lee\n".encode("utf-16"),
        "sep=;\nid;name\n1;Åke Öst\n2;Ann Lee\n".encode(),
        "1,Åke Öst\n2,Ann Lee\n".encode(),
    ],
)
def test_a_roster_is_read_as_spreadsheets_save_it(tmp_path, content):
    (path := tmp_path / "class.csv").write_bytes(content)
    assert read_roster(path, "2" if content.startswith(b"1,") else None) == NAMES


def test_a_name_may_hold_a_comma(tmp_path):
    (path := tmp_path / "class.csv").write_text('name\nLee, Ann\n"Moss, Bo"\n')
    assert read_roster(path) == ["Lee, Ann", "Moss, Bo"]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "no names"),
        (b"a,b\n1,2\n", "--column"),
        (b"name\nann\nAnn\n", "lines 2 and 3"),
        (b"name,id\nann,1\n,2\n", "line 3 has no name"),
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


def test_inviting_again_adds_only_the_newcomers(tmp_path):
    (roster := tmp_path / "class.csv").write_text("name\nann\n=1+1\n")
    assert list(invite(tmp_path / "out", "Ann")) == ["Ann"]
    rows = invite(tmp_path / "out", "--roster", roster, "--url", "https://cup.example/")
    assert list(rows) == ["'=1+1"]
    assert rows["'=1+1"]["link"].startswith("https://cup.example/enter#")
    assert "'Ann'?" in referee("invite", tmp_path / "out", "--revoke", "Anne", status=2).stderr


@pytest.mark.parametrize(
    "written",
    [
        "2031-05-17T06:00:00Z",
        "2031-05-17 6:00 UTC",
        "2031-05-17 09:00+03:00",
        "2031-05-17 9:00 UTC+3",
        "2031-05-17 01:00:00 -0500",
        "2031-05-17 09:00 Europe/Helsinki",
    ],
)
def test_a_deadline_may_name_its_zone(written):
    assert read_time(written) == datetime(2031, 5, 17, 6, tzinfo=UTC)


def test_a_deadline_without_a_zone_is_local():
    code = "from referee.tournament.config.arena import read_time\n"
    code += "print(read_time('2031-05-17 09:00'))"
    environment = os.environ | {"TZ": "XXX-3"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed == "2031-05-17 09:00:00+03:00\n"


@pytest.mark.parametrize(
    "written", ["2031-05-17", "5/6/2031 9:00", "2031-02-30 09:00", "2031-05-17 09:00 Mars/Base"]
)
def test_a_doubtful_deadline_is_refused(written):
    with pytest.raises(ValueError, match=r"expected a date|no time zone"):
        read_time(written)


def test_serve_refuses_to_run_without_a_sandbox(tmp_path):
    config = write_config(tmp_path, [], sandbox="none")
    assert "sandbox: none" in referee("serve", config, "--out", tmp_path / "out", status=2).stderr
    assert not (tmp_path / "out").exists()


def test_without_the_extra_serve_says_what_to_install_and_submit_gets_on(tmp_path):
    hide = "import sys; sys.modules.update(fastapi=None, jinja2=None, uvicorn=None, starlette=None)"

    def said(*arguments):
        command = [sys.executable, "-c", f"{hide}; from referee.cli import main; main()"]
        environment = os.environ | {"REFEREE_TOKEN": "vp0"}
        options = {"env": environment, "capture_output": True, "text": True, "cwd": tmp_path}
        return subprocess.run([*command, *arguments], **options).stderr

    assert "extra `arena`" in said("serve", "cup.yaml")
    assert "no file or folder 'absent'" in said("submit", "absent", "--to", "http://localhost")
