"""Symbolic links. They are followed in the listing, never on the disk."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import count

from referee.bots.entries.unpacking.listing import Link, Listing, Parts, Stored, check_path, show
from referee.errors import SubmissionError
from referee.failures import Code

_MAX_HOPS = 8
_MAX_STEPS = 200_000  # links to folders can multiply paths without ever reaching a file


def targets(listing: Listing) -> dict[Parts, Parts]:
    """Where each link ends up. Raises SubmissionError unless all of them stay inside."""
    folders = {parts[:depth] for parts in listing for depth in range(len(parts))}
    if both := folders & listing.keys():
        raise SubmissionError(Code.FILE_AND_FOLDER, file=show(min(both)))
    step = _step_counter()
    links = sorted(parts for parts, item in listing.items() if isinstance(item, Link))
    return {link: _follow(listing, link, step) for link in links}


def reachable(listing: Listing, links: Mapping[Parts, Parts]) -> dict[Parts, Stored]:
    """Every file, under each path that reaches it. `links` are the listing's `targets`."""
    children: dict[Parts, set[str]] = defaultdict(set)
    for parts in listing:
        for depth, name in enumerate(parts):
            children[parts[:depth]].add(name)
    files: dict[Parts, Stored] = {}
    step = _step_counter()

    def visit(path: Parts, real: Parts, above: frozenset[Parts]) -> None:
        step()
        # pnpm links every package to those that it needs, even in circles.
        if real in links and real != path and "node_modules" in real:
            return
        real = links.get(real, real)
        if real in above:
            raise SubmissionError(Code.LINK_LOOP, file=show(path))
        check_path(path)
        if isinstance(item := listing.get(real), Stored):
            files[path] = item
        for name in sorted(children.get(real, ())):
            visit((*path, name), (*real, name), above | {real})

    visit((), (), frozenset())
    return files


def _step_counter() -> Callable[[], None]:
    steps = count()

    def step() -> None:
        if next(steps) > _MAX_STEPS:
            raise SubmissionError(Code.TOO_MANY_LINKS)

    return step


def _follow(listing: Listing, link: Parts, step: Callable[[], None]) -> Parts:
    """Where `link` ends up, whether or not anything is there."""
    here, ahead, hops = list(link[:-1]), [link[-1]], 0
    while ahead:
        step()
        name = ahead.pop()
        if name == "..":
            if not here:
                break
            here.pop()
        elif isinstance(item := listing.get((*here, name)), Link):
            if os.path.isabs(item.target):
                break
            if (hops := hops + 1) > _MAX_HOPS:
                raise SubmissionError(Code.LINK_LOOP, file=show(link))
            ahead += reversed(unicodedata.normalize("NFC", item.target).split("/"))
        elif name not in ("", "."):
            here.append(name)
    else:
        return tuple(here)
    raise SubmissionError(Code.LINK_OUTSIDE, file=show(link))
