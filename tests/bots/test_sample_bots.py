"""The Python samples, run as the processes that they are, do what they say."""

import json
import os
import random
import subprocess
import sys
from contextlib import ExitStack

import msgspec
import pytest

from referee.bots.entries.source import unpack
from referee.bots.sample_bots import sample_folders
from referee.match.protocol.messages import request_line
from referee.results.store.reader import Store
from referee.valepaska.game.cards import DECK
from referee.valepaska.game.events import GameStart
from referee.valepaska.game.moves import Move
from referee.valepaska.game.rules import PRESETS, Rules
from referee.valepaska.game.state import Game
from tests.results.store.test_formats import restore

PYTHON_SAMPLES = ["random", "honest", "bluffer", "sceptic", "counter", "shark"]
STANDARD = PRESETS["standard"]


def command(bot):
    """For a sample's name, or a folder."""
    return [sys.executable, "-B", "-S", str(sample_folders().get(bot, bot) / "bot.py")]


def hello(seat=0, players=3, rules=STANDARD):
    rules = msgspec.to_builtins(rules)
    return {"type": "hello", "id": 0, "seat": seat, "players": players, "rules": rules}


class Seat:
    """A running bot, and all that was said."""

    def __init__(self, process):
        self.process = process
        self.requests, self.replies = [], []

    def ask(self, request):
        print(json.dumps(request), file=self.process.stdin, flush=True)
        reply = json.loads(self.process.stdout.readline())
        assert reply["id"] == request["id"]
        self.requests.append(request)
        self.replies.append(reply)
        return reply


def play_match(names, rules, games):
    """The seats, and each game's places. An illegal move raises."""
    players, chance, results = len(names), random.Random(1), []
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with ExitStack() as stack:
        seats = [Seat(stack.enter_context(subprocess.Popen(command(n), **pipes))) for n in names]
        for index, seat in enumerate(seats):
            seat.ask(hello(index, players, rules))
        untold = [[] for _ in seats]
        for number in range(games):
            game = Game(rules, players, number % players, chance.sample(DECK, 52))
            game.seen = untold
            for events, hand in zip(untold, game.hands, strict=True):
                events.append(GameStart(number, game.dealer, hand, chance.getrandbits(31)))
            while not game.places:
                seat = seats[game.seat]
                reply = seat.ask(json.loads(request_line(game, len(seat.requests), 100)))
                cards = tuple(reply.get("cards", ()))
                game.apply(Move(game.seat, reply["action"], reply.get("claim"), cards))
            results.append(game.places)
    return seats, results


