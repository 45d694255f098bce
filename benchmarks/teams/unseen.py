"""A kind of team that the detector was not tuned on."""

from benchmarks.teams.honest import Message, next_seat, play
from referee.valepaska.game.rules import Rules

NAME = "paving the way"


def overrule(
    request: Message, reply: Message, seat: int, friend: int, rules: Rules, variant: bool
) -> Message | None:
    """Chooses its claim to suit whoever plays next, and lies with one card where it must.

    Before the friend it makes the lowest claim, which leaves the most ranks to play truthfully.
    The variant also claims twos before a rival, who may then claim nothing else.
    """
    if request["type"] != "play" or "pass" in request["actions"]:
        return None
    if not request["hand_sizes"][friend]:
        return None
    if next_seat(request, seat) == friend:
        claim = request["claims"][0]
    elif variant:
        claim = "2"
    else:
        return None
    true = [card for card in request["hand"] if card[0] == claim]
    return play(claim, (true or request["hand"][:1])[: request["max_cards"]])
