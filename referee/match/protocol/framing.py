"""From bytes to reply lines, with bounded memory."""

from referee.failures import Code, Failure

MAX_LINE = 64 * 1024

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class BadMessageError(ValueError):
    """The bot's output breaks the protocol."""

    def __init__(self, code: Code, **details: object) -> None:
        self.failure = Failure.of(code, **details)
        super().__init__(self.failure)


class LineReader:
    """Feed it only after `next_line` has returned None, and it holds one line and one chunk."""

    def __init__(self) -> None:
        self.pending = bytearray()

    def feed(self, chunk: bytes) -> None:
        self.pending += chunk

    def next_line(self) -> bytes | None:
        """The next line that is not blank, without its padding; None until it is whole."""
        while (end := self.pending.find(b"\n", 0, MAX_LINE + 1)) >= 0:
            line = self.pending[:end].strip().removeprefix(_BYTE_ORDER_MARK).lstrip()
            del self.pending[: end + 1]
            if line:
                return bytes(line)
            self.pending = self.pending.lstrip()  # a flood of blank lines goes in one step
        if len(self.pending) > MAX_LINE:
            raise BadMessageError(Code.LINE_TOO_LONG)
        return None
