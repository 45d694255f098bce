import resource

import pytest

from referee.bots.languages.failures import known_cause
from referee.errors import HostError
from referee.sandbox.limits import MB
from referee.sandbox.systems import system
from tests.support.submissions import write_folder
from tests.support.table import ISOLATING, PATIENT, bot_from, builder, faults, play

REPORT = "import resource; print(resource.getrlimit(resource.RLIMIT_STACK)[0])"


@pytest.fixture
def small_stack():
    before = resource.getrlimit(resource.RLIMIT_STACK)
    resource.setrlimit(resource.RLIMIT_STACK, (4 * MB, before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_STACK, before)


def test_an_overflow_under_a_lower_hard_limit_is_not_charged_to_the_bot(tmp_path, monkeypatch):
    builds = builder()
    code = "import os; os.kill(os.getpid(), 11)"
    bot = bot_from(builds, write_folder(tmp_path, {"bot.py": code}), "python3", "bot.py")
    assert "SIGSEGV" in faults(play(builds, bot))[0].message
    monkeypatch.setattr(system, "stack_limit", lambda _: 8 * MB)
    monkeypatch.setattr(system, "ulimit", lambda _: 8 * MB)
    with pytest.raises(HostError, match="ulimit -s"):
        play(builds, bot)


@pytest.mark.parametrize("sandbox", [*ISOLATING, "none"])
def test_the_stack_limit_is_not_the_organisers(sandbox, tmp_path, small_stack):
    builds = builder(sandbox)
    bot = bot_from(builds, write_folder(tmp_path, {"bot.py": REPORT}), "python3", "bot.py")
    confined = builds.build(bot.program, PATIENT).start()
    try:
        with open(confined.stdout, closefd=False) as output:
            assert int(output.readline()) == 64 * MB
    finally:
        confined.close()
        confined.close_pipes()


def test_a_hard_limit_that_cannot_be_lifted_is_named_when_a_bot_overflows(monkeypatch):
    assert known_cause("bubblewrap", 139, "") is None

    def refuse(*_):
        raise ValueError("not allowed to raise maximum limit")

    monkeypatch.setattr(resource, "getrlimit", lambda _: (8 * MB, 8 * MB))
    monkeypatch.setattr(resource, "setrlimit", refuse)
    assert "holds the stack to 8 MB" in str(known_cause("bubblewrap", 139, ""))