def replies_to(name, requests, **environment):
    done = subprocess.run(
        command(name),
        input="".join(json.dumps(request) + "\n" for request in requests),
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return [json.loads(line) for line in done.stdout.splitlines()]


def decisions(seat, kind):
    pairs = zip(seat.requests, seat.replies, strict=True)
    return [(request, reply) for request, reply in pairs if request["type"] == kind]


def lies_by_choice(seat):
    return sum(
        any(card[0] != reply["claim"] for card in reply.get("cards", ()))
        and any(card[0] in request["claims"] for card in request["hand"])
        for request, reply in decisions(seat, "play")
    )


def is_plainly_suspect(request):
    """A lie that the hand alone proves, or someone's last cards."""
    play = request["last_play"]
    held = sum(card[0] == play["claim"] for card in request["hand"])
    left = request["hand_sizes"][play["seat"]] + request["stock_size"]
    return held + play["count"] > 4 or left == 0


def answers(seat):
    """Which actions the seat took on plays that were, and were not, plainly suspect."""
    asked = decisions(seat, "challenge")
    return {(is_plainly_suspect(request), reply["action"]) for request, reply in asked}


@pytest.fixture(scope="module")
def played():
    """Each sample's seat, after a match."""
    seats = {}
    for names in PYTHON_SAMPLES[:3], PYTHON_SAMPLES[3:]:
        seats.update(zip(names, play_match(names, STANDARD, 4)[0], strict=True))
    return seats


@pytest.mark.parametrize("names", [PYTHON_SAMPLES[:3], PYTHON_SAMPLES[2:]], ids="-".join)
@pytest.mark.parametrize(
    "rules",
    [
        PRESETS["contest"],
        PRESETS["finnish"],
        Rules(max_cards=1, may_draw=True, court_from="3"),
        Rules(max_cards=2, four_of_a_kind=True, may_pick_up=True, court_from="9"),
    ],
    ids=["contest", "finnish", "one-card", "two-cards"],
)
def test_play_is_legal_under_house_rules(names, rules):
    _, results = play_match(names, rules, 2)
    assert [min(places) for places in results] == [1, 1]


@pytest.mark.parametrize("name", PYTHON_SAMPLES)
def test_replies_depend_on_nothing_but_the_known_parts_of_the_input(played, name):
    seat = played[name]
    requests = [
        request | {"weather": {"id": -1}, "events": [{"type": "joke"}, *request.get("events", [])]}
        for request in seat.requests
    ]
    assert replies_to(name, requests, PYTHONHASHSEED="7") == seat.replies


@pytest.mark.parametrize("name", PYTHON_SAMPLES)
def test_bye_ends_the_bot_quietly(name):
    assert replies_to(name, [hello(), {"type": "bye", "events": []}, hello()]) == [{"id": 0}]


def test_honest_lies_only_when_it_must_and_bluffer_by_choice(played):
    assert lies_by_choice(played["honest"]) == 0
    assert lies_by_choice(played["bluffer"]) > 10


def test_honest_challenges_exactly_the_certain_lies_and_last_cards(played):
    assert answers(played["honest"]) == {(True, "challenge"), (False, "accept")}


def test_sceptic_challenges_on_mere_suspicion(played):
    assert {(False, "challenge"), (False, "accept")} <= answers(played["sceptic"])


@pytest.mark.parametrize(
    ("name", "action"), [("honest", "accept"), ("counter", "challenge"), ("shark", "challenge")]
)
def test_card_counters_remember_what_they_put_on_the_pile(name, action):
    sevens, kept, drawn = ["7C", "7D", "7H"], ["9C", "9D"], ["JC", "QC", "KC"]
    two_more_sevens = {"seat": 1, "claim": "7", "count": 2}
    request = {
        "type": "challenge",
        "id": 1,
        "events": [
            {"type": "game_start", "game": 0, "dealer": 1, "hand": sevens + kept, "seed": 1},
            {"type": "play", "seat": 0, "claim": "7", "count": 3, "cards": sevens},
            {"type": "draw", "seat": 0, "count": 3, "cards": drawn},
            {"type": "play", **two_more_sevens},
        ],
        "hand": kept + drawn,
        "hand_sizes": [5, 3, 5],
        "pile_size": 5,
        "stock_size": 34,
        "last_play": two_more_sevens,
        "actions": ["accept", "challenge"],
    }
    assert replies_to(name, [hello(), request])[1] == {"id": 1, "action": action}


@pytest.fixture(scope="module", params=PRESETS)
def sharks_match(request):
    return play_match(["shark", "honest", "counter"], PRESETS[request.param], 21)


def test_shark_moves_as_it_was_released(sharks_match, tmp_path):
    """It is one of `compare`'s usual opponents, so other moves would change every answer."""
    restore("1-samples", tmp_path)
    with Store(tmp_path) as store:
        shark = next(bot for bot in store.plan(1).bots if bot.origin == "sample:shark")
        unpack(store.source(shark.program.source), tmp_path / "shark")
    seat = sharks_match[0][0]
    assert replies_to(tmp_path / "shark", seat.requests) == seat.replies


def test_shark_beats_the_best_of_the_others_and_games_end(sharks_match):
    _, results = sharks_match
    assert sum(sorted(places) != [1, 2, 3] for places in results) <= 1  # a stall is a tie
    shark, honest, counter = (sum(places) / 21 for places in zip(*results, strict=True))
    assert shark + 0.4 < min(honest, counter)
