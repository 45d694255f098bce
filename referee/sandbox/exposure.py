"""Which of this machine's files a bot may read."""

import os
from collections.abc import Iterable
from functools import cache

SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")

# What any program may need of /etc. Most of the rest describes the machine and its users.
_SETTINGS = ("/etc/alternatives", "/etc/ld.so.cache")


@cache
def exposed(readable: tuple[str, ...], hidden: tuple[str, ...]) -> tuple[str, ...]:
    """The system's programs and `readable`, less what is `hidden`."""
    system = [path for path in SYSTEM_FOLDERS if not os.path.islink(path)]
    return exposed_only((*system, *_SETTINGS, *readable), hidden)


def exposed_only(readable: Iterable[str], hidden: Iterable[str]) -> tuple[str, ...]:
    """`readable`, as paths that hold none of the `hidden` ones.

    A readable path inside a hidden folder stays readable, as a toolchain in a home folder must.
    """
    secrets = {os.path.realpath(path) for path in hidden}
    paths: list[str] = []
    for root in sorted(set(readable)):
        if os.path.exists(root) and not any(is_within(root, path) for path in paths):
            paths += _around(root, secrets)
    return tuple(paths)


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def _around(root: str, secrets: Iterable[str]) -> list[str]:
    real = os.path.realpath(root)
    inside = [secret for secret in secrets if is_within(secret, real)]
    if not inside:
        return [root]
    if real in inside:
        return []
    with os.scandir(root) as entries:
        # A link is left out, since showing it by itself would show what it points to.
        children = sorted(entry.path for entry in entries if not entry.is_symlink())
    return [path for child in children for path in _around(child, inside)]
