"""One game, from the deal to the places.

Invariants between moves:
- hands, pile, stock and set-aside cards hold each of the 52 cards once, and hands are sorted;
- `seat` is the one that decides next, `phase` and `actions` say what it is asked, and `claims` and
  `max_cards` what it may play, which is nothing unless `play` is among the actions;
- `seen[s]` holds only what seat `s` may know;
- events and moves never change, so the copies of a game share them.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy

from referee.valepaska.game.cards import DECK, Card, Rank, card_order, sort_cards
from referee.valepaska.game.events import (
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
from referee.valepaska.game.moves import IllegalMoveError, Move, every_move, is_lie
from referee.valepaska.game.rules import (
    CLEARING_RANKS,
    HAND_SIZE,
    OPENING_RANKS,
    Rules,
    claim_table,
)
from referee.valepaska.game.view import LastPlay, Phase, View, as_seen_by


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
        self._claims_on = claim_table(rules.court_from)
        self._opening = OPENING_RANKS  # the rounds still to come, this one first
        self._player = 0  # whose turn it is, while others are asked
        self._run = 0  # cards in the unbroken run of one claim on top of the pile
        self._idle_turns = 0

        self.phase: Phase = "opening"
        self.seat = 0
        self.actions: tuple[str, ...] = ()
        self.claims: tuple[Rank, ...] = ()
        self.max_cards = 0
        self._begin_turn(self._after[dealer])

    def apply(self, move: Move) -> None:
        """Make the next decision, or raise IllegalMoveError."""
        seat, action = self.seat, move.action
        if action not in self.actions or move.seat != seat:
            raise self._not_offered(move)
        if action == "play":
            self._play(move)
        elif move.claim is not None or move.cards:
            raise IllegalMoveError("only a play has a claim and cards")
        elif action == "accept":
            self.seat = seat = self._after[seat]
            if seat == self._player:
                self._claim_stands()
        elif action == "challenge":
            self._challenge()
        elif action == "pass":
            self._pass()
        elif action == "draw":
            self._draw(seat, 1)
            self._end_turn(self._after[seat])
        else:
            self._pick_up(seat)
            self._end_turn(self._after[seat])
        self.moves.append(move)

    def forfeit(self, seat: int) -> None:
        """The seat will take the last place. Its cards must still be played."""
        self.forfeited.add(seat)
        if self.phase != "over":
            self._announce(Forfeit(seat))
            return
        self.places = self._ranking()
        for events in filter(None, (self.history, *self.seen)):
            events[-1] = GameEnd(self.places.copy(), self.stalled)

    # Looking ahead. None of these changes the game.

    def copy(self) -> Game:
        """A game that goes on from here on its own."""
        twin = copy(self)
        twin.hands = [hand.copy() for hand in self.hands]
        twin.seen = [seen.copy() for seen in self.seen]
        twin.hand_sizes, twin.stock = self.hand_sizes.copy(), self.stock.copy()
        twin.pile, twin.aside = self.pile.copy(), self.aside.copy()
        twin.moves, twin.history = self.moves.copy(), self.history.copy()
        twin.out, twin.places = self.out.copy(), self.places.copy()
        twin.forfeited = self.forfeited.copy()
        return twin

    def legal_moves(self) -> Iterator[Move]:
        """Each move that `apply` accepts at the time of this call, once, with its cards sorted.

        They come one at a time, since 20 cards make a million plays for each claim.
        """
        hand = tuple(self.hands[self.seat])
        return every_move(self.seat, self.actions, hand, self.claims, self.max_cards)

    def is_legal(self, move: Move) -> bool:
        try:
            self.copy().apply(move)
        except IllegalMoveError:
            return False
        return True

    def view(self, seat: int) -> View:
        """All that `seat` may know, whether or not it has been told."""
        if seat not in range(self.players):
            raise ValueError(f"the seats are 0 to {self.players - 1}, not {seat}")
        decides = seat == self.seat
        return View(
            rules=self.rules,
            seat=seat,
            dealer=self.dealer,
            phase=self.phase,
            deciding=None if self.phase == "over" else self.seat,
            events=[as_seen_by(seat, event) for event in self.history],
            hand=self.hands[seat].copy(),
            hand_sizes=self.hand_sizes.copy(),
            pile_size=len(self.pile),
            stock_size=len(self.stock),
            aside_size=len(self.aside),
            last_play=self.last_play,
            out=self.out.copy(),
            places=self.places.copy(),
            actions=self.actions if decides else (),
            claims=self.claims if decides else (),
            max_cards=self.max_cards if decides else 0,
        )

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
        self.phase = "turn"
        self.actions = ("play",)
        if rules.may_draw and self.stock:
            self.actions += ("draw",)
        if rules.may_pick_up and self.pile:
            self.actions += ("pick_up",)
        last = self.last_play
        self.claims = self._claims_on[last.claim if last else None]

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
        self.hand_sizes[seat] = len(kept)
        self.pile += cards
        last = self.last_play
        self._run = self._run + count if last and last.claim == claim else count
        self.last_play = LastPlay(seat, claim, count)
        own = sorted(cards, key=card_order) if count > 1 else [cards[0]]
        self._confide(seat, Play(seat, claim, count, own), Play(seat, claim, count))
        self.seat = self._after[seat]
        self.phase = "answer"
        self.actions = ("accept", "challenge")
        self.claims, self.max_cards = (), 0

    def _challenge(self) -> None:
        play, player, challenger = self.last_play, self._player, self.seat
        assert play is not None
        shown = self.pile[-play.count :]
        shown.sort(key=card_order)
        truthful = not is_lie(play.claim, shown)
        self._announce(Challenge(challenger, player, shown, truthful))
        taker = challenger if truthful else player
        self._pick_up(taker)
        self._refill_or_go_out(player)
        again = truthful and self.rules.honest_player_leads
        ruling = self.rules.after_challenge
        if self.players - len(self.out) == 2:
            ruling = self.rules.after_challenge_two_left or ruling
        followed = taker if ruling == "taker" else player
        self._end_turn(self._again(player) if again else self._after[followed])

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
            self._go_out(seat)

    def _go_out(self, seat: int) -> None:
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
            self.phase = "over"
            self.actions, self.claims, self.max_cards = (), (), 0
            self.places = self._ranking()
            self._announce(GameEnd(self.places.copy(), self.stalled))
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
        self.hand_sizes[seat] = len(hand)
        self._confide(seat, event(seat, count, cards), event(seat, count))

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

    def _confide(self, seat: int, private: Event, public: Event) -> None:
        self.history.append(private)
        for seen in self.seen:
            seen.append(public)
        self.seen[seat][-1] = private

    # Why a move is illegal

    def _not_offered(self, move: Move) -> IllegalMoveError:
        if self.phase == "over":
            return IllegalMoveError("the game is over")
        if move.seat != self.seat:
            return IllegalMoveError(f"seat {self.seat} decides, not seat {move.seat}")
        return IllegalMoveError(
            f"the action {move.action[:20]!r} is not one of: {', '.join(self.actions)}"
        )

    def _bad_play(self, move: Move) -> IllegalMoveError:
        if move.claim not in self.claims:
            claim = (move.claim or "")[:20]
            return IllegalMoveError(
                f"the claim {claim!r} is not one of: {' '.join(self.claims)}", "claim", claim
            )
        for card in move.cards:
            if card not in DECK:
                return IllegalMoveError(f"{card[:20]!r} is not a card", "no_card", card)
            if card not in self.hands[move.seat]:
                return IllegalMoveError(f"the card {card} is not in the hand", "not_in_hand", card)
            if move.cards.count(card) > 1:
                return IllegalMoveError(f"the card {card} is played twice", "twice", card)
        return IllegalMoveError(
            f"a play holds 1 to {self.max_cards} cards, not {len(move.cards)}", "count"
        )
