from collections import Counter

from referee.match.deals import deal, dealer, shuffled_deck
from referee.valepaska.game.cards import DECK
from tests.support.table import spec


def test_deals_never_change():
    """Stored results are verified against these."""
    game, deck = deal(spec(), 1)
    assert (game.dealer, deck[:6], game.seen[2][0].seed) == (
        1,
        ["QS", "6S", "AC", "5D", "4S", "KH"],
        1988961029,
    )


def test_the_deal_passes_clockwise_from_a_dealer_drawn_by_lot():
    first = dealer(b"key", 0, 4)
    assert [dealer(b"key", number, 4) for number in range(8)] == [(first + n) % 4 for n in range(8)]
    assert {dealer(bytes([key]), 0, 5) for key in range(40)} == set(range(5))


def test_every_card_is_as_likely_on_top():
    tops = Counter(shuffled_deck(b"key", number)[0] for number in range(5200))
    chi_squared = sum((tops[card] - 100) ** 2 / 100 for card in DECK)
    assert chi_squared < 88  # the 99.9th percentile for 51 degrees of freedom


def test_each_seat_and_game_has_its_own_seed():
    seeds = [seen[0].seed for number in range(20) for seen in deal(spec(), number)[0].seen]
    assert len(set(seeds)) == 60 and max(seeds) < 2**31
