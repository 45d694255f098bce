"""A whole game in words, with its faults, as one seat or anyone may see it."""

from collections.abc import Iterator, Sequence
from textwrap import indent

from referee.match.game_record import Fault, GameRecord
from referee.match.recorded import dealt, step_through
from referee.results.results import StoredGame
from referee.text import one_line, printable
from referee.valepaska.game.rules import Rules
from referee.valepaska.game.state import Game
from referee.valepaska.words.narration import narrate

_LOG_LINES = 12


def describe_fault(fault: Fault, name: str) -> Iterator[str]:
    yield f"{one_line(name)} (seat {fault.seat}), move {fault.move}, {fault.kind}: {fault.message}"
    if fault.request:
        yield f"  request: {one_line(fault.request)}"
        yield f"  reply:   {one_line(fault.reply) or '(none)'}"
    if log := printable(fault.log.strip()):
        yield "  end of its log:"
        yield from indent(log, "    ").split("\n")[-_LOG_LINES:]


def tell_game(stored: StoredGame, rules: Rules, seat: int | None) -> Iterator[str]:
    """The whole game, or what one seat knew."""
    game, names = dealt(stored.record, rules), [one_line(name) for name in stored.bots]
    yield f"Game {stored.id}" + ("" if seat is None else f", as {names[seat]} saw it")
    yield from tell_deal(game, names, seat)
    yield from tell_moves(game, stored.record, names, seat)


def tell_deal(game: Game, names: Sequence[str], seat: int | None = None) -> Iterator[str]:
    for other, name in enumerate(names):
        hand = f": {' '.join(game.hands[other])}" if seat in (None, other) else ""
        yield f"  seat {other}  {name}{' (dealer)' if other == game.dealer else ''}{hand}"
    yield ""


def tell_moves(
    game: Game, record: GameRecord, names: Sequence[str], seat: int | None = None
) -> Iterator[str]:
    """Makes and tells the record's moves that `game` lacks. Lines start with their move's index."""
    known, first = game.history if seat is None else game.seen[seat], len(game.moves)

    def tell_move(index: int) -> Iterator[str]:
        lines = [narrate(event, names) for event in known]
        known.clear()
        mover = record.moves[index].seat
        if index in record.notes and seat in (None, mover):
            lines.append(f"{names[mover]} notes: {one_line(record.notes[index])}")
        for number, line in enumerate(lines):
            yield f"{'' if number else index:>5}  {line}"

    for index in step_through(game, record):
        if index > first:
            yield from tell_move(index - 1)
        for fault in record.faults:
            if fault.move == index and seat in (None, fault.seat):
                yield from (f"    !  {line}" for line in describe_fault(fault, names[fault.seat]))
    if len(record.moves) > first:
        yield from tell_move(len(record.moves) - 1)
