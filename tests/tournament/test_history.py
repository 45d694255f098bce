"""The command that ordered a redo or a new seed resumes its run, until that is finished."""

from msgspec.structs import replace

from referee.bots.bot import Bot, Program
from referee.results.store.writer import WritableStore
from referee.tournament.admission import Admitted
from referee.tournament.history import History
from referee.tournament.seeds import keeps_new_seed
from tests.support.contest import plan_for


def test_an_order_is_given_again_only_once_its_run_is_finished(tmp_path):
    with WritableStore(tmp_path) as store:
        field = Admitted([Bot(name, Program()) for name in "abcd"], [])
        first = plan_for(field, "first", table_sizes=(3,))
        store.add_plan(first)
        assert not keeps_new_seed(History(store), tmp_path)
        conditions = replace(first.conditions, seed="second")
        store.add_plan(replace(first, conditions=conditions, redone={"a": 1}))
        history = History(store)

    history.played = {match.name for match in first.matches if "a" in first.names(match)}
    assert history.redone_with(["a", "b"]) == {"a": 1, "b": 1}
    assert keeps_new_seed(history, tmp_path)

    history.played = {match.name for match in first.matches}
    assert history.redone_with(["a"]) == {"a": 2}
    assert not keeps_new_seed(history, tmp_path)
