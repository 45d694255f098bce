"""What the game's values are made of. In a sandbox, `stdlib_structs.py` takes this place."""

from msgspec import Struct
from msgspec.structs import replace

__all__ = ["Struct", "replace"]
