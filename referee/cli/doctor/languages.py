"""Which languages this machine can play, and what would install the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rich.console import RenderableType
from rich.text import Text

from referee.bots.bot import Program
from referee.bots.building.cache import cache_folder
from referee.bots.building.toolchains import find_toolchains
from referee.bots.languages.failures import package_of
from referee.bots.languages.known import LANGUAGES
from referee.report.leaderboard.terminal import bare_table
from referee.text import listing, printable


@dataclass(frozen=True)
class Support:
    key: str
    found: str | None  # the program or image that plays it
    packages: tuple[str, ...] = ()  # Debian's, which would install what is missing
    cure: str | None = None


def survey() -> list[Support]:
    """By this machine's own tools, as every sandbox but Docker uses them."""
    toolchains = find_toolchains({}, cache_folder())
    surveyed = []
    for key, language in LANGUAGES.items():
        programs = [Program(run=each.run, tools=each.tools) for each in language.recipes]
        missing = list(map(toolchains.missing, programs))
        if [] in missing:
            usable = programs[missing.index([])]
            names = [name for name in language.programs if name in (*usable.tools, usable.run[0])]
            surveyed.append(Support(key, toolchains.programs[names[0]]))
        else:
            packages = tuple(dict.fromkeys(filter(None, map(package_of, missing[0]))))
            cure = f"no {listing(missing[0], 'or')}"
            cure += f": apt install {' '.join(packages)}" if packages else ""
            surveyed.append(Support(key, None, packages, cure))
    return surveyed


def survey_images() -> list[Support]:
    from referee.sandbox.docker.engine import image_id  # slow to import

    surveyed = []
    for key, language in LANGUAGES.items():
        if language.image is None:
            surveyed.append(Support(key, None, cure="name an `image` for it under `languages`"))
        elif image_id(language.image):
            surveyed.append(Support(key, language.image))
        else:
            surveyed.append(Support(key, None, cure=f"docker pull {language.image}"))
    return surveyed


def languages_table(surveyed: Sequence[Support]) -> RenderableType:
    table = bare_table()
    table.add_column("Language", no_wrap=True)
    table.add_column("Plays", no_wrap=True)
    table.add_column("Toolchain on this machine", overflow="fold")
    for each in surveyed:
        verdict = Text("yes", "green") if each.found else Text("no", "yellow")
        detail = Text(printable(each.found or each.cure or ""))
        table.add_row(LANGUAGES[each.key].title, verdict, detail)
    return table


def languages_data(surveyed: Sequence[Support]) -> dict[str, Any]:
    return {
        each.key: {
            "available": each.found is not None,
            "found": each.found,
            "packages": list(each.packages),
            "cure": each.cure,
        }
        for each in surveyed
    }
