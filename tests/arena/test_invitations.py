import os
import subprocess
import sys

from tests.support.arena import invite
from tests.support.cli import referee, write_config


def test_inviting_again_adds_only_the_newcomers(tmp_path):
    (roster := tmp_path / "class.csv").write_text("name\nann\n=1+1\n")
    assert list(invite(tmp_path / "out", "Ann")) == ["Ann"]
    rows = invite(tmp_path / "out", "--roster", roster, "--url", "https://cup.example/")
    assert list(rows) == ["'=1+1"]
    assert rows["'=1+1"]["link"].startswith("https://cup.example/enter#")
    assert "'Ann'?" in referee("invite", tmp_path / "out", "--revoke", "Anne", status=2).stderr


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
