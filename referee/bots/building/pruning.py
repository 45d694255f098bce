"""What the cache takes, and freeing what no live run uses."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from referee.bots.building.cache import key_of, leased_keys
from referee.errors import HostError
from referee.sandbox.scratch import bytes_in_folders, remove_folder

_SHELVES = ("builds", "sources", "packages")
_REPOSITORY = "referee-bot"


@dataclass
class Shelf:
    name: str
    count: int = 0
    size: int = 0
    in_use: int = 0  # how many of them
    freed: int = 0


@dataclass(frozen=True)
class _Item:
    name: str
    size: int
    remove: Callable[[], bool]
    counts: bool = True  # locks and records do not


def survey(folder: Path, *, prune: bool = False) -> list[Shelf]:
    """What is left. The images are there only if a Docker engine answers."""
    listed = {name: list(_files(folder / name)) for name in _SHELVES}
    with suppress(HostError):
        listed = {
            "images": _images(folder)
        } | listed  # first, while their locks tell whose they are
    shelves = []
    with leased_keys(folder) as leased:
        for name, items in listed.items():
            shelves.append(shelf := Shelf(name))
            for item in items:
                used = key_of(item.name) in leased
                if prune and not used and item.remove():
                    shelf.freed += item.size
                    continue
                if name == "images":
                    leased.add(key_of(item.name))  # its lock must stay with it
                shelf.size += item.size
                shelf.count += item.counts
                shelf.in_use += item.counts and used
    return sorted(shelves, key=lambda shelf: shelf.name == "images")


def remove_keys(folder: Path, keys: set[str]) -> None:
    """Call it inside `leased_keys`. A loan whose image cannot be removed just now stays one."""
    paths = [path for name in _SHELVES for path in folder.glob(f"{name}/*")]
    paths = sorted((path for path in paths if key_of(path.name) in keys), reverse=True)
    # Only the build of an image has a record and no folder.
    images = {key_of(path.name) for path in paths if path.suffix == ".json"}
    images -= {key_of(path.name) for path in paths if path.is_dir()}
    with suppress(HostError):
        found = [item for item in _images(folder) if key_of(item.name) in images] if images else []
        images = {key_of(item.name) for item in found if not item.remove()}
    for path in [*paths, *(folder / "loans" / key for key in keys)]:
        if key_of(path.name) not in images:
            _remove(path)


def _files(shelf: Path) -> Iterator[_Item]:
    for path in shelf.glob("*"):
        with suppress(FileNotFoundError):
            size = bytes_in_folders([path], 2**60) if path.is_dir() else path.stat().st_size
            yield _Item(path.name, size, partial(_remove, path), "." not in path.name)


def _remove(path: Path) -> bool:
    if path.is_dir():
        # A prune that is cut short must not leave half of it under its own name.
        remove_folder(path.rename(path.with_name(f"{path.name}.removed")))
    else:
        path.unlink(missing_ok=True)
    return True


def _images(folder: Path) -> list[_Item]:
    """Only this cache's: another's may be in use."""
    from docker.errors import APIError

    from referee.sandbox.docker.engine import engine, engine_errors

    def remove(tag: str) -> bool:
        with engine_errors(), suppress(APIError):  # a container still has it
            engine().remove_image(tag)
            return True
        return False

    with engine_errors():
        images = engine().images(_REPOSITORY)
    sizes = {tag: image["Size"] for image in images for tag in image["RepoTags"] or ()}
    names = {tag: tag.removeprefix(f"{_REPOSITORY}:") for tag in sizes}
    return [
        _Item(name, sizes[tag], partial(remove, tag))
        for tag, name in names.items()
        if (folder / "builds" / f"{key_of(name)}.lock").exists()
    ]
