"""Why a bot lacks a package, so that its author is told the cure that can work."""

import re

from referee import text
from referee.bots.building.supplies import Supply
from referee.bots.dependencies.packages import refusals
from referee.bots.dependencies.resolution import read_needs
from referee.failures import Code, Failure

_MANIFESTS = {"python": "requirements.txt", "javascript": "the `dependencies` of package.json"}
_SHOWN = 5


def explain_module(module: str, language: str, supply: Supply) -> Failure:
    """For a bot that died of an import."""
    runtime = f" It ran on {supply.runtime.describe_python()}." if language == "python" else ""
    manifest = _MANIFESTS[language]
    if language == "python" and module.partition(".")[0] == "referee":
        cause = Failure.of(Code.NOT_THE_RULES_KIT)
    elif supply.program.needs_docker:
        cause = Failure.of(Code.NOT_IN_THE_IMAGE)
    elif refused := [package for package in supply.program.packages or () if package.refusal]:
        refused.sort(key=lambda package: module not in package.name)
        cause = Failure.of(Code.NOT_FETCHED, refusals=_first_few(refusals(refused)))
    elif supply.settings.fetch:
        cause = Failure.of(Code.NOT_LISTED, manifest=manifest)
    else:
        cause = Failure.of(Code.NOT_BROUGHT, manifest=manifest)
    return Failure.of(Code.NO_MODULE, module=module, runtime=runtime).because(cause)


def lacking_packages(output: str, supply: Supply) -> Failure | None:
    """For a build that failed with this output."""
    for registry in supply.registries:
        if too_old := registry.too_old(output):
            return too_old
        if not re.search(registry.missing, output):
            continue
        needs = read_needs(registry, supply.files)
        given = [
            *supply.settings.wanted,
            *supply.settings.provided,
            *(supply.program.packages or ()),
        ]
        wanted = dict.fromkeys(package.name for package in needs.wanted)
        lacking = [name for name in wanted if name not in {package.name for package in given}]
        if problems := refusals(supply.program.packages or needs.refused):
            return Failure.of(Code.NOT_FETCHED, refusals=_first_few(problems))
        if supply.program.packages is None and (wanted if registry.checks_versions else lacking):
            names = text.shorten(text.listing(lacking or wanted), 200)
            code = Code.NOT_PROVIDED if lacking else Code.OTHER_VERSIONS
            return Failure.of(code, packages=names)
        if not wanted and (gradle := supply.files.called(r"build\.gradle(\.kts)?")):
            return Failure.of(Code.GRADLE_NOT_READ, file=text.one_line(gradle[0]))
    return None


def _first_few(problems: list[str]) -> str:
    more = [f"Nor were {len(problems) - _SHOWN} more."] if len(problems) > _SHOWN else []
    return " ".join([*problems[:_SHOWN], *more])
