"""The tutorial's Python half under Wine. The page's figures are Linux's."""

from itertools import takewhile

import pytest

from tests.authoring.test_tutorial import BLOCKS, edit_the_bot, run_commands


@pytest.mark.slow
def test_the_tutorial_gives_the_same_answers_on_windows(windows, folder):
    def referee(*arguments, cwd):
        copied = ("--sandbox", "none") if "old-bot" in arguments else ()  # a terminal would ask
        return windows.referee(*arguments, *copied, cwd=cwd)

    blocks, known = list(takewhile(lambda block: "c-bot" not in block[1], BLOCKS)), {}
    assert "Verdict: better" in blocks[-1][1]
    for kind, block in blocks:
        if kind == "diff":
            edit_the_bot(block, folder, known)
        elif kind == "console":
            python = windows.python_command
            run_commands(block, folder, known, referee, python, env=windows.environment)
