"""Where no sandbox works, a stranger's code runs only if the user says so."""

import os
import pty
import shutil

import pytest

from referee.authoring.templates import write_template
from referee.errors import HostError, UsageError
from referee.sandbox import choose
from referee.tournament import consent
from referee.tournament.config.settings import default_config
from referee.tournament.contest import Machines
from tests.support.cli import exported, write_config
from tests.support.submissions import write_folder
from tests.support.table import BAD_BOTS

SAMPLES = ("sample:honest", "sample:random")


@pytest.fixture
def stranger(folder):
    """It leaves a mark when it runs."""
    code = f"import plain; open({str(folder / 'ran')!r}, 'w'); plain.run()"
    plain = (BAD_BOTS / "plain.py").read_text()
    return write_folder(folder / "stranger", {"bot.py": code, "plain.py": plain})


def on_a_terminal(system, typed, *arguments, **options):
    ours, its = pty.openpty()
    with open(ours, "r+b", buffering=0) as terminal:
        terminal.write(typed.encode())
        system.referee(*arguments, stdin=its, **options)
        os.close(its)


def test_a_terminal_is_asked_once_for_a_folder(macos, stranger, folder):
    match = ("match", stranger, *SAMPLES)
    assert "--sandbox none" in macos.referee(*match, input="y\n", status=2).stderr
    on_a_terminal(macos, "\n", *match, status=2)
    assert not (folder / "ran").exists()
    on_a_terminal(macos, "y\n", *match)
    (folder / "ran").unlink()
    assert "warning" not in macos.referee(*match).stderr and (folder / "ran").exists()


@pytest.mark.slow
def test_every_way_to_a_strangers_code_is_guarded(macos, stranger, folder):
    config = write_config(folder, [stranger, "honest", "random"], games_per_match=1)
    said = macos.referee("tournament", config, cwd=folder, status=1).stderr
    assert "WSL2" in said and not (folder / "ran").exists()
    macos.referee("tournament", config, "--sandbox", "none", "--out", "out", cwd=folder)
    (folder / "ran").unlink()
    game = exported(folder / "out")[0]["game"]
    for command in (
        ("check", stranger),
        ("play", stranger),
        ("tune", stranger, "--param", "x=1,2"),
        ("compare", *SAMPLES, "--against", stranger),
        ("compare", *SAMPLES, "--config", config),
        ("rerun", "out", game, "--seat", "0"),
        ("rerun", "out", game, "--seat", "0", "--bot", stranger),
    ):
        assert "--sandbox none" in macos.referee(*command, cwd=folder, status=2).stderr
    assert not (folder / "ran").exists()


@pytest.fixture
def permit(monkeypatch, tmp_path):
    """On a Linux where no sandbox works."""

    def broken(name):
        raise HostError("not here")

    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "settings"))
    assert consent.with_consent(Machines(), default_config(), None) == Machines()
    monkeypatch.setattr(choose, "open_sandbox", broken)
    return consent.with_consent(Machines(), default_config(), None).permit


def test_only_a_folder_that_new_bot_made_needs_no_question(permit, folder, stranger):
    write_template("python", mine := folder / "mine")
    permit(mine)
    permit(mine / "bot.py")
    write_template("ruby", stranger)
    inside = shutil.copytree(stranger, mine / "inside")
    mine.rename(folder / "moved")
    shutil.copytree(folder / "moved", mine)
    for other in (stranger, inside, mine):
        with pytest.raises(UsageError, match="--sandbox none"):
            permit(other)
