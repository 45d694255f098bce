"""Which registry serves which language."""

from functools import cache
from importlib import import_module

from referee.bots.dependencies.registry import Registry

_MODULES = {"python": "python", "javascript": "npm", "rust": "cargo", "go": "go", "java": "maven"}

REGISTRY_LANGUAGES = tuple(_MODULES)
SHARED_REGISTRIES = {"typescript": "javascript", "kotlin": "java"}


@cache
def registry_for(language: str) -> Registry:
    """Imported on demand, since most contests use none."""
    found: Registry = import_module(f"referee.bots.dependencies.{_MODULES[language]}").REGISTRY
    return found
