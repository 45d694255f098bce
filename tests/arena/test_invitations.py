import os
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from referee.tournament.config.arena import read_time
from tests.support.arena import invite
from tests.support.cli import referee, write_config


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
