"""An author's desk: a contest's conditions, and the bots that are to play under them here."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from referee.bots.cache import cache_folder
from referee.bots.source import Source
from referee.bots.workshop import Built, Workshop
from referee.config.field import read_bot
from referee.config.settings import Config
from referee.errors import SubmissionError
from referee.records.specs import Bot, Hosting, Limits
from referee.sandbox.choose import choose_sandbox
from referee.sandbox.host import claim_core
from referee.tournament.announcer import Announcer
from referee.tournament.hosting import hosting_for, sandbox_for, warn_if_unguarded


class Desk:
    """Read all the bots first, so that a mistyped one is found before anything is built."""

    def __init__(self, config: Config, sandbox: str | None, announcer: Announcer) -> None:
        self.config = config
        self.announcer = announcer
        self.sources: dict[str, bytes] = {}  # archives by digest
        self._sandbox = sandbox

    def keep(self, source: Source) -> None:
        self.sources[source.digest] = source.archive

    def read(self, argument: str) -> Bot:
        """Raises UsageError if there is no such bot, and SubmissionError if it is broken."""
        return read_bot(argument, self.keep)

    def hosting(self, private: Sequence[Path] = (), field: Sequence[Bot] = ()) -> Hosting:
        name = sandbox_for(self.config, self._sandbox, lambda: choose_sandbox(self.announcer.warn))
        return hosting_for(self.config, name, private, field)

    def open_workshop(self, private: Sequence[Path] = ()) -> Workshop:
        """For playing in this process, which takes a core just as a contest's worker would."""
        workshop = Workshop(self.hosting(private))
        warn_if_unguarded(workshop.hosting.sandbox, workshop.unguarded(), self.announcer.warn)
        claim_core(cache_folder())
        for digest, archive in self.sources.items():
            workshop.add_source(digest, archive)
        return workshop


def build(workshop: Workshop, bot: Bot, limits: Limits) -> tuple[Bot, Built]:
    """The bot as it is to be seated, and its build. Raises SubmissionError."""
    program = workshop.pinned(bot.program)
    if not workshop.uses_docker(program) and (lack := workshop.lack(program)):
        raise broken(bot.origin, f"{lack}. Install it, or give its path in a config's `languages`.")
    try:
        return replace(bot, program=program), workshop.build(program, limits)
    except SubmissionError as error:
        raise broken(bot.origin, str(error)) from None


def broken(origin: str, reason: str) -> SubmissionError:
    # Indented, so that a submission's output cannot pass for the referee's.
    return SubmissionError(f"{origin}: {reason}".replace("\n", "\n    "))
