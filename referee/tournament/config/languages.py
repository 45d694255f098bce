"""The config's `languages`."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)
from pydantic_core import InitErrorDetails

from referee.bots.entries import paths
from referee.bots.languages.known import LANGUAGES
from referee.bots.languages.names import LanguageName, language_key, unknown_language
from referee.bots.languages.settings import LanguageSettings
from referee.parsing.commands import Command, ShellCommand
from referee.parsing.section import Section
from referee.parsing.values import Image, Text, describe, one_or_many


def existing_path(written: str, info: ValidationInfo) -> str:
    """The validation context is the config's folder."""
    return str(paths.locate(written, info.context or Path.cwd()))


def _tool(written: str, info: ValidationInfo) -> str:
    if paths.is_bare_name(written):
        if " " in written:
            raise ValueError(f"expected a program without arguments, not {describe(written)}.")
        return written
    path = existing_path(written, info)
    if os.path.isdir(path):
        raise ValueError(f"expected a program, but {describe(written)} is a folder.")
    if not os.access(path, os.X_OK):
        raise ValueError(f"expected a program, but {describe(written)} is not executable.")
    return path


def _ending(written: str) -> str:
    found = re.fullmatch(r"\*?\.?([\w+-]{1,20})", written)
    if found is None:
        raise ValueError(f"expected an ending such as .jl, not {describe(written)}.")
    return f".{found[1]}"


class Toolchain(Section):
    """What builds and runs the bots of one language. A bare string is an `interpreter`."""

    shorthand = "interpreter"

    interpreter: Annotated[Text, AfterValidator(_tool)] | None = None
    """A path, or a name to look up on PATH."""
    compiler: Annotated[Text, AfterValidator(_tool)] | None = None
    """Another word for `interpreter`."""
    image: Image | None = None
    """The image for this language's bots under Docker."""
    endings: Annotated[list[Annotated[Text, AfterValidator(_ending)]], one_or_many("[, ]+")] = (
        Field(default=[])
    )
    """The endings of its source files, such as `.jl`. A new language needs them."""
    build: ShellCommand | None = None
    """A shell command. `{main}`, `{stem}`, `{folder}` and `{sources}` stand for the bot's files."""
    run: Command | None = None
    """What starts a bot, such as `julia {main}`. A new language needs it."""
    read_only: Annotated[list[Annotated[Text, AfterValidator(existing_path)]], one_or_many()] = (
        Field(default=[])
    )
    """Paths that its bots may read, such as the runtime's settings in /etc."""

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.interpreter and self.compiler:
            raise ValueError("expected `interpreter` or `compiler`, not both: they mean the same.")
        if self.build and not self.run:
            raise ValueError("`build` needs a `run` that starts what it builds.")
        return self

    def resolve(self) -> LanguageSettings:
        return LanguageSettings(
            tool=self.interpreter or self.compiler,
            image=self.image,
            endings=tuple(self.endings),
            build=self.build or None,
            run=self.run or (),
            read_only=tuple(self.read_only),
        )


def _by_language(value: object) -> object:
    if not isinstance(value, dict):
        example = "{python: {interpreter: python3.12}}"
        raise ValueError(f"expected the likes of {example}, not {describe(value)}.")
    seen: dict[str, str] = {}
    for word in value:
        first = seen.setdefault(language_key(word), word)
        if first != word:
            raise ValueError(f"'{first}' and '{word}' are the same language. Keep one.")
    return {language: toolchain or {} for language, toolchain in value.items()}


def _all_defined(section: dict[str, Toolchain]) -> dict[str, Toolchain]:
    """The error is made by hand so that it points at the language's own line."""
    errors: list[InitErrorDetails] = []
    claimed: dict[str, str] = {}
    for key, toolchain in section.items():
        problem = None
        if key not in LANGUAGES and not (toolchain.endings and toolchain.run):
            problem = "a new language needs `endings` and `run`."
            if not (toolchain.endings or toolchain.run):
                problem = (
                    f"{unknown_language(key, LANGUAGES)} To define it, give `endings` and `run`."
                )
        for ending in toolchain.endings:
            if claimed.setdefault(ending, key) != key:
                problem = f"{claimed[ending]} has the ending {ending} too. Keep it in one."
        if problem:
            context = {"error": ValueError(problem)}
            errors.append({"type": "value_error", "loc": (key,), "input": key, "ctx": context})
    if errors:
        raise ValidationError.from_exception_data("languages", errors)
    return section


LanguagesSection = Annotated[
    dict[LanguageName, Toolchain], BeforeValidator(_by_language), AfterValidator(_all_defined)
]


def resolve_languages(section: Mapping[str, Toolchain]) -> dict[str, LanguageSettings]:
    return {key: toolchain.resolve() for key, toolchain in section.items()}
