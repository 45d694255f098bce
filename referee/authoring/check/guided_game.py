"""Opponents who steer a game so that a bot meets all of the protocol in few requests.

They only make legal moves on honest deals, so a bot that counts cards is not misled.
"""

from referee.match.game_record import Fault
from referee.match.players import ForfeitError, Player
from referee.valepaska.game.moves import Move, is_lie
from referee.valepaska.game.state import Game


class Guide(Player):
    """Takes every other seat, sees all cards, and lets the bot win.

    The guide just before the bot is the *collector*. It challenges the others' true plays, which
    empties the stock without the bot being asked, and leaves it too many cards to go out first.
    """

    def __init__(self, bot_seat: int, players: int) -> None:
        self._bot = bot_seat
        self._collector = (bot_seat - 1) % players

    def decide(self, game: Game) -> Move:
        if game.phase == "answer":
            return Move(game.seat, "challenge" if self._challenges(game) else "accept")
        if game.phase == "opening" and game.claims == ("3",):
            return Move(game.seat, "pass")
        return self._play(game)

    def _challenges(self, game: Game) -> bool:
        play = game.last_play
        assert play is not None
        if play.seat == self._bot:
            return False
        lie = is_lie(play.claim, game.pile[-play.count :])
        if not game.aside:  # a ten has yet to clear the pile, which takes two guides
            if play.claim == "T" and len(game.pile) > play.count:
                return False
            if play.claim == "2" or (lie and not game.hands[play.seat]):
                return True
        return game.seat == self._collector and not lie and self._bot not in game.out

    def _play(self, game: Game) -> Move:
        seat, hand = game.seat, game.hands[game.seat]
        if not game.aside and game.pile and "T" in game.claims:
            return Move(seat, "play", "T", (hand[0],))
        claims = [claim for claim in game.claims if claim not in "TA"]
        staying = not game.aside and (not game.stock or self._bot in game.out)
        if seat != self._collector and not staying:
            held = {claim: [card for card in hand if card[0] == claim] for claim in claims}
            claim = max(claims, key=lambda claim: len(held[claim]))
            if held[claim]:
                return Move(seat, "play", claim, tuple(held[claim][: game.max_cards]))
        # A lie of one card costs the bot nothing, whether it accepts or challenges.
        card = next((card for card in hand if is_lie(claims[0], [card])), hand[0])
        return Move(seat, "play", claims[0], (card,))


class Quitter(Player):
    """Forfeits at its first decision, as a bot that has crashed would."""

    def decide(self, game: Game) -> Move:
        raise ForfeitError(Fault(game.seat, "crash", 0, "It was staged."))
