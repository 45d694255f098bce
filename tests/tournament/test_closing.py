"""A finished final closes the folder. Appeals and disqualifications move nobody else's rating."""

import json
import re
import shutil
import zipfile

import pytest

from referee.results.plan import Appeal, Finals
from referee.results.stats.standings import Standing, Standings
from referee.tournament import appeals
from referee.tournament.amendments import with_appeals, without
from tests.support.cli import ROOT, SEED, quick_bots, referee, run_tournament, write_config
from tests.support.season import planned

SETTINGS = {"seed": None, "table_sizes": 3, "finals": {"top": 3, "rounds": 1}, "baseline": "a"}


def bots(late="broken", d="c"):
    return [*quick_bots(*"abc"), {"sample": d, "name": "d"}, entry(late)]


def entry(state):
    broken = {"run": "false"} if state == "broken" else {}
    return {"sample": "honest" if state == "broken" else state, "name": "late"} | broken


def run(folder, field, *flags, **settings):
    return run_tournament(folder, field, *flags, **SETTINGS | settings)


def refused(folder, field, *flags, **settings):
    config = write_config(folder, field, **SETTINGS | settings)
    return referee("tournament", config, "--out", folder / "out", *flags, status=2).stderr


def figures(board, *but):
    kept = ("name", "rank", "rating", "low", "high", "games", "vs_baseline", "final_rating")
    return [[row[key] for key in kept] for row in board["bots"] if row["name"] not in but]


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("closed")
    board, said = run(folder, bots())
    return folder, board, re.search(r"Results digest: (\w+)", said)[1]


@pytest.fixture
def closed(first, tmp_path):
    shutil.copytree(first[0] / "out", tmp_path / "out")
    return first[1:]


def test_an_appeal_moves_nobody_else_and_is_audited(closed, tmp_path):
    board, digest = closed
    out, bundle = tmp_path / "out", tmp_path / "audit.zip"
    referee("bundle", out, bundle)  # which reveals the seed
    said = refused(tmp_path, bots("counter"))
    assert "Added: late." in said and "--appeal BOT" in said and "--reopen" in said

    after, _ = run(tmp_path, bots("counter"), "--appeal", "late")
    assert figures(after, "late") == figures(board) and after["appeals"] == {"late": 1}
    (late,) = (row for row in after["bots"] if row["name"] == "late")
    assert late["rank"] > 3 and late["games"] == board["bots"][0]["games"] and late["vs_baseline"]
    assert after["complete"] and not after["excluded"]

    referee("bundle", out, bundle)
    printed = referee("verify", bundle, "--digest", digest).stdout
    assert "Appeal: late" in printed and f"Digest at the close: {digest}" in printed


@pytest.mark.slow
def test_appeals_resume_repeat_and_reach_every_reader(closed, tmp_path):
    (board, digest), out = closed, tmp_path / "out"
    assert "still cannot play" in refused(tmp_path, bots(), "--appeal", "late")
    assert "is the same" in refused(tmp_path, bots(), "--appeal", "d")
    field = bots("counter", d="sceptic")
    begun, said = run(tmp_path, field, "--appeal", "d", "--for", "1ms")
    assert not begun["complete"] and "Added: late" in said
    assert "unfinished" in referee("bundle", out, tmp_path / "a.zip", status=2).stderr
    after, _ = run(tmp_path, field, "--appeal", "d", "--appeal", "late")
    assert figures(after, "d", "late") == figures(board, "d")
    assert run(tmp_path, field)[0] == after
    again, _ = run(tmp_path, bots("counter", d="bluffer"), "--appeal", "d", disqualify=["b"])
    assert again["appeals"] == {"d": 2, "late": 1} and len(again["bots"]) == 4
    assert "Appeal: d" in referee("runs", out).stdout

    assert "Verified" in referee("verify", out, "--digest", digest).stdout
    referee("report", out, "--reveal-seed")
    referee("verify", out / "report")
    referee("feedback", out, "--out", tmp_path / "feedback")
    assert "disqualified" in (tmp_path / "feedback/b/build.txt").read_text()
    for command in ("fairplay", "export", "games"):
        referee(command, out)
    for format in ("table", "csv", "json", "markdown"):
        flags = "--details", "--with-excluded", "--since", 1, "--players", 3
        referee("leaderboard", out, "--format", format, *flags)

    with zipfile.ZipFile(out / "report/audit.zip") as whole:
        parts = {name: whole.read(name) for name in whole.namelist()}
    plan = json.loads(parts["plan.json"])
    plan["appeals"][0]["matches"].pop()
    with zipfile.ZipFile(tmp_path / "forged.zip", "w") as forged:
        for name, content in (parts | {"plan.json": json.dumps(plan)}).items():
            forged.writestr(name, content)
    assert "not those that its seed" in referee("verify", tmp_path / "forged.zip", status=1).stdout


