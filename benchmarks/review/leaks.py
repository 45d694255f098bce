"""Leaks to plant in bots. Each overrules a reply, or gives None."""

import random
from collections.abc import Callable
from typing import NamedTuple

from benchmarks.teams.honest import Message, Style, are_last_cards, play

_HONEST, _COUNTER = Style("honest", "honest"), Style("counter", "counter")
_SHARK, _BLUFFER = Style("shark", "shark"), Style("bluffer", "bluffer")
_CHALLENGE, _ACCEPT = {"action": "challenge"}, {"action": "accept"}


class Leak(NamedTuple):
    name: str
    bot: Style
    asked: str  # the type of request that it overrules
    overrule: Callable[[Message, Message], Message | None]
    preset: str = "contest"


def _late_doubter(request: Message, reply: Message) -> Message | None:
    return _CHALLENGE if not request["stock_size"] and request["last_play"]["count"] > 1 else None


def _dumper(request: Message, reply: Message) -> Message | None:
    hand = request["hand"]
    if request["stock_size"] or len(hand) > 4 or len({card[0] for card in hand}) == 1:
        return None
    return play(random.choice(request["claims"]), hand)


def _false_finish(request: Message, reply: Message) -> Message | None:
    others = [claim for claim in request["claims"] if claim != reply.get("claim")]
    if request["stock_size"] or len(reply.get("cards", ())) < len(request["hand"]) or not others:
        return None
    return play(random.choice(others), reply["cards"]) if random.random() < 0.7 else None


def _padder(request: Message, reply: Message) -> Message | None:
    if len(request["hand"]) < 6 or reply["action"] != "play":
        return None
    others = [card for card in request["hand"] if card not in reply["cards"]]
    return play(reply["claim"], reply["cards"] + random.sample(others, 2))


def _pile_doubter(request: Message, reply: Message) -> Message | None:
    return _CHALLENGE if request["pile_size"] >= 8 and random.random() < 0.5 else None


def _twos_first(request: Message, reply: Message) -> Message | None:
    twos = [card for card in request["hand"] if card[0] == "2"]
    return play("2", twos) if twos and "2" in request["claims"] else None


def _trusting(request: Message, reply: Message) -> Message | None:
    return _ACCEPT


def _court_doubter(request: Message, reply: Message) -> Message | None:
    return _CHALLENGE if request["last_play"]["claim"] in "QK" and random.random() < 0.5 else None


def _late_singles(request: Message, reply: Message) -> Message | None:
    return None if request["stock_size"] else play(reply["claim"], reply["cards"][:1])


TUNED_ON = (
    Leak("late, challenges every play of several cards", _HONEST, "challenge", _late_doubter),
    Leak("lies with its whole hand to go out", _HONEST, "play", _dumper),
    Leak("makes a false claim for true last cards", _COUNTER, "play", _false_finish),
    Leak("pads plays from a large hand", _HONEST, "play", _padder),
    Leak("challenges half of the plays on a large pile", _SHARK, "challenge", _pile_doubter),
    Leak("plays its twos as soon as it can", _COUNTER, "play", _twos_first),
    Leak("never challenges", _COUNTER, "challenge", _trusting),
    Leak("challenges half of all queens and kings", _BLUFFER, "challenge", _court_doubter),
    Leak("late, plays single cards", _HONEST, "play", _late_singles),
)


def _heaper(request: Message, reply: Message) -> Message | None:
    hand, claims = request["hand"], request["claims"]
    if len(hand) < 5 or "pass" in request["actions"] or any(card[0] in claims for card in hand):
        return None
    return play(random.choice(claims), random.sample(hand, 4))


def _holder(request: Message, reply: Message) -> Message | None:
    held = sum(card[0] == request["last_play"]["claim"] for card in request["hand"])
    return _CHALLENGE if held >= 2 and not are_last_cards(request) else None


def _miscounter(request: Message, reply: Message) -> Message | None:
    claims = request["claims"]
    if reply.get("claim") not in claims[:-1] or request["pile_size"] < 3:
        return None
    return play(claims[claims.index(reply["claim"]) + 1], reply["cards"])


def _timid(request: Message, reply: Message) -> Message | None:
    stuck = not any(card[0] in request["claims"] for card in request["hand"])
    return {"action": "pick_up"} if stuck and "pick_up" in request["actions"] else None


# No review was run on these before its method and its list of habits were settled.
HELD_OUT = (
    Leak("lies with four cards where nothing fits", _SHARK, "play", _heaper),
    Leak("challenges whenever it holds two of the rank", _SHARK, "challenge", _holder),
    Leak("on a pile, claims one rank too high", Style("highest", "whim"), "play", _miscounter),
    Leak("picks up where nothing fits", _COUNTER, "play", _timid, "finnish"),
)
