"""Folders that are part of a project's layout, and not a wrapper around it."""

import re
from collections.abc import Mapping

from referee.bots.entries.unpacking.listing import Parts, Stored

_LOOKED_AT = 50  # files


def belongs_to_project(folder: str, files: Mapping[Parts, Stored]) -> bool:
    """Whether the only folder at the top must stay. The paths in `files` start with it."""
    inside = [parts for parts in files if len(parts) == 2 and parts[0] == folder]
    if any(parts[1].lower().startswith(("bot.y", "dockerfile", "run.")) for parts in inside):
        return False  # its commands are written for the top
    below = {parts[1] for parts in files if len(parts) > 2 and parts[0] == folder}
    name = re.escape(folder)
    for parts in [parts for parts in inside if parts[1].endswith((".java", ".py"))][:_LOOKED_AT]:
        code = files[parts].read()[:65536].decode("utf-8-sig", "replace")
        if parts[1].endswith(".java"):
            # A package that uses one of its own subpackages.
            used = re.findall(rf"^import (?:static )?(?:\w+\.)*?{name}\.(\w+)\.", code, re.M)
            if below & set(used) and re.search(rf"^package (\w+\.)*{name};", code, re.M):
                return True
        elif folder not in below and (folder, f"{folder}.py") not in files:
            # A Python package whose main file imports from it.
            is_main = parts[1] == "__main__.py" or "__main__" in code
            imports = re.search(rf"^(from \.|(from|import) {name}\b)", code, re.M)
            if is_main and imports and folder.isidentifier():
                return True
    return False
