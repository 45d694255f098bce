"""Failures that end a command with a message. A bot's fault is data, and is not among them."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from referee.failures import Code, Failure


class RefereeError(Exception):
    """The run cannot go on. The message names the cause and, where known, the cure."""


class UsageError(RefereeError):
    """The command or the config is wrong."""


class HostError(RefereeError):
    """This machine failed, or lacks something. It never counts against a bot."""


class OverloadError(HostError):
    """This machine was too short of cores or memory to be fair. Fewer workers may mend that."""


class SubmissionError(RefereeError):
    """One submission cannot be read or built. It keeps only itself out.

    It is made from a `Failure`, or from a code and its details.
    """

    def __init__(self, what: "Failure | Code", /, **details: object) -> None:
        from referee.failures import Code, Failure  # the guardian process must start quickly

        self.failure = Failure.of(what, **details) if isinstance(what, Code) else what
        super().__init__(self.failure)
