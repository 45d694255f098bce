"""What a config says of one language."""

from msgspec import Struct


class LanguageSettings(Struct, frozen=True):
    tool: str | None = None  # the interpreter or compiler: an absolute path, or a name on PATH
    image: str | None = None
    endings: tuple[str, ...] = ()
    build: str | None = None
    run: tuple[str, ...] = ()  # empty: the built-in commands
    read_only: tuple[str, ...] = ()
