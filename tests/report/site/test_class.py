"""A class's season in a browser: 30 long, similar names, on a phone and on a small laptop."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from referee.report.leaderboard.board import Leaderboard
from referee.report.leaderboard.details import gather_details
from referee.report.site.build import write_report
from referee.results.results import Results
from referee.results.store.reader import Store
from tests.support.browser import chromium, watched_page
from tests.support.class_cup import BASELINE, KEPT, NAMES, NEWCOMER, NOISY, UNBUILT, class_cup

pytestmark = pytest.mark.slow

PHONE, LAPTOP = {"width": 320, "height": 568}, {"width": 1366, "height": 650}

# The names on show, each with its text, and whether any box that holds it cuts it off.
NAMES_ON_SHOW = """(where) => [...document.querySelectorAll(`${where} .name`)].map((name) => {
  const clips = (box) =>
    getComputedStyle(box).overflowX === "hidden" && box.scrollWidth > box.clientWidth;
  let cut = false;
  for (let box = name; box; box = box.parentElement) cut ||= clips(box);
  return [name.title, name.textContent, cut];
})"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = class_cup(tmp_path_factory)
    with Store(folder) as store:
        for run in (2, 1):
            write_report(Results(store, run), replays=70)
    return folder


@pytest.fixture(scope="module")
def results(folder):
    with Store(folder) as store:
        yield Results(store)


@pytest.fixture(scope="module")
def board(results):
    return Leaderboard.read(results, since=1)


@pytest.fixture(scope="module")
def page(folder):
    with chromium() as browser, watched_page(browser, folder.as_uri()) as page:
        yield page


@pytest.fixture
def visit(page, folder):
    def go(file, size=LAPTOP, report="report", **state):
        page.set_viewport_size(size)
        page.goto("about:blank")
        page.goto(f"{(folder / report).as_uri()}/{file}.html#{urlencode(state)}")
        expect(
            page.locator("#standings td, .games, .seat, #rank:not(:empty)").first
        ).to_be_visible()

    return go


@pytest.fixture(scope="module")
def game(results, folder):
    """Of five, with the longest names."""
    ids = sorted(path.stem for path in (folder / "report/data/games").iterdir())
    games = (game for game in map(results.find_game, ids) if len(game.bots) == 5)
    return max(games, key=lambda game: len("".join(game.bots)))


def test_an_earlier_partial_sample_says_so_on_every_page(page, visit, results):
    first = Leaderboard.read(Results(results.store, 1))
    leader = first.rows[0].name
    for file in ("index", "replay", "bot"):
        visit(file, report="report-run-1", bot=leader)
        expect(page.locator("#notices strong")).to_have_text(
            ["Earlier run.", "Partial.", "Sampled."]
        )
    played = sum(row.games > 0 for row in first.standings.rows)
    expect(page.locator("#rank")).to_have_text(f"Rank 1 of {played} so far in run 1")
    visit("index")
    expect(page.locator("#notices strong")).to_have_text(["Sampled."])


def test_bots_without_games_come_last_in_any_order(page, visit):
    visit("index", report="report-run-1")
    ranks = page.locator("#standings td.rank")
    idle = ranks.all_text_contents().count("–")
    assert idle > 1
    for heading in ("Rating", "Rating", "Bot", "Bot", "Faults", "Faults", "#", "#"):
        page.locator("#standings").get_by_role("button", name=heading).click()
        assert ranks.all_text_contents()[-idle:] == ["–"] * idle


