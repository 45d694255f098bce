"""What a worker can be asked to do, and what it may answer."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from referee.bots.bot import Bot, Program
from referee.bots.host_settings import HostSettings
from referee.failures import Failure
from referee.match.result import MatchProgress, MatchResult
from referee.match.spec import MatchSpec
from referee.sandbox.limits import Limits


@dataclass(frozen=True)
class Build:
    """Answered with the program, its image pinned, or with Rejected."""

    bot: Bot
    limits: Limits
    afresh: bool = False


@dataclass(frozen=True)
class Survey:
    """Which of these bots can the machine host? Answered with Capacity, or with HostFailure."""

    bots: tuple[Bot, ...]
    limits: Limits


class Task(ABC):
    """A job that brings its own code. Answered with Done, or after many tries with HostFailure."""

    @abstractmethod
    def perform(self, host: HostSettings) -> object: ...


Job = Build | MatchSpec | Survey | Task


@dataclass(frozen=True)
class JobRequest:
    """A job on its way to a worker."""

    job: Job
    host: HostSettings
    source: tuple[str, bytes] | None = None  # digest and archive, if the worker has asked for it
    failures: int = 0
    worker: str = ""  # the machine that it went to, on a cluster
    crowd: int = 1  # how many jobs that machine could have at once
    makes_room: bool = False  # whether an urgent job may be started beside it
    urgent: bool = False  # then a match that would take long is given up


@dataclass(frozen=True)
class Rejected:
    failure: Failure


@dataclass(frozen=True)
class Capacity:
    unguarded: tuple[str, ...]  # guarantees that its sandbox lacks
    lacks: dict[str, str]  # what it would need for a bot, by the bot's name
    tables: int  # how many its memory holds


@dataclass(frozen=True)
class Done:
    value: object


@dataclass(frozen=True)
class GivenUp:
    """An urgent match that would have taken long."""


@dataclass(frozen=True)
class SourceWanted:
    digest: str


@dataclass(frozen=True)
class HostFailure:
    reason: str
    overloaded: bool = False


# A MatchProgress is not the last word on its job.
Answer = (
    Program
    | Rejected
    | MatchResult
    | MatchProgress
    | GivenUp
    | Capacity
    | Done
    | SourceWanted
    | HostFailure
)
