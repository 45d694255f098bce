"""The report's files: what is in them, and what never is."""

import json
import re
import sqlite3

import pytest
from msgspec.structs import replace

from referee.errors import RefereeError
from referee.report.site.build import write_replay, write_report
from referee.report.site.contest import caveats, contest_yaml
from referee.results.results import Results
from referee.results.store.reader import Store
from referee.sandbox.limits import Limits
from referee.tournament.config.settings import load_config
from referee.valepaska.game.rules import PRESETS
from tests.support.cli import SEED, referee
from tests.support.odd_cup import HOSTILE, PRIVATE_MARKS, SECRETS, odd_cup


@pytest.fixture
def results(tmp_path_factory):
    with Store(odd_cup(tmp_path_factory)) as store:
        yield Results(store)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def secrets_in(folder):
    everything = b"".join(contents(folder).values()).decode(errors="replace")
    return {secret for secret in SECRETS if secret in everything}


def provided(text, name):
    return json.loads(re.search(rf'^provide\("{name}", (.*)\);$', text, re.MULTILINE)[1])


def all_games(results):
    return [game for match in results.played for game in results.games_of(match)]


def test_secrets_come_only_on_request_and_go_with_the_next_report(results):
    folder = results.store.folder
    report = folder / "report"
    assert "Do not publish" in referee("report", folder, "--private").stderr
    assert secrets_in(report) == set(PRIVATE_MARKS)
    referee("report", folder, "--reveal-seed", "--replays", 0)
    assert secrets_in(report) == {SEED}
    assert (report / "audit.zip").is_file()
    assert referee("report", folder).stdout == f"{report / 'index.html'}\n"
    assert secrets_in(report) == set()
    assert not (report / "audit.zip").exists()
    assert {path.name for path in folder.iterdir()} == {
        "report",
        "results.sqlite",
        "revealed-seeds.txt",
    }


def test_a_failure_halfway_leaves_the_last_report(tmp_path_factory):
    folder = odd_cup(tmp_path_factory)
    with Store(folder) as store:
        write_report(Results(store), replays=0)
    before = contents(folder / "report")
    with sqlite3.connect(folder / "results.sqlite") as database:
        database.execute("UPDATE games SET packed = x'00' WHERE rowid = 5")
    database.close()
    assert "damaged" in referee("report", folder, "--private", status=1).stderr
    assert contents(folder / "report") == before
    assert sorted(path.name for path in folder.iterdir()) == ["report", "results.sqlite"]


def test_someone_elses_folder_is_not_replaced(results):
    essay = results.store.folder / "report" / "essay.txt"
    essay.parent.mkdir()
    essay.write_text("mine")
    with pytest.raises(RefereeError, match="did not write"):
        write_report(results, replays=0)
    assert essay.read_text() == "mine"


def test_what_was_added_to_a_report_outlasts_the_next(results, tmp_path):
    out = tmp_path / "www/cup"
    write_report(results, replays=0, private=True, out=out)
    assert out.stat().st_mode & 0o777 == 0o700
    (out / ".referee-report").unlink()  # earlier releases kept no list
    (out / ".git").mkdir()
    (out / ".git/HEAD").write_text("mine")
    write_report(results, replays=0, out=out)
    assert (out / ".git/HEAD").read_text() == "mine"
    assert secrets_in(tmp_path) == set()
    assert not (results.store.folder / "report").exists()
    assert out.stat().st_mode == (out / ".git").stat().st_mode
    assert (out / "js/dom.js").stat().st_mode == (out / ".git/HEAD").stat().st_mode


def test_the_bundle_passes_the_command_on_the_page(results):
    report = write_report(results, replays=0, reveal_seed=True).index.parent
    command = provided((report / "data/contest.js").read_text(), "contest")["verify"].split()
    assert command[:3] == ["referee", "verify", "audit.zip"]
    assert {results.digest(), results.plan.conditions.seed_hash} < set(command)
    assert "flaky" in referee(*command[1:], cwd=report).stdout


def test_a_linked_report_is_written_where_the_link_points(results, tmp_path):
    (results.store.folder / "report").symlink_to(tmp_path / "www")
    write_report(results, replays=0, private=True)
    write_report(results, replays=0)
    assert (tmp_path / "www/index.html").is_file()
    assert secrets_in(tmp_path) == set()