def test_both_stages_the_baseline_and_the_changes(page, visit, board):
    visit("index")
    rows = board.rows
    final = [row.name for row in board.rows_of(board.final.standings)]
    expect(page.locator("#final-standings tbody .name")).to_have_text(final)
    expect(page.locator("#final-lead")).to_contain_text("fills the tables")
    expect(page.locator("#standings tbody .name")).to_have_text([r.name for r in rows])
    expect(page.locator("#standings td.vs_baseline")).to_have_text(
        [r.vs_baseline or "" for r in rows]
    )
    expect(page.locator("#standings tr", has_text=BASELINE)).to_contain_text("baseline1500fixed")
    expect(page.locator("#standings tr", has_text=NEWCOMER)).to_contain_text("new")
    moved = [row for row in rows if row.name != BASELINE]  # whose rating is fixed
    fallen = min(moved, key=lambda row: row.rank_change or 0)
    name = fallen.name
    cell = page.locator("#standings tr", has=page.get_by_title(name, exact=True)).locator(
        ".rating_change"
    )
    points = f"{fallen.rating_change:+.0f}".replace("-", "−")
    expect(cell).to_have_text(f"▼{-fallen.rank_change} {points}")

    visit("bot", bot=name)
    expect(page.locator(".remarks")).to_contain_text(
        f"which was partial: down {-fallen.rank_change} places"
    )
    visit("bot", bot=final[0])
    expect(page.locator(".stage-name")).to_contain_text(["Final: rank 1 of 2", "Round robin"])


def test_figures_are_rounded_once_and_as_the_terminal_does(page, visit, board):
    visit("index")
    rows = board.standings.rows
    expect(page.locator("#standings td.win_rate")).to_have_text([f"{r.win_rate:.1%}" for r in rows])
    expect(page.locator("#standings td.score")).to_have_text([f"{r.score:.3f}" for r in rows])
    shares = [part / whole for whole in (16, 80, 400, 2000, 2003) for part in range(whole)]
    assert page.evaluate(
        "(all) => all.map((x) => [percent(x), score(x), rating(16 * x)])", shares
    ) == [[f"{share:.1%}", f"{share:.3f}", f"{16 * share:.0f}"] for share in shares]
    expect(page.locator("#overall")).to_contain_text("if two bots forfeit one game")


def test_timeouts_are_among_the_times(page, visit, results):
    name, details = next(
        (bot.name, details)
        for bot, details in zip(results.plan.bots, gather_details(results), strict=True)
        if "timeout" in details.faults
    )
    visit("bot", bot=name)
    over = page.locator("#time tr", has_text="over the limit").locator("td").last
    assert int(over.text_content()) >= len(details.faults["timeout"])
    expect(page.locator("#time")).to_contain_text("Slowest decision2.1 s")


def test_those_left_out_have_a_mention_a_page_and_a_next_step(page, visit, folder):
    visit("index")
    expect(page.locator("#caveats")).to_contain_text("2 entries left out")
    page.locator("#caveats a").first.click()
    expect(page.locator("#left-out")).to_be_in_viewport()
    page.get_by_role("link", name=UNBUILT.name).click()
    expect(page.locator("#refusal")).to_contain_text("build failed: exit status 1")
    expect(page.locator("#refusal")).to_contain_text("Next step: Run referee check")
    visit("bot", bot=KEPT)
    expect(page.locator("#refusal")).to_contain_text("the version from run 1")
    visit("bot", bot=NOISY.name)
    expect(page.locator("#refusal")).to_contain_text("Standard output is for replies only")
    assert not any(b"-MARK" in file.read_bytes() for file in (folder / "report").rglob("*.*"))


def test_the_search_finds_bots_and_those_left_out(page, visit):
    visit("index", PHONE)
    names, search = page.locator("#standings tbody .name"), page.get_by_label("Find a bot")
    search.fill("HAMALAINEN 11")
    expect(names).to_have_text(["Hämäläinen Päivi (attempt 11)"])
    page.reload()
    expect(names).to_have_count(1)
    search.fill("0418")
    expect(page.locator("#found")).to_contain_text(f"{NOISY.name} was left out")


