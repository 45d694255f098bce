"""The folder of the entrants' sources."""

from collections.abc import Iterator

from referee.report.folders.out_folder import safe_names
from referee.results.sources import Submitted, stored_files
from referee.results.store.reader import Store


def source_files(store: Store, entries: list[Submitted]) -> Iterator[tuple[str, bytes]]:
    """A folder for each."""
    folders = safe_names(entry.name for entry in entries)
    for entry in entries:
        with stored_files(store, entry) as files:
            for path, file in files.items():
                yield f"{folders[entry.name]}/{path}", file.read()
