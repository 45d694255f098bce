import subprocess
import sys

import pytest

ORPHAN = """
import time
from referee.sandbox.systems import system
system.die_with_parent()
print("watching", flush=True)
time.sleep(60)
"""


@pytest.mark.parametrize("early", [True, False])
def test_a_process_of_the_referee_ends_with_its_parents_pipe(early):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", ORPHAN], **pipes) as child:
        if not early:
            assert child.stdout.readline() == b"watching\n"
        child.stdin.close()
        assert child.wait(30) == 1
