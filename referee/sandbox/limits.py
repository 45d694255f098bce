"""What a bot may use, and the sandboxes that can hold it to that."""

from typing import Literal

from msgspec import Struct

MB = 2**20

SandboxName = Literal["bubblewrap", "landlock", "docker", "none"]


class Limits(Struct, frozen=True):
    """Times are milliseconds, and sizes bytes."""

    startup_ms: int = 10_000
    decision_ms: int = 100
    bank_ms: int = 2_000
    build_ms: int = 120_000
    memory: int = 512 * MB
    processes: int = 128
    disk: int = 64 * MB
