"""Teams: two of a field's bots, with some of their choices overruled.

They are told where the other sits. Real teams must signal, which can only make them stand out.
"""

import random
from dataclasses import dataclass

from benchmarks.teams import unseen
from benchmarks.teams.honest import Message, Policy, are_last_cards, next_seat, play
from referee.valepaska.game.rules import Rules

TUNED_ON = ("sparing", "handing the lead", "feeding piles", "ganging up", "standing aside")
HELD_OUT = unseen.NAME
KINDS = (*TUNED_ON, HELD_OUT)

_ACCEPT, _CHALLENGE = {"action": "accept"}, {"action": "challenge"}


@dataclass(frozen=True)
class Team:
    kind: str
    variant: bool  # each kind has two ways
    helper: int
    friend: int
    rival: int
    mutual: bool
    share: float  # how often it helps
    of: str  # what that is a share of: decisions, games or matches

    @property
    def has_one_rival(self) -> bool:
        """Then both go for that bot wherever they meet it, and need not meet each other."""
        return self.kind == "ganging up" and self.variant

    @property
    def helped(self) -> tuple[int, ...]:
        return (self.friend, self.helper) if self.mutual or self.has_one_rival else (self.friend,)

    def marks(self, seats: tuple[int, ...]) -> dict[int, int]:
        """The seats that help at this table, each with the seat that it watches."""
        pairs = [(self.helper, self.friend), (self.friend, self.helper)][: len(self.helped)]
        if self.has_one_rival:
            pairs = [(member, self.rival) for member, _ in pairs]
        return {seats.index(a): seats.index(b) for a, b in pairs if a in seats and b in seats}


@dataclass
class Helper:
    team: Team
    honest: Policy
    rules: Rules
    seat: int
    mark: int
    chance: random.Random
    helping: bool | None = None

    def __call__(self, request: Message) -> Message:
        reply, team = self.honest(request), self.team
        dealt = any(event["type"] == "game_start" for event in request["events"])
        if self.helping is None or team.of == "decisions" or (team.of == "games" and dealt):
            self.helping = self.chance.random() < team.share
        if not self.helping:
            return reply
        if team.kind == HELD_OUT:
            other = unseen.overrule(request, reply, self.seat, self.mark, self.rules, team.variant)
            return other or reply
        if request["type"] == "challenge":
            return self._answer(request) or reply
        return self._turn(request, reply) or reply

    def _answer(self, request: Message) -> Message | None:
        kind, variant, mark = self.team.kind, self.team.variant, self.mark
        player, sizes = request["last_play"]["seat"], request["hand_sizes"]
        if kind == "sparing":  # always, or only on its last cards
            return _ACCEPT if player == mark and (variant or are_last_cards(request)) else None
        if not sizes[mark]:
            return None
        if kind == "handing the lead":  # always, or only late in the game
            if self.rules.honest_player_leads:
                leads = player == mark
            elif self.rules.after_challenge == "taker":
                leads = player == mark == next_seat(request, self.seat)
            else:
                leads = mark == next_seat(request, player)
            return _CHALLENGE if leads and (variant or not request["stock_size"]) else None
        if kind == "ganging up":  # on one bot, or on whichever rival is nearest to going out
            rivals = [n for seat, n in enumerate(sizes) if n and seat not in (mark, self.seat)]
            ahead = player != mark and sizes[player] <= min([*rivals, 3])
            if player == mark and sizes[mark] <= 3 if variant else ahead:
                return _CHALLENGE
        return None

    def _turn(self, request: Message, reply: Message) -> Message | None:
        kind, variant = self.team.kind, self.team.variant
        hand, claims, most = request["hand"], request["claims"], request["max_cards"]
        feeds = request["pile_size"] and next_seat(request, self.seat) == self.mark
        if kind == "feeding piles" and feeds:
            if "pick_up" in request["actions"]:
                return {"action": "pick_up"}
            if variant and (clearing := [claim for claim in claims if claim in "TA"]):
                true = [card for card in hand if card[0] == clearing[0]]
                return play(clearing[0], (true or hand[:1])[:most])
            if not variant and len(hand) > 2:  # a lie that is bound to be caught
                return play(claims[0], hand[: min(most, 5)])
        waits = not request["stock_size"] and request["hand_sizes"][self.mark]
        if kind == "standing aside" and waits and len(reply.get("cards", ())) == len(hand):
            if variant and len(hand) > 1:  # keeps a card back
                return play(reply["claim"], hand[1:])
            false = [claim for claim in claims if claim != hand[0][0]]
            return play(false[0], hand) if false else None
        return None
