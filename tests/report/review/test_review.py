"""`referee review`, on a bot with a leak."""

import json
import random
import shlex

import pytest

from benchmarks.review.__main__ import play
from benchmarks.review.leaks import TUNED_ON
from referee.match.recorded import dealt, step_through
from referee.report.review import choices, many
from referee.report.review.findings import review_bot
from referee.report.review.habits import HABITS
from referee.results.results import Results
from referee.results.store.reader import Store
from referee.valepaska.game.cards import DECK
from referee.valepaska.game.moves import Move
from referee.valepaska.game.rules import PRESETS, Rules
from referee.valepaska.game.state import Game
from tests.support.browser import chromium, watched_page
from tests.support.cli import exported, referee
from tests.support.leaky import LEAK, leaky_cup


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return leaky_cup(tmp_path_factory.mktemp("review") / "my cup")


def test_it_names_the_leak_first_with_moves_that_show_it(results):
    review = json.loads(referee("review", results, "--bot", "leaky", "--format", "json").stdout)
    first = review["findings"][0]
    assert LEAK in first["sentence"]
    assert 0 < first["low"] < first["cost"] < first["high"]
    assert first["count"] >= first["games"] > 15
    games = {game["game"]: game for game in exported(results)}
    for example in first["examples"]:
        move = games[example["game"]]["moves"][example["move"]]
        assert move["seat"] == example["seat"]
        (rank,) = {card[0] for card in move["cards"]}
        assert rank != move["claim"]

    example = first["examples"][0]
    assert example["game"] in referee(*shlex.split(example["replay"])[1:]).stdout
    asked = json.loads(referee(*shlex.split(example["rerun"])[1:]).stdout.splitlines()[-1])
    assert asked["hand"] == games[example["game"]]["moves"][example["move"]]["cards"]
    said = referee("review", results, "--bot", "leaky").stdout
    assert f"1. {first['sentence']}\n   It costs {first['cost']:.3f}" in said
    assert example["rerun"] in said


def test_a_report_has_no_findings(results, tmp_path):
    referee("report", results, "--out", tmp_path / "report", "--private")
    pages = "".join(path.read_text() for path in tmp_path.glob("report/data/bots/*"))
    assert "referee review DIR --bot leaky" in pages and LEAK not in pages


@pytest.mark.slow
def test_feedback_has_its_authors_findings_and_opens_their_moves(results, tmp_path):
    review = json.loads(referee("review", results, "--bot", "leaky", "--format", "json").stdout)
    referee("feedback", results, "--out", tmp_path)
    told = [path for path in tmp_path.glob("*/data/bots/*") if LEAK in path.read_text()]
    assert [path.relative_to(tmp_path).parts[0] for path in told] == ["leaky"]
    inside, example = (tmp_path / "leaky").as_uri(), review["findings"][0]["examples"][0]
    with chromium() as browser, watched_page(browser, inside) as page:
        page.goto(f"{inside}/index.html")
        page.locator("#findings li", has_text=LEAK).get_by_role("link").click()
        page.get_by_text(f"Move {example['move']}").first.wait_for()
        assert example["game"] in page.url


@pytest.mark.slow
def test_processes_give_the_same_reviews(results, monkeypatch):
    monkeypatch.setattr(many, "_FEW_GAMES", 0)
    with Store(results) as store:
        part = Results(store)
        del part.played[1:]  # as if the other match had ended since
        assert list(many.review_bots(part, ["leaky"])) == [review_bot(part, "leaky")]


def test_an_unknown_bot_gets_a_hint(results):
    assert "Did you mean 'leaky'" in referee("review", results, "--bot", "leak", status=2).stderr


def random_game(rules, chance):
    """Its positions, each with the move to be made."""
    game = Game(rules, chance.choice((3, 4, 5)), 0, chance.sample(DECK, len(DECK)))
    while game.actions and len(game.moves) < 400:
        action = game.actions[0] if chance.random() < 0.9 else game.actions[-1]
        move = Move(game.seat, action)
        if action == "play":
            hand, claim = game.hands[game.seat], chance.choice(game.claims)
            true = [card for card in hand if card[0] == claim and chance.random() < 0.8]
            cards = dict.fromkeys(true + chance.sample(hand, min(len(hand), chance.randrange(4))))
            move = Move(game.seat, action, claim, tuple(cards or hand[:1])[: game.max_cards])
        yield game, move
        game.apply(move)


@pytest.mark.parametrize("rules", [*PRESETS.values(), Rules(may_draw=True, max_cards=1)])
def test_all_advice_is_legal_and_blind_to_hidden_cards(rules):
    chance = random.Random(1)
    for game, move in (pair for _ in range(3) for pair in random_game(rules, chance)):
        assert game.is_legal(choices.make(game, choices.manner_of(game, move), 0.5))
        blind = game.copy()
        blind.pile = ["??"] * len(game.pile)
        blind.hands = [h if s == game.seat else ["??"] * len(h) for s, h in enumerate(game.hands)]
        for habit in HABITS:
            if (better := habit.follow(game, move, 0.5)) is not move:
                assert game.is_legal(better), habit.does
                assert better == habit.follow(blind, move, 0.5), habit.does


def test_a_move_made_again_from_its_manner_is_of_the_same_kind():
    for seated in play(TUNED_ON[3], "test", 1):
        game = dealt(seated.record, PRESETS["contest"])
        for index in step_through(game, seated.record):
            move = seated.record.moves[index]
            again = choices.make(game, choices.manner_of(game, move), 0.5)
            assert (again.action, len(again.cards)) == (move.action, len(move.cards))
            assert again.is_lie == move.is_lie
