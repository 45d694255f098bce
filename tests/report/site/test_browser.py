"""The leaderboard and the bots' pages, in a browser. Any error or outside request fails a test."""

import dataclasses
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from benchmarks.report_size import MAX_FIRST_PAGE_BYTES, first_page_bytes
from benchmarks.synthetic import write_results
from referee.report.leaderboard.board import Leaderboard
from referee.report.leaderboard.details import gather_details
from referee.report.leaderboard.details_data import detailed_data
from referee.report.site.audience import PUBLIC
from referee.report.site.build import write_report
from referee.report.site.html import data_script
from referee.report.site.pages import Pages
from referee.results.results import Results
from referee.results.store.reader import Store
from tests.support.browser import chromium, watched_page
from tests.support.cli import exported, referee
from tests.support.odd_cup import HOSTILE, odd_cup


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return make_report(odd_cup(tmp_path_factory)).parent


@pytest.fixture
def page(browser, report):
    with watched_page(browser, report.as_uri()) as page:
        page.goto(f"{report.as_uri()}/index.html")
        yield page


def bots(report, players=None):
    with Store(report.parent) as store:
        results = Results(store)
        board = Leaderboard.of(results.plan, results.outcomes(), players)
        return detailed_data(board, gather_details(results, players))["bots"]


def make_report(folder):
    with Store(folder) as store:
        return write_report(Results(store), replays=0).index


def click_through(page):
    page.get_by_role("link", name=HOSTILE).first.click()
    expect(page.locator("#name")).to_have_text(HOSTILE)
    page.locator(".games a").first.click()
    expect(page.locator("#seats .name", has_text=HOSTILE)).to_have_count(1)
    assert page.locator("img").count() == 0
    page.get_by_role("link", name="Replays").click()
    page.locator("#filter").select_option(label="flaky")
    expect(page.locator(".games strong .name").first).to_have_text("flaky")
    page.get_by_role("link", name="Leaderboard").click()
    expect(page.locator("#left-out")).to_contain_text("build failed")


def test_all_views_link_up_and_show_names_as_text(page):
    click_through(page)


