"""Of the programs that an entry may be, the first that works plays, and goes on playing."""

import pytest
from msgspec.structs import replace

from referee.bots.entries.field import Field
from referee.bots.sample_bots import sample_folders
from referee.errors import SubmissionError
from referee.results.store.writer import WritableStore
from referee.tournament.admission import Admitted
from referee.tournament.history import History
from tests.support.cli import run_tournament
from tests.support.contest import contest, plan_for
from tests.support.submissions import write_folder
from tests.support.table import bad_entry

UNBUILT = {"build": "echo no; false", "main": "Makefile"}
CRASHING = {"run": ("false",), "main": "package.json"}


def with_programs(cup, *changes):
    bot = cup.read("sample:honest")
    first, *others = (replace(bot.program, **change) for change in changes)
    return replace(bot, program=first, fallbacks=tuple(others))


def test_a_fallback_plays_if_the_likelier_programs_fail_and_says_so():
    with (cup := contest()).start("seed") as runner:
        entered = with_programs(cup, UNBUILT, CRASHING, {})
        (bot,) = runner.build([entered])
        assert bot.program.identity == entered.fallbacks[1].identity and not bot.fallbacks
        assert "Makefile did not work: build failed" in bot.warnings[-1]
        with pytest.raises(SubmissionError, match="exit status 1"):
            runner.build([with_programs(cup, UNBUILT, {"build": "exit 2"})])
        # As a run.sh does that starts what was not built: its crash must not hide the compiler.
        with pytest.raises(SubmissionError, match="exit status 1"):
            runner.build([with_programs(cup, UNBUILT, CRASHING)])


def test_a_missing_tool_is_not_told_as_the_crash_of_a_poorer_guess():
    lacking = {"tools": ("node>=999",), "main": "bot.ts"}
    with (cup := contest()).start("seed") as runner:
        with pytest.raises(SubmissionError, match="node 999 or later is not installed"):
            runner.build([with_programs(cup, lacking, CRASHING)])
        with pytest.raises(SubmissionError, match="exit status 1"):
            runner.build([with_programs(cup, lacking, UNBUILT | {"main": "bot.ts"})])


def test_the_program_that_has_played_stays_though_a_likelier_one_works(tmp_path):
    with WritableStore(tmp_path) as store:
        old = with_programs(contest(), {})
        field = [replace(old, name=name) for name in ("a", "b", "honest")]
        store.add_plan(plan_for(Admitted(field, [])))
        history = History(store)
    with (cup := contest(qualify=False)).start("seed") as runner:
        entered = with_programs(cup, {"build": "true"}, {})
        (bot,) = runner.admit(Field([entered], [], []), history).bots
    assert bot.program.identity == old.program.identity and not bot.warnings


def test_an_unchanged_entry_plays_on_as_older_rules_read_it(tmp_path):
    code = (sample_folders()["honest"] / "bot.py").read_text()
    write_folder(tmp_path / "ann", {"bot.py": code, "first.py": f"{code}#"})
    entry = {"name": "ann", "path": str(tmp_path / "ann"), "run": "python3 first.py"}
    settings = {"table_sizes": 3, "games_per_match": 3, "qualify": False}
    run_tournament(tmp_path, ["honest", "random", entry], **settings)
    (results,) = tmp_path.glob("**/results.sqlite")
    with WritableStore(results.parent) as store:  # as if recognition had chosen that, in format 2
        plan = store.plan(1)
        old = [replace(bot, program=replace(bot.program, read_from=None)) for bot in plan.bots]
        store.add_plan(replace(plan, bots=old))
    del entry["run"]
    _, said = run_tournament(tmp_path, ["honest", "random", entry], **settings)
    assert "Nothing to play" in said and "plays on as `python3 first.py`" in said


@pytest.mark.slow
def test_a_bot_that_hung_at_the_start_is_not_waited_for_again(tmp_path):
    gate = tmp_path / "mended"
    hangs = bad_entry("plain", name="hangs")
    hangs["run"] = ["sh", "-c", f"test -e {gate} || sleep 99; python3 plain.py"]

    def left_out(*flags):
        settings = {"sandbox": "none", "limits": {"startup": "1500ms"}, "table_sizes": 3}
        board, said = run_tournament(
            tmp_path, ["honest", "random", "counter", hangs], *flags, **settings
        )
        return [left["name"] for left in board["excluded"]], said

    assert left_out()[0] == ["hangs"]
    gate.touch()
    names, said = left_out()
    assert names == ["hangs"] and "--redo" in said
    assert left_out("--redo", "hangs")[0] == []
