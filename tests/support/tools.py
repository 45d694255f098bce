"""System tools that tests depend on."""

import os
import shutil

import pytest


def missing(reason):
    """Skip on a user's machine. In CI everything is installed, so a skip would hide a break."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def need(*programs):
    for program in programs:
        if shutil.which(program) is None:
            missing(f"{program} is not installed")
