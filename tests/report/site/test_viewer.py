"""The replay viewer, in a browser. Any error or outside request fails a test."""

import re
from itertools import chain
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from referee.match.recorded import dealt, step_through
from referee.report.site.build import write_games, write_replay, write_report
from referee.results.results import Results
from referee.results.store.reader import Store
from referee.valepaska.game.cards import sort_cards
from tests.support.browser import chromium, watched_page
from tests.support.cli import run_tournament
from tests.support.odd_cup import HOSTILE, NOTE, odd_cup

pytestmark = pytest.mark.slow

# Steps through the whole game, and reads the table off the page before each click.
READ_EVERY_TABLE = """() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const cards = (where) => all(`${where} [data-card]`).map((card) => card.dataset.card);
  return all("#moves li").map(() => {
    const table = {
      hands: all(".seat").map((_, seat) => cards(`[data-seat="${seat}"]`)),
      pile: cards(".pile:not(.showdown)").sort(),
      marked: all(".pile:not(.showdown) .false").map((card) => card.dataset.card).sort(),
      shown: cards(".showdown"),
      stacks: all(".stack b").map((number) => Number(number.textContent)),
    };
    document.querySelector("#forward").click();
    return table;
  });
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    with Store(odd_cup(tmp_path_factory)) as store:
        results = Results(store)
        write_report(results, replays=100, private=True)
        yield results


@pytest.fixture(scope="module")
def game(results):
    """Four bots, with notes and an illegal move."""
    games = [results.games_of(match)[2] for match in results.played if len(match.seats) == 4]
    return min(games, key=lambda game: len(game.record.moves))


@pytest.fixture
def page(browser, results, game):
    report = (results.store.folder / "report").as_uri()
    with watched_page(browser, report) as page:
        page.goto(f"{report}/replay.html#game={game.id}")
        expect(page.locator("#position")).to_have_text("The deal")
        yield page


def engine_tables(record, rules, view):
    game = dealt(record, rules)
    laid_by, play = {}, None
    for made in chain(step_through(game, record), [len(record.moves)]):
        move = record.moves[made - 1] if made else None
        if move and move.action == "play":
            play = move
            laid_by |= dict.fromkeys(move.cards, move)
        visible = [card for card in game.pile if view in (None, laid_by[card].seat)]
        yield {
            "hands": [
                hand if view in (None, seat) else ["??"] * len(hand)
                for seat, hand in enumerate(game.hands)
            ],
            "pile": sorted(card if card in visible else "??" for card in game.pile),
            "marked": sorted(card for card in visible if card[0] != laid_by[card].claim),
            "shown": sort_cards(play.cards) if move and move.action == "challenge" else [],
            "stacks": [len(game.stock), len(game.aside)],
        }


@pytest.mark.parametrize("view", [None, 1])
def test_the_table_is_the_engines_at_every_move(page, results, game, view):
    if view is not None:
        page.locator("#views button").nth(view + 1).click()
    rules = results.plan.conditions.rules
    assert page.evaluate(READ_EVERY_TABLE) == list(engine_tables(game.record, rules, view))


def test_one_file_for_one_seat_under_house_rules(browser, tmp_path):
    rules = {"preset": "finnish", "may_draw": True}
    bots = ["honest", "sceptic", "bluffer"]
    run_tournament(tmp_path, bots, rules=rules, qualify=False)
    file = tmp_path / "game.html"
    with Store(tmp_path / "out") as store:
        results = Results(store)
        game = results.games_of(results.played[0])[0]
        write_replay(results, game, file, seat=2, private=False)
    with watched_page(browser, file.as_uri()) as page:
        page.goto(file.as_uri())
        expect(page.locator("#views button")).to_have_text([f"As 2{game.bots[2]}"])
        expected = engine_tables(game.record, results.plan.conditions.rules, 2)
        assert page.evaluate(READ_EVERY_TABLE) == list(expected)


def test_a_seats_view_tells_what_its_own_file_tells(page, browser, results, game, tmp_path):
    file, seat = tmp_path / "game.html", game.bots.index("honest")
    write_replay(results, game, file, seat=seat, private=True)
    everything = page.locator("#moves li").all_text_contents()
    page.get_by_role("button", name=f"As {seat} honest").click()
    told = page.locator("#moves li").all_text_contents()
    assert told != everything
    with watched_page(browser, file.as_uri()) as alone:
        alone.goto(file.as_uri())
        expect(alone.locator("#position")).to_have_text("The deal")
        assert alone.locator("#moves li").all_text_contents() == told


def test_mouse_and_keys_move_and_the_url_follows(page, game):
    moves = game.record.moves
    challenges = [index for index, move in enumerate(moves) if move.action == "challenge"]

    def is_at(move):
        expect(page.locator("#position b")).to_have_text(f"Move {move}")

    for key in ("ArrowRight", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    is_at(0)
    milliseconds = float(page.locator("#position span").text_content().removesuffix(" ms"))
    assert milliseconds == pytest.approx(game.record.ticks[0] / 100, rel=0.01)
    page.get_by_role("button", name="Next challenge").click()
    is_at(challenges[0])
    page.keyboard.press("Shift+ArrowRight")
    is_at(challenges[1])
    page.keyboard.press("End")
    is_at(len(moves) - 1)
    page.locator("#moves li").nth(8).click()
    is_at(7)
    page.get_by_role("slider").fill("21")
    page.keyboard.press("ArrowRight")
    is_at(21)

    page.keyboard.press("v")
    expect(page).to_have_url(re.compile(f"#game={game.id}&move=21&seat=0$"))
    page.reload()
    is_at(21)
    expect(page.locator("#views [aria-pressed=true]")).to_contain_text("As 0")


def test_play_and_pause(page):
    page.clock.install()
    position = page.locator("#position b")
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(10_000)
    page.get_by_role("button", name="Pause").click()
    reached = position.text_content()
    assert int(reached.removeprefix("Move ")) >= 5
    page.clock.run_for(10_000)
    assert position.text_content() == reached


def test_notes_and_logs_full_of_html_are_text_in_a_single_file(browser, results, game, tmp_path):
    file = tmp_path / "game.html"
    write_replay(results, game, file, seat=None, private=True)
    with watched_page(browser, file.as_uri()) as page:
        page.goto(f"{file.as_uri()}#move={min(game.record.notes)}")
        expect(page.locator("#caption .note")).to_have_text(NOTE)
        expect(page.locator("#caption .name").first).to_contain_text(HOSTILE[:13])
        expect(page.locator("#evidence")).to_contain_text("</script>LOG-MARK")
        assert page.locator("img, .note *").count() == 0


def test_one_file_of_a_whole_match_lists_its_games(browser, results, game, tmp_path):
    file = tmp_path / "match.html"
    write_games(file, "A match", results.plan.conditions.rules, results.games_of(game.match), {})
    with watched_page(browser, file.as_uri()) as page:
        page.goto(file.as_uri())
        page.get_by_role("link", name=game.id).click()
        expect(page.locator("#game-id")).to_have_text(game.id)
        page.get_by_role("link", name="Replays").click()
        expect(page.locator(".games a:visible")).to_have_count(4)


def test_space_plays_whichever_button_was_clicked_last(page):
    page.clock.install()
    for button in ("#next-challenge", "#forward", "#views button >> nth=2", "#play"):
        page.locator(button).click()
        before = page.locator("#play").text_content()
        page.keyboard.press("Space")
        assert {before, page.locator("#play").text_content()} == {"Play", "Pause"}


def test_the_previous_challenge_has_a_button(page, game):
    challenges = [
        at for at, move in enumerate(game.record.moves[:-1]) if move.action == "challenge"
    ]
    page.keyboard.press("End")
    for move in (challenges[-1], challenges[-2]):
        page.get_by_role("button", name="Previous challenge").click()
        expect(page.locator("#position b")).to_have_text(f"Move {move}")


def test_a_step_back_in_playback_is_from_the_move_that_was_on_screen(page):
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 600)
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(5000)
    seen = int(page.locator("#position b").text_content().removeprefix("Move "))
    page.get_by_role("button", name="Previous move").hover()
    page.mouse.down()
    page.clock.run_for(3000)
    page.mouse.up()
    expect(page.locator("#position b")).to_have_text(f"Move {seen - 1}")


def test_playback_leaves_the_address_alone_so_that_back_works(page):
    page.get_by_role("link", name="Replays").click()
    page.locator(".games a").first.click()
    expect(page.locator("#position")).to_have_text("The deal")
    page.clock.install()
    opened = page.url
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(5000)
    assert page.evaluate("location.href") == opened
    page.evaluate("history.back()")
    page.clock.run_for(5000)
    expect(page.locator("#library")).to_be_visible()
    assert "game=" not in page.url


def test_a_seat_sees_no_later_move(page, game):
    page.get_by_role("slider").fill("12")
    expect(page.locator("#moves li:visible")).to_have_count(len(game.record.moves) + 1)
    page.keyboard.press("v")
    expect(page.locator("#moves li:visible")).to_have_count(13)
    page.keyboard.press("Home")
    expect(page.locator("#moves li:visible")).to_have_count(1)
    expect(page.locator("#marks span")).to_have_count(0)


def test_a_stall_is_marked_and_is_nobodys_loss(page, results):
    games = [game for match in results.played for game in results.games_of(match)]
    stalled = next(game for game in games if game.record.stalled and not game.record.faults)
    places = stalled.record.places
    tied = [seat for seat, place in enumerate(places) if place == max(places)]
    address = page.url.partition("#")[0]
    page.goto(f"{address}#game={stalled.id}&move=9999")
    expect(page.locator("#felt .stalled")).to_be_visible()
    expect(page.locator(".seat", has_text="Tied")).to_have_count(len(tied))

    name = stalled.bots[tied[0]]
    losses = [
        g.id for g in games if (name, len(g.bots)) in zip(g.bots, g.record.places, strict=True)
    ]
    page.goto(f"{address}#{urlencode({'bot': name})}")
    page.get_by_role("button", name="Losses").click()
    expect(page.locator(".games code")).to_have_text(losses)
    page.get_by_role("button", name="Stalls").click()
    expect(page.locator(".games a", has_text=stalled.id)).to_contain_text("tied")


def test_on_a_phone_a_link_to_a_fault_shows_its_sentence(page, game):
    page.set_viewport_size({"width": 360, "height": 600})
    page.goto(f"{page.url.partition('#')[0]}#game={game.id}&move={game.record.faults[0].move}")
    expect(page.locator("#caption .fault")).to_be_in_viewport(ratio=1)


def test_a_seat_is_shown_its_fault_only_once_it_has_happened(page, game):
    fault = game.record.faults[0]
    evidence = page.get_by_text(f"The fault at move {fault.move}")
    expect(evidence).to_be_visible()
    page.locator("#views button").nth(fault.seat + 1).click()
    expect(evidence).to_be_hidden()
    page.keyboard.press("End")
    expect(evidence).to_be_visible()


@pytest.mark.parametrize("left", [1, 2])
def test_a_stall_with_a_forfeit_is_a_tie_only_if_two_others_are_left(page, game, left):
    forfeited = game.record.faults[0].seat
    places = iter([1, 2, 3] if left == 1 else [1, 2, 2])
    ending = {
        "stalled": True,
        "places": [4 if at == forfeited else next(places) for at in range(4)],
    }
    page.evaluate("(ending) => Object.assign(viewer.replay, ending)", ending)
    page.keyboard.press("End")
    assert ("tie" in page.locator("p.stalled").text_content()) == (left == 2)
