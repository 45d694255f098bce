"""Runs are stored as changes, and come back whole."""

from random import Random

from msgspec.structs import replace

from referee.bots.bot import Bot, Excluded, Program
from referee.results.plan import Pace
from referee.results.store.plans import pack_changes
from referee.results.store.reader import Store
from referee.results.store.writer import WritableStore
from referee.tournament.admission import Admitted
from tests.support.contest import plan_for


def plan_of(versions, excluded=(), **settings):
    bots = [Bot(name, Program(str(version))) for name, version in sorted(versions.items())]
    left_out = [Excluded(name, "broken") for name in sorted(excluded)]
    paces = {bot.name: Pace(versions[bot.name], 0, 0) for bot in bots[1:]}
    return plan_for(Admitted(bots, left_out, paces), **settings)


def test_any_series_of_changes_is_read_back(tmp_path):
    chance, plans = Random(2), []
    with WritableStore(tmp_path) as store:
        for _ in range(25):
            *playing, out = chance.sample("abcdefg", chance.randint(4, 7))
            versions = {name: int(chance.random() < 0.2) for name in playing}
            plans.append(plan_of(versions, [out], rounds=chance.randint(1, 2), max_matches=60))
            store.add_plan(plans[-1])
    with Store(tmp_path) as store:
        assert list(store.plans()) == plans
        assert store.plan(7) == plans[6]


def test_changing_one_entry_costs_only_its_own_matches():
    field = {f"bot{number:02}": 0 for number in range(25)}
    first = plan_of(field, table_sizes=(3,), max_matches=10_000)
    whole = len(pack_changes(None, first))
    for changed in (field | {"bot07": 1}, field | {"bot07-late": 0}):
        after = plan_of(changed, table_sizes=(3,), max_matches=10_000)
        assert len(pack_changes(first, after)) < whole / 4
    assert len(pack_changes(first, replace(first, scoring="loser"))) < 1000
