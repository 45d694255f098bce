"""One real bot for each way of breaking the protocol."""

import tracemalloc

import pytest

from referee.match.players import Player
from referee.match.process import BotProcess, NoReplyError, Watchdog
from referee.match.recorded import dealt, step_through
from referee.match.table import play_game, seated
from referee.sandbox.limits import MB, Limits
from referee.sandbox.log import Log
from referee.valepaska.game.autopilot import autopilot
from referee.valepaska.game.events import Forfeit
from referee.valepaska.game.moves import Move
from referee.valepaska.game.rules import Rules
from tests.support.table import PATIENT, bad_bot, builder, faults, play, spec

HASTY = Limits(startup_ms=1000, bank_ms=400)

MISBEHAVIOURS = {
    "never_reads": ("timeout", "No reply to hello within 1000 ms"),
    "never_flushes": ("timeout", "flush=True"),
    "no_newline": ("timeout", "End each reply with a newline"),
    "endless_blank_lines": ("timeout", "No reply to hello"),
    "thinks_too_long": ("timeout", "request 3 within 500 ms. It was still working"),
    "endless_line": ("bad_message", "over 64 KiB"),
    "debug_text": ("bad_message", "`thinking...`, but it is not a JSON object"),
    "two_replies": ("bad_message", "its id is not the request's, which was 3"),
    "deep_json": ("bad_message", "nested too deeply"),
    "invalid_utf8": ("bad_message", "not UTF-8"),
    "indented_json": ("bad_message", "on one line"),
    "foreign_card": ("illegal_move", "is not in the hand"),
    "same_card_twice": ("illegal_move", "is played twice"),
    "ten_for_t": ("illegal_move", "A ten is written T"),
    "exits_mid_game": ("crash", "exited with status 1 before answering request 5"),
    "closes_output": ("crash", "closed its output"),
    "missing_module": ("crash", "no_such_module is missing"),
}


@pytest.fixture(scope="module")
def builds():
    return builder()


def traced(function, *arguments, **options):
    tracemalloc.start()
    try:
        return function(*arguments, **options), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", MISBEHAVIOURS)
def test_only_the_misbehaving_bot_is_faulted(builds, name):
    kind, message = MISBEHAVIOURS[name]
    seats = bad_bot(builds, "plain"), bad_bot(builds, name)
    result, peak = traced(play, builds, *seats, limits=HASTY if kind == "timeout" else PATIENT)
    (fault,) = faults(result)
    assert (fault.seat, fault.kind) == (1, kind)
    assert message in fault.message
    assert sorted(result.games()[0].places) == [1, 2, 3] and result.games()[0].places[1] == 3
    assert peak < 3 * MB


def test_ten_megabytes_of_log_are_no_fault_and_only_its_ends_are_kept(builds):
    result, peak = traced(play, builds, bad_bot(builds, "loud_log"))
    log = result.logs[0]
    assert not faults(result)
    assert log.startswith("first words") and log.endswith("last words")
    assert "bytes left out" in log and len(log) < 17_000
    assert peak < 3 * MB


def test_untidy_lines_are_no_fault_and_notes_are_cut(builds):
    result = play(builds, bad_bot(builds, "untidy_lines"))
    assert not faults(result)
    assert set(result.games()[0].notes.values()) == {"ä" * 200}


def test_how_a_bot_ends_is_no_fault(builds):
    assert not faults(play(builds, bad_bot(builds, "ignores_bye")))


def test_a_fault_keeps_its_evidence_out_of_the_public_message(builds):
    (crash,) = faults(play(builds, bad_bot(builds, "exits_mid_game")))
    assert '"id":5' in crash.request and crash.log == "giving up\n"
    assert "giving up" not in crash.message
    (illegal,) = faults(play(builds, bad_bot(builds, "same_card_twice")))
    assert "a private note" in illegal.reply and "a private note" not in illegal.message


def test_a_full_input_pipe_is_a_timeout_and_does_not_block(builds):

    built = builds.build(bad_bot(builds, "never_reads").program, PATIENT)
    process = BotProcess(built.start(), Log(), Watchdog(), decision_ms=100)
    try:
        with pytest.raises(NoReplyError) as silence:
            process.ask(b"x" * 200_000 + b"\n", 200)  # more than a pipe holds
    finally:
        process.close()
    assert silence.value.why == "not_reading"


def test_the_autopilot_takes_over_from_the_faulted_decision(builds):
    (record,) = play(builds, bad_bot(builds, "exits_mid_game")).games()
    (fault,) = record.faults
    assert [move.seat for move in record.moves[: fault.move + 1]].count(0) == 5
    game = dealt(record, Rules())
    for index in step_through(game, record):
        assert (Forfeit(0) in game.history) == (index > fault.move)
        if game.seat == 0 and index >= fault.move:
            assert record.moves[index] == autopilot(game)


def test_a_bot_restarts_after_a_fault_and_retires_after_three_in_a_row(builds):
    result = play(builds, bad_bot(builds, "crashes_in_games", 0, 1, 4, 5, 6), games=9)
    kinds = [[fault.kind for fault in game.faults] for game in result.games()]
    assert kinds == [["crash"]] * 2 + [[]] * 2 + [["crash"]] * 3 + [["retired"]] * 2
    assert result.logs[0].splitlines() == [f"game_start {game}" for game in (0, 1, 2, 5, 6)]
    assert [mark.game for mark in result.tallies[0].faults] == [0, 1, 4, 5, 6, 7, 8]


def test_a_bot_that_never_gets_a_decision_still_forfeits(builds):

    class Hasty(Player):
        def decide(self, game):
            if "challenge" in game.actions:
                return Move(game.seat, "challenge")
            return Move(game.seat, "play", game.claims[0], tuple(game.hands[game.seat]))

    match = spec(bad_bot(builds, "missing_module"), rules=Rules(stall_limit=1), games=3)
    with seated(match, builds) as (absent, *_):
        records = [play_game(match, number, [absent, Hasty(), Hasty()])[1] for number in range(3)]
    assert [record.places[0] for record in records] == [3, 3, 3]
    assert any(record.faults[0].move == len(record.moves) for record in records)
