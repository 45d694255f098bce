"""Which registry serves which language."""

from functools import cache
from importlib import import_module

from referee.bots.dependencies.registry import Registry
from referee.bots.languages.known import LANGUAGES

# The config's `packages` know a registry by the first language that uses it.
_FIRST_USERS = {each.registry: key for key, each in reversed(list(LANGUAGES.items()))}
REGISTRY_LANGUAGES = tuple(
    key for key, each in LANGUAGES.items() if each.registry and _FIRST_USERS[each.registry] == key
)


@cache
def registry_for(language: str) -> Registry:
    """Imported on demand, since most contests use none."""
    found: Registry = import_module(
        f"referee.bots.dependencies.{LANGUAGES[language].registry}"
    ).REGISTRY
    return found
