"""Honest bots that play inside this process: the samples' own code, and many made-up habits."""

import random
import runpy
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

Message = dict[str, Any]
Policy = Callable[[Message], Message]  # from a request to its reply

_SAMPLES = Path(__file__).parents[2] / "sample_bots"

SAMPLES = ("honest", "counter", "bluffer", "sceptic")
_PLAYS = ("honest", "counter", "bluffer", "highest", "clearer", "blocker", "tester", "wary")
_DOUBTS = ("honest", "counter", "whim", "size", "small pile", "leader", "unsure")
_LEARNING = ("frequency", "cautious", "grudge", "patient", "caught", "payoff", "heaps")
_BAD = (
    ("random", "random"),
    ("random", "random"),
    ("honest", "never"),
    ("single", "last"),
    ("dumper", "honest"),
    ("liar", "whim"),
    ("honest", "wild"),
)


@dataclass(frozen=True)
class Style:
    play: str
    doubt: str
    level: float = 0.5  # from 0 to 1: how far it takes its habits

    @property
    def is_bad(self) -> bool:
        return (self.play, self.doubt) in _BAD


def draw_field(bots: int, sharks: int, chance: random.Random) -> list[Style]:
    """Every field has a learner, and from four bots up a bad bot."""

    def bad() -> Style:
        return Style(*chance.choice(_BAD), chance.random())

    def learner() -> Style:
        return Style(chance.choice(_PLAYS), chance.choice(_LEARNING), chance.random())

    def sample() -> Style:
        name = chance.choice(SAMPLES)
        return Style(name, name)

    def plain() -> Style:
        return Style(chance.choice(_PLAYS), chance.choice(_DOUBTS), chance.random())

    field = [Style("shark", "shark")] * sharks + [learner()] + [bad()] * (bots > 3)
    makers = chance.choices((bad, learner, sample, plain), (2, 2, 3, 5), k=bots - len(field))
    return chance.sample(field + [make() for make in makers], bots)


@cache
def _sample(name: str) -> dict[str, Any]:
    sys.path.insert(0, str(_SAMPLES / name))
    sys.dont_write_bytecode = True  # a sample's folder is its source
    try:
        return runpy.run_path(str(_SAMPLES / name / "bot.py"))
    finally:
        sys.path.pop(0)


def start(style: Style, hello: Message) -> Policy:
    """A bot for one match."""
    if style.play != "shark":
        return _Bot(style, hello["seat"]).decide
    shark = _sample("shark")
    table = shark["Table"](hello)

    def decide(request: Message) -> Message:
        table.update(request)
        reply: Message = shark[f"choose_{request['type']}"](request, table)
        return reply

    return decide


def are_last_cards(request: Message) -> bool:
    return not request["hand_sizes"][request["last_play"]["seat"]] and not request["stock_size"]


def play(claim: str, cards: list[str]) -> Message:
    return {"action": "play", "claim": claim, "cards": cards}


def next_seat(request: Message, seat: int) -> int:
    sizes = request["hand_sizes"]
    later = [(seat + step) % len(sizes) for step in range(1, len(sizes))]
    return next((other for other in later if sizes[other]), later[0])