@pytest.mark.parametrize("size", [PHONE, LAPTOP], ids=["phone", "laptop"])
def test_names_are_told_apart_and_no_page_scrolls_sideways(page, visit, game, size):
    for file, state, places in [
        ("index", {}, ["#standings", ".heat thead", ".heat tbody"]),
        ("bot", {"bot": max(NAMES, key=len)}, ["#neighbours", ".games"]),
        ("replay", {}, [".games"]),
        ("replay", {"game": game.id, "move": 9999}, ["#felt", "#caption", "#moves"]),
    ]:
        visit(file, size, **state)
        assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
        for place in places:
            names, texts, cut = zip(*page.evaluate(NAMES_ON_SHOW, place), strict=True)
            assert len(set(names)) == len(set(texts)) > 2 and not any(cut)
    numbers = page.locator(".seat .seat-number")
    expect(numbers).to_have_text(list("01234"))
    assert (
        len(set(numbers.evaluate_all("all => all.map((n) => getComputedStyle(n).background)"))) == 5
    )


def test_names_that_differ_anywhere_get_different_short_forms(page, visit):
    visit("index")
    stem = "the_same_long_name_" * 3
    names = [*NAMES, *(stem[:at] + "x" + stem[at + 1 :] for at in range(len(stem)))]
    short = page.evaluate("(names) => [...shortNames(names).values()]", names)
    assert len(set(short)) == len(names)
    assert max(map(len, short[: len(NAMES)])) <= 20


def test_the_names_stay_in_view_while_the_figures_scroll(page, visit):
    visit("index", PHONE)
    for table, last in (("#standings", "td.faults"), (".heat", "td >> nth=-1")):
        row = page.locator(f"{table} tbody tr").first
        row.locator(last).scroll_into_view_if_needed()
        expect(row.locator(".name")).to_be_in_viewport(ratio=0.99)


def test_on_a_small_laptop_the_hands_the_controls_and_the_result_are_all_in_view(page, visit, game):
    for move in (0, 9999):
        visit("replay", game=game.id, move=move)
        for part in (
            *page.locator(".seat").all(),
            page.locator(".controls"),
            page.locator("#caption"),
        ):
            expect(part).to_be_in_viewport(ratio=0.99)
        felt, controls = (page.locator(part).bounding_box() for part in ("#felt", ".controls"))
        assert felt["x"] + felt["width"] <= controls["x"]
    expect(page.locator("#caption .result .name")).to_have_count(5)
    assert page.locator("#caption").evaluate("(box) => box.scrollHeight <= box.clientHeight")


@pytest.mark.parametrize("by_link", [False, True])
def test_the_list_keeps_its_filter_and_its_place(page, visit, by_link):
    def there_and_back(entry):
        entry.click()
        expect(page.locator("#felt .seat").first).to_be_visible()
        page.get_by_role("link", name="Replays").click() if by_link else page.go_back()
        expect(entry).to_be_in_viewport()

    visit("replay", PHONE)
    page.get_by_role("button", name="Show more").click()
    there_and_back(page.locator(".games a").nth(60))
    page.locator("#filter").select_option(KEPT)
    page.get_by_role("button", name="Losses").click()
    losses = page.locator(".games code").all_text_contents()
    there_and_back(page.locator(".games a").last)
    expect(page.locator("#filter")).to_have_value(KEPT)
    expect(page.locator(".games code")).to_have_text(losses)


def test_a_search_hides_a_final_with_no_such_bot(page, visit, board):
    visit("index", find=board.rows[0].name)
    expect(page.locator("#final")).to_be_visible()
    page.get_by_label("Find a bot").fill(board.rows[-1].name)
    expect(page.locator("#final")).to_be_hidden()


def test_a_finalist_keeps_its_rank_at_a_size_where_it_has_only_the_final(page, visit, board):
    visit("index")
    page.evaluate("provided.get('boards/all').rows[0].games = 0; showBoard()")
    first = page.locator("#standings tbody tr").first
    expect(first.locator(".name")).to_have_text(board.rows[0].name)
    expect(first.locator(".rank")).to_contain_text("1")
    expect(first.locator(".score")).to_have_text("–")
