"""The tutorial's Python half under Wine. The page's figures are Linux's.

Wine takes milliseconds for each decision, so the two long commands are cut to a part there, which
must be as on Linux. Linux then plays the whole, for the steps that follow.
"""

from itertools import takewhile
from subprocess import PIPE

import pytest

from tests.authoring.test_tutorial import BLOCKS, edit_the_bot, run_commands
from tests.support.cli import referee


def shortened(arguments):
    if "compare" in arguments:
        return (*arguments, "--max-games", "48", "--sandbox", "none")  # old-bot is a copy
    if "--out" in arguments:
        return (*arguments[: arguments.index("--out")], "--games", "6")
    return None


@pytest.mark.slow
def test_the_tutorial_gives_the_same_answers_on_windows(windows, folder):
    def run(*arguments, cwd):
        if part := shortened(arguments):
            assert windows.referee(*part, cwd=cwd).stdout == referee(*part, cwd=cwd).stdout != ""
            return referee(*arguments, cwd=cwd)
        return windows.referee(*arguments, cwd=cwd)

    blocks, known = list(takewhile(lambda block: "c-bot" not in block[1], BLOCKS)), {}
    assert "Verdict: better" in blocks[-1][1]
    # Wine cannot use pytest's own standard error, and pdb prints paths in Windows-1252.
    options = {"env": windows.environment, "stderr": PIPE, "encoding": "cp1252"}
    for kind, block in blocks:
        if kind == "diff":
            edit_the_bot(block, folder, known)
        elif kind == "console":
            run_commands(block, folder, known, run, windows.python_command, **options)
