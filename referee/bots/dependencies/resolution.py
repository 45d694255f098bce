"""From a list of ranges to exact versions, and whose fault it is when that fails."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from referee import text
from referee.bots.dependencies.fetcher import (
    Allowance,
    Fetcher,
    FetchError,
    MissingToolError,
    OverLimitError,
    RefusedError,
)
from referee.bots.dependencies.manifests import FOREIGN, MAX_PACKAGES, Files, Needs, refused
from referee.bots.dependencies.packages import Package
from referee.bots.dependencies.registry import Packages, Registry
from referee.errors import HostError
from referee.sandbox.limits import MB

_FOR_A_TRIAL = Allowance(120, 512 * MB)
_NO_ROOM = r"(?i)no space left on device|disk quota exceeded"


def read_needs(registry: Registry, files: Files) -> Needs:
    needs = Needs(registry.language)
    registry.read(files, needs)
    if len(needs.wanted) > MAX_PACKAGES:
        needs.wanted.clear()
        needs.refuse("What it lists", f"there are more than {MAX_PACKAGES} packages, the limit")
    return needs


def resolve(registry: Registry, wanted: Packages, fetcher: Fetcher) -> list[Package]:
    """Pins for all that can be had, and a refusal for each of the rest. Raises HostError."""
    accepted: list[Package] = []
    pins: list[Package] = []
    left_out: list[Package] = []

    def attempt(packages: Packages) -> list[Package]:
        with blaming(registry, fetcher):
            return registry.resolve(packages, fetcher)

    def add(group: Packages) -> None:
        """Halving finds the few that spoil a long list, whatever the package manager says."""
        try:
            pins[:] = attempt([*accepted, *group])
            accepted.extend(group)
        except (OverLimitError, MissingToolError):
            raise
        except RefusedError as error:
            if len(group) == 1:
                left_out.append(refused(registry.language, registry.spell(group[0]), str(error)))
            else:
                add(group[: len(group) // 2])
                add(group[len(group) // 2 :])

    narrowed = [registry.narrowed(package, fetcher.preferred) for package in wanted]
    if narrowed != list(wanted):
        with suppress(RefusedError):
            return attempt(narrowed)
    try:
        add(wanted)
    except RefusedError as error:
        return [refuse_all(registry, wanted, error)]
    return [*pins, *left_out]


def refuse_all(registry: Registry, wanted: Packages, error: RefusedError) -> Package:
    names = text.shorten(", ".join(package.name for package in wanted), 70)
    return refused(registry.language, f"Its list ({names})", str(error))


@contextmanager
def blaming(registry: Registry, fetcher: Fetcher) -> Iterator[None]:
    """Turns a package manager's failure into HostError or RefusedError."""
    try:
        yield
    except OverLimitError:
        _try_registry(registry, fetcher)  # it may have been waiting for an answer
        raise
    except FetchError as error:
        output = str(error)
        if re.search(_NO_ROOM, output):
            raise HostError(f"The disk of {fetcher.folder.parent} is full.") from None
        if registry.foreign and (found := re.search(registry.foreign, output)):
            _try_registry(registry, fetcher)  # what is blocked may be the organiser's own
            raise foreign(found[1]) from None
        if too_old := registry.too_old(output):
            raise RefusedError(too_old) from None
        if re.search(registry.unreachable, output):
            raise _unreachable(registry, output) from None
        if re.search(registry.unsatisfiable, output):
            raise RefusedError(_nothing_fits(fetcher)) from None
        _try_registry(registry, fetcher)
        raise RefusedError("the package manager could not use it") from None


def foreign(name: str) -> RefusedError:
    return RefusedError(
        f"it needs {text.shorten(name, 80)}, but {FOREIGN.replace('it', 'that', 1)}"
    )


def _nothing_fits(fetcher: Fetcher) -> str:
    python = fetcher.target.python
    wheel = f", as a wheel for Python {python}," if python else ""
    return f"the registry has no version of it{wheel} that fits the rest of the list"


def _try_registry(registry: Registry, failed: Fetcher) -> None:
    """A failure that comes again with a package of our own choice is this machine's."""
    with tempfile.TemporaryDirectory(prefix="referee-fetch-") as folder:
        fetcher = Fetcher(Path(folder), failed.target, _FOR_A_TRIAL)
        try:
            registry.resolve([registry.parse(registry.example)], fetcher)
        except (FetchError, RefusedError) as error:
            output = str(error)
            if re.search(registry.unreachable, output) or not re.search(
                registry.unsatisfiable, output
            ):
                raise _unreachable(registry, output) from None


def _unreachable(registry: Registry, output: str) -> HostError:
    return HostError(
        f"Cannot fetch {registry.language} packages from this machine's registry. No bot is to "
        "blame: check the network and the package manager's settings, and run this again.\n"
        + text.printable(re.sub(r"\x1b\[[\d;]*m", "", output)[-1500:].strip())
    )
