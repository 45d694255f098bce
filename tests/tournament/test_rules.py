"""The default rules, and seasons that began under those of version 0.1."""

import re

import pytest
from msgspec.structs import replace

from referee.errors import UsageError
from referee.results.store.reader import Store
from referee.results.store.writer import WritableStore
from referee.tournament.config.models import written_rules
from referee.tournament.config.settings import load_config
from referee.tournament.history import History
from referee.tournament.planning import plan_without_bots
from referee.valepaska import deal
from referee.valepaska.game.autopilot import autopilot
from referee.valepaska.game.moves import Move
from referee.valepaska.game.rules import PRESETS, Rules
from tests.results.store.test_formats import dump, restore
from tests.support.cli import exported, referee
from tests.support.contest import contest

OLD_CONTEST = Rules(after_challenge="player")


def loaded(folder, text):
    (folder / "cup.yaml").write_text(f"name: cup\n{text}")
    return load_config(folder / "cup.yaml", need_bots=False)


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("", PRESETS["contest"]),
        ("rules: {max_cards: 2}", replace(PRESETS["contest"], max_cards=2)),
        ("rules: {after_challenge_two_left: null}", OLD_CONTEST),
        ("rules: {after_challenge_two_left: player}", OLD_CONTEST),
        ("rules: {after_challenge: taker}", PRESETS["standard"]),
        ("rules: {preset: finnish, court_from: 3}", replace(PRESETS["finnish"], court_from="3")),
    ],
)
def test_rules_start_from_contest_and_can_be_written_again(text, rules, tmp_path):
    assert loaded(tmp_path, text).rules == rules
    assert loaded(tmp_path, f"rules: {written_rules(rules)}").rules == rules


def test_games_end_though_a_seat_challenges_everything():
    def stalls(rules, seed):
        game = deal(3, rules, seed)
        while not game.places:
            doubts = game.phase == "answer" and game.seat == 0
            game.apply(Move(0, "challenge") if doubts else autopilot(game))
        return game.stalled

    assert not any(stalls("contest", seed) for seed in range(20))
    assert sum(stalls(OLD_CONTEST, seed) for seed in range(20)) > 10


def test_a_season_on_the_old_default_stops_until_its_rules_are_written(tmp_path):
    config, digest = restore("1-samples", tmp_path)
    before = dump(tmp_path, "games")
    said = referee("tournament", config, "--out", tmp_path, status=2).stderr
    with Store(tmp_path) as store:
        assert store.runs() == 1
    assert "\n  rules: standard\n" in said

    config.write_text(f"{config.read_text()}rules: standard\n")
    said = referee("tournament", config, "--out", tmp_path).stderr
    assert "Nothing to play" in said and digest.strip() in said
    assert dump(tmp_path, "games") == before
    assert {game["rules"]["after_challenge_two_left"] for game in exported(tmp_path)} == {None}


@pytest.mark.parametrize(
    ("played", "text", "stops"),
    [
        (OLD_CONTEST, "rules: contest", True),
        (Rules(max_cards=2), "rules: {max_cards: 2}", True),
        (OLD_CONTEST, "rules: {after_challenge: player}", True),
        (OLD_CONTEST, "rules: {preset: contest, after_challenge_two_left: taker}", False),
        (Rules(), "rules: contest", False),
    ],
)
def test_only_the_organiser_changes_a_seasons_rules(played, text, stops, tmp_path):
    def settle(text):
        config = loaded(tmp_path, text)
        cup = contest(History(store), rules=config.rules, rules_in_0_1=config.rules_in_0_1)
        with cup.start("seed") as runner:
            return runner.setup.conditions.rules

    with WritableStore(tmp_path) as store:
        store.add_plan(plan_without_bots(contest(rules=played).config))
        if not stops:
            assert settle(text) == PRESETS["contest"]
            return
        with pytest.raises(UsageError) as refusal:
            settle(text)
        assert settle(re.search("rules: .*", str(refusal.value))[0]) == played


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("check sample:honest", "Rules       contest\n"),
        ("match sample:honest sample:honest sample:honest --rules finnish", "Rules: finnish."),
        ("compare sample:honest sample:counter --max-games 10", "Rules: contest."),
    ],
    ids=["check", "match", "compare"],
)
def test_the_authors_commands_say_which_rules_they_play(command, said):
    done = referee(*command.split())
    assert said in done.stdout + done.stderr
