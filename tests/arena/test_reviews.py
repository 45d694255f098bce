"""An entrant's review, in a real arena."""

import re

import pytest

from tests.support.arena import HONEST, Arena, invite
from tests.support.browser import chromium, watched_page
from tests.support.cli import wait_until
from tests.support.leaky import LEAK, LEAKY


@pytest.mark.slow
def test_a_finding_is_for_its_author_alone_and_opens_its_move(tmp_path):
    with Arena(tmp_path, ["bluffer"], games_per_match=51, rounds=1) as arena:
        ann, bob = invite(arena.out, "ann", "bob").values()
        arena.upload(ann["token"], LEAKY)
        arena.upload(bob["token"], HONEST)
        wait_until(lambda: LEAK in arena.get("/me", ann["token"]).text, 600)
        assert LEAK not in arena.get("/me", bob["token"]).text
        assert arena.get("/data/review/ann.js").status_code == 404
        with chromium() as browser, watched_page(browser, arena.url) as page:
            page.goto(ann["link"])
            link = page.locator("#review li", has_text=LEAK).get_by_role("link").first
            move = re.search(r"move=(\d+)", link.get_attribute("href"))[1]
            link.click()
            page.get_by_text(f"Move {move}").first.wait_for()

        arena.upload(ann["token"], HONEST)
        assert LEAK not in arena.get("/me", ann["token"]).text
