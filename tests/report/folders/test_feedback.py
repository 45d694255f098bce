"""Each entrant's folder, and the stored sources, from a season of two runs with planted markers."""

import json
import os
import re
import shutil
import sqlite3
import zipfile
from dataclasses import asdict
from io import BytesIO

import pytest

from benchmarks.copies import STARTER
from referee.report.folders.feedback_paths import without_paths
from referee.results.results import Results
from referee.results.store.reader import Store
from referee.tournament.fairplay.copies.search import find_copies
from tests.support.browser import chromium, watched_page
from tests.support.cli import SEED, referee, run_tournament
from tests.support.submissions import write_folder

MARKED = """\
import json, os, sys
# source-of-NAME
print("log-of-NAME", __file__, os.getcwd(), os.environ["TMPDIR"], file=sys.stderr)
for line in sys.stdin:
    request = json.loads(line)
    if request["type"] == "bye":
        break
    reply = {"id": request["id"], "action": "accept", "note": "note-of-NAME " + __file__}
    if request["type"] == "play":
        reply.update(action="play", claim=request["claims"][0], cards=request["hand"][:1])
    if FAULTS and any(event.get("game") == 1 for event in request.get("events", [])):
        print("stray-of-NAME", os.path.abspath(__file__))
    print(json.dumps(reply), flush=True)
"""
BROKEN = "build: echo build-of-NAME $PWD/bot.py; false\nrun: python3 bot.py\n"


def entry(name, *, faults=False, broken=False):
    files = {"bot.py": MARKED.replace("FAULTS", str(faults))}
    files |= {"bot.yaml": BROKEN} if broken else {}
    return {path: text.replace("NAME", name) for path, text in files.items()}


@pytest.fixture(scope="module")
def season(tmp_path_factory):
    """Bo faults, Cy plays on with an earlier version, Di does not build, and Ed is a starter.

    Without a sandbox, so that the bots see the organiser's real paths.
    """
    folder = tmp_path_factory.mktemp("season") / "teachers own folder"
    for name in ("ann", "bo", "cy", "di"):
        write_folder(
            folder / "uploads" / name, entry(name, faults=name == "bo", broken=name == "di")
        )
    write_folder(folder, {"ed/bot.py": STARTER, "uploads/notes.pdf": "%PDF"})
    (folder / "uploads/ann/link.py").symlink_to("bot.py")

    def play():
        bots = [{"path": "uploads/*"}, {"path": "ed", "name": "../ed"}, "honest"]
        terms = {"table_sizes": 3, "keep_last_working": True, "finals": {"top": 2, "rounds": 1}}
        run_tournament(
            folder, bots, "--workers", 1, sandbox="none", limits={"bank": "20s"}, **terms
        )

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REFEREE_CACHE", str(folder / "cache"))
        play()
        write_folder(folder / "uploads/cy", entry("cy", broken=True))
        play()
    referee("feedback", folder / "out", "--out", folder / "feedback")
    return folder


@pytest.fixture(scope="module")
def results(season):
    with Store(season / "out") as store:
        yield Results(store)


def everything(folder):
    return "".join(path.read_text() for path in folder.rglob("*") if path.is_file())


def test_each_has_all_of_its_own_and_nothing_of_a_rivals(season):
    found = {
        folder.name: set(
            re.findall(r"\b(?:source|log|note|stray|build)-of-\w+", everything(folder))
        )
        for folder in (season / "feedback").glob("[!.]*")
    }
    assert found == {
        "ann": {"log-of-ann", "note-of-ann"},
        "bo": {"log-of-bo", "note-of-bo", "stray-of-bo"},
        "cy": {"log-of-cy", "note-of-cy", "build-of-cy"},
        "di": {"build-of-di"},
        **{name: set() for name in ("_._ed", "honest", "notes.pdf")},
    }
    assert "an earlier one played" in (season / "feedback/cy/README.txt").read_text()
    assert "stray-of-bo" in (season / "feedback/bo/faults.txt").read_text()


def test_no_seed_or_path_is_in_it(season, results):
    assert str(season) in "".join(results.store.logs(results.played[0].name).values())
    text = everything(season / "feedback")
    assert "…/bot.py" in text
    for secret in (SEED, results.store.secret_seed(), "teachers", "own folder", "uploads/"):
        assert secret not in text


def test_a_replay_is_a_loss_with_the_other_hands_face_down(season, results):
    replays = list((season / "feedback/ann/data/games").iterdir())
    assert replays
    for replay in replays:
        game = results.find_game(replay.stem)
        assert game.record.places[game.bots.index("ann")] == 3
        _, data = json.loads(f"[{replay.read_text().removeprefix('provide(')[:-3]}]")
        hands = dict.fromkeys("012", "")
        for frame in data["frames"]:
            for seat, hand in (frame[4] if len(frame) > 4 else {}).items():
                hands[seat] += hand
        own = hands.pop(str(game.bots.index("ann")))
        assert "?" not in own and set("".join(hands.values())) == {"?", " "}


