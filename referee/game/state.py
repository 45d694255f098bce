"""One game, from the deal to the places.

Invariants between moves:
- hands, pile, stock and set-aside cards hold each of the 52 cards once, and hands are sorted;
- `seat` is the one that decides next, and `actions`, `claims` and `max_cards` say what it may do;
- `seen[s]` holds only what seat `s` may know.
"""

from collections.abc import Sequence

from msgspec import Struct

from referee.game.cards import DECK, Card, Rank, card_order, sort_cards
from referee.game.events import (
    Challenge,
    Draw,
    Event,
    Forfeit,
    GameEnd,
    Out,
    Pass,
    PickUp,
    Play,
    SetAside,
)
from referee.game.moves import IllegalMoveError, Move
from referee.game.rules import CLEARING_RANKS, HAND_SIZE, OPENING_RANKS, Rules, legal_claims

ANSWERS = ("accept", "challenge")


class LastPlay(Struct, gc=False):
    seat: int
    claim: Rank
    count: int


class Game:
    def __init__(self, rules: Rules, players: int, dealer: int, deck: Sequence[Card]) -> None:
        self.rules = rules
        self.players = players
        self.dealer = dealer

        dealt = HAND_SIZE * players
        self.hands = [
            sort_cards(deck[(seat - dealer - 1) % players : dealt : players])
            for seat in range(players)
        ]
        self.hand_sizes = [HAND_SIZE] * players
        self.stock = list(deck[dealt:])
        self.pile: list[Card] = []
        self.aside: list[Card] = []
        self.last_play: LastPlay | None = None

        self.moves: list[Move] = []
        self.history: list[Event] = []  # every event, with its hidden cards
        self.seen: list[list[Event]] = [[] for _ in range(players)]  # whoever tells a seat empties
        self.out: list[int] = []  # in finishing order
        self.forfeited: set[int] = set()
        self.places: list[int] = []  # empty until the game is over
        self.stalled = False

        self._after = [(seat + 1) % players for seat in range(players)]  # skips seats that are out
        self._opening = OPENING_RANKS  # the rounds still to come, this one first
        self._player = 0  # whose turn it is, while others are asked
        self._run = 0  # cards in the unbroken run of one claim on top of the pile
        self._idle_turns = 0

        self.seat = 0
        self.actions: tuple[str, ...] = ()
        self.claims: tuple[Rank, ...] = ()
        self.max_cards = 0
        self._begin_turn(self._after[dealer])

    def apply(self, move: Move) -> None:
        """Make the next decision, or raise IllegalMoveError."""
        action = move.action
        if action not in self.actions or move.seat != self.seat:
            raise self._not_offered(move)
        if action == "accept":
            self.seat = self._after[self.seat]
            if self.seat == self._player:
                self._claim_stands()
        elif action == "play":
            self._play(move)
        elif action == "challenge":
            self._challenge()
        elif action == "pass":
            self._pass()
        elif action == "draw":
            self._draw(self.seat, 1)
            self._end_turn(self._after[self.seat])
        else:
            self._pick_up(self.seat)
            self._end_turn(self._after[self.seat])
        self.moves.append(move)

    def forfeit(self, seat: int) -> None:
        """The seat will take the last place. Its cards must still be played."""
        self.forfeited.add(seat)
        if self.places:
            self.places[:] = self._ranking()
        else:
            self._announce(Forfeit(seat))

    # Opening

    def _pass(self) -> None:
        self._announce(Pass(self.seat))
        if self.seat == self.dealer:
            self._opening = self._opening[1:]
        self._begin_turn(self._after[self.seat])

    # A turn

    def _begin_turn(self, seat: int) -> None:
        rules = self.rules
        self.seat = self._player = seat
        held = self.hand_sizes[seat]
        self.max_cards = held if rules.max_cards is None else min(held, rules.max_cards)
        if self._opening:
            self.actions = ("play", "pass")
            self.claims = (self._opening[0],)
            return
        self.actions = ("play",)
        if rules.may_draw and self.stock:
            self.actions += ("draw",)
        if rules.may_pick_up and self.pile:
            self.actions += ("pick_up",)
        last = self.last_play
        self.claims = legal_claims(last.claim if last else None, rules.court_from)

    def _play(self, move: Move) -> None:
        seat, claim, cards = move.seat, move.claim, move.cards
        count = len(cards)
        if claim not in self.claims or not 0 < count <= self.max_cards:
            raise self._bad_play(move)
        kept = self.hands[seat].copy()
        try:
            for card in cards:
                kept.remove(card)
        except ValueError:
            raise self._bad_play(move) from None

        self._opening = ""
        self.hands[seat] = kept
        self.hand_sizes[seat] -= count
        self.pile += cards
        last = self.last_play
        self._run = self._run + count if last and last.claim == claim else count
        self.last_play = LastPlay(seat, claim, count)
        own = sort_cards(cards) if count > 1 else [cards[0]]
        self._confide(Play(seat, claim, count, own), Play(seat, claim, count))
        self.seat = self._after[seat]
        self.actions = ANSWERS

    def _challenge(self) -> None:
        play, player, challenger = self.last_play, self._player, self.seat
        assert play is not None
        shown = sort_cards(self.pile[-play.count :])
        truthful = shown[0][0] == shown[-1][0] == play.claim
        self._announce(Challenge(challenger, player, shown, truthful))
        taker = challenger if truthful else player
        self._pick_up(taker)
        self._refill_or_go_out(player)
        again = truthful and self.rules.honest_player_leads
        self._end_turn(self._again(player) if again else self._after[taker])

    def _claim_stands(self) -> None:
        play, player, rules = self.last_play, self._player, self.rules
        assert play is not None
        followed, again = player, False
        if play.claim in CLEARING_RANKS:
            beneath = len(self.pile) - play.count
            if rules.clearing == "keep_top":
                self._set_aside(beneath)
            elif beneath:
                self._set_aside(len(self.pile))
                again = True
            else:
                followed = self._after[player]
                self._pick_up(followed)
        elif rules.four_of_a_kind and self._run >= 4 and play.claim != "2":
            self._set_aside(len(self.pile))
            again = True
        self._refill_or_go_out(player)
        self._end_turn(self._again(player) if again else self._after[followed])

    def _refill_or_go_out(self, seat: int) -> None:
        held = self.hand_sizes[seat]
        if held < HAND_SIZE and self.stock:
            self._draw(seat, HAND_SIZE - held)
        elif not held:
            self.out.append(seat)
            self._after = [self._after[seat] if after == seat else after for after in self._after]
            self._idle_turns = -1
            self._announce(Out(seat))

    def _again(self, player: int) -> int:
        return self._after[player] if player in self.out else player

    def _end_turn(self, next_seat: int) -> None:
        self._idle_turns += 1  # progress has set it to -1
        self.stalled = self._idle_turns >= self.rules.stall_limit
        if self.stalled or len(self.out) == self.players - 1:
            self.actions = ()
            self.places = self._ranking()
            self._announce(GameEnd(self.places, self.stalled))
        else:
            self._begin_turn(next_seat)

    # The end

    def _ranking(self) -> list[int]:
        seats = range(self.players)
        finish = [self.out.index(seat) if seat in self.out else len(self.out) for seat in seats]
        fair = [finish[seat] for seat in seats if seat not in self.forfeited]
        return [
            self.players if seat in self.forfeited else 1 + sum(f < finish[seat] for f in fair)
            for seat in seats
        ]

    # Moving cards

    def _draw(self, seat: int, wanted: int) -> None:
        cards = self.stock[:wanted]
        del self.stock[:wanted]
        self._idle_turns = -1
        self._take(Draw, seat, cards)

    def _pick_up(self, seat: int) -> None:
        cards, self.pile, self.last_play = self.pile, [], None
        self._take(PickUp, seat, cards)

    def _take(self, event: type[Draw | PickUp], seat: int, cards: list[Card]) -> None:
        count = len(cards)
        if count > 1:
            cards.sort(key=card_order)
        hand = self.hands[seat] = self.hands[seat] + cards
        hand.sort(key=card_order)
        self.hand_sizes[seat] += count
        self._confide(event(seat, count, cards), event(seat, count))

    def _set_aside(self, count: int) -> None:
        if not count:
            return
        self.aside += self.pile[:count]
        del self.pile[:count]
        if not self.pile:
            self.last_play = None
        self._idle_turns = -1
        self._announce(SetAside(count))

    # Who learns what

    def _announce(self, event: Event) -> None:
        self.history.append(event)
        for seen in self.seen:
            seen.append(event)

    def _confide(self, private: Play | Draw | PickUp, public: Event) -> None:
        self.history.append(private)
        for seen in self.seen:
            seen.append(public)
        self.seen[private.seat][-1] = private

    # Why a move is illegal

    def _not_offered(self, move: Move) -> IllegalMoveError:
        if self.places:
            return IllegalMoveError("the game is over")
        if move.seat != self.seat:
            return IllegalMoveError(f"seat {self.seat} decides, not seat {move.seat}")
        return IllegalMoveError(
            f"the action {move.action[:20]!r} is not one of: {', '.join(self.actions)}"
        )

    def _bad_play(self, move: Move) -> IllegalMoveError:
        if move.claim not in self.claims:
            claim = (move.claim or "")[:20]
            return IllegalMoveError(f"the claim {claim!r} is not one of: {' '.join(self.claims)}")
        for card in move.cards:
            if card not in DECK:
                return IllegalMoveError(f"{card[:20]!r} is not a card")
            if card not in self.hands[move.seat]:
                return IllegalMoveError(f"the card {card} is not in the hand")
            if move.cards.count(card) > 1:
                return IllegalMoveError(f"the card {card} is played twice")
        return IllegalMoveError(f"a play holds 1 to {self.max_cards} cards, not {len(move.cards)}")