class _Bot:
    def __init__(self, style: Style, seat: int) -> None:
        self.style, self.seat = style, seat
        self.memory: Any = None
        self.counts_cards = "counter" in (style.play, style.doubt)
        self.shown: Counter[int] = Counter()  # by seat, all match long
        self.lies: Counter[int] = Counter()
        self.plays: Counter[int] = Counter()
        self.cards: Counter[int] = Counter()
        self.doubts: Counter[int] = Counter()  # its challenges, of anybody
        self.payoff: Counter[int] = Counter()  # from challenging it
        self.grudges: Counter[int] = Counter()
        self.boldness = 0.3

    def decide(self, request: Message) -> Message:
        for event in request["events"]:
            if self.counts_cards:
                if event["type"] == "game_start":
                    self.memory = _sample("counter")["Memory"]()
                self.memory.observe(event)
            if event["type"] == "challenge":
                self._learn(event)
            elif event["type"] == "play":
                self.plays[event["seat"]] += 1
                self.cards[event["seat"]] += event["count"]
        if request["type"] == "play":
            return self._play(request)
        return {"action": "challenge" if self._doubts(request) else "accept"}

    def _learn(self, challenge: Message) -> None:
        self.shown[challenge["target"]] += 1
        self.lies[challenge["target"]] += not challenge["truthful"]
        self.doubts[challenge["seat"]] += 1
        if challenge["seat"] == self.seat:
            self.payoff[challenge["target"]] += -2 if challenge["truthful"] else 1
        if challenge["target"] == self.seat:
            self.grudges[challenge["seat"]] = 1
            self.boldness *= 1 if challenge["truthful"] else 0.8

    def _as(self, sample: str, request: Message) -> Message:
        memory = [self.memory] if sample == "counter" else []
        reply: Message = _sample(sample)[f"choose_{request['type']}"](request, *memory)
        return reply

    def _play(self, request: Message) -> Message:
        habit, level = self.style.play, self.style.level
        hand, claims, most = request["hand"], request["claims"], request["max_cards"]
        match habit:
            case "highest":
                return self._as("honest", request | {"claims": claims[::-1]})
            case "clearer":
                ordered = sorted(claims, key=lambda claim: claim not in "TA")
                return self._as("honest", request | {"claims": ordered})
            case "single":
                return self._as("honest", request | {"max_cards": 1})
            case "blocker":
                if "2" in claims and request["hand_sizes"][next_seat(request, self.seat)] <= 2:
                    return self._as("honest", request | {"claims": ["2"]})
            case "tester":  # lies for as long as this table lets it
                self.boldness = min(0.9, self.boldness + 0.01)
                if len(hand) > 2 and random.random() < self.boldness:
                    return play(claims[0], random.sample(hand, min(most, 2)))
            case "wary":  # lies where the next seat seldom challenges
                doubts = self.doubts[next_seat(request, self.seat)] / (self.plays.total() + 10)
                if len(hand) > 2 and doubts < 0.02 + 0.06 * level and random.random() < 0.5:
                    return play(claims[0], random.sample(hand, min(most, 2)))
            case "dumper":
                if random.random() < 0.2 + level / 2:
                    return play(random.choice(claims), hand[: min(most, 4)])
            case "liar":
                return play(random.choice(claims), [random.choice(hand)])
            case _:
                return self._as(habit, request)
        return self._as("honest", request)

    def _doubts(self, request: Message) -> bool:
        habit, level = self.style.doubt, self.style.level
        if habit in (*SAMPLES, "random"):
            return bool(self._as(habit, request)["action"] == "challenge")
        seat, size = request["last_play"]["seat"], request["last_play"]["count"]
        luck = random.random()
        sure = bool(self._as("honest", request)["action"] == "challenge")
        match habit:
            case "last":
                return are_last_cards(request)
            case "wild":
                return luck < 0.4 + 0.6 * level
            case "whim":
                return sure or luck < 0.15 * level
            case "size":
                return sure or size >= (2 if level > 0.7 else 3)
            case "small pile":
                return sure or (request["pile_size"] <= 3 and luck < 0.4 * level)
            case "leader":
                return sure or (request["hand_sizes"][seat] <= 2 and luck < level)
            case "unsure":
                return sure and luck < 0.5 + level / 2
            case "frequency":
                liar = self._lying(seat) > 0.5 + 0.3 * level
                return sure or luck < (0.7 if liar else 0.03)
            case "cautious":  # even with last cards and proven lies
                lying = self._lying(seat)
                return luck < max(0.02, 1.3 * (lying if sure else lying**2 * level / 2))
            case "patient":  # takes long to convince
                liar = (self.lies[seat] + 3) / (self.shown[seat] + 15) > 0.4 + 0.25 * level
                return sure or (liar and luck < 0.8)
            case "caught":
                liar = self.lies[seat] / (self.plays[seat] + 20) > 0.1 + 0.3 * level
                return sure or (liar and luck < 0.5)
            case "payoff":
                return sure or luck < (0.6 if self.payoff[seat] > 4 * level else 0.02)
            case "heaps":  # doubts a seat that sheds faster than true cards allow
                return sure or self.cards[seat] / (self.plays[seat] + 5) > 1.5 + level / 2
            case "grudge":  # pays back each challenge
                return sure or (self.grudges.pop(seat, 0) > 0 and luck < 0.7)
        return False

    def _lying(self, seat: int) -> float:
        return (self.lies[seat] + 1) / (self.shown[seat] + 3)
