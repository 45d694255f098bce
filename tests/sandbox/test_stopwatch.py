"""The arithmetic of fair clocks. tests/match/test_clocks.py has the same with real processes."""

import pytest

from referee.errors import OverloadError
from referee.sandbox import stopwatch
from referee.sandbox.base import Activity
from referee.sandbox.stopwatch import MS, Stopwatch


class Turn:
    """A turn of 100 ms, on a clock and accounts that the test moves."""

    def __init__(self, exact):
        self.now = self.used = self.waited = self.rivals = 0
        self.runnable, self.exact = False, exact
        self.watch = Stopwatch(self, 0, lap_ms=10, time_ms=100, rivals_cpu=lambda: self.rivals)

    def cpu(self):
        return self.used

    def activity(self):
        return Activity({1: self.waited}, self.runnable, self.exact)

    def lap(self, ms=10, running=0.0, queueing=0.0, hidden=False, rivals=0.0):
        self.now += ms * MS
        self.used += int(ms * MS * running)
        self.waited += int(ms * MS * queueing)
        self.rivals += int(ms * MS * rivals)
        self.runnable = bool(running or queueing or hidden)
        self.watch.lap()

    def times_out_at(self, **lap):
        self.lap(**lap)
        while not self.watch.is_up():
            self.lap(**lap)
        return self.now // MS


@pytest.fixture(params=[True, False], ids=["cgroup", "polled"])
def turn(monkeypatch, request):
    turn = Turn(exact=request.param)
    monkeypatch.setattr(stopwatch, "monotonic_ns", lambda: turn.now)
    return turn


@pytest.mark.parametrize(
    ("lap", "wall_ms"),
    [
        ({}, 110),
        ({"running": 1}, 110),
        ({"running": 0.5, "queueing": 0.5}, 210),
        ({"running": 0.0625, "queueing": 0.9375}, 1610),
        ({"running": 1, "queueing": 20}, 110),
        ({"ms": 200, "running": 1}, 400),
        ({"running": 0.01, "queueing": 0.99, "rivals": 0.99}, 10_010),
    ],
    ids=["asleep", "working", "half a core", "crowded", "own threads", "starves us", "rivals"],
)
def test_when_time_is_up(turn, lap, wall_ms):
    assert turn.times_out_at(**lap) == wall_ms


def test_no_core_for_seconds_is_the_hosts_failure(turn):
    with pytest.raises(OverloadError):
        turn.times_out_at(queueing=1)
    assert turn.now // MS in (3010, 3020)


def test_work_that_escapes_counting_earns_neither_time_nor_another_match(turn):
    turn.exact = False
    assert turn.times_out_at(hidden=True) == 6010
    assert turn.watch.charge() == 6010 * MS


def test_sleep_between_threads_that_queue_for_each_other_is_charged(turn):
    for _ in range(3):
        turn.lap(running=1, queueing=50)
        assert not turn.watch.is_up()
    assert turn.times_out_at() == 120


def test_a_held_up_referee_charges_one_lap_even_if_other_threads_ran(turn):
    turn.lap()
    assert not turn.watch.is_up()
    turn.lap(ms=60_000, running=1)
    assert not turn.watch.is_up()
    turn.lap(ms=0)
    assert turn.watch.charge() == 21 * MS
