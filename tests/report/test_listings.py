from tests.results.store.test_formats import restore
from tests.support.cli import exported, referee


def test_lost_games_are_those_in_which_the_bot_came_last(tmp_path):
    restore(2, tmp_path)
    games = [game for game in exported(tmp_path) if "crasher" in game["bots"]]
    lost = [game["game"] for game in games if game["places"][game["bots"].index("crasher")] == 3]
    listed = referee("games", tmp_path, "--bot", "crasher", "--lost").stdout.splitlines()
    assert [line.split()[0] for line in listed] == lost
    assert 0 < len(lost) < len(games)
    assert "--lost needs --bot" in referee("games", tmp_path, "--lost", status=2).stderr
