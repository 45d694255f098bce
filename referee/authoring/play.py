"""A person at a table of bots."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import cycle, islice

from rich.console import Console
from rich.text import Text

from referee.bots.bot import Bot
from referee.errors import UsageError
from referee.match.players import Player
from referee.match.spec import MatchSpec
from referee.match.table import play_game, seated
from referee.results.naming import derive_key
from referee.text import count, listing, one_line, printable
from referee.tournament.contest import Contest
from referee.valepaska.game.events import GameEnd
from referee.valepaska.game.moves import IllegalMoveError, Move
from referee.valepaska.game.rules import TABLE_SIZES
from referee.valepaska.game.state import Game
from referee.valepaska.words.narration import narrate
from referee.valepaska.words.typed_moves import SUIT_SIGNS, TypoError, read_move

_PERSON = "Human"
_USUAL_OPPONENTS = ("sample:honest", "sample:bluffer", "sample:counter", "sample:sceptic")
_GAMES = 100

_HELP = """\
Get rid of your cards: the last player who holds any loses. On your turn, put
cards down and claim one rank for them, truly or not. After a challenge,
whoever was wrong takes the pile.

  7 7        play two sevens. Suits are optional: 7h 7s. A ten is T or 10.
  7 k as 7   play a seven and a king, and claim that both are sevens
  pass       do not open. Some house rules also offer: draw, pick up
  y, n       challenge a claim, or accept it. Enter accepts too.
  help, quit"""


def play_with_person(
    arguments: Sequence[str], seed: str, contest: Contest, console: Console
) -> None:
    config = contest.config
    named = list(map(contest.read, _fill_table(arguments, config.table_sizes)))
    runner = contest.start(seed)
    bots = runner.build(named)
    key = derive_key(seed, "play")
    spec = MatchSpec("play", (None, *bots), _GAMES, config.rules, config.limits, key)
    person = _Person(_names(bots), console)
    person.say(f"You are {_PERSON}, and play against {listing(person.names[1:])}. Seed: {seed}")
    person.say(f"\n{_HELP}")
    with seated(spec, runner.builder) as players, suppress(_Quit):
        for number in range(spec.games):
            person.say(f"\nGame {number + 1}", "bold")
            game, record = play_game(spec, number, [person, *players[1:]])
            person.catch_up(game)
            for fault in record.faults:
                person.say(f"{person.names[fault.seat]}, {fault.kind}: {fault.message}", "yellow")
            if not person.wants_another_game():
                break


def _fill_table(arguments: Sequence[str], sizes: Sequence[int] | None) -> list[str]:
    """The bots that were asked for, and as many samples as the table then needs."""
    allowed = sizes or (TABLE_SIZES if arguments else (4,))
    fitting = [size for size in allowed if size > len(arguments)]
    if not fitting:
        raise UsageError(
            f"A table has room for you and {count(max(allowed) - 1, 'bot')}, not {len(arguments)}."
        )
    spare = cycle(sorted(_USUAL_OPPONENTS, key=lambda sample: sample in arguments))
    return [*arguments, *islice(spare, fitting[0] - 1 - len(arguments))]


def _names(bots: Sequence[Bot]) -> list[str]:
    """By seat, with the seat added where two are alike."""
    names = [_PERSON, *(one_line(bot.name) for bot in bots)]
    return [
        f"{name}#{seat}" if seat and names.count(name) > 1 else name
        for seat, name in enumerate(names)
    ]


def _with_suit_signs(line: str) -> Text:
    text = Text(re.sub(r"\b([2-9TJQKA])([CDHS])\b", lambda c: c[1] + SUIT_SIGNS[c[2]], line))
    text.highlight_regex(r"\w[♦♥]", "red")
    return text


class _Quit(Exception):
    pass


class _Person(Player):
    """Sits in seat 0, and is shown only what a bot there would be sent."""

    def __init__(self, names: list[str], console: Console) -> None:
        self.names = names
        self._console = console

    def say(self, text: str, style: str = "") -> None:
        self._console.print(Text(printable(text), style))

    def catch_up(self, game: Game) -> None:
        for event in game.seen[0]:
            line = _with_suit_signs(f"  {narrate(event, self.names)}")
            self._console.print(line, style="bold" if isinstance(event, GameEnd) else "")
        game.seen[0].clear()

    def decide(self, game: Game) -> Move:
        self.catch_up(game)
        self._show_table(game)
        while True:
            try:
                return read_move(self._ask(self._question(game)), game)
            except TypoError as error:
                self.say(str(error), "yellow")

    def refused(self, error: IllegalMoveError) -> None:
        self.say(f"That is not allowed: {error}.", "yellow")

    def wants_another_game(self) -> bool:
        while True:
            answer = self._ask("\nAnother game? [Y/n] ").strip().lower()
            if answer in ("", "y", "yes", "n", "no"):
                return not answer.startswith("n")

    def _show_table(self, game: Game) -> None:
        others = ", ".join(
            f"{name} {'is out' if seat in game.out else game.hand_sizes[seat]}"
            for seat, name in enumerate(self.names)
            if seat
        )
        self.say(f"Pile {len(game.pile)}, stock {len(game.stock)}. Hands: {others}.", "dim")
        self._console.print(_with_suit_signs(f"Your hand: {' '.join(game.hands[0])}"), style="bold")

    def _question(self, game: Game) -> str:
        if game.phase == "answer" and (play := game.last_play):
            return f"Challenge {self.names[play.seat]}'s {play.count} × {play.claim}? [y/N] "
        others = "".join(f", or {action.replace('_', ' ')}" for action in game.actions[1:])
        if game.phase == "opening":
            return f"Open with a claim of {game.claims[0]}{others}: "
        return f"Play (claim {' '.join(game.claims)}){others}: "

    def _ask(self, question: str) -> str:
        while True:
            try:
                typed = input(question)
            except EOFError:
                self.say("")
                raise _Quit from None
            word = typed.strip().lower()
            if word in ("quit", "exit"):
                raise _Quit
            if word not in ("help", "h", "?"):
                return typed
            self.say(_HELP)
