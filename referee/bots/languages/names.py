"""A language's name, as people type it."""

import re
from collections.abc import Iterable
from typing import Annotated

from pydantic import TypeAdapter

from referee import text
from referee.bots.languages.known import LANGUAGES
from referee.parsing.values import choice, describe, scalar

LANGUAGE_ALIASES = {alias: key for key, each in LANGUAGES.items() for alias in each.aliases}

_NAME = r"[A-Za-z][A-Za-z0-9+#._ -]{0,39}"


def language_key(written: str) -> str:
    word = written.strip().lower()
    return LANGUAGE_ALIASES.get(word, word)


def unknown_language(key: str, known: Iterable[str]) -> str:
    known = list(known)
    hint = text.did_you_mean(key, known) or f" The languages are {text.listing(known)}."
    return f"there is no language {describe(key)}.{hint}"


def _read(written: str) -> str:
    if not re.fullmatch(_NAME, written.strip()):
        raise ValueError(f"expected a language such as python, not {describe(written)}.")
    return language_key(written)


# A config may define any name, so whether one exists is asked where the languages are at hand.
LanguageName = Annotated[str, scalar(_read, "a language", {"type": "string", "pattern": _NAME})]

# The same, for the schema of a bot.yaml: an editor sees no config, and offers the built-in names.
_BUILT_IN = TypeAdapter[str](Annotated[str, choice(LANGUAGES, LANGUAGE_ALIASES)]).json_schema()
OfferedLanguageName = Annotated[str, scalar(_read, "a language", _BUILT_IN)]
