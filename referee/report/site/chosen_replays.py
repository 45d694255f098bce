"""Which games get a replay. The same results always give the same choice."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from referee.report.leaderboard.details import BotDetails
from referee.results.plan import PlannedMatch
from referee.results.results import Results
from referee.results.stats.finishes import by_seat


class Pick(NamedTuple):
    match: PlannedMatch
    game: int


def lost(places: Sequence[int], seat: int) -> bool:
    """It was the paskahousu, or it forfeited. Those who tie in a stalled game have not lost."""
    return places[seat] == len(places)


def won(places: Sequence[int], seat: int) -> bool:
    return places[seat] == 1 and places.count(1) == 1


def choose_replays(results: Results, details: Sequence[BotDetails], wanted: int) -> set[Pick]:
    """`wanted` games, or more if the examples need more.

    The examples are each bot's first fault of each kind, a game that it won and one that it lost.
    Further faults take up to half of the room that is left, and the rest is evenly spread.
    """
    faults = [
        [Pick(fault.match, fault.game) for fault in found]
        for bot in details
        for _, found in bot.faults_by_kind()
    ]
    chosen = {found[0] for found in faults}
    chosen |= set(_wins_and_losses(results, chosen))

    limit = len(chosen) + (wanted - len(chosen)) // 2
    for pick in (pick for turn in zip_longest(*faults) for pick in turn if pick):
        if len(chosen) >= limit:
            break
        chosen.add(pick)

    others = [
        pick
        for match in results.played
        for game in range(results.plan.format.games_at(len(match.seats)))
        if (pick := Pick(match, game)) not in chosen
    ]
    room = min(wanted - len(chosen), len(others))
    return chosen | {others[step * len(others) // room] for step in range(room)}


def _wins_and_losses(results: Results, chosen: set[Pick]) -> Iterator[Pick]:
    """Enough more games to show each bot, and to show it winning and losing if it ever did."""
    places = {
        match: by_seat(results.store.outcomes(match.name).places, len(match.seats))
        for match in results.played
    }
    shown: set[tuple[int, str]] = set()
    for match, game in chosen:
        shown |= _roles(match, places[match][game].tolist())
    for match in results.played:
        if all((bot, "won") in shown and (bot, "lost") in shown for bot in match.seats):
            continue
        for game, row in enumerate(places[match].tolist()):
            if not (roles := _roles(match, row)) <= shown:
                shown |= roles
                yield Pick(match, game)


def _roles(match: PlannedMatch, places: list[int]) -> set[tuple[int, str]]:
    return {
        (bot, role)
        for seat, bot in enumerate(match.seats)
        for role, is_so in (
            ("played", True),
            ("won", won(places, seat)),
            ("lost", lost(places, seat)),
        )
        if is_so
    }
