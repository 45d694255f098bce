"""All that shark knows, kept up to date from `events`."""

import random

from cards import ASIDE, PILE, RANKS, STOCK, Cards
from habits import Habits, Rate


class Table:
    def __init__(self, hello):
        self.me, self.players, self.rules = hello["seat"], hello["players"], hello["rules"]
        # These two are learned over the match. `fit` is how often a rank is legal on our turn.
        self.habits = [Habits() for _ in range(self.players)]
        self.fit = {rank: Rate(1.0 if rank == "2" else 0.5, 10) for rank in RANKS}

        self.random = random.Random(0)
        self.cards = None
        self.standing = None  # the claim to follow
        self.run = 0  # how many cards in a row were claimed as that rank
        self.idle = 0  # plays since the game last came any nearer to its end
        self.play = None  # a play still in question: `cards` has it in its player's hand

    def update(self, request):
        for event in request["events"]:
            self._observe(event)
        if request["type"] == "play":
            self._let_stand()
            if not request["stock_size"]:
                for rank in RANKS:
                    self.fit[rank].record(rank in request["claims"])
        self.cards.balance()

    def seats_after(self, seat):
        """The others still in the game, clockwise."""
        seats = [(seat + step) % self.players for step in range(1, self.players)]
        return [other for other in seats if self.cards.sizes[other]]

    def claims_after(self, standing):
        """The ranks that may follow a claim."""
        if standing is None:
            return RANKS
        if standing == "2":
            return "2"
        if standing in "TA":
            return RANKS.replace(standing, "").replace("A", "")
        top = "A" if standing in "JQK" else "K" if standing >= self.rules["court_from"] else "T"
        return RANKS[RANKS.index(standing) : RANKS.index(top) + 1] + "2"

    def plays_again(self, claim, count):
        """Whether a house rule gives another turn for this claim, if it stands."""
        if claim in "TA":
            return self.rules["clearing"] == "whole_pile" and self.standing is not None
        return self.rules["four_of_a_kind"] and claim != "2" and self._run_after(claim, count) >= 4

    def is_last_cards(self, seat, count):
        return count == self.cards.sizes[seat] and not self.cards.sizes[STOCK]

    def holdings(self, seats, rank):
        return {seat: self.cards.holding(seat, rank) for seat in seats}

    def challengers(self, player, count, holdings):
        """For each seat asked in turn, the chance that it is the one to challenge this play."""
        last_cards = self.is_last_cards(player, count)
        chances, still_asking = {}, 1.0
        for seat, holding in holdings.items():
            doubt = self.habits[seat].challenge_chance(count, holding, last_cards)
            chances[seat] = still_asking * doubt
            still_asking *= 1 - doubt
        return chances

    def lie_chance(self):
        """The chance that the play in question is a lie."""
        seat, claim, count = self.play["seat"], self.play["claim"], self.play["count"]
        claims = self.claims_after(self.standing)
        able = sum(self.cards.holding(seat, claim)[count:])
        forced = self.cards.lacking(seat, claims) / len(claims)
        return self.habits[seat].lie_chance(count, able, forced)

    def _run_after(self, claim, count):
        return count + (self.run if claim == self.standing else 0)

    def _observe(self, event):
        kind, cards = event["type"], self.cards
        if kind == "game_start":
            self.random.seed(event["seed"])
            self.cards = Cards(self.players, self.me, event["hand"])
            self.standing = self.play = None
        elif kind == "play":
            self._let_stand()
            self.play = event
            self.idle += 1
        elif kind == "challenge":
            self._show(event)
        elif kind in ("draw", "pick_up"):
            self._let_stand()
            source = STOCK if kind == "draw" else PILE
            if "cards" in event:
                cards.move_seen(event["cards"], source, self.me)
            else:
                cards.move_unseen(event["count"], source, event["seat"])
        elif kind == "set_aside":
            if self.rules["clearing"] == "whole_pile" or self.play["claim"] not in "TA":
                self._let_stand()  # so that the play itself goes too
            cards.move_unseen(event["count"], PILE, ASIDE)
        if kind in ("pick_up", "set_aside"):
            self.standing = None
        if kind in ("game_start", "draw", "set_aside", "out"):
            self.idle = 0

    def _let_stand(self):
        """Nobody has challenged the play in question, if there is one."""
        play = self.play
        if play is None:
            return
        self._learn_answers(challenger=None)
        seat, claim, count = play["seat"], play["claim"], play["count"]
        if seat == self.me:
            self.cards.move_seen(play["cards"], seat, PILE)
        else:
            self.cards.move_claimed(seat, claim, count, truth=1 - self.lie_chance())
        self.run = self._run_after(claim, count)
        self.standing, self.play = claim, None

    def _show(self, challenge):
        seat, shown = challenge["target"], challenge["cards"]
        self._learn_answers(challenge["seat"])
        if seat != self.me:
            self.habits[seat].record_shown(len(shown), self.lie_chance(), not challenge["truthful"])
        self.cards.move_seen(shown, seat, PILE)
        self.play = None

    def _learn_answers(self, challenger):
        """An accept makes no event, but everyone who was asked before the challenger accepted."""
        player, claim, count = self.play["seat"], self.play["claim"], self.play["count"]
        last_cards = self.is_last_cards(player, count)
        if player != self.me and not last_cards:
            return  # of another's play we know too little to tell what its doubters held
        for seat in self.seats_after(player):
            holding = self.cards.holding(seat, claim)
            self.habits[seat].record_answer(count, holding, last_cards, seat == challenger)
            if seat == challenger:
                break
