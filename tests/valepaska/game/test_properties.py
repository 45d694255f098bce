"""Random play under every combination of the house rules."""

import json
import re
from itertools import product
from random import Random

import pytest

from referee.match.protocol.messages import request_line
from referee.valepaska.game.cards import DECK, sort_cards
from referee.valepaska.game.moves import Move
from referee.valepaska.game.rules import Rules
from referee.valepaska.game.state import Game

YES_NO = (False, True)
SWITCHES = list(product((None, 1, 4), ("keep_top", "whole_pile"), YES_NO, YES_NO, YES_NO, YES_NO))


def random_move(request, seat, chance):
    """From the request alone, so whatever it offers must be legal."""
    if request["type"] == "challenge":
        return Move(seat, "challenge" if chance.random() < 0.15 else "accept")
    action = chance.choice(request["actions"]) if chance.random() < 0.3 else "play"
    if action != "play":
        return Move(seat, action)
    cards = chance.sample(request["hand"], chance.randint(1, min(request["max_cards"], 4)))
    claim = cards[0][0] if cards[0][0] in request["claims"] else chance.choice(request["claims"])
    return Move(seat, "play", claim, tuple(cards))


def follow_hand(hand, events, seat):
    for event in events:
        if event["type"] in ("play", "draw", "pick_up"):
            assert ("cards" in event) == (event["seat"] == seat)
            hand ^= set(event.get("cards", ()))


@pytest.mark.parametrize("players", [3, 4, 5])
def test_cards_are_conserved_games_end_and_nothing_hidden_is_shown(players):
    for number, switches in enumerate(SWITCHES):
        chance = Random(number * 10 + players)
        rules = Rules(chance.choice("3456789"), *switches, stall_limit=chance.choice((1, 10, 60)))
        game = Game(rules, players, chance.randrange(players), chance.sample(DECK, 52))
        followed = [set(hand) for hand in game.hands]
        may_know = [set(hand) for hand in game.hands]
        while game.actions:
            # Each of under 100 steps of progress can be followed by `stall_limit` idle turns.
            assert len(game.moves) < 100 * rules.stall_limit * players + 7 * players
            seat = game.seat
            line = request_line(game, 1, 100).decode()
            assert set(re.findall(r'"([2-9TJQKA][CDHS])"', line)) <= may_know[seat]
            request = json.loads(line)
            follow_hand(followed[seat], request["events"], seat)
            assert request["hand"] == sort_cards(followed[seat])
            assert request["hand_sizes"] == [len(hand) for hand in game.hands]

            move = random_move(request, seat, chance)
            shown = game.pile[-game.last_play.count :] if move.action == "challenge" else ()
            game.apply(move)
            for known, hand in zip(may_know, game.hands, strict=True):
                known.update(hand, shown)
            held = [card for hand in game.hands for card in hand]
            assert sort_cards(held + game.pile + game.stock + game.aside) == list(DECK)
        assert all(place == 1 + sum(p < place for p in game.places) for place in game.places)
        assert game.stalled or sorted(game.places) == list(range(1, players + 1))
