import hashlib
import json
import re
import shutil
import subprocess
import sys
import zipfile
from random import Random

import pytest

from referee.errors import RefereeError
from referee.results.store.reader import Store
from referee.results.store.writer import WritableStore
from referee.tournament.audit.bundle import MAX_BYTES, MAX_PART, Bundle
from referee.tournament.audit.verify_bundle import verify_bundle
from referee.tournament.config.settings import default_config
from referee.tournament.planning import plan_without_bots
from tests.results.store.test_formats import restore
from tests.support.cli import ROOT, SEED, quick_bots, referee, run_tournament, write_config
from tests.support.table import bad_entry

OWNER = "ann@example.org"


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """A run with faults, logs, an owner and a final: its folder, its bundle and its two hashes."""
    folder = tmp_path_factory.mktemp("published")
    first, *others = quick_bots("Äijä", "b", "c")
    bots = [first | {"owner": OWNER}, *others, bad_entry("crashes_in_games", 2)]
    finals = {"top": 3, "rounds": 1}
    _, said = run_tournament(folder, bots, rules="contest", table_sizes=3, finals=finals)
    referee("bundle", folder / "out", folder / "audit.zip")
    return folder / "out", folder / "audit.zip", re.findall(r"\b[0-9a-f]{64}\b", said)


def parts_of(bundle):
    with zipfile.ZipFile(bundle) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write(path, parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def problems(path):
    with Bundle(path) as bundle:
        return "\n".join(verify_bundle(bundle, lambda: None).problems)


def with_plan(parts, change):
    """As a forger would: with the bundle's own copy of the digest made to fit."""
    plan, cover = json.loads(parts["plan.json"]), json.loads(parts["bundle.json"])
    change(plan)
    forged = json.dumps(plan).encode()
    cover["digest"] = hashlib.sha256(forged).hexdigest()
    return parts | {"plan.json": forged, "bundle.json": json.dumps(cover)}


def manuals_script(bundle):
    (script,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/audit.md").read_text(), re.DOTALL)
    command = [sys.executable, "-I", "-S", "-c", script, bundle]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_bundle_alone_gives_the_leaderboard_and_the_published_hashes(published):
    out, bundle, (seed_hash, digest) = published
    shown = referee("verify", bundle, "--seed-hash", seed_hash, "--digest", digest).stdout
    assert referee("leaderboard", out).stdout in shown and "Verified 30 games" in shown
    assert shown == referee("verify", out).stdout
    assert manuals_script(bundle).stdout == f"Seed hash: {seed_hash}\nResults digest: {digest}\n"


def test_a_readers_slips_are_named(published, tmp_path):
    bundle = shutil.copy(published[1], tmp_path / "audit.zip")
    assert "64 hex digits" in referee("verify", tmp_path, "--digest", "5dcb7e", status=1).stdout
    shutil.unpack_archive(bundle, tmp_path / "audit")
    assert "has been unpacked" in referee("verify", tmp_path / "audit", status=2).stderr


def test_an_arena_without_a_table_has_nothing_to_bundle(tmp_path):
    with WritableStore(tmp_path) as store:
        store.add_plan(plan_without_bots(default_config()))
    assert "Verified 0 games" in referee("verify", tmp_path).stdout
    assert "no matches yet" in referee("bundle", tmp_path, tmp_path / "a.zip", status=2).stderr
    referee("fairplay", tmp_path)


def test_a_bundle_has_nothing_private(published):
    out, bundle, _ = published
    text = b"".join(parts_of(bundle).values()).decode()
    assert SEED in text and '"crash"' in text
    for private in (OWNER, str(out.parent), ".py", "python", "sample:", "Traceback", "exit"):
        assert private not in text


def test_changed_and_missing_games_are_named(published, tmp_path):
    parts = parts_of(published[1])
    part = next(name for name in parts if name.startswith("games/") and b"crash" in parts[name])
    match, lines = part[6:22], parts[part].splitlines(keepends=True)
    game = json.loads(lines[1])
    misdealt = json.dumps(game | {"deck": game["deck"][::-1]}).encode() + b"\n"
    for games, problem in (
        ([lines[0], misdealt, lines[2]], f"game {match}-1: changed: the deal"),
        (lines[:2], f"game {match}-2: missing"),
        (lines * 2, f"game {match}-3: not in the plan"),
        ([b"[" * 100_000, b"\n", *lines[1:]], f"game {match}-0: unreadable"),
        ([parts[part].replace(b"crash", b"timeout")], "changed since they were played"),
    ):
        forged = write(tmp_path / "forged.zip", parts | {part: b"".join(games)})
        assert problem in problems(forged)
        assert "was changed" in manuals_script(forged).stderr
    del parts[part]
    failed = referee("verify", write(tmp_path / "forged.zip", parts), status=1).stdout
    assert f"games {match}-0 to {match}-2: missing" in failed


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda plan: plan["matches"].pop(0), "not the complete round robin"),
        (lambda plan: plan.update(rounds=10_000), "not the complete round robin"),
        (lambda plan: plan["matches"].pop(), "the final is not"),
        (lambda plan: plan["finals"]["finalists"].reverse(), "the final is not"),
        (lambda plan: plan["matches"][0].update(hash=None), "the final is not"),
        (lambda plan: plan["bots"][0].update(name="a"), "the deal is not the seed's"),
        (lambda plan: plan["rules"].clear(), "is illegal"),
        (lambda plan: plan.update(seed_hash="0"), "the seed is not the one"),
    ],
)
def test_a_changed_plan_fails(published, tmp_path, change, problem):
    forged = write(tmp_path / "forged.zip", with_plan(parts_of(published[1]), change))
    assert problem in problems(forged)


