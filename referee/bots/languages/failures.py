"""Failures of a compiler or a runtime whose own words do not name the cause."""

import errno
import re
import signal

from referee.bots.languages.known import BUILD_TOOLS, LANGUAGES
from referee.failures import Code, Failure
from referee.sandbox.base import STACK
from referee.sandbox.host import stack_limit
from referee.sandbox.limits import SandboxName
from referee.sandbox.systems import MAY_HAVE_APT
from referee.text import size

_TOOLS = {
    name: tool
    for tool in (*BUILD_TOOLS, *(tool for each in LANGUAGES.values() for tool in each.tools))
    for name in tool.names
}
_NPM_DENIED = 256 - errno.EACCES

_CAUSES = {
    pattern: code for language in LANGUAGES.values() for pattern, code in language.failures.items()
}
_BUILDING_UNDER_LANDLOCK = {
    r"Invalid cross-device link": Code.LANDLOCK_MOVES,
    r"(?s)could not execute process.*Permission denied": Code.LANDLOCK_RUNS,
    r": \./\S{1,200}: Permission denied": Code.LANDLOCK_RUNS,
}
_UNDER_LANDLOCK = {
    r"Failed to create CoreCLR|GC heap initialization failed": Code.LANDLOCK_DOTNET,
    r"pthread_getattr_np failed|EACCES.{0,40} uv_": Code.LANDLOCK_PROC,
}


def known_cause(
    sandbox: SandboxName, status: int | None, output: str, *, building: bool = False
) -> Failure | None:
    causes = _CAUSES
    if sandbox == "landlock":
        causes = causes | _UNDER_LANDLOCK | (_BUILDING_UNDER_LANDLOCK if building else {})
    for pattern, code in causes.items():
        if re.search(pattern, output):
            return Failure.of(code)
    if sandbox == "landlock" and status == _NPM_DENIED and not output.strip():
        return Failure.of(Code.LANDLOCK_NPM)
    for name in re.findall(r": ([\w+-]{1,20}): (?:command )?not found", output):
        if name in _TOOLS and sandbox == "docker":
            return Failure.of(Code.TOOL_NOT_IN_IMAGE, tool=name)
        if name in _TOOLS:
            return not_installed(name)
    if sandbox != "docker" and status == 128 + signal.SIGSEGV and stack_limit() < 0.99 * STACK:
        return Failure.of(Code.SMALL_STACK, size=size(stack_limit()), limit=size(STACK))
    return None


def package_of(name: str) -> str | None:
    """The Debian package that installs a tool."""
    if name not in _TOOLS or not MAY_HAVE_APT:
        return None
    return name if name in _TOOLS[name].packaged_apart else _TOOLS[name].package


def not_installed(name: str) -> Failure:
    if ">=" in name:
        return Failure.of(Code.TOOL_MISSING, tool=f"{name.replace('>=', ' ')} or later", install="")
    package = package_of(name)
    cure = f" (on Debian and Ubuntu: apt install {package})" if package else ""
    if name in _TOOLS and (maker := _TOOLS[name].comes_with):
        cure = f" (it comes with {maker})"
    return Failure.of(Code.TOOL_MISSING, tool=name, install=cure)
