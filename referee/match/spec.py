"""A match before it is played."""

from msgspec import Struct

from referee.bots.bot import Bot
from referee.sandbox.limits import Limits
from referee.valepaska.game.rules import Rules


class MatchSpec(Struct, frozen=True):
    """All that decides a match. A seat without a bot is the referee's sparring player."""

    name: str
    seats: tuple[Bot | None, ...]
    games: int
    rules: Rules
    limits: Limits
    deal_key: bytes
    stop_after: int | None = None  # games. The bots are told of all, so a trial looks like a match
