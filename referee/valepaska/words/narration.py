"""A game's events in words. It tells only what is in the events that it is given."""

from collections.abc import Sequence

from referee.text import count
from referee.valepaska.game import events
from referee.valepaska.game.moves import is_lie


def narrate(event: events.Event, names: Sequence[str]) -> str:
    match event:
        case events.GameStart():
            return f"{names[event.dealer]} deals."
        case events.Pass():
            return f"{names[event.seat]} passes."
        case events.Play():
            lie = is_lie(event.claim, event.cards or ())
            claim = f"{names[event.seat]} claims {event.count} × {event.claim}"
            return f"{claim}{shown(event.cards)}{', a lie' if lie else ''}."
        case events.Challenge():
            verdict = "it was true" if event.truthful else "it was a lie"
            cards = " ".join(event.cards)
            return f"{names[event.seat]} challenges {names[event.target]}: {cards}, {verdict}."
        case events.PickUp():
            return f"{names[event.seat]} picks up {count(event.count, 'card')}{shown(event.cards)}."
        case events.Draw():
            return f"{names[event.seat]} draws {count(event.count, 'card')}{shown(event.cards)}."
        case events.SetAside():
            return f"{count(event.count, 'card')} set aside."
        case events.Out():
            return f"{names[event.seat]} is out."
        case events.Forfeit():
            return f"{names[event.seat]} forfeits, and the autopilot plays its cards."
        case events.GameEnd():
            ending = "The game has stalled" if event.stalled else "The game is over"
            return f"{ending}: {finishing_order(event.places, names)}."


def shown(cards: Sequence[str] | None) -> str:
    return f" [{' '.join(cards)}]" if cards else ""


def finishing_order(places: Sequence[int], names: Sequence[str]) -> str:
    order = sorted(range(len(places)), key=places.__getitem__)
    return ", ".join(f"{places[seat]}. {names[seat]}" for seat in order)
