"""Whom an author's bots are measured against."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path

from msgspec.structs import replace

from referee.bots.bot import Bot
from referee.display import Display
from referee.errors import RefereeError
from referee.tournament.contest import Contest
from referee.tournament.runner import Runner

# They are quick, and need only Python. Any change here would change the answer for every seed.
USUAL_OPPONENTS = tuple(
    f"sample:{name}" for name in ("bluffer", "counter", "honest", "random", "sceptic", "shark")
)


@contextmanager
def admit(
    contest: Contest,
    own: Sequence[Bot],
    against: Sequence[str],
    seed: str,
    private: Iterable[Path] = (),
) -> Iterator[tuple[Runner, list[Bot], list[Bot]]]:
    """Workers, and the author's `own` bots and their opponents, ready to sit.

    Those that the command names need only build. The config's must qualify, as in the contest.
    """
    named = list(map(contest.read, against or (() if contest.config.entrants else USUAL_OPPONENTS)))
    field = contest.enrolled().read_field()
    with contest.start(seed, field, private) as runner:
        built = runner.build([*own, *named])
        own, named = built[: len(own)], built[len(own) :]
        opponents = told_apart(named or runner.admit(field, contest.history).bots)
        if not opponents:
            raise RefereeError("None of the opponents can play.")
        if not against:
            _warn_of_twins(own, opponents, contest.display)
        yield runner, own, opponents


def _warn_of_twins(own: Sequence[Bot], opponents: Sequence[Bot], display: Display) -> None:
    for bot in {bot.origin: bot for bot in own}.values():
        same = (other for other in opponents if other.program.identity == bot.program.identity)
        if twin := next(same, None):
            display.warn(
                f"{bot.origin} is its own opponent, since it has the same files and commands as "
                f"the opponent {twin.name}. To choose others, use --against."
            )


def told_apart(bots: Iterable[Bot]) -> list[Bot]:
    """With `#2` and so on after a name that is taken."""
    by_name: dict[str, Bot] = {}
    for bot in bots:
        names = chain([bot.name], (f"{bot.name}#{number}" for number in count(2)))
        name = next(name for name in names if name not in by_name)
        by_name[name] = replace(bot, name=name)
    return list(by_name.values())
