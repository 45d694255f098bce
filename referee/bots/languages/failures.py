"""Failures of a compiler or a runtime whose own words do not name the cause."""

import errno
import re
import signal

from referee.bots.languages.known import BUILD_TOOLS, LANGUAGES
from referee.failures import Failure
from referee.sandbox.base import STACK
from referee.sandbox.host import stack_limit
from referee.sandbox.limits import SandboxName
from referee.sandbox.systems import LINUX
from referee.text import size

_TOOLS = {
    name: tool
    for tool in (*BUILD_TOOLS, *(tool for each in LANGUAGES.values() for tool in each.tools))
    for name in tool.names
}
_NPM_DENIED = 256 - errno.EACCES
_OTHER_SANDBOX = "Use `--sandbox bubblewrap` or `docker`."

_CAUSES = {
    pattern: Failure.of(code).private
    for language in LANGUAGES.values()
    for pattern, code in language.failures.items()
}
_BUILDING_UNDER_LANDLOCK = {
    r"Invalid cross-device link": (
        "Before Linux 5.19, Landlock lets no file move between folders, as this build needs. "
        + _OTHER_SANDBOX
    ),
    r"(?s)could not execute process.*Permission denied|: \./\S{1,200}: Permission denied": (
        "Under Landlock a build cannot run a program that it has just linked. " + _OTHER_SANDBOX
    ),
}
_UNDER_LANDLOCK = {
    r"Failed to create CoreCLR|GC heap initialization failed": (
        "Landlock cannot host .NET, which needs /proc. " + _OTHER_SANDBOX
    ),
    r"pthread_getattr_np failed|EACCES.{0,40} uv_": (
        "Its runtime needs /proc, which Landlock shows only to the first process of a command. "
        "Start the runtime directly or with `exec`, or use `--sandbox bubblewrap` or `docker`."
    ),
}


def known_cause(
    sandbox: SandboxName, status: int | None, output: str, *, building: bool = False
) -> str | None:
    """The cause and its cure, in sentences that quote nothing of `output`."""
    causes = _CAUSES
    if sandbox == "landlock":
        causes = causes | _UNDER_LANDLOCK | (_BUILDING_UNDER_LANDLOCK if building else {})
    for pattern, cause in causes.items():
        if re.search(pattern, output):
            return cause
    if sandbox == "landlock" and status == _NPM_DENIED and not output.strip():
        return f"npm was denied a file that this machine's npm settings name. {_OTHER_SANDBOX}"
    for name in re.findall(r": ([\w+-]{1,20}): (?:command )?not found", output):
        if name in _TOOLS and sandbox == "docker":
            return (
                f"{name} is not installed in its Docker image. "
                "The organiser can name another under `languages`."
            )
        if name in _TOOLS:
            return f"{not_installed(name)}."
    if sandbox != "docker" and status == 128 + signal.SIGSEGV and stack_limit() < 0.99 * STACK:
        return (
            f"This machine holds the stack to {size(stack_limit())}, where bots are promised "
            f"{size(STACK)}. Start the referee from a shell in which `ulimit -s` was not lowered."
        )
    return None


def package_of(name: str) -> str | None:
    """The Debian package that installs a tool."""
    if name not in _TOOLS:
        return None
    return name if name in _TOOLS[name].packaged_apart else _TOOLS[name].package


def not_installed(name: str) -> str:
    if ">=" in name:
        return f"{name.replace('>=', ' ')} or later is not installed on this machine"
    package = package_of(name)
    cure = f" (on Debian and Ubuntu: apt install {package})" if package and LINUX else ""
    if name in _TOOLS and (maker := _TOOLS[name].comes_with):
        cure = f" (it comes with {maker})"
    return f"{name} is not installed on this machine{cure}"
