"""Starting another process of the referee itself."""

import os
import sys

_ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def own_module(name: str) -> list[str]:
    """The command that calls `main()` in our module, never in a namesake in the current folder."""
    code = f"import sys; sys.path.append({_ROOT!r}); import {name}; {name}.main()"
    return [sys.executable, "-P", "-c", code]
