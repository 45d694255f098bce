"""From a sandbox's name to a working sandbox."""

from collections.abc import Callable
from functools import cache

from referee.errors import HostError, OverloadError
from referee.sandbox.base import Sandbox
from referee.sandbox.limits import SandboxName
from referee.sandbox.systems import LINUX, WINDOWS, require_linux
from referee.sandbox.unconfined import Unconfined

_TRUST = "If you trust every bot, `--sandbox none` runs them with all your rights."


class NoSandboxError(HostError):
    """`auto` found none that works."""


@cache
def open_sandbox(name: SandboxName, hidden: tuple[str, ...] = ()) -> Sandbox:
    """Raises HostError, with the cure, if it does not work here."""
    # Backends are imported on demand: some load only on Linux, and Docker's loads slowly.
    if name == "none":
        return Unconfined()
    if name == "docker" and not WINDOWS:
        from referee.sandbox.docker.backend import Docker

        return Docker(hidden)
    require_linux(f"The sandbox {name}")
    if name == "landlock":
        from referee.sandbox.landlock import Landlock

        return Landlock(hidden)
    from referee.sandbox.bubblewrap import Bubblewrap

    return Bubblewrap(hidden)


def lacks_sandbox(wanted: str) -> bool:
    """Whether `auto` finds none, or this operating system has no such thing as `wanted`."""
    if not LINUX:
        return wanted != "none" and (WINDOWS or wanted != "docker")
    if wanted != "auto":
        return False
    try:
        choose_sandbox(lambda _: None)
    except NoSandboxError:
        return True
    return False


def choose_sandbox(warn: Callable[[str], None]) -> SandboxName:
    """What `auto` means here. Passing over the better one is never silent."""
    if not LINUX:
        raise NoSandboxError(f"A sandbox needs Linux, so run this in WSL2 or Docker. {_TRUST}")
    reasons: list[str] = []
    name: SandboxName
    for name in ("bubblewrap", "landlock"):
        try:
            open_sandbox(name)
        except OverloadError:  # no reason to settle for a weaker one
            raise
        except HostError as error:
            reasons.append(f"{name}: {error}")
        else:
            if reasons:
                warn(f"Using {name}, since the better sandbox does not work. {reasons[0]}")
            return name
    raise NoSandboxError(
        "No sandbox works on this machine.\n"
        + "\n".join(reasons)
        + f"\nMend one of those or use `--sandbox docker`. {_TRUST}"
    )
