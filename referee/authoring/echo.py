"""A bot's standard error, shown as it comes."""

import codecs
from collections.abc import Callable

from referee.sandbox.log import Log
from referee.text import printable


class EchoedLog(Log):
    """`echo` gets the text with its control codes spelled out."""

    def __init__(self, echo: Callable[[str], None]) -> None:
        super().__init__()
        self._echo = echo
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")

    def add(self, chunk: bytes) -> None:
        super().add(chunk)
        self._echo(printable(self._decoder.decode(chunk)))
