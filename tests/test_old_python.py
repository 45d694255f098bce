"""Debian 12 has Python 3.11.2, whatever these tests run on."""

import re
from pathlib import Path

import referee


def test_no_pattern_repeats_a_group_possessively():
    """Before 3.11.5, `(?:x)++` can match wrongly. `(?>(?:x)+)` means the same, and works."""
    sources = Path(referee.__file__).parent.rglob("*.py")
    possessive = re.compile(rb"(?<!\\)\)([*+?]|\{+[\d,]+\}+)\+")
    assert [path.name for path in sources if possessive.search(path.read_bytes())] == []
