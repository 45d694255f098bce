import pytest
from msgspec.structs import replace

from referee.valepaska.game.autopilot import autopilot
from referee.valepaska.game.cards import DECK
from referee.valepaska.game.events import Challenge, Draw, Forfeit, PickUp, Play
from referee.valepaska.game.moves import IllegalMoveError, Move
from referee.valepaska.game.rules import PRESETS, Rules, legal_claims
from referee.valepaska.game.state import Game

HANDS = ("3C 3D 5C TC AC", "3H 3S 8C TD 2C", "4C 9C JC KC AD")


def game_of(rules=PRESETS["standard"], stock=True, **changes):
    """Seat 0 holds the first of HANDS, and is asked first."""
    dealt = [card for cards in zip(*map(str.split, HANDS), strict=True) for card in cards]
    rest = [card for card in DECK if card not in dealt]
    return Game(replace(rules, **changes), 3, 2, dealt + rest * stock)


def play(game, claim, cards, *answers):
    game.apply(Move(game.seat, "play", claim, tuple(cards.split())))
    for answer in answers or ["accept"] * (2 - len(game.out)):
        game.apply(Move(game.seat, answer))


@pytest.mark.parametrize(
    ("standing", "allowed"),
    {
        None: "3456789TJQKA2",
        "3": "3456789T2",
        "7": "789T2",
        "8": "89TJQK2",
        "9": "9TJQK2",
        "T": "3456789JQK2",
        "J": "JQKA2",
        "K": "KA2",
        "A": "3456789TJQK2",
        "2": "2",
    }.items(),
)
def test_legal_claims(standing, allowed):
    assert "".join(legal_claims(standing, "8")) == allowed


def test_court_from_moves_the_line():
    assert "".join(legal_claims("7", "7")) == "789TJQK2"


def test_the_opening_climbs_to_nine_and_then_ends():
    game = game_of(may_draw=True)
    for rank in "3456789":
        for seat in range(3):
            assert (game.seat, game.actions, game.claims) == (seat, ("play", "pass"), (rank,))
            game.apply(Move(seat, "pass"))
    assert (game.seat, game.actions, len(game.claims)) == (0, ("play", "draw"), 13)


def test_a_caught_liar_takes_the_pile_and_the_next_seat_plays():
    game = game_of()
    play(game, "3", "5C 3C", "accept", "challenge")
    assert game.history == [
        Play(0, "3", 2, ["3C", "5C"]),
        Challenge(2, 0, ["3C", "5C"], False),
        PickUp(0, 2, ["3C", "5C"]),
    ]
    assert (game.seat, game.last_play) == (1, None)


@pytest.mark.parametrize(
    ("after", "leads", "next_seat"),
    [("taker", False, 2), ("taker", True, 0), ("player", False, 1), ("player", True, 0)],
)
def test_a_wrong_challenger_takes_the_pile(after, leads, next_seat):
    game = game_of(after_challenge=after, honest_player_leads=leads)
    play(game, "3", "3C", "challenge")
    assert game.seen[2][-2:] == [PickUp(1, 1), Draw(0, 1)]
    assert game.seat == next_seat


def test_tens_keep_the_top_or_clear_the_whole_pile():
    for clearing, pile, seat in (("keep_top", ["TD"], 2), ("whole_pile", [], 1)):
        game = game_of(clearing=clearing)
        play(game, "3", "3C")
        play(game, "T", "TD")
        assert (game.pile, len(game.aside), game.seat) == (pile, 2 - len(pile), seat)


def test_tens_on_an_empty_pile_go_to_the_next_seat():
    game = game_of(PRESETS["finnish"])
    play(game, "3", "3C", "challenge")
    play(game, "T", "TC")
    assert "TC" in game.hands[1]
    assert (game.pile, game.seat) == ([], 2)