def test_no_name_becomes_a_path(results):
    report = write_report(results, replays=5).index.parent
    names = {path.stem for path in contents(report / "data")}
    words = {"tournament", "contest", "field", "replays", "all"}
    assert all(re.fullmatch(r"\d|[0-9a-f]{16}(-\d+)?", name) for name in names - words)


def test_the_sample_has_its_size_and_always_the_examples(results):
    def sample(size):
        report = write_report(results, replays=size).index.parent
        return {path.stem for path in (report / "data/games").iterdir()}

    def examples(games):
        faults = {(g.bots[f.seat], f.kind) for g in games for f in g.record.faults}
        return faults | {
            (name, place == 1)
            for game in games
            for name, place in zip(game.bots, game.record.places, strict=True)
            if place == len(game.bots) or (place == 1 and game.record.places.count(1) == 1)
        }

    games, fewest = all_games(results), sample(0)
    assert {("flaky", "crash"), ("flaky", "illegal_move")} <= examples(games)
    assert examples([game for game in games if game.id in fewest]) == examples(games)
    assert len(fewest) < 20 == len(sample(20))
    assert sample(1000) == {game.id for game in games}


@pytest.mark.parametrize(
    "limits", [Limits(), Limits(1, 1234, 0, 61_001, memory=2**30 + 1, processes=7, disk=65 * 1024)]
)
@pytest.mark.parametrize("rules", [PRESETS["standard"], replace(PRESETS["finnish"], may_draw=True)])
def test_contest_yaml_gives_the_same_terms(results, tmp_path, rules, limits):
    conditions = replace(results.plan.conditions, rules=rules, limits=limits, sandbox="none")
    path = tmp_path / "contest.yaml"
    path.write_text(contest_yaml(replace(results.plan, conditions=conditions, scoring="loser")))
    config = load_config(path, need_bots=False)
    assert (config.rules, config.limits, config.sandbox) == (rules, limits, "auto")
    assert (config.table_sizes, config.games_per_match) == ((3, 4), 3)
    assert (config.scoring, config.seed) == ("loser", None)


def test_caveats(results):
    assert not list(caveats(replace(results.plan, unguarded=())))
    text = str(list(caveats(replace(results.plan, redone={"flaky": 2}, unguarded=("network",)))))
    assert "flaky played again (2 times)" in text
    assert "no network" in text


def test_a_seats_file_holds_no_card_that_it_did_not_see(results, tmp_path):
    page = tmp_path / "game.html"
    game = next(g for g in all_games(results) if g.record.faults and g.number == 2)
    seat = next(s for s, name in enumerate(game.bots) if name not in ("flaky", HOSTILE))
    write_replay(results, game, page, seat=seat, private=True)
    assert secrets_in(tmp_path) == set()

    replay = provided(page.read_text(), f"games/{game.id}")
    assert [sorted(fault) for fault in replay["faults"]] == [["kind", "move", "seat"]]
    # At each move, a card may be named only if the seat has held it or a challenge shows it.
    held = set()
    for frame in replay["frames"]:
        _, _, _, _, hands, _, _, _, shown, *_ = frame + [None] * 9
        held |= set((hands or {}).get(str(seat), "").split())
        named = set(re.findall(r"\b[2-9TJQKA][CDHS]\b", json.dumps(frame)))
        assert named <= held | set(shown[1].split() if shown else ())
    assert 5 <= len(held) < 52


def test_a_single_replay_is_private_only_on_request(results, tmp_path):
    game = next(game for game in all_games(results) if HOSTILE in game.bots)
    command = ("replay", results.store.folder, game.id, "--html", tmp_path / "game.html")
    referee(*command)
    assert secrets_in(tmp_path) == set()
    referee(*command, "--private", "--seat", game.bots.index(HOSTILE))
    assert secrets_in(tmp_path) == {"NOTE-MARK", "LOG-MARK"}
    assert (tmp_path / "game.html").stat().st_mode & 0o777 == 0o600


@pytest.mark.slow
def test_wrong_commands_say_why(results, tmp_path):
    folder, game = results.store.folder, all_games(results)[0].id
    for arguments, cause in [
        (("report", folder, "--run", 2), "no run 2"),
        (("report", folder, "--since", 2), "no run 2"),
        (("replay", folder, game, "--private"), "goes with --html"),
        (("replay", folder, game, "--html", tmp_path / "no/game.html"), "No such file"),
        (("replay", folder, game, "--html", folder / "results.sqlite"), "overwrite results"),
    ]:
        assert cause in referee(*arguments, status=2).stderr
