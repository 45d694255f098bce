"""Sampled games agree with all that a seat knows, under every preset and house rule."""

import json
from collections import Counter
from random import Random

import msgspec
import pytest

from referee.match.protocol.messages import request_line
from referee.valepaska import PRESETS, Game, Knowledge, Move, Rules, deal
from referee.valepaska.game.cards import DECK, sort_cards
from referee.valepaska.game.events import GameStart
from tests.valepaska.game.test_properties import SWITCHES, random_move


def hello(game, seat):
    rules = msgspec.to_builtins(game.rules)
    return {"type": "hello", "id": 0, "seat": seat, "players": game.players, "rules": rules}


def decisions(game, chance, seats=None, most=250):
    """Random play, paused at each decision with the knowledge of the seat that makes it."""
    seats = seats or [Knowledge(hello(game, seat)) for seat in range(game.players)]
    for seen, hand in zip(game.seen, game.hands, strict=True):
        seen.append(GameStart(0, game.dealer, hand, 0))
    while game.actions and len(game.moves) < most:
        request = json.loads(request_line(game, 1, 100))
        seats[game.seat].update(request)
        yield seats[game.seat]
        if chance.random() < 0.002:
            game.forfeit(game.seat)
        game.apply(random_move(request, game.seat, chance))


def assert_fits(sample, game, seat):
    """A view has every event since the deal, and the sample got there by legal moves."""
    assert sample.view(seat) == game.view(seat)
    held = [card for hand in sample.hands for card in hand]
    assert sort_cards(held + sample.pile + sample.stock + sample.aside) == list(DECK)
    assert sample.forfeited == game.forfeited


def check_a_game(rules, seed, share, most=250):
    chance = Random(seed)
    game = deal(3 + seed % 3, rules, seed)
    for knowledge in decisions(game, chance, most=most):
        assert knowledge.hand == set(game.hands[game.seat])
        assert knowledge.known_in_pile() <= set(game.pile)
        assert knowledge.known_aside() <= set(game.aside)
        assert all(knowledge.known_in_hand(s) <= set(hand) for s, hand in enumerate(game.hands))
        if chance.random() < share:
            assert_fits(knowledge.sample(chance, chance.choice((0, 0.5, 1))), game, game.seat)
    for seat in range(game.players):
        assert_fits(Knowledge.from_view(game.view(seat)).sample(chance), game, seat)


@pytest.mark.parametrize("preset", PRESETS)
def test_samples_fit_under_each_preset(preset):
    for seed in range(3):
        check_a_game(preset, seed, 0.15, most=600)


def test_samples_fit_under_every_house_rule():
    for seed, switches in enumerate(SWITCHES):
        chance = Random(seed)
        stall_limit, after = chance.choice((5, 200)), chance.choice(("taker", "player"))
        check_a_game(
            Rules(chance.choice("3456789"), *switches, stall_limit, after), seed, 0.02, 120
        )


def crowded_game(seed, moves):
    """Small hands pass the same few cards around, which leaves their routes the least room."""
    chance = Random(seed)
    game, doubt = deal(3 + seed % 3, "contest", seed), chance.choice((0.1, 0.3, 0.6))
    while game.actions and len(game.moves) < moves:
        seat, hand = game.seat, game.hands[game.seat]
        if game.phase == "answer":
            is_small = len(game.pile) < 7 and len(game.stock) < 5
            is_last = not game.stock and not game.hands[game.last_play.seat]
            doubts = is_last or (is_small and chance.random() < doubt)
            game.apply(Move(seat, "challenge" if doubts else "accept"))
        else:
            cards = chance.sample(hand, chance.randint(1, min(len(hand), 4)))
            claim = "T" if game.stock and "T" in game.claims else chance.choice(game.claims)
            game.apply(Move(seat, "play", claim, tuple(cards)))
    return game


def test_samples_fit_when_few_cards_go_round_and_round():
    for seed in range(12):
        game = crowded_game(seed, 600)
        for seat in range(game.players):
            assert_fits(Knowledge.from_view(game.view(seat)).sample(Random(seed)), game, seat)


