"""The habits that a review looks for, each with what a bot could do instead, and their words."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from referee.report.review import choices as c
from referee.report.review.choices import Manner
from referee.valepaska.game.moves import Move
from referee.valepaska.game.state import Game

# What can be added to a habit's situation, in the order in which it is said.
_WHEN = {
    c.EARLY: "the stock has cards",
    c.LATE: "the stock is empty",
    c.BIG_PILE: f"the pile has {c.BIG_PILE_FROM} cards or more",
    c.SMALL_PILE: f"the pile has fewer than {c.BIG_PILE_FROM} cards",
    c.BIG_HAND: f"it holds {c.BIG_HAND_FROM} cards or more",
    c.SMALL_HAND: f"it holds {c.SMALL_HAND_TO} cards or fewer",
    c.OF_ONE: "the play is of one card",
    c.OF_SEVERAL: "the play is of several cards",
    c.OF_MANY: "the play is of three cards or more",
    c.OF_TWOS: "the claim is twos",
    c.OF_COURT: "the claim is jacks, queens or kings",
    c.HOLDS_RANK: "it holds some of the claimed rank",
    c.TIGHT: "the claim needs every card of that rank that it does not hold",
    c.OTHERS_TO_ASK: "another seat is still to be asked",
    c.OTHER_FITS: "a rank other than twos fits",
    c.ON_TWOS: "it has to follow twos",
    c.OPENING: "the game is being opened",
}
_STAGES = (c.EARLY, c.LATE)
_NEARLY_ALL, _TELLING = 0.95, 0.7


@dataclass(frozen=True)
class Habit:
    does: str
    advice: str
    situation: int
    move: int
    change: Callable[[Manner], Manner]
    splits: tuple[int, ...] = _STAGES  # narrower situations, each of which is tried too
    when: int = 0  # the part of the situation that `does` leaves unsaid

    @property
    def facts(self) -> int:
        return self.situation | self.when | self.move

    @property
    def sentence(self) -> str:
        when = [words for fact, words in _WHEN.items() if fact & self.when]
        if not when:
            return f"It {self.does}."
        listed = ", ".join(when[:-1]) + " and " * (len(when) > 1) + when[-1]
        return f"It {self.does}, when {listed}."

    def mend(self, situation: int, manner: Manner) -> Manner:
        facts = self.facts
        if (situation | c.move_facts(manner)) & facts != facts:
            return manner
        better = self.change(manner)
        return better if better.false == manner.false else better._replace(exposed=-1)

    def follow(self, game: Game, move: Move, luck: float) -> Move:
        """What a bot that takes the advice does in place of `move`. It sees no hidden card."""
        manner = c.manner_of(game, move)
        better = self.mend(c.situation(game), manner)
        if better is manner:
            return move
        claim = move.claim if better.claim == manner.claim else None
        return c.make(game, better._replace(exposed=-1), luck, claim)


def _to(manner: Manner) -> Callable[[Manner], Manner]:
    return lambda _: manner


_ACCEPT, _CHALLENGE, _PLAY_LOWEST = _to(c.ACCEPT), _to(c.CHALLENGE), _to(c.PLAY_LOWEST)
_PLAY_TRUE = "Play all its cards of the lowest rank that fits."
_PLAY_ON = "Play the lowest rank that fits, or else lie with one card."
_LIE_STAGES = (*_STAGES, c.BIG_PILE, c.BIG_HAND)

HABITS = (
    Habit(
        "challenges plays that its hand does not disprove",
        "Accept them, unless they are last cards.",
        c.UNPROVEN | c.MORE_CARDS,
        c.CHALLENGES,
        _ACCEPT,
        (*_STAGES, c.BIG_PILE, c.OF_ONE, c.OF_SEVERAL),
    ),
    Habit(
        "challenges last cards that its hand does not disprove",
        "Accept them.",
        c.UNPROVEN | c.LAST_CARDS,
        c.CHALLENGES,
        _ACCEPT,
        (c.OF_TWOS, c.OF_SEVERAL, c.OTHERS_TO_ASK, c.BIG_PILE),
    ),
    Habit(
        "accepts plays that its own hand proves false",
        "Challenge them.",
        c.PROVEN,
        c.ACCEPTS,
        _CHALLENGE,
    ),
    Habit(
        "accepts a player's last cards",
        "Challenge them.",
        c.LAST_CARDS,
        c.ACCEPTS,
        _CHALLENGE,
        (c.OF_ONE, c.SMALL_PILE),
    ),
    Habit(
        "accepts plays that need every card of the rank that it does not hold",
        "Challenge them.",
        c.TIGHT | c.MORE_CARDS,
        c.ACCEPTS,
        _CHALLENGE,
        (c.SMALL_PILE,),
    ),
    Habit(
        "could go out with a true play, and does something else",
        "Play its last cards under their own rank.",
        c.CAN_GO_OUT,
        c.STAYS_IN,
        _PLAY_LOWEST,
        (),
    ),
    Habit(
        "tries to go out by a lie, with cards of different ranks",
        _PLAY_ON,
        c.MIXED_HAND,
        c.LIES_TO_GO_OUT,
        _PLAY_LOWEST,
        (),
    ),
    Habit(
        "adds false cards to a true play",
        "Play the true cards alone.",
        c.FITS,
        c.PADS,
        lambda manner: manner._replace(false=0, worth=0),
        _LIE_STAGES,
    ),
    Habit(
        "lies although it holds a rank other than twos that fits",
        _PLAY_TRUE,
        c.OTHER_FITS,
        c.BARE_LIE,
        _PLAY_LOWEST,
        _LIE_STAGES,
    ),
    Habit(
        "lies with several false cards at once",
        "Lie with one false card, its worst.",
        0,
        c.SEVERAL_FALSE,
        lambda manner: manner._replace(false=1, worth=0),
        _LIE_STAGES,
    ),
    Habit(
        "lies with cards that are worth keeping",
        "Lie with lone low cards, and keep twos and sets.",
        c.MIXED_HAND,
        c.GOOD_FALSE,
        lambda manner: manner._replace(worth=0),
        (),
    ),
    Habit(
        "lies with a single card where nothing fits",
        "Lie with its two worst cards.",
        c.NO_FIT | c.MIXED_HAND,
        c.ONE_FALSE,
        lambda manner: manner._replace(false=2, worth=0),
        (c.LATE,),
    ),
    Habit(
        "plays true cards alone, while it holds other ranks too",
        "Add its worst card to the play.",
        c.OTHER_FITS | c.MIXED_HAND,
        c.TRUE,
        lambda manner: manner._replace(false=1),
        (c.LATE,),
    ),
    Habit(
        "plays only some of its cards of a rank",
        "Play them all.",
        c.FITS,
        c.SPLITS,
        lambda manner: manner._replace(true="all"),
    ),
    Habit(
        "spends its twos while it holds other ranks",
        "Keep twos to go out on: play another rank, or else lie with its worst card.",
        c.TWOS_FIT | c.MIXED_HAND,
        c.PLAYS_TWOS,
        _to(Manner("play", "not twos", "all")),
        (*_STAGES, c.OTHER_FITS),
    ),
    Habit(
        "lies although its twos would fit",
        "Play the twos.",
        c.ONLY_TWOS_FIT,
        c.BARE_LIE,
        _PLAY_LOWEST,
        (c.BIG_PILE,),
    ),
    Habit(
        "plays a higher rank although a lower one fits",
        _PLAY_TRUE,
        c.SEVERAL_FIT,
        c.PLAYS_HIGHER,
        _PLAY_LOWEST,
        (),
    ),
    Habit(
        "plays its lowest rank although it has more cards of another that fits",
        "Play the rank of which it has most, twos apart.",
        c.LARGER_FITS,
        c.PLAYS_LOWEST,
        lambda manner: manner._replace(claim="largest"),
        (),
    ),
    Habit("passes although it could open", "Open.", c.FITS, c.PASSES, _PLAY_LOWEST, ()),
    Habit("draws a card instead of playing", _PLAY_ON, 0, c.DRAWS, _PLAY_LOWEST, ()),
    Habit("picks up the pile instead of playing", _PLAY_ON, 0, c.PICKS_UP, _PLAY_LOWEST),
    Habit(
        "lies where nothing fits",
        "Pick up the pile.",
        c.NO_FIT | c.MAY_PICK_UP,
        c.LIE,
        _to(Manner("pick_up")),
        (c.SMALL_PILE,),
    ),
)


def habits_of(decisions: Counter[int]) -> Iterator[Habit]:
    """Those that a bot has, given how often it decided with each set of facts.

    A habit that the bot shows only in some situations is narrowed to them.
    """

    def times(facts: int) -> int:
        return sum(number for seen, number in decisions.items() if seen & facts == facts)

    for habit in HABITS:
        counts: list[int] = []
        for split in (0, *habit.splits):
            narrow = replace(habit, when=split)
            made = times(narrow.facts)
            if not made or (counts and made >= _NEARLY_ALL * counts[0]):
                continue
            counts.append(made)
            for fact in _WHEN:
                where = narrow.situation | narrow.when
                always = times(narrow.facts | fact) >= _NEARLY_ALL * made
                if always and times(where | fact) < _TELLING * times(where):
                    narrow = replace(narrow, when=narrow.when | fact)
            yield narrow
