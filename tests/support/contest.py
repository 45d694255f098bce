"""The one pipeline, driven from inside the test's own process."""

from contextlib import contextmanager
from dataclasses import replace

from referee.tournament.config.settings import default_config
from referee.tournament.contest import Contest, Machines
from referee.tournament.history import History
from referee.tournament.planning import make_plan
from tests.support.table import PATIENT


class Transcript(list):
    """A display that keeps what is said."""

    say = warn = list.append

    @contextmanager
    def progress(self, doing, total, noun):
        yield lambda: None


def contest(history=None, machines=None, **settings):
    config = replace(default_config(), **{"limits": PATIENT} | settings)
    return Contest(
        config, machines or Machines(workers=1), Transcript(), history=history or History()
    )


def plan_for(admitted, seed="seed", **settings):
    cup = contest(**settings)
    return make_plan(cup.settle(seed, "none"), admitted, cup.history, cup.display)
