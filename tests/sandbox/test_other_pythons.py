"""A Python that was built against an old C library lacks some of Linux's calls."""

import subprocess
import sys

import pytest

WITHOUT_THEM = """
import os, resource, signal
for name in ("memfd_create", "pidfd_open", "O_PATH", "O_TMPFILE", "eventfd"):
    vars(os).pop(name, None)
vars(resource).pop("prlimit", None)
vars(signal).pop("pidfd_send_signal", None)

from referee.sandbox.limits import MB
from referee.sandbox.base import Caps, Launch
from referee.sandbox.choose import open_sandbox

launch = Launch(("sh", "-c", "ulimit -Hn"), {folder!r}, Caps(64 * MB, 8, MB))
confined = open_sandbox({sandbox!r}).start(launch)
print(int(os.read(confined.stdout, 100)))
confined.close()
"""


@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
def test_a_sandbox_starts_and_sets_limits_without_them(sandbox, tmp_path):
    code = WITHOUT_THEM.format(sandbox=sandbox, folder=str(tmp_path))
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "1024\n"
