import zlib
from collections import Counter, defaultdict
from fractions import Fraction

import numpy as np
import pytest
from msgspec.structs import replace

from referee.match import choices
from referee.match.game_record import Fault
from referee.match.players import ForfeitError, SparringPartner
from referee.match.recorded import dealt, step_through
from referee.match.spec import MatchSpec
from referee.match.table import play_game
from referee.sandbox.limits import Limits
from referee.valepaska.game.events import Play
from referee.valepaska.game.moves import Move
from referee.valepaska.game.rules import PRESETS


class Quitter(SparringPartner):
    def decide(self, game):
        if len(game.moves) > 150:
            raise ForfeitError(Fault(game.seat, "crash", 0, ""))
        return super().decide(game)


def seat_after(game, seat):
    later = [(seat + step) % game.players for step in range(1, game.players)]
    return next(other for other in later if other not in game.out)


def answer_cell(game, play, shown):
    size, left = len(play.cards), len(game.hands[play.seat])
    if not left and not game.stock:
        return choices.LAST_CARDS, (play.is_lie,)
    if sum(card[0] == play.claim for card in game.hands[game.seat]) + size > 4:
        return choices.PROVEN, ()
    record = min(4, int(Fraction(sum(shown), len(shown) + 4) * 6))
    where = not game.stock, left <= 3, len(game.pile) > size, min(size, 3) - 1
    return choices.ORDINARY, (play.is_lie, *where, record)


def turn_cells(game, move):
    hand, standing = game.hands[move.seat], game.last_play and game.last_play.claim
    stage = 0 if game.stock else 1 + (len(game.hands[seat_after(game, move.seat)]) <= 2)
    able = any(card[0] in game.claims for card in hand)
    if standing != "2":
        kind = next(
            n for n, ranks in enumerate(["-", "TA", "3456789", "JQK"]) if (standing or "-") in ranks
        )
        named = {game.claims[0]: choices.LOWEST, "2": choices.TWOS, None: choices.PICKED_UP}
        named |= dict.fromkeys("TA", choices.CLEARS)
        holding = 1 + (len(hand) > 5) if able and move.cards else 0
        yield choices.CLAIMS, (stage, kind, holding, named.get(move.claim, choices.HIGHER))
    if not move.cards:
        return
    if move.is_lie:
        choice = (choices.NEEDLESS if able else choices.FORCED) + (len(move.cards) >= 3)
    else:
        kept = sum(card[0] == move.claim for card in hand) > len(move.cards)
        choice = choices.KEPT_SOME if kept else choices.ALL_TRUE
    holding = sum(len(hand) > size for size in (2, 5, 10))
    yield choices.HONESTY, (stage, bool(game.pile), holding, choice)
    if stage and able and len({card[0] for card in hand}) == 1:
        stayed = move.is_lie or len(move.cards) < len(hand)
        yield choices.ENDINGS, (stage - 1, len(hand) > 1, stayed)


def column(table, index):
    return table.start + int(np.ravel_multi_index([*map(int, index)], table.shape))


def recount(record, rules, shown):
    """From the position before each move, unlike the tally, which reads events."""
    found, game = Counter(), dealt(record, rules)
    until = min((fault.move for fault in record.faults), default=len(record.moves))
    play = None
    pending = Counter()  # a play does not count if a forfeit is the next event
    for index in step_through(game, record):
        move = record.moves[index]
        if index == until:
            return found if isinstance(game.history[-1], Play) else found + pending
        if game.phase == "answer":
            table, where = answer_cell(game, play, shown[play.seat])
            pending[move.seat, play.seat, column(table, (*where, move.action == "challenge"))] += 1
            if move.action == "challenge":
                shown[play.seat].append(play.is_lie)
                lie = play.seat, seat_after(game, play.seat)
                pending[*lie, column(choices.LIES, [choices.UNCAUGHT])] -= play.is_lie
                pending[*lie, column(choices.LIES, [choices.CAUGHT])] += play.is_lie
            continue
        found, pending, play = found + pending, Counter(), move
        seats = move.seat, seat_after(game, move.seat)
        pending[*seats, column(choices.LIES, [choices.UNCAUGHT])] += move.is_lie
        if game.phase == "turn" and move.action != "draw":
            pending.update((*seats, column(*cell)) for cell in turn_cells(game, move))
    return found + pending


class Wild(SparringPartner):
    def decide(self, game):
        if game.phase == "turn" and self._chance() < 0.3:
            cards = game.hands[game.seat][: min(game.max_cards, 1 + int(self._chance() * 4))]
            claim = game.claims[int(self._chance() * len(game.claims))]
            return Move(game.seat, "play", claim, tuple(cards))
        return super().decide(game)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("players", [3, 5])
def test_choices_are_those_of_the_moves_up_to_the_first_forfeit(preset, players):
    rules = replace(PRESETS[preset], court_from="9", may_draw=True)
    spec = MatchSpec("", (None,) * players, 6, rules, Limits(), b"key")
    counter, expected, shown = choices.ChoiceCounter(players), Counter(), defaultdict(list)
    for number in range(spec.games):
        seats = [Quitter() if number % 3 == 0 else Wild(), *(Wild() for _ in range(players - 1))]
        game, record = play_game(spec, number, seats)
        counter.add(record, game.history)
        expected += recount(record, rules, shown)
    assert expected == {
        (seat, other + (other >= seat), at): times
        for seat, own in enumerate(counter.by_seat())
        for other, row in enumerate(np.frombuffer(own.unpacked(), "<u4").reshape(players - 1, -1))
        for at, times in enumerate(row.tolist())
        if times
    }


def test_the_same_counts_are_equal_however_they_were_packed():
    counts = bytes(400) + b"\1"
    quick, small = (choices.Choices(zlib.compress(counts, level)) for level in (1, 9))
    assert quick.packed != small.packed and quick == small
    assert quick != choices.Choices(zlib.compress(bytes(401))) and quick != choices.Choices(b"junk")