def test_four_claimed_cards_of_one_rank_clear_the_pile():
    game = game_of(four_of_a_kind=True)
    play(game, "3", "3C 3D")
    play(game, "3", "3H 8C")
    assert (game.pile, len(game.aside), game.seat) == ([], 4, 1)


def test_places_follow_the_order_of_going_out():
    game = game_of(stock=False)
    play(game, "3", HANDS[0])
    play(game, "3", "3H")
    play(game, "3", HANDS[2])
    assert (game.places, game.stalled) == ([1, 3, 2], False)


def test_those_left_in_a_stalled_game_share_the_places():
    game = game_of(stock=False, stall_limit=2)
    play(game, "3", HANDS[0])
    play(game, "3", "3H")
    assert not game.places
    play(game, "4", "4C")
    assert (game.places, game.stalled) == ([1, 2, 2], True)


def test_a_forfeited_seat_is_last_even_if_it_went_out_first():
    game = game_of(stock=False)
    game.forfeit(0)
    play(game, "3", HANDS[0])
    play(game, "3", HANDS[1])
    assert game.places == [3, 1, 2]
    assert game.seen[1][0] == Forfeit(0)


def test_the_autopilot_passes_accepts_and_plays_one_card():
    game = game_of()
    assert autopilot(game) == Move(0, "pass")
    game.apply(Move(0, "play", "3", ("3C",)))
    assert autopilot(game) == Move(1, "accept")
    game.apply(autopilot(game))
    game.apply(autopilot(game))
    assert autopilot(game) == Move(1, "play", "3", ("3H",))
    play(game, "2", "2C")
    assert autopilot(game) == Move(2, "play", "2", ("4C",))


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        (Move(1, "pass"), "seat 0 decides"),
        (Move(0, "pick_up"), "action 'pick_up'"),
        (Move(0, "play", "4", ("3C",)), "claim '4'"),
        (Move(0, "play", "3", ()), "1 to 2 cards, not 0"),
        (Move(0, "play", "3", ("3C", "3D", "5C")), "1 to 2 cards, not 3"),
        (Move(0, "play", "3", ("3C", "3C")), "played twice"),
        (Move(0, "play", "3", ("3C", "3H")), "not in the hand"),
        (Move(0, "play", "3", ("10C",)), "not a card"),
    ],
)
def test_an_illegal_move_changes_nothing(move, reason):
    game = game_of(Rules(max_cards=2, may_pick_up=True))
    before = repr(vars(game))
    with pytest.raises(IllegalMoveError, match=reason):
        game.apply(move)
    assert repr(vars(game)) == before


@pytest.mark.parametrize(("preset", "players"), [("standard", {0}), ("contest", {0, 1, 2})])
def test_only_under_standard_can_a_challenger_keep_the_turn_with_its_friend(preset, players):
    game = game_of(PRESETS[preset])
    for _ in range(3):  # seat 2 challenges each true play of seat 0, which sits after it
        card = next(c for claim in game.claims for c in game.hands[game.seat] if c[0] == claim)
        play(game, card[0], card, *(("accept", "challenge") if game.seat == 0 else ()))
    assert {move.seat for move in game.moves if move.action == "play"} == players


@pytest.mark.parametrize(("two_left", "next_seat"), [("taker", 1), ("player", 2), (None, 2)])
def test_of_the_last_two_the_one_who_did_not_take_the_pile_plays(two_left, next_seat):
    game = game_of(PRESETS["contest"], stock=False, after_challenge_two_left=two_left)
    play(game, "3", HANDS[0])
    play(game, "3", "3H", "challenge")
    assert (game.out, game.seat) == ([0], next_seat)


def test_the_last_two_are_counted_once_the_challenge_is_settled():
    game = game_of(PRESETS["contest"], stock=False)
    play(game, "3", "5C TC AC")
    play(game, "3", "3H", "challenge")
    assert game.seat == 2  # the taker, since three are left
    play(game, "3", "4C")
    play(game, "3", "3C 3D", "challenge")
    assert (game.out, game.seat) == ([0], 2)
