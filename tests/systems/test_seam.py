import re

from tests.support.cli import ROOT


def test_only_the_sandbox_package_asks_which_system_it_is_on():
    asks = re.compile(
        r"sys\.platform|\bos\.name\b|import (fcntl|resource|msvcrt)|\b(LINUX|WINDOWS)\b"
    )
    files = (
        path
        for path in (ROOT / "referee").rglob("*.py")
        if ROOT / "referee/sandbox" not in path.parents
    )
    assert [path.name for path in files if asks.search(path.read_text("utf-8"))] == []
