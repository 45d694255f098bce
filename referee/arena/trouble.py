"""Why play has stopped. It is kept in memory that the web server shares, as a disk may be full."""

import os
from dataclasses import dataclass, field

_BYTES = 4096


@dataclass(frozen=True)
class Trouble:
    descriptor: int = field(default_factory=lambda: os.memfd_create("trouble"))

    def tell(self, reason: str) -> None:
        os.pwrite(self.descriptor, reason.encode(errors="replace")[:_BYTES].ljust(_BYTES), 0)

    def read(self) -> str:
        """For the organiser alone. Empty if all is well."""
        return os.pread(self.descriptor, _BYTES, 0).decode(errors="replace").rstrip()
