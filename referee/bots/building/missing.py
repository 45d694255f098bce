"""Why a bot lacks a package, so that its author is told the cure that can work."""

import re

from referee import text
from referee.bots.building.bot_packages import BotPackages
from referee.bots.dependencies.packages import refusals
from referee.bots.dependencies.resolution import read_needs
from referee.bots.languages.known import LANGUAGES
from referee.failures import Code, Failure

_SHOWN = 5


def lacking_module(log: str, packages: BotPackages) -> Failure | None:
    """For a bot that died of an import. Any may have started another language's runtime."""
    for key, language in LANGUAGES.items():
        if language.missing_module and (found := re.search(language.missing_module, log)):
            return _explain_module(found[1], key, packages)
    return None


def _explain_module(module: str, language: str, packages: BotPackages) -> Failure:
    runtime = f" It ran on {packages.runtime.describe_python()}." if language == "python" else ""
    manifest = LANGUAGES[language].manifest
    if language == "python" and module.partition(".")[0] == "referee":
        cause = Failure.of(Code.NOT_THE_RULES_KIT)
    elif packages.program.needs_docker:
        cause = Failure.of(Code.NOT_IN_THE_IMAGE)
    elif refused := [package for package in packages.program.packages or () if package.refusal]:
        refused.sort(key=lambda package: module not in package.name)
        cause = Failure.of(Code.NOT_FETCHED, refusals=_first_few(refusals(refused)))
    elif packages.settings.fetch:
        cause = Failure.of(Code.NOT_LISTED, manifest=manifest)
    else:
        cause = Failure.of(Code.NOT_BROUGHT, manifest=manifest)
    return Failure.of(Code.NO_MODULE, module=module, runtime=runtime).because(cause)


def lacking_packages(output: str, packages: BotPackages) -> Failure | None:
    """For a build that failed with this output."""
    for registry in packages.registries:
        if too_old := registry.too_old(output):
            return too_old
        if not re.search(registry.missing, output):
            continue
        needs = read_needs(registry, packages.files)
        given = [
            *packages.settings.wanted,
            *packages.settings.provided,
            *(packages.program.packages or ()),
        ]
        wanted = dict.fromkeys(package.name for package in needs.wanted)
        lacking = [name for name in wanted if name not in {package.name for package in given}]
        if problems := refusals(packages.program.packages or needs.refused):
            return Failure.of(Code.NOT_FETCHED, refusals=_first_few(problems))
        if packages.program.packages is None and (wanted if registry.checks_versions else lacking):
            names = text.shorten(text.listing(lacking or wanted), 200)
            code = Code.NOT_PROVIDED if lacking else Code.OTHER_VERSIONS
            return Failure.of(code, packages=names)
        if not wanted and (gradle := packages.files.called(r"build\.gradle(\.kts)?")):
            return Failure.of(Code.GRADLE_NOT_READ, file=text.one_line(gradle[0]))
    return None


def _first_few(problems: list[str]) -> str:
    more = [f"Nor were {len(problems) - _SHOWN} more."] if len(problems) > _SHOWN else []
    return " ".join([*problems[:_SHOWN], *more])
