"""Replacing a report whole, so that none of its old data stays and a failure loses nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from referee.errors import RefereeError
from referee.tournament.audit.bundle import BUNDLE

_SIGN_OF_A_REPORT = "data/tournament.js"


@contextmanager
def replacing(report: Path) -> Iterator[Path]:
    """Yields an empty folder, which takes the place of `report` if the block ends well.

    Whatever someone has put beside the old report's own files, such as `.git`, is carried over.
    """
    try:
        target = report.resolve()  # it may be a link into a web server's files
        _check_replaceable(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".report-", dir=target.parent) as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            new.mkdir()
            yield new
            own = {BUNDLE} | {path.name for path in new.iterdir()}  # it may have or lack a bundle
            try:
                if target.exists():
                    target.rename(old)
                new.rename(target)
            finally:
                if old.exists() and not target.exists():
                    old.rename(target)
                for path in list(old.iterdir()) if old.exists() else ():
                    if path.name not in own:
                        path.rename(target / path.name)
    except OSError as error:
        raise RefereeError(f"Cannot write the report to {report}: {error.strerror}.") from error


def _check_replaceable(target: Path) -> None:
    if not target.exists() or (target / _SIGN_OF_A_REPORT).is_file():
        return
    if not target.is_dir() or any(target.iterdir()):
        raise RefereeError(
            f"{target} is not a report, and is not empty. Move it away, or name another with --out."
        )