def test_the_input_is_what_rerun_prints(season, results):
    path = min((season / "feedback/bo/input").iterdir())
    seat = results.find_game(path.stem).bots.index("bo")
    printed = referee("rerun", season / "out", path.stem, "--seat", seat, "--print-input").stdout
    assert printed == path.read_text()
    assert any((season / "feedback/honest/input").iterdir())  # though it never lost


def test_one_who_failed_the_trial_can_see_it_and_check_again(tmp_path):
    reply = "I do not know what to play " * 8
    script = f"""read line; echo '{{"id": 0}}'; read line; echo '{reply}'; read line\n"""
    write_folder(tmp_path, {"fay/bot.sh": script})
    run_tournament(tmp_path, [{"path": "fay"}, "honest", "random", "bluffer"], "--for", "1ms")
    referee("feedback", tmp_path / "out", "--out", tmp_path / "all", "--bot", "fay")
    own = tmp_path / "all/fay"
    hello, request = (own / "trial.jsonl").read_text().splitlines()
    assert json.loads(hello)["type"] == "hello"
    assert f"request: {request}\nreply:   {reply.strip()}" in (own / "build.txt").read_text()
    guide = (own / "README.txt").read_text()
    assert "sh bot.sh < trial.jsonl" in guide and "Partial: 0 of" in guide
    checked = referee("check", tmp_path / "fay", "--config", "contest.yaml", cwd=own, status=1)
    assert "bad_message" in checked.stdout


def test_one_bots_folder_is_the_same_alone(season, tmp_path):
    referee("feedback", season / "out", "--out", tmp_path, "--bot", "di")
    assert [path.name for path in tmp_path.glob("[!.]*")] == ["di"]
    assert sorted(everything(tmp_path / "di")) == sorted(everything(season / "feedback/di"))
    refused = referee("feedback", season / "out", "--out", tmp_path, "--bot", "anne", status=2)
    assert "Did you mean 'ann'" in refused.stderr


@pytest.mark.slow
def test_the_pages_and_their_links_open(season):
    with chromium() as browser:
        for name, shown in {"bo": "stray-of-bo", "cy": "build-of-cy", "di": "build-of-di"}.items():
            inside = (season / "feedback" / name).as_uri()
            with watched_page(browser, inside) as page:
                page.goto(f"{inside}/index.html")
                page.get_by_text(shown).first.wait_for(state="attached")
                links = page.eval_on_selector_all("a[href]", "all => all.map(a => a.href)")
                for link in sorted(set(links))[:4]:
                    page.goto(link)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('File "/home/t/My Course/cache/1f/bot.py", line 3', 'File "…/bot.py", line 3'),
        ("at file:///srv/c/bot.mjs:3:1", "at file://…/bot.mjs:3:1"),
        ("cc src/a.c ./src/b.c -I/opt/t/include", "cc src/a.c ./src/b.c -I…"),
        ("PATH=/home/t/bin:/usr/bin/x", "PATH=…:/usr/bin/x"),
        ("/bot/src/a.py: 3/4/5 </b>", "/bot/src/a.py: 3/4/5 </b>"),
    ],
)
def test_paths_are_cut_down_to_the_files_name(text, shown):
    assert without_paths(text) == shown


def test_sources_are_a_folder_a_bot(season, tmp_path):
    done = referee("sources", season / "out", "--out", tmp_path)
    assert "no source for notes.pdf" in done.stderr
    assert sorted(os.listdir(tmp_path))[1:] == ["_._ed", "ann", "bo", "cy", "di", "honest"]
    assert os.listdir(tmp_path / "ann") == os.listdir(tmp_path / "cy") == ["bot.py"]
    assert (tmp_path / "di/bot.py").read_text() == entry("di")["bot.py"]


def test_a_forged_source_cannot_write_outside(season, tmp_path):
    shutil.copytree(season / "out", tmp_path / "out")
    with zipfile.ZipFile(forged := BytesIO(), "w") as archive:
        archive.writestr("../../escaped", "x")
    with sqlite3.connect(tmp_path / "out/results.sqlite") as database:
        database.execute("UPDATE sources SET archive = ?", [forged.getvalue()])
    done = referee("sources", tmp_path / "out", "--out", tmp_path / "sources", status=1)
    assert "is damaged" in done.stderr and not list(tmp_path.rglob("escaped"))


def test_copies_count_those_left_out_but_not_the_samples(results):
    found = asdict(find_copies(results))
    assert ("ann", "di") in [copy["bots"] for copy in found["copies"]]
    assert [each["bot"] for each in found["starters"]] == ["../ed"]
    assert [each["bot"] for each in found["not_compared"]] == ["notes.pdf"]
