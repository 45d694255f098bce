"""What a bot wrote, kept within bounds."""

from referee.sandbox.systems import system

KEPT = 8 * 1024  # bytes at each end


class Log:
    """The start and the end of a stream of any length."""

    def __init__(self) -> None:
        self._start = bytearray()
        self._end = bytearray()
        self.length = 0

    def add(self, chunk: bytes) -> None:
        self.length += len(chunk)
        room = KEPT - len(self._start)
        self._start += chunk[:room]
        self._end += chunk[room:][-KEPT:]
        del self._end[:-KEPT]

    def read_from(self, pipe: int) -> bool:
        """Take what waits in a non-blocking pipe. False once the pipe has closed."""
        try:
            chunk = system.read(pipe, 65536)
        except BlockingIOError:
            return True
        self.add(chunk)
        return bool(chunk)

    def drain(self, pipe: int) -> None:
        """Take the last words of a process that has been killed."""
        for _ in range(32):  # bounded, in case something that it started writes on
            before = self.length
            system.settle(pipe)
            self.read_from(pipe)
            if self.length == before:
                break

    def last(self, count: int) -> str:
        """Up to `count` bytes from the end."""
        return (self._start + self._end)[-count:].decode(errors="replace") if count else ""

    def text(self) -> str:
        dropped = self.length - len(self._start) - len(self._end)
        gap = f"\n[… {dropped:,} bytes left out …]\n".encode() if dropped else b""
        return (self._start + gap + self._end).decode(errors="replace")
