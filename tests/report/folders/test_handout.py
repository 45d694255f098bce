"""What entrants get before any run."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from referee.authoring.templates import TEMPLATES
from referee.report.folders.handout import handout_files
from referee.tournament.config.settings import load_config
from tests.support.cli import COMMAND, ROOT, SEED, referee, write_config


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("organiser")
    terms = {"rules": "contest", "limits": {"bank": "20s"}, "table_sizes": [3], "scoring": "loser"}
    private = {"read_only": [folder], "languages": {"python": {"read_only": [folder]}}}
    config = write_config(folder, [Path("uploads/*.zip")], name="<b>cup", **terms, **private)
    referee("handout", config, "--out", folder / "handout")
    return folder / "handout"


def test_it_has_the_terms_and_nothing_private(handout):
    given = load_config(handout / "contest.yaml", need_bots=False)
    own = load_config(handout.parent / "cup.yaml", need_bots=False)
    for term in ("rules", "limits", "table_sizes", "scoring", "games_per_match"):
        assert getattr(given, term) == getattr(own, term)
    everything = "".join(path.read_text() for path in handout.rglob("*") if path.is_file())
    assert not any(secret in everything for secret in (SEED, str(handout.parent), "uploads/*"))
    assert {path.name for path in (handout / "starters").iterdir()} == set(TEMPLATES)
    first_page = (handout / "README.md").read_text()
    assert first_page.startswith(r"# \<b\>cup") and "| 20 s |" in first_page


def test_it_says_where_to_send_a_bot(handout, tmp_path):
    assert "Hand in the folder" in (handout / "README.md").read_text()
    arena = {"url": "https://cup.example/", "uploads_per_day": 3}
    config = load_config(
        write_config(tmp_path, [], name="Spring Cup", arena=arena), need_bots=False
    )
    for given, url in ((None, "https://cup.example"), ("http://box:8000", "http://box:8000")):
        page = handout_files(config, given)["README.md"].decode()
        assert f"The arena of Spring Cup is at <{url}>" in page and "Hand in" not in page
        assert f"referee submit my-bot --to {url}\n" in page and "3 versions" in page


def test_no_link_dangles(handout):
    links = [
        (page.parent / target if target else page, anchor)
        for page in handout.rglob("*.md")
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    ]
    assert len(links) > 20
    for target, anchor in links:
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
        anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
        assert anchor in ("", *anchors), target


@pytest.mark.slow
def test_the_first_pages_commands_work(handout):
    commands = "".join(re.findall(r"(?s)```sh\n(.*?)```", (handout / "README.md").read_text()))
    script = f'referee() {{ {" ".join(COMMAND)} "$@"; }}\n{commands}'
    done = subprocess.run(["sh", "-ec", script], cwd=handout, capture_output=True, text=True)
    assert done.stdout.count("passes the check") == 2, done.stdout + done.stderr


def test_an_installed_referee_has_the_pages(handout, tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    arguments = ["handout", handout.parent / "cup.yaml", "--out", "out"]
    subprocess.run([sys.executable, "-m", "referee", *arguments], cwd=tmp_path, check=True)
    assert (tmp_path / "out/rules.md").read_text() == (handout / "rules.md").read_text()
