import os
import re
import signal
from pathlib import Path
from subprocess import PIPE

import pytest

from referee.valepaska.game.cards import DECK
from referee.valepaska.game.moves import Move
from referee.valepaska.game.rules import Rules
from referee.valepaska.game.state import Game
from referee.valepaska.words.typed_moves import TypoError, read_move
from tests.support.cli import referee, start_referee, wait_until

PROMPT = re.compile(r"(\[y/N\]|\[Y/n\]|(Open|Play) .*:) \Z")


@pytest.fixture
def game():
    """Seat 0 is to play on a seven."""
    game = Game(Rules(may_draw=True), 3, 1, DECK)
    game.apply(Move(2, "play", "3", (game.hands[2][0],)))
    game.apply(Move(0, "accept"))
    game.apply(Move(1, "accept"))
    game.hands[0] = ["7C", "7H", "TD", "KS", "AS"]
    game.claims = ("7", "8", "9", "T", "2")
    return game


@pytest.mark.parametrize(
    ("typed", "claim", "cards"),
    [
        ("7", "7", {"7C"}),
        ("77", "7", {"7C", "7H"}),
        (" 7, 7c ", "7", {"7C", "7H"}),
        ("play 7♥", "7", {"7H"}),
        ("10", "T", {"TD"}),
        ("10d", "T", {"TD"}),
        ("7h k as 7", "7", {"7H", "KS"}),
        ("as as 10", "T", {"AS"}),
        ("K AS=2", "2", {"KS", "AS"}),
    ],
)
def test_cards_can_be_typed_in_many_ways(game, typed, claim, cards):
    move = read_move(typed, game)
    assert (move.action, move.claim, set(move.cards)) == ("play", claim, cards)


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("", "Cannot read"),
        ("seven", "Cannot read 'seven'"),
        ("9", "You hold no 9."),
        ("7 7 7", "You hold no other 7."),
        ("7 k", "`7 K as 7`"),
        ("k", "To lie, type `K as 7`."),
        ("pass", "You cannot pass now."),
    ],
)
def test_a_typo_gets_advice(game, typed, advice):
    with pytest.raises(TypoError, match=re.escape(advice)):
        read_move(typed, game)


def test_other_actions_are_words(game):
    assert read_move("Draw", game) == Move(0, "draw")
    game.apply(read_move("7", game))
    answers = [read_move(typed, game).action for typed in ("", "n", "Y", "challenge")]
    assert answers == ["accept", "accept", "challenge", "challenge"]


def until_prompt(process):
    shown = ""
    while not PROMPT.search(shown):
        chunk = os.read(process.stdout.fileno(), 65536)
        assert chunk, shown
        shown += chunk.decode()
    return shown


def test_a_person_can_play_a_whole_game_and_sees_no_hidden_card():
    with start_referee("play", "sample:bluffer", "--seed", "1", stdin=PIPE) as process:

        def answer(text):
            print(text, file=process.stdin, flush=True)
            return until_prompt(process)

        account = shown = until_prompt(process)
        assert "against bluffer and honest" in shown
        assert PROMPT.search(answer("oops"))[0] == PROMPT.search(shown)[0]
        assert "7 k as 7" in answer("help")
        while "Another game?" not in shown:
            hand = re.findall(r"Your hand: (.*)", account)[-1].split()
            claims = re.search(r"claim (?:of )?(\w)[^\n]*\Z", shown)
            shown = answer(f"{hand[0]} as {claims[1]}" if claims else "")
            account += shown
        assert process.communicate("n\n", timeout=60) == ("", "")
    assert process.returncode == 0
    assert "The game is over: 1." in account
    with_cards = re.findall(r"^  (\S+) (?:claims|draws|picks up) .*\[", account, re.MULTILINE)
    assert set(with_cards) == {"Human"}


@pytest.mark.parametrize("typed", ["", "QUIT\n"])
def test_quit_and_the_end_of_input_leave_quietly(typed):
    done = referee("play", input=typed)
    assert "against honest, bluffer and counter" in done.stdout
    assert not done.stderr


def test_ctrl_c_leaves_quietly():
    with start_referee("play", stdin=PIPE) as process:
        until_prompt(process)
        # Python would miss a signal that came between its prompt and its read.
        wait_until(lambda: ") S " in Path(f"/proc/{process.pid}/stat").read_text())
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        assert not process.stderr.read()


def test_too_many_bots_are_refused():
    assert "you and 4 bots, not 5" in referee("play", *["sample:honest"] * 5, status=2).stderr
