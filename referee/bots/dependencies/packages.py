"""Libraries from a registry: those that the organiser provides, and those that bots ask for."""

from collections.abc import Iterable

from msgspec import Struct


class Package(Struct, frozen=True, omit_defaults=True):
    language: str  # whose registry has it: TypeScript's packages are `javascript`
    name: str
    version: str = ""  # a range as its registry spells it, until it has been resolved
    features: tuple[str, ...] = ()  # Python's extras, Cargo's features, or Maven's classifier
    place: str = ""  # npm's path to it, since one tree can hold several versions
    refusal: str = ""  # why a submission did not get it, in a sentence that may be published


class PackageSettings(Struct, frozen=True):
    provided: tuple[Package, ...] = ()  # `wanted` and all that it needs, once resolved
    fetch: bool = False  # whether a submission's own list is honoured
    wanted: tuple[Package, ...] = ()  # as the config lists them


def of_language(language: str, packages: Iterable[Package] | None) -> list[Package]:
    return [item for item in packages or () if item.language == language and not item.refusal]


def refusals(packages: Iterable[Package] | None) -> list[str]:
    return list(dict.fromkeys(item.refusal for item in packages or () if item.refusal))
