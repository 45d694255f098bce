from referee.valepaska.game.rules import PRESETS
from tests.support.table import bad_bot, builder, play


def recount(records, seat):
    """From the moves alone, unlike the tally, which reads events."""
    found = dict.fromkeys(
        ("decisions", "plays", "lies", "caught", "asked", "challenges", "right"), 0
    )
    for record in records:
        until = {fault.seat: fault.move for fault in record.faults}.get(seat, len(record.moves))
        last = None
        for move in record.moves[:until]:
            last = move if move.action == "play" else last
            own, challenge = move.seat == seat, move.action == "challenge"
            found["decisions"] += own
            found["plays"] += own and move.action == "play"
            found["lies"] += own and move.is_lie
            found["asked"] += own and move.action in ("accept", "challenge")
            found["challenges"] += own and challenge
            found["right"] += own and challenge and last.is_lie
            found["caught"] += challenge and last.seat == seat and last.is_lie
    return found


def test_a_tally_counts_what_the_bot_did_and_not_the_autopilot():
    builds = builder()
    crasher = bad_bot(builds, "exits_mid_game")
    result = play(builds, crasher, None, None, None, games=2, rules=PRESETS["finnish"])
    records = result.games()
    for seat, tally in enumerate(result.tallies):
        expected = recount(records, seat)
        assert {key: getattr(tally, key) for key in expected} == expected
    assert result.tallies[0].decisions == 8 and result.tallies[1].picked_up > 0
    assert list(result.outcomes.places) == records[0].places + records[1].places
    assert list(result.outcomes.forfeits) == [1, 0, 0, 0] * 2
