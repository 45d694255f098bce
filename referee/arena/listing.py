"""Listing matches by entrant, so that they can be found when they are in no plan any more."""

from collections.abc import Iterable, Sequence
from itertools import islice

from referee.arena.scores import Scoreboard, Seat, Table
from referee.arena.uploads import version_of
from referee.results.plan import PlannedMatch
from referee.results.results import Results
from referee.results.stats.standings import seat_scores

_BATCH = 500  # matches listed in one transaction


def list_matches(
    scores: Scoreboard, results: Results, matches: Iterable[PlannedMatch], *, final: bool
) -> None:
    listed = scores.listed()
    news = (match for match in matches if match.name not in listed)
    while batch := [_listing(results, match, final) for match in islice(news, _BATCH)]:
        scores.add_matches(batch)


def mean_scores(places: bytes, players: int) -> Sequence[float]:
    """By seat."""
    return [float(score) for score in seat_scores(places, players).mean(axis=0)]


def _listing(results: Results, match: PlannedMatch, final: bool) -> tuple[Table, list[Seat]]:
    plan, store, names = results.plan, results.store, results.plan.names(match)
    places = store.outcomes(match.name).places
    scores = mean_scores(places, len(names))
    seating, logs = store.seating(match.name), store.logs(match.name)
    finished = seating.finished if seating else None
    seats = []
    for seat, tally in enumerate(results.tallies(match)):
        if version := version_of(plan.bots[match.seats[seat]].origin):
            figures = scores[seat], len(tally.faults), seat in logs
            seats.append(Seat(match.name, seat, names[seat], version, *figures))
    games = len(places) // len(names)
    return Table(match.name, final, finished, games, names, plan.conditions.rules), seats