@pytest.mark.slow
def test_it_works_from_a_folder_of_a_static_host(browser, report):
    handler = partial(SimpleHTTPRequestHandler, directory=report.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        site = f"http://127.0.0.1:{server.server_port}/report/"
        try:
            with watched_page(browser, site) as page:
                page.goto(site)
                click_through(page)
        finally:
            server.shutdown()


def test_the_standings_sort_and_switch_by_table_size(page, report):
    names = page.locator("#standings tbody th")
    expect(names).to_have_text([bot["name"] for bot in bots(report)])
    page.get_by_role("button", name="Faults").press("Enter")
    expect(names.first).to_have_text("flaky")
    page.get_by_role("button", name="Faults").press("Enter")
    expect(names.last).to_have_text("flaky")

    page.get_by_role("button", name="#").click()
    page.get_by_role("button", name="3 players").click()
    of_three = bots(report, players=3)
    expect(page.locator("td.games")).to_have_text([str(bot["games"]) for bot in of_three])
    expect(names).to_have_text([bot["name"] for bot in of_three])
    expect(page.locator(".close")).to_have_text(["≈" * bot["close_to_next"] for bot in of_three])
    assert page.url.endswith("#players=3")


def test_the_heat_map_is_how_often_the_row_finished_ahead(page, report):
    games = [dict(zip(g["bots"], g["places"], strict=True)) for g in exported(report.parent)]
    names = [bot["name"] for bot in bots(report)]
    expect(page.locator(".heat tbody tr")).to_have_count(4)
    for name, row in zip(names, page.locator(".heat tbody tr").all(), strict=True):
        for other, cell in zip(names, row.locator("td").all_text_contents(), strict=True):
            met = [(game[name], game[other]) for game in games if {name, other} <= game.keys()]
            ahead = sum((own < theirs) + (own == theirs) / 2 for own, theirs in met)
            assert cell == ("" if name == other else f"{100 * (ahead / len(met)):.0f}")


def test_a_bots_page_has_its_figures_and_leads_to_its_faults(page, report):
    details = next(bot["details"] for bot in bots(report) if bot["name"] == "flaky")
    page.get_by_role("link", name="flaky").first.click()
    expect(page.locator("#review")).to_be_hidden()  # it is for the author alone
    expect(page.locator("#habits")).to_contain_text(
        f"{details['lies']} of {details['plays']} plays"
    )

    crashes = page.locator(".fault-kind", has_text="crash")
    unsampled = crashes.locator("li", has=page.locator(".command")).first
    game = unsampled.locator("code").first.text_content()
    expect(unsampled).to_contain_text(f"referee replay DIR {game} --html")

    crashes.get_by_role("link").first.click()
    first = details["faults_by_kind"]["crash"]
    expect(page.locator("#game-id")).to_have_text(first["game"])
    expect(page.locator("#position")).to_have_text(f"Move {first['move']}autopilot")
    expect(page.locator("#caption")).to_contain_text("It exited with status 1")

    page.goto(f"{report.as_uri()}/replay.html#game={game}")
    expect(page.locator("#missing")).to_contain_text(f"referee replay DIR {game} --html")
    page.goto(f"{report.as_uri()}/bot.html#bot=nobody")
    expect(page.get_by_role("heading", name="No such bot")).to_be_visible()


def test_a_live_leaderboard_follows_its_data(browser, report, tmp_path):
    with Store(report.parent) as store:
        results = Results(store)
        write_report(results, replays=0, out=tmp_path)
        site = Pages(
            results, board=dataclasses.replace(Leaderboard.read(results), provisional=["flaky"])
        )
        live = replace(site.tournament(PUBLIC), refresh_seconds=0.1, links=[("Upload", "up")])
        board = site.boards()["boards/all"]
    (tmp_path / "data/tournament.js").write_bytes(data_script("tournament", live))
    (tmp_path / "next.js").write_bytes(data_script("boards/all", board))
    with watched_page(browser, tmp_path.as_uri()) as page:
        page.goto((tmp_path / "index.html").as_uri())
        expect(page.locator(".masthead nav a")).to_have_text(["Upload"])
        page.get_by_label("Find a bot").fill("flaky")
        expect(page.locator("#standings tbody th")).to_have_text(["flaky"])
        (tmp_path / "next.js").replace(tmp_path / "data/boards/all.js")
        expect(page.locator("#standings tbody th")).to_have_text(["flakyprovisional"])


@pytest.mark.slow
def test_a_run_without_games(browser, tmp_path):
    write_results(tmp_path, bots=3, games=0)
    assert "bot002" in referee("leaderboard", tmp_path, "--details").stdout
    index = make_report(tmp_path)
    with watched_page(browser, tmp_path.as_uri()) as page:
        page.goto(index.as_uri())
        expect(page.locator("#notices")).to_contain_text("0 of 2 matches")
        page.get_by_role("link", name="bot002").click()
        expect(page.get_by_text("has not played yet")).to_be_visible()
        page.get_by_role("link", name="Replays").click()
        expect(page.get_by_text("There are no games yet")).to_be_visible()


@pytest.mark.slow
def test_a_field_of_200(browser, tmp_path):
    write_results(tmp_path, bots=200, games=1200)
    index = make_report(tmp_path)
    assert first_page_bytes(index.parent) < MAX_FIRST_PAGE_BYTES
    with watched_page(browser, tmp_path.as_uri()) as page:
        page.goto(index.as_uri())
        expect(page.locator("#standings tbody tr")).to_have_count(200)
        names = page.locator("#standings tbody th").all_text_contents()
        canvas = page.locator("canvas")
        canvas.click(position={"x": 2, "y": canvas.bounding_box()["height"] - 2})
        expect(page.locator(".heat tbody th")).to_have_text(names[192:])
        page.get_by_label("Columns").select_option(label="13–24")
        expect(page.locator(".heat thead th")).to_have_text(names[12:24])


class Caching(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Cache-Control", "max-age=600")  # as GitHub Pages does
        super().end_headers()


def test_a_report_written_again_is_never_stale_or_mixed(browser, tmp_path):
    def publish(games):
        write_results(tmp_path / str(games), bots=4, games=games)
        with Store(tmp_path / str(games)) as store:
            written = write_report(Results(store), replays=0, out=tmp_path / "www")
        return f"Games{written.games}"

    handler = partial(Caching, directory=tmp_path / "www")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        with watched_page(browser, url) as page:
            for games in (30, 90):
                total = publish(games)
                page.goto("about:blank")
                page.goto(url)
                expect(page.locator("#totals")).to_contain_text(total)
            total = publish(180)  # while the page is open
            page.get_by_role("button", name="3 players").click()
            expect(page.locator("#sizes [aria-pressed=true]")).to_have_text("3 players")
            page.get_by_role("button", name="All tables").click()
            expect(page.locator("#totals")).to_contain_text(total)
        server.shutdown()
