"""Observations are true, hide what the protocol hides, and are the same in a contest."""

import json
import zlib
from collections import Counter
from random import Random

import pytest
from msgspec.structs import asdict

from referee.match.protocol.messages import next_request, request_line
from referee.training import all_seats, env
from referee.valepaska import IllegalMoveError, Knowledge, Move, deal
from referee.valepaska.game.cards import sort_cards
from referee.valepaska.game.rules import CLAIM_ORDER, PRESETS, Rules
from referee.valepaska.messages import parsed
from referee.valepaska.observer import ACTIONS, FEATURES, Observer
from tests.training.playing import pick

RULES = {**PRESETS, "two-cards": Rules(max_cards=2, may_draw=True, may_pick_up=True)}
every_table = pytest.mark.parametrize(
    ("rules", "players"), list(zip(RULES, (3, 4, 5, 4), strict=True))
)


def decisions(rules, players, seed=0):
    """The game and the deciding seat's observer, before each move of a game in the environment."""
    table, random = env(players, RULES[rules]), Random(seed)
    table.reset(seed=seed)
    while table._game.actions:
        yield table._game, table._deciding.observer
        table.step(pick(table.last()[0]["action_mask"], random))


def named(observer):
    return dict(zip(FEATURES, observer.observation, strict=True))


def row(seen, name):
    return Counter({rank: seen[f"{name}.{rank}"] for rank in CLAIM_ORDER})


def ranks(cards):
    return Counter(card[0] for card in cards)


@every_table
def test_the_numbers_are_those_of_the_game(rules, players):
    for game, observer in decisions(rules, players):
        seen, last, answering = named(observer), game.last_play, game.phase == "answer"
        after = [(game.seat + step) % players for step in range(1, players)]
        sizes = [game.hand_sizes[seat] for seat in after if seat not in game.out]
        assert [seen[f"rival{n}.hand_size"] for n in (1, 2, 3, 4)] == [*sizes, 0, 0, 0][:4]
        assert (seen["rivals"], seen["stock_size"]) == (len(sizes), len(game.stock))
        assert row(seen, "hand") == ranks(game.hands[game.seat])
        assert row(seen, "claims") == Counter(game.claims)
        assert row(seen, "top") == Counter(last.claim if last else "")

        pile = game.pile[: -last.count] if answering else game.pile
        for name, cards in ("pile", pile), ("aside", game.aside):
            assert row(seen, name) <= ranks(cards)
            assert (row(seen, name) + row(seen, f"{name}_claimed")).total() == len(cards)
        if seen["disproved"]:
            assert ranks(game.pile[-last.count :]) != {last.claim: last.count}
        assert seen["last_cards"] == (answering and not game.hands[last.seat] and not game.stock)


@every_table
def test_the_mask_allows_what_the_rules_do_and_actions_mean_what_they_say(rules, players):
    for number, (game, observer) in enumerate(decisions(rules, players)):
        if number % 5:
            continue
        hand = game.hands[game.seat]
        for action, (kind, claim, count) in enumerate(ACTIONS):
            if observer.action_mask[action]:
                move = observer.move(action)
                assert game.is_legal(move)
                assert (move.claim or "", len(move.cards)) == (claim, count)
                assert move.is_lie == (kind == "lie")
            elif not count:
                assert kind not in game.actions
            elif claim in game.claims and count <= game.max_cards:
                assert (ranks(hand)[claim] < count) == (kind == "truth")


def test_observations_stay_as_trained_weights_expect():
    total = 0
    for rules, players in zip(RULES, (3, 4, 5, 4), strict=True):
        for _, observer in decisions(rules, players):
            total = zlib.crc32(observer.observation + observer.action_mask, total)
    assert total == 1489064424


