"""Copies, legal moves and views, in random games under random house rules."""

import pickle
from copy import deepcopy
from itertools import combinations, islice, product
from random import Random

import pytest
from msgspec.structs import astuple

from referee.match.protocol.messages import request_line
from referee.valepaska.game.cards import DECK, RANKS, sort_cards
from referee.valepaska.game.moves import IllegalMoveError, Move, is_lie
from referee.valepaska.game.rules import Rules
from referee.valepaska.game.state import Game
from tests.valepaska.game.test_properties import SWITCHES

SEEDS = range(8)
PHASES = {"pass": "opening", "accept": "answer", "play": "turn"}


def random_step(game, chance):
    moves = list(islice(game.legal_moves(), 200))
    if game.phase == "answer":
        return moves[chance.random() < 0.15]
    return moves[0] if chance.random() < 0.2 else chance.choice(moves)


def positions(seed, share):
    """One game, paused at its start, at its end, and at about `share` of the moves between."""
    chance = Random(seed)
    rules = Rules(chance.choice("3456789"), *chance.choice(SWITCHES), stall_limit=15)
    players = 3 + seed % 3
    game = Game(rules, players, chance.randrange(players), chance.sample(DECK, 52))
    while game.actions:
        if not game.moves or chance.random() < share:
            yield game
        if len(game.moves) == 40:
            game.forfeit(0)
        game.apply(random_step(game, chance))
    yield game


def play_out(game):
    """Every line that is sent from here on, and the ending after a last-moment forfeit."""
    chance, lines = Random(0), []
    while game.actions:
        lines.append(request_line(game, 1, 100))
        game.apply(random_step(game, chance))
    game.forfeit(1)
    assert game.history[-1].places == game.places and game.places[1] == game.players
    return lines, game.history


def empty_lists(value):
    if isinstance(value, list | set):
        for item in value:
            empty_lists(item)
        value.clear()


def accepts(game, move):
    try:
        game.copy().apply(move)
    except IllegalMoveError:
        return False
    return True


@pytest.mark.parametrize("seed", SEEDS)
def test_copies_go_on_alike_and_leave_the_game_alone(seed):
    for game in positions(seed, 0.004):
        before = deepcopy(vars(game))
        ending = play_out(game.copy())
        assert play_out(deepcopy(game)) == ending
        assert play_out(pickle.loads(pickle.dumps(game))) == ending
        for name, value in vars(game.copy()).items():
            if not name.startswith("_"):
                empty_lists(value)
        assert vars(game) == before


def test_a_pickled_game_still_asks_for_a_challenge():
    game = next(game for game in positions(0, 1) if game.phase == "answer")
    assert request_line(pickle.loads(pickle.dumps(game)), 1, 1).startswith(b'{"type":"challenge"')


@pytest.mark.parametrize("seed", SEEDS)
def test_the_legal_moves_are_those_that_apply_accepts(seed):
    for game in positions(seed, 0.03):
        seat, hand = game.seat, game.hands[game.seat]
        if len(hand) > 6:
            continue
        cards = sort_cards([*hand, next(card for card in DECK if card not in hand)])
        sets = [some for size in range(len(cards) + 1) for some in combinations(cards, size)]
        sets += [(cards[0], cards[0]), (cards[-1], cards[-1])]
        tried = [Move(seat, "play", *play) for play in product((None, *RANKS), sets)]
        actions = ("accept", "challenge", "pass", "draw", "pick_up", "fold")
        extras = ((), ("3",), (None, sets[1]))
        tried += [Move(seat, action, *extra) for action, extra in product(actions, extras)]
        legal = list(game.legal_moves())
        tried += [Move(seat - 1, *astuple(move)[1:]) for move in legal[:3]]

        before = deepcopy(vars(game))
        assert len(set(legal)) == len(legal)
        assert set(legal) == {move for move in tried if accepts(game, move)}
        assert all(game.is_legal(move) == (move in legal) for move in tried[::-7] + legal[:9])
        assert all(game.is_legal(Move(*astuple(move)[:3], move.cards[::-1])) for move in legal[-3:])
        assert vars(game) == before


def test_legal_moves_come_one_at_a_time_and_from_the_position_of_the_call():
    game = Game(Rules(), 3, 2, DECK)
    game.hands[0], game.max_cards = list(DECK), 52
    moves = game.legal_moves()
    game.apply(Move(0, "play", "3", DECK[:2]))
    assert list(islice(moves, 2)) == [Move(0, "pass"), Move(0, "play", "3", ("2C",))]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_view_is_what_the_seat_is_told_and_changes_nothing(seed):
    for game in positions(seed, 0.02):
        phase = next((PHASES[action] for action in PHASES if action in game.actions), "over")
        before = deepcopy(vars(game))
        for seat in range(game.players):
            view = game.view(seat)
            assert (view.phase, view.events, view.hand) == (
                phase,
                game.seen[seat],
                game.hands[seat],
            )
            assert view.actions == (game.actions if seat == view.deciding else ())
            assert bool(view.claims) == bool(view.max_cards) == ("play" in view.actions)
            assert sum(view.hand_sizes) + view.pile_size + view.stock_size + view.aside_size == 52
            for part in (*view.events, view):
                empty_lists(list(astuple(part)))
        assert vars(game) == before


def test_hidden_cards_make_no_difference_to_a_view():
    swapped = list(DECK)
    swapped[3], swapped[40] = swapped[40], swapped[3]
    games = [Game(Rules(), 3, 2, deck) for deck in (DECK, swapped)]
    for game, card in zip(games, (DECK[3], DECK[40]), strict=True):
        game.apply(Move(0, "play", "3", (card,)))
    assert [games[0].view(seat) == games[1].view(seat) for seat in range(3)] == [False, True, True]
    with pytest.raises(ValueError, match="the seats are 0 to 2"):
        games[0].view(-1)


def test_one_false_card_makes_a_lie():
    assert not is_lie("7", ["7C", "7D"]) and not Move(0, "accept").is_lie
    assert is_lie("7", ["7C", "8D", "7S"])
