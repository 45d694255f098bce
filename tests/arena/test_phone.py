"""Every page on a phone, as an entrant and as the organiser."""

import re
from functools import partial

import pytest
from playwright.sync_api import expect

from tests.support.arena import BLUFFER, CRASHING, Arena, invite
from tests.support.browser import chromium, watched_page

pytestmark = pytest.mark.slow
expect.set_options(timeout=90_000)

PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}


def fits(page):
    """Nothing is beside the screen, and no sentence runs into the next."""
    page.wait_for_load_state()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360, page.url
    for table in page.locator(".scroller:has(.listing)").all():
        assert table.evaluate("table => table.scrollWidth <= table.clientWidth"), page.url
    assert not re.search(r"\w\.[A-Z]", page.locator("#phase").text_content()), page.url


def tap(page, name, role="link"):
    page.get_by_role(role, name=name, exact=True).first.tap()


def send(page, version, source, status):
    file = {"name": "bot.py", "mimeType": "text/plain", "buffer": source.encode()}
    page.evaluate("scrollTo(0, 0)")
    page.locator("#drop input").set_input_files(file)
    expect(page.locator("#latest h2")).to_have_text(f"Version {version} {status}")
    expect(page.locator("#latest h2")).to_be_in_viewport(timeout=1000)


def as_an_entrant(page):
    send(page, 1, CRASHING, "accepted")
    expect(page.locator("#versions")).to_contain_text("120 games")
    send(page, 2, BLUFFER, "accepted")
    expect(page.locator("#versions tr", has_text="v1")).to_contain_text(
        re.compile("faults.*worse", re.S)
    )
    send(page, 3, "import no_such_module", "rejected")
    expect(page.locator("#sending")).to_contain_text("17 left of 20 uploads in any 24 hours")
    fits(page)

    tap(page, "v1")
    expect(page.locator(".totals")).to_contain_text("worse")
    fits(page)
    tap(page, "Losses")
    expect(page.locator(".matches .tag", has_text="v1")).to_have_count(4)
    fits(page)
    tap(page, "v2")
    expect(page.locator(".matches .tag", has_text="v1")).to_have_count(0)
    page.go_back()
    page.go_back()
    tap(page, "Play this", "button")
    expect(page.locator("h1")).to_contain_text("playing")

    tap(page, "Practise with it")
    for opponent in "honest", "sceptic":
        page.get_by_label(opponent).check()
    tap(page, "Play a match", "button")
    expect(page.locator("#latest li")).to_be_in_viewport()
    expect(page.locator("#latest")).to_contain_text("score")
    fits(page)
    page.locator("#latest a").tap()
    expect(page.locator("main")).to_contain_text("Version 1 in practice, unrated")
    fits(page)
    tap(page, "Watch")
    expect(page.locator("#viewer")).to_be_visible()
    tap(page, "My bot")
    tap(page, "Play this", "button")
    expect(page.locator("#summary")).to_contain_text(re.compile(r"Version\s*2"))
    for link in "How it plays", "Leaderboard", "Replays", "How to play", "API", "My bot":
        tap(page, link)
        expect(page.locator("h1:visible").first).to_be_visible()
        fits(page)


def as_the_organiser(page, entrant):
    order = partial(tap, page, role="button")
    fits(page)
    tap(page, "v3 rejected")
    expect(page.get_by_text("No module named").first).to_be_visible()
    page.get_by_label("A deadline of their own").fill("2999-05-17T18:00")
    order("Give longer")
    expect(page.locator("#summary")).to_contain_text("until 17 May, 18:00")
    fits(page)
    page.get_by_label("Another name").fill("Anne")
    order("Rename")
    expect(entrant.locator("h1")).to_have_text("Anne")
    tap(page, "bob")
    order("Remove")
    expect(page.locator("#entrants tbody tr")).to_have_count(1)

    order("Close uploads and play the final")
    expect(entrant.locator("#phase")).to_contain_text("the final waits")
    for last in False, True:
        order(
            "Close uploads and play the final" if last else "End the extensions and play the final"
        )
        expect(page.locator("#summary")).to_contain_text("has been played, and is hidden")
        expect(entrant.locator("#phase")).to_contain_text("hidden until the organiser shows it")
        fits(page)
        order("Show the final" if last else "Open uploads again")
    expect(entrant.locator("#summary")).to_contain_text("Rank in the final")
    expect(page.locator("#orders button")).to_have_count(0)
    fits(entrant)


def test_every_page_on_a_phone(tmp_path):
    settings = {"games_per_match": 30, "rounds": 2, "arena": {"reveal": "manual"}}
    with (
        Arena(tmp_path, ["honest", "sceptic"], **settings) as arena,
        chromium() as browser,
        watched_page(browser, arena.url, **PHONE) as entrant,
        watched_page(browser, arena.url, **PHONE) as organiser,
    ):
        entrant.goto(invite(arena.out, "ann", "bob")["ann"]["link"])
        expect(entrant.locator("h1")).to_have_text("ann")
        as_an_entrant(entrant)
        organiser.add_init_script("window.confirm = () => true")
        organiser.goto(invite(arena.out, "--organiser")["organiser"]["link"])
        expect(organiser.locator("h1")).to_have_text("Organiser")
        as_the_organiser(organiser, entrant)
