"""Root's sandboxes differ from everyone else's, so a suite that runs as root also tries a user."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.cli import COMMAND, ROOT
from tests.support.tools import need

USER = 54321

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="the other tests already ran as a user")


def opened_up(needed):
    """bwrap's arguments for a view in which root's private folders hold only what is needed."""
    covers, binds = {}, []
    for path in map(Path, needed):
        closed = [parent for parent in (path, *path.parents) if not parent.stat().st_mode & 0o001]
        if closed:
            covers[closed[-1]] = ["--tmpfs", closed[-1]]
            binds += ["--dir", path.parent, "--ro-bind", path, path]
    return [word for cover in covers.values() for word in cover] + binds


@pytest.fixture
def as_user():
    need("bwrap", "setpriv")
    with tempfile.TemporaryDirectory() as home:
        os.chown(home, USER, USER)

        def run(*arguments):
            view = ["bwrap", "--dev-bind", "/", "/", "--cap-add", "ALL"]
            view += opened_up([sys.base_prefix, ROOT, sys.prefix])
            user = ["setpriv", f"--reuid={USER}", f"--regid={USER}", "--clear-groups"]
            done = subprocess.run(
                [*view, *user, "--inh-caps=-all", *COMMAND, *arguments],
                env={"HOME": home, "PATH": os.defpath},
                cwd=home,
                capture_output=True,
                text=True,
                timeout=200,
            )
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout

        yield run


@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
def test_every_guarantee_holds_without_root_or_cgroups(as_user, sandbox):
    found = json.loads(as_user("doctor", "--sandbox", sandbox, "--format", "json"))[sandbox]
    assert found["guarantees"]["memory"] == found["guarantees"]["processes"] == "monitored"
    assert found["guarantees"]["reading"] == "enforced"
    assert any("systemd-run" in cure for cure in found["cures"])


@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
def test_a_user_can_build_and_play(as_user, sandbox):
    need("cc")
    assert "passes" in as_user("check", "sample:c", "--sandbox", sandbox)
