"""What `referee export --decisions` prints: one JSON line per move that a bot made."""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec import Struct

from referee.match.game_record import GameRecord
from referee.match.recorded import Exchange, fault_of, transcript
from referee.match.spec import MatchSpec
from referee.report.export import ExportedMove, export_moves
from referee.results.results import Results
from referee.results.store.database import explained
from referee.valepaska.game.rules import Rules


class ExportedDecision(Struct):
    """`seat`, `players` and `rules` are as in `hello`, and `request` is the line that was sent."""

    game: str
    match: str
    bot: str
    seat: int
    players: int
    rules: Rules
    request: msgspec.Raw
    move: ExportedMove
    place: int
    forfeited: bool
    stalled: bool


def decision_lines(
    results: Results, bot: str | None, *, times: bool, private: bool
) -> Iterator[bytes]:
    """With `bot`, only its own decisions."""
    for match in results.matches_of(bot):
        spec, games = results.spec(match), results.games_of(match)
        seats = [seat for seat, name in enumerate(results.plan.names(match)) if bot in (None, name)]
        with explained(results.store.folder):
            lines = {
                (told.game, told.move_index): told.line
                for seat in seats
                for told in _exchanges(spec, [game.record for game in games], seat)
                if told.move
            }
        for game in games:
            record = game.record
            for index, move in enumerate(export_moves(record, times, seats if private else ())):
                if line := lines.get((game.number, index)):
                    decision = ExportedDecision(
                        game=game.id,
                        match=match.name,
                        bot=game.bots[move.seat],
                        seat=move.seat,
                        players=len(game.bots),
                        rules=spec.rules,
                        request=msgspec.Raw(line.rstrip()),
                        move=move,
                        place=record.places[move.seat],
                        forfeited=fault_of(record, move.seat) is not None,
                        stalled=record.stalled,
                    )
                    yield msgspec.json.encode(decision) + b"\n"


def _exchanges(spec: MatchSpec, records: Sequence[GameRecord], seat: int) -> Iterator[Exchange]:
    """With each of the seat's processes: one ends at a fault, and the last with the match."""
    for number, record in enumerate(records):
        if fault_of(record, seat) or number == len(records) - 1:
            yield from transcript(spec, records, seat, number)