def seat_zero_after(*moves):
    """The deck is in order, so seat 0 holds 2C 2S 3H 4D 5C, and seat 1 2D 3C 3S 4H 5D."""
    game = Game(Rules(), 3, 2, DECK)
    for action, *play in moves:
        game.apply(Move(game.seat, action, *play))
    return Knowledge.from_view(game.view(0))


def test_a_card_that_was_picked_up_is_in_that_hand_until_it_may_have_been_played():
    taken = [("play", "3", ("3H",)), ("challenge",)]
    knowledge, chance = seat_zero_after(*taken), Random(0)
    assert knowledge.known_in_hand(1) == {"3H"}
    assert all("3H" in knowledge.sample(chance).hands[1] for _ in range(50))

    around = [("play", "3", ("2H",)), *[("accept",)] * 2, ("play", "3", ("2C",))]
    knowledge = seat_zero_after(*taken, *around, *[("accept",)] * 2, ("play", "4", ("2D", "3C")))
    samples = [knowledge.sample(chance) for _ in range(300)]
    assert knowledge.known_in_hand(1) == set()
    assert all("3H" in sample.hands[1] + sample.pile[-2:] for sample in samples)
    assert 70 < sum("3H" in sample.pile for sample in samples) < 130  # two cards of six


def test_unseen_cards_are_anywhere_alike():
    knowledge, chance = seat_zero_after(), Random(0)
    held = Counter(card for _ in range(940) for card in knowledge.sample(chance).hands[1])
    assert len(held) == 47 and min(held.values()) > 65 and max(held.values()) < 135


def test_honesty_is_the_share_of_true_plays_where_one_can_be_true():
    def true_plays(cards, honesty):
        knowledge, chance = seat_zero_after(("pass",), ("play", "3", cards)), Random(0)
        return sum(not knowledge.sample(chance, honesty).moves[-1].is_lie for _ in range(200))

    two, four = ("2D", "4H"), ("2D", "4H", "3C", "3S")
    assert true_plays(two, 0) < 5 and 120 < true_plays(two, 0.7) < 160
    assert true_plays(two, lambda play: play["seat"] == 1) == 200
    assert true_plays(four, 1) == 0  # seat 0 has a three


def test_the_same_seed_gives_the_same_sample():
    game = deal(seed=1)
    *_, knowledge = decisions(game, Random(1), most=60)
    first, again, other = (vars(knowledge.sample(Random(seed), 0.5)) for seed in (1, 1, 2))
    assert first == again != other


def test_knowledge_goes_on_into_the_next_game_and_ignores_unknown_events():
    chance, first, second = (
        Random(0),
        deal(3, Rules(stall_limit=3), 1),
        deal(3, Rules(stall_limit=3), 2),
    )
    seats = [Knowledge(hello(first, seat)) for seat in range(3)]
    assert list(decisions(first, chance, seats, most=9999)) and first.places
    second.seen = first.seen
    for knowledge in decisions(second, chance, seats, most=20):
        told = len(knowledge.events)
        kind = "challenge" if second.phase == "answer" else "play"
        knowledge.update({"type": kind, "events": [{"type": "joke"}]})
        assert len(knowledge.events) == told
        assert_fits(knowledge.sample(chance), second, second.seat)


def test_a_request_that_is_left_out_is_noticed():
    game = deal(3, seed=1)
    knowledge = Knowledge(hello(game, game.seat))
    with pytest.raises(ValueError, match="no game has started"):
        knowledge.sample()
    with pytest.raises(ValueError, match="events are missing"):
        knowledge.update(json.loads(request_line(game, 1, 100)))


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ({"players": 2}, "3 to 5 players"),
        ({"rules": "swedish"}, "standard, contest, finnish"),
        ({"rules": {"jokers": 2}}, "no house rule 'jokers'"),
        ({"rules": {"court_from": 7}}, "court_from cannot be 7"),
        ({"rules": Rules(max_cards=0)}, "max_cards cannot be 0"),
        ({"dealer": 4}, "from 0 to 3"),
    ],
)
def test_a_deal_that_cannot_be_is_refused(arguments, problem):
    with pytest.raises(ValueError, match=problem):
        deal(**arguments)
