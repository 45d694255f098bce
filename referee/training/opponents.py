"""Whom one seat trains against: strategies in this process, and bots in their sandboxes."""

import os
import secrets
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import Any, NamedTuple

from referee.bots.bot import Bot
from referee.bots.building.builder import Builder
from referee.match.bot_player import BotPlayer
from referee.match.players import Player
from referee.match.process import Watchdog
from referee.match.spec import MatchSpec
from referee.match.table import seated
from referee.sandbox.host import keeping_cores
from referee.text import printable
from referee.tournament.config.settings import Config
from referee.tournament.consent import with_consent
from referee.tournament.contest import Contest, Machines
from referee.training.sample_bots import IN_PROCESS
from referee.training.seats import Strategy, Trusted

OpponentArgument = str | os.PathLike[str] | Strategy


class Opponent(NamedTuple):
    name: str
    bot: Bot | None = None
    strategy: Strategy | None = None


class Warnings:
    """The display of a library, which prints nothing."""

    def say(self, text: str) -> None:
        pass

    def warn(self, text: str) -> None:
        warnings.warn(printable(text), stacklevel=2)

    def progress(
        self, doing: str, total: int, noun: str
    ) -> AbstractContextManager[Callable[[], None]]:
        return nullcontext(lambda: None)


class Opponents:
    def __init__(self, given: Sequence[OpponentArgument], config: Config, sandbox: str | None):
        self._builder: Builder | None = None
        wanted = [each if callable(each) else os.fspath(each) for each in given]
        outside = [each for each in wanted if isinstance(each, str) and each not in IN_PROCESS]
        built = self._build(list(dict.fromkeys(outside)), config, sandbox) if outside else {}
        self.all = [
            Opponent(each, built.get(each), IN_PROCESS.get(each))
            if isinstance(each, str)
            else Opponent(getattr(each, "__name__", type(each).__name__), strategy=each)
            for each in wanted
        ]

    def _build(self, arguments: list[str], config: Config, sandbox: str | None) -> dict[str, Bot]:
        machines = with_consent(Machines(sandbox, in_process=True), config, ask=None)
        contest = Contest(config, machines, Warnings())
        named = list(map(contest.read, arguments))
        with keeping_cores(), contest.start(secrets.token_hex()) as runner:
            bots = runner.build(named)
            self._builder = runner.builder
        return dict(zip(arguments, bots, strict=True))

    def __getstate__(self) -> dict[str, Any]:
        return {"all": self.all, "host": self._builder and self._builder.host}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.all, self._builder = state["all"], state["host"] and Builder(state["host"])

    def revive(self, spec: MatchSpec, players: Sequence[Player]) -> ExitStack:
        """Give copied bots processes of their own, which end when the result is closed."""
        watchdog = Watchdog()
        with ExitStack() as stack:
            for bot, player in zip(spec.seats, players, strict=True):
                if bot and self._builder and isinstance(player, BotPlayer):
                    stack.callback(player.close)
                    player.revive(self._builder.build(bot.program, spec.limits), watchdog)
            return stack.pop_all()

    @contextmanager
    def seated(self, spec: MatchSpec, table: Sequence[Opponent]) -> Iterator[list[Player]]:
        """A seat with neither bot nor strategy is for the caller to fill."""
        nobody = nullcontext([Player()] * len(table))
        with seated(spec, self._builder) if self._builder else nobody as players:
            for player in players:
                if isinstance(player, BotPlayer):
                    player.input = []  # for a copy
            yield [
                Trusted(spec, seat, each.strategy) if each.strategy else players[seat]
                for seat, each in enumerate(table)
            ]