@pytest.mark.slow
def test_an_appeal_moves_nobody_elses_points(tmp_path):
    def points(late, *flags):
        field = [{"path": ROOT / "sample_bots" / name} for name in ("honest", "random", "bluffer")]
        grading = {"ratings": {1000: 0, 2000: 100}, "top": [30, 20, 10]}
        settings = {"baseline": None, "finals": {"top": 2, "rounds": 1}, "grading": grading}
        mended = {"path": ROOT / "sample_bots/shark", "name": "late"} | late
        run(tmp_path, [*field, mended], *flags, **settings, seed=SEED, games_per_match=30)
        referee("grades", tmp_path / "out", "--out", tmp_path / "grades")
        return set((tmp_path / "grades/grades.csv").read_text().splitlines())

    before, after = points({"run": "false"}), points({}, "--appeal", "late")
    assert len(before) == 5 and ["late" in line for line in before ^ after] == [True, True]


def test_disqualifying_moves_the_others_up_and_plays_nothing(closed, tmp_path):
    board, _ = closed
    name = next(row["name"] for row in board["bots"] if row["name"] != "a")
    after, said = run(tmp_path, bots(), disqualify=[name])
    assert "Nothing to play" in said and after["matches"] == board["matches"]
    assert [row[2:] for row in figures(after)] == [row[2:] for row in figures(board, name)]
    assert after["bots"][-1]["rank"] == 3 and name in [left["name"] for left in after["excluded"]]


@pytest.mark.slow
def test_only_reopening_changes_the_result(closed, tmp_path):
    (board, digest), out = closed, tmp_path / "out"
    assert "Settings: rounds." in refused(tmp_path, bots(), rounds=2)
    assert "Removed or left out: c." in refused(tmp_path, bots()[:2] + bots()[3:], "--dry-run")
    assert "--new-seed plays" in refused(tmp_path, bots(), "--new-seed")
    assert "--redo plays" in refused(tmp_path, bots(), "--redo", "b")
    referee("tournament", tmp_path / "cup.yaml", "--out", out, "--dry-run")
    run(tmp_path, bots(), disqualify=["b"])
    lifted, said = run(tmp_path, bots(), name="renamed")
    assert lifted == board | {"name": "renamed"} and digest in said

    assert not run(tmp_path, bots("counter"), "--reopen", "--for", "1ms")[0]["complete"]
    assert "is open" in refused(tmp_path, bots("counter"), "--appeal", "late")
    assert len(run(tmp_path, bots("counter"))[0]["bots"]) == 5
    referee("verify", out, "--run", 1, "--digest", digest)
    assert "Changed: late." in refused(tmp_path, bots("sceptic"))


def test_an_appeal_meets_all_rivals_evenly_but_not_its_owners_or_the_disqualified():
    plan = planned("abcdefgh", {"a": "ann", "b": "ann"}, table_sizes=(3, 4), finals=Finals(3, 1))
    appeal = Appeal(0, 1, "fresh", absent=(7,), times=1)
    matches = appeals.matches_of(plan.with_appeal(appeal, plan.bots[0], []), appeal)
    met = [sum(bot in match.seats for match in matches) for bot in range(8)]
    assert (met[0], met[1], met[7]) == (len(matches), 0, 0) and max(met[2:7]) - min(met[2:7]) <= 2
    assert len(matches) == pytest.approx(sum(len(m.seats) for m in plan.matches) / 8, abs=2)
    assert len({match.name for match in matches}) == len(matches)


def test_ranks_are_shared_on_appeal_and_closed_up_after_a_disqualification():
    def row(bot, rank, rating):
        return Standing(bot, rank, rating, rating - 9, rating + 9, 1, 0, 0, 0, 0, {}, False)

    def ranks(standings):
        return [(row.bot, row.rank) for row in standings.rows]

    closed = Standings([row(bot, bot + 1, 1700 - 100 * bot) for bot in range(4)], "")
    mended = with_appeals(closed, [row(3, 0, 1605), row(4, 0, 1000)])
    assert ranks(mended) == [(0, 1), (3, 2), (1, 2), (2, 3), (4, 5)]
    assert [each.close_to_next for each in mended.rows] == [False, True, False, False, False]
    assert ranks(with_appeals(closed, [row(4, 0, 2000)], {0, 1}))[2:4] == [(4, 3), (2, 3)]
    assert ranks(without(closed, {1})) == [(0, 1), (2, 2), (3, 3)]
