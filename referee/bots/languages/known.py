"""The built-in languages, and what a config makes of them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module

from referee.bots.languages.language import Language, Languages, Recipe, Tool
from referee.bots.languages.settings import LanguageSettings

__all__ = ["BUILD_TOOLS", "LANGUAGES", "PROJECT_FILES", "Language", "Languages", "languages_with"]

_MODULES = (
    *("python", "javascript", "typescript", "c", "cpp", "java", "kotlin", "csharp", "go"),
    *("rust", "ruby", "php", "perl", "lua", "shell", "ocaml", "haskell"),
)

LANGUAGES: Languages = {key: import_module(f"{__package__}.{key}").LANGUAGE for key in _MODULES}
BUILD_TOOLS = (Tool("make", "make"), Tool("cmake", "cmake"))
PROJECT_FILES = ("Makefile", *(name for each in LANGUAGES.values() for name in each.project_files))


def languages_with(settings: Mapping[str, LanguageSettings]) -> Languages:
    """The built-in languages, and those that a config defines."""
    claimed = {ending for each in settings.values() for ending in each.endings}
    languages = {
        key: replace(language, endings=tuple(e for e in language.endings if e not in claimed))
        for key, language in LANGUAGES.items()
    }
    for key, said in settings.items():
        language = languages.get(key) or Language(key, (), (), ())
        if said.run:
            words = dict.fromkeys([*(said.build or "").split()[:1], said.run[0]])
            names = tuple(word for word in words if re.fullmatch(r"\w[\w.+-]*", word))
            language = replace(
                language,
                tools=(*language.tools, *(Tool(n) for n in names if n not in language.programs)),
                recipes=(Recipe(said.run, said.build, names),),
                read_files=None,
                configured=True,
            )
        languages[key] = replace(
            language,
            endings=(*language.endings, *said.endings),
            image=said.image or language.image,
            read_only=said.read_only,
        )
    return languages