def asked(hand, claims, *events):
    observer = Observer({"seat": 0, "players": 3})
    request = {"type": "play", "id": 7, "hand": sort_cards(hand.split()), "last_play": None}
    offer = {"actions": ["play"], "claims": list(claims), "max_cards": 9, "pile_size": 0}
    observer.read(request | offer | {"events": [{"type": "game_start"}, *events]})
    return observer


def test_a_lie_uses_up_the_smallest_groups_and_keeps_twos():
    observer = asked("2C 5C 5D 9H KC KD KH AS", "9K")
    reply = observer.reply(ACTIONS.index(("lie", "K", 4)))
    assert reply == {"id": 7, "action": "play", "claim": "K", "cards": ["AS", "9H", "5C", "5D"]}
    with pytest.raises(IllegalMoveError, match="forbids"):
        asked("9H KC KD", "9K").move(ACTIONS.index(("lie", "9", 1)))


def test_it_follows_cards_and_habits_through_a_challenge():
    events = [
        {"type": "play", "seat": 0, "claim": "4", "count": 2, "cards": ["4C", "JD"]},
        {"type": "joke"},
        {"type": "play", "seat": 1, "claim": "6", "count": 3},
        {"type": "play", "seat": 2, "claim": "7", "count": 1},
        {"type": "challenge", "seat": 1, "target": 2, "cards": ["KS"], "truthful": False},
        {"type": "pick_up", "seat": 2, "count": 6},
        {"type": "play", "seat": 2, "claim": "6", "count": 1},
    ]
    seen = named(asked("3C", "6", *events))
    assert {name: value for name, value in seen.items() if value and name[5:7] in ("1.", "2.")} == {
        "rival1.hand_size": 2,
        "rival1.right_challenges": 8,
        "rival1.large_plays": 8,
        "rival2.took.4": 1,
        "rival2.took.J": 1,
        "rival2.took.K": 1,
        "rival2.took_claimed.6": 2,
        "rival2.hand_size": 9,
        "rival2.lies": 8,
    }


@every_table
def test_training_is_handed_the_request_that_a_bot_parses(rules, players):
    game, random = deal(players, RULES[rules], seed=0), Random(0)
    for _ in range(150):
        handed = asdict(next_request(game.copy(), 1, 2))
        handed |= {name: list(handed[name]) for name in ("actions", "claims") if name in handed}
        told = vars(parsed(json.loads(request_line(game, 1, 2))))
        assert told == handed | {"type": "challenge" if game.phase == "answer" else "play"}
        game.apply(random.choice([*zip(game.legal_moves(), range(9), strict=False)])[0])
        if not game.actions:
            break


@every_table
def test_other_hidden_cards_give_a_seat_the_same_observations(rules, players, monkeypatch):
    """The game is played again with all that seat 0 has not seen drawn anew."""
    played = []
    for game, observer in decisions(rules, players):
        if game.seat == 0:
            played.append(observer.observation + observer.action_mask)
            if len(played) == 25:
                break
    other = Knowledge.from_view(game.view(0)).sample(Random(0))
    assert other.hands != game.hands

    # Undo the moves, to find the deal.
    hands, stock = [set(hand) for hand in other.hands], list(other.stock)
    for event in reversed(other.history):
        kind = type(event).__name__
        if kind in ("Play", "Draw", "PickUp"):
            hands[event.seat] ^= set(event.cards)
            stock[:0] = event.cards if kind == "Draw" else ()

    def deal_the_other(spec, number, usual=all_seats.deal):
        game, deck = usual(spec, number)
        game.hands[1:], game.stock = map(sort_cards, hands[1:]), stock
        return game, deck

    monkeypatch.setattr(all_seats, "deal", deal_the_other)
    table, again = env(players, RULES[rules]), []
    table.reset(seed=0)
    for move in (*other.moves, Move(0, "")):
        if move.seat == 0 and table._game.actions:
            again.append(b"".join(table.observe("player_0").values()))
        if move.action:
            table._game.apply(move)
            table._go_on()
    assert again == played
