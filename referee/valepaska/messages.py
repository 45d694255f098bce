"""Between the game's values and the protocol's messages, as `json.loads` gives them."""

from __future__ import annotations

from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, get_args

from referee.valepaska.game.cards import sort_cards
from referee.valepaska.game.events import Draw, Event, GameStart, PickUp, Play
from referee.valepaska.game.moves import Move
from referee.valepaska.game.rules import CHOICES, PRESETS, Rules
from referee.valepaska.game.view import LastPlay, View

if TYPE_CHECKING:
    Message = dict[str, Any]
else:
    Message = dict

_EVENTS = {kind.__struct_config__.tag: kind for kind in get_args(Event)}


def reply(request: Message, move: Move) -> Message:
    """The answer that makes this move, ready for `json.dumps`."""
    answer = {"id": request["id"], "action": move.action}
    if move.action == "play":
        answer.update(claim=move.claim, cards=list(move.cards))
    return answer


def parsed(request: Message) -> SimpleNamespace:
    """With the attributes that it had in the referee, less any events of unknown kinds."""
    known = (event for event in request["events"] if event["type"] in _EVENTS)
    events = [_as_value(_EVENTS[event["type"]], event) for event in known]
    last = request.get("last_play") and _as_value(LastPlay, request["last_play"])
    return SimpleNamespace(**{**request, "events": events, "last_play": last})


def _as_value(kind: Any, message: Message) -> Any:
    return kind(*map(message.get, kind.__struct_fields__))


def rules_from(rules: str | Message | Rules) -> Rules:
    """A preset's name, or house rules by name that differ from `standard`. Raises ValueError."""
    if isinstance(rules, str) and rules in PRESETS:
        return PRESETS[rules]
    if isinstance(rules, dict):
        if unknown := [name for name in rules if name not in Rules.__struct_fields__]:
            raise ValueError(f"there is no house rule {unknown[0]!r}")
        rules = Rules(**rules)
    if not isinstance(rules, Rules):
        raise ValueError(f"expected house rules or one of {', '.join(PRESETS)}, not {rules!r}")
    for name in Rules.__struct_fields__:
        if not _may_be(name, value := getattr(rules, name)):
            raise ValueError(f"the house rule {name} cannot be {value!r}")
    return rules


def _may_be(rule: str, value: object) -> bool:
    if rule in ("max_cards", "stall_limit"):
        return (type(value) is int and value > 0) or (value is None and rule == "max_cards")
    return value in CHOICES.get(rule, (False, True))


def rules_of(hello: Message) -> Rules:
    told = hello["rules"]
    return Rules(**{name: told[name] for name in Rules.__struct_fields__ if name in told})


def events_of(view: View) -> list[Message]:
    """All that the seat is told of its game, from `game_start` on."""
    dealt = set(view.hand)
    for event in view.events:
        if isinstance(event, (Play, Draw, PickUp)):
            dealt.symmetric_difference_update(event.cards or ())
    start = GameStart(0, view.dealer, sort_cards(dealt), 0)
    return [_as_message(event) for event in (start, *view.events)]


def _as_message(event: Event) -> Message:
    values = {name: getattr(event, name) for name in event.__struct_fields__}
    told = {name: value for name, value in values.items() if value is not None}
    return {"type": event.__struct_config__.tag, **told}
