"""The process that puts uploads through `referee check`, on the contest's own terms."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

from referee.arena.children import read_argument
from referee.arena.quiet import Quiet
from referee.arena.uploads import Verdict
from referee.authoring.check.check import check_bot
from referee.authoring.check.checklist import checklist
from referee.bots.bot import Bot
from referee.bots.host_settings import HostSettings
from referee.errors import HostError, SubmissionError
from referee.results.plan import Conditions
from referee.text import printable
from referee.tournament.config.settings import Config
from referee.tournament.contest import Contest, Machines


@dataclass(frozen=True)
class CheckRequest:
    config: Config  # with the upload as its only entrant, and no seed
    host: HostSettings
    conditions: Conditions


class _Rehearsal(Contest):
    """Set up exactly as the ladder is: the same sandbox, packages and hidden paths."""

    def __init__(self, request: CheckRequest) -> None:
        super().__init__(request.config, Machines(in_process=True), Quiet())
        self.host, self.conditions = request.host, request.conditions

    def read(self, argument: str) -> Bot:
        field = self.read_field()
        for left in field.excluded:
            raise SubmissionError(left.reason)
        return field.bots[0]

    def set_up(self, seed: str, private: Iterable[Path] = ()) -> None:
        self.executor.equip(self.host, [])


def _check(request: CheckRequest) -> Verdict:
    with _Rehearsal(request) as contest:
        result = check_bot("", contest)
    lines = [(str(mark), title, printable(detail)) for mark, title, detail in checklist(result)]
    failures = [f"{title}: {detail}" for mark, title, detail in lines if mark == "FAIL"]
    return Verdict(lines, None if result.passed else "\n".join(failures))


def main() -> None:
    connection = Connection(read_argument())
    try:
        with suppress(EOFError):
            while True:
                connection.send(_check(connection.recv()))
    except (HostError, OSError) as error:
        sys.exit(f"warning: An upload could not be checked: {printable(str(error))}")