def test_a_forgery_that_is_sound_in_itself_fails_against_the_published_digest(published, tmp_path):
    _, bundle, (_, digest) = published
    parts = with_plan(parts_of(bundle), lambda plan: plan.update(left_out=["nobody"]))
    forged = write(tmp_path / "forged.zip", parts)
    assert "Compare these" in referee("verify", forged).stderr
    assert "not the published one" in referee("verify", forged, "--digest", digest, status=1).stdout


def test_damage_is_refused_or_harmless(published, tmp_path):
    whole, chance, path = published[1].read_bytes(), Random(0), tmp_path / "damaged.zip"
    parts, refused = parts_of(published[1]), 0
    for _ in range(200):
        at = chance.randrange(len(whole))
        rest = chance.choice((b"", whole[at + 1 :], whole[at + 1 :], whole[at + 9 :]))
        path.write_bytes(whole[:at] + bytes([whole[at] ^ chance.randrange(1, 256)]) + rest)
        try:
            with Bundle(path) as bundle:
                found = {f"games/{m.name}.jsonl": bundle.games(m.name) for m in bundle.plan.matches}
            assert found.items() <= parts.items() or problems(path)
        except RefereeError:
            refused += 1
    assert refused > 150


@pytest.mark.parametrize(
    "change",
    [
        lambda plan: plan["matches"][0].update(seats=[0, 1, 9]),
        lambda plan: plan["matches"][0].update(seats=[0, 0, 1]),
        lambda plan: plan["matches"][0].update(seats=[0]),
        lambda plan: plan["rules"].update(court_from="K"),
        lambda plan: plan.update(baseline="nobody"),
        lambda plan: plan.update(games_per_match=10**9),
    ],
)
def test_a_senseless_plan_is_refused(published, tmp_path, change):
    with pytest.raises(RefereeError, match="is damaged"):
        Bundle(write(tmp_path / "forged.zip", with_plan(parts_of(published[1]), change)))


def test_an_oversized_or_foreign_file_is_refused(published, tmp_path):
    path = tmp_path / "file.zip"
    with path.open("wb") as sparse:
        sparse.truncate(MAX_BYTES + 1)
    assert "too large for a bundle" in referee("verify", path, status=1).stderr
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("plan.json", "")
        archive.getinfo("plan.json").file_size = MAX_PART + 1
    with pytest.raises(RefereeError, match="one of its parts"):
        Bundle(path)
    with pytest.raises(RefereeError, match="newer referee"):
        Bundle(write(path, {"bundle.json": '{"referee_bundle": 99}'}))

    before = write(path, {"essay.txt": "mine"}).read_bytes()
    assert "is not a bundle" in referee("bundle", published[0], path, status=2).stderr
    assert path.read_bytes() == before


def test_format_1_results_can_be_bundled(tmp_path):
    _, digest = restore(1, tmp_path)
    bundle = tmp_path / "audit.zip"
    printed = referee("bundle", tmp_path, bundle).stdout
    assert "only which matches" in referee("verify", bundle, "--digest", digest).stderr
    (of_bundle,) = re.findall(r"Bundle digest: (\w+)", printed)
    assert not referee("verify", bundle, "--digest", of_bundle).stderr.count("warning")
    assert of_bundle in manuals_script(bundle).stdout


@pytest.mark.slow
def test_nothing_is_played_on_a_revealed_seed_and_another_can_be_drawn(published, tmp_path):
    def run(*flags, **settings):
        board, said = run_tournament(tmp_path, quick_bots(*"abc"), *flags, seed=None, **settings)
        return board["seed_hash"], "has been revealed" in said

    first, warned = run()
    referee("verify", tmp_path / "out", "--reveal-seed")
    assert not warned and run() == (first, False)
    config = write_config(tmp_path, quick_bots(*"abc"), seed=None, rounds=2)
    for flags in (["--dry-run"], []):
        said = referee("tournament", config, "--out", tmp_path / "out", *flags, status=2).stderr
        assert "has been revealed" in said and "Add --new-seed" in said
    second, warned = run("--new-seed", "--for", "1ms", rounds=2)
    assert second != first and not warned
    assert run("--new-seed", rounds=2) == (second, False)  # it resumes
    referee("verify", tmp_path / "out", "--run", 1, "--seed-hash", first)
    with Store(tmp_path / "out") as store:
        assert store.runs() == 2 and len(store.played()) == 6

    config = shutil.copy(published[0].parent / "cup.yaml", tmp_path)
    said = referee("tournament", config, "--out", tmp_path / "out", "--new-seed", status=2).stderr
    assert "the config names its `seed`" in said
