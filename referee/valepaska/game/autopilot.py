"""How a forfeited seat's cards are played."""

from referee.valepaska.game.moves import Move
from referee.valepaska.game.state import Game


def autopilot(game: Game) -> Move:
    seat = game.seat
    for action in ("accept", "pass"):
        if action in game.actions:
            return Move(seat, action)
    hand = game.hands[seat]
    for claim in game.claims:
        for card in hand:
            if card[0] == claim:
                return Move(seat, "play", claim, (card,))
    return Move(seat, "play", game.claims[0], (hand[0],))
