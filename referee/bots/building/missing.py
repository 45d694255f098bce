"""What an author is told of a package that is missing. It is published, so it has no path."""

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


def explain_build(failure: str, supply: Supply) -> str:
    """`failure`, with the packages that the build may have lacked in its first line."""
    summary, _, output = failure.partition("\n")
    for registry in supply.registries:
        if reason := registry.too_old(output):
            return f"{summary.rstrip('.')}: {reason}.\n{output}"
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
            cure = _first_few(problems)
        elif supply.program.packages is None and (wanted if registry.checks_versions else lacking):
            names = text.shorten(text.listing(lacking or wanted), 200)
            which = (
                "which the contest does not provide" if lacking else "in the versions that it names"
            )
            ask = _ask("that", "what it lists")
            cure = f"It needs {names}, {which}. A build has no network: {ask}"
        elif not wanted and (gradle := supply.files.called(r"build\.gradle(\.kts)?")):
            cure = (
                f"What {text.one_line(gradle[0])} lists is not fetched. Put the jars in the "
                "submission, or list them in a pom.xml, or ask the organiser to provide them "
                "through `packages`."
            )
        else:
            continue
        return f"{summary.rstrip('.')}. {cure}\n{output}"
    return failure


def _ask(what: str, listed: str) -> str:
    return (
        f"ask the organiser to provide {what} through `packages`, or to have {listed} installed "
        "with `fetch_dependencies: true` (`--fetch-dependencies` on your own commands)."
    )


def _first_few(problems: list[str]) -> str:
    more = [f"Nor were {len(problems) - _SHOWN} more."] if len(problems) > _SHOWN else []
    return " ".join([*problems[:_SHOWN], *more])
