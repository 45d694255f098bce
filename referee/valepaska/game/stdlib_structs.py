"""As much of msgspec's `Struct` as the game needs, in plain Python.

Bots get this file as `structs.py`, since msgspec is compiled for the referee's Python alone.
`dataclasses` would do, but are slow to import and to define.
"""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any


class Struct:
    __struct_fields__: tuple[str, ...] = ()

    def __init_subclass__(
        cls, tag: str | None = None, frozen: bool = False, kw_only: bool = False, **_: object
    ) -> None:
        # Before Python 3.10, a class without annotations has those of its base.
        own = [name for name in cls.__annotations__ if not name.startswith("_")]
        fields = tuple(dict.fromkeys((*cls.__struct_fields__, *own)))
        parameters = [f"{name}=cls.{name}" if hasattr(cls, name) else name for name in fields]
        # Written out for each class, since a search makes these by the million.
        source = f"def __init__(self, {'*, ' * kw_only}{', '.join(parameters)}):\n"
        source += "    values = self.__dict__\n"
        source += "".join(f"    values[{name!r}] = {name}\n" for name in fields)
        members: dict[str, Any] = {"__struct_fields__": fields, "__match_args__": fields}
        members["__struct_config__"] = SimpleNamespace(tag=tag)
        exec(source, {"cls": cls}, members)
        if frozen:
            members.update(__setattr__=_refuse, __delattr__=_refuse, __hash__=_hash)
        for name, member in members.items():
            setattr(cls, name, member)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.__dict__ == self.__dict__

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={value!r}" for name, value in self.__dict__.items())
        return f"{type(self).__name__}({values})"


def replace(struct: Struct, **changes: object) -> Struct:
    return type(struct)(**{**struct.__dict__, **changes})


def _refuse(struct: Struct, *_: object) -> None:
    raise AttributeError(f"immutable type: {type(struct).__name__!r}")


def _hash(struct: Struct) -> int:
    return hash(tuple(struct.__dict__.values()))
