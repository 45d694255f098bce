"""The config's `packages`."""

from typing import Annotated, Any

from pydantic import Field

from referee.bots.dependencies.known import registry_for
from referee.bots.dependencies.packages import Package
from referee.bots.languages.names import LANGUAGE_ALIASES
from referee.parsing.section import Section
from referee.parsing.values import describe, one_or_many, read_text, scalar


def _package(language: str) -> Any:
    def read(written: str) -> Package:
        try:
            return registry_for(language).parse(read_text(written))
        except ValueError as error:
            raise ValueError(f"cannot use {describe(written)}: {str(error).rstrip('.')}.") from None

    return scalar(read, "the name of a package", {"type": "string"})


_Python = Annotated[list[Annotated[Any, _package("python")]], one_or_many()]
_Npm = Annotated[list[Annotated[Any, _package("javascript")]], one_or_many()]
_Crates = Annotated[list[Annotated[Any, _package("rust")]], one_or_many()]
_Modules = Annotated[list[Annotated[Any, _package("go")]], one_or_many()]
_Jars = Annotated[list[Annotated[Any, _package("java")]], one_or_many()]


class Packages(Section):
    """What the organiser provides. Without a version, the newest at the first run stays."""

    python: _Python = Field(default=[])
    """As in requirements.txt: numpy, or numpy==2.1.0."""
    javascript: _Npm = Field(default=[])
    """As for npm: lodash, or lodash@4.17.21."""
    typescript: _Npm = Field(default=[])
    """More for `javascript`: the two share their packages."""
    rust: _Crates = Field(default=[])
    """Crates, with any features: rand, or serde[derive]@1."""
    go: _Modules = Field(default=[])
    """Modules: golang.org/x/text, or golang.org/x/text@v0.14.0."""
    java: _Jars = Field(default=[])
    """As for Maven: com.google.code.gson:gson:2.10.1."""
    kotlin: _Jars = Field(default=[])
    """More for `java`: the two share their packages."""

    def resolve(self) -> tuple[Package, ...]:
        return tuple(dict.fromkeys(package for _, listed in self for package in listed))

    @classmethod
    def explain_unknown(cls, key: str) -> str:
        language = LANGUAGE_ALIASES.get(key.lower(), key.lower())
        if language in cls.model_fields:
            return f"unknown key. Did you mean '{language}'?"
        return super().explain_unknown(key)
