"""Plans with made-up results, in which a pecking order decides almost every game."""

from dataclasses import replace

from referee.bots.bot import Bot, Program
from referee.match.tally import Outcomes
from referee.tournament.admission import Admitted
from referee.tournament.config.settings import default_config
from referee.tournament.contest import Contest, Machines
from referee.tournament.planning import make_plan
from tests.support.contest import Transcript


def planned(names, owners=None, excluded=(), kept=None, **settings):
    bots = [Bot(name, Program(name), name, (owners or {}).get(name)) for name in sorted(names)]
    config = replace(default_config(), **settings)
    with Contest(config, Machines("none", workers=1), Transcript()) as cup:
        cup.settle("seed")
        return make_plan(cup, Admitted(bots, list(excluded), kept=kept or {}))


def outcomes(plan, best_first, final=False):
    """One game in five ends in the reverse order."""
    played = []
    for match in plan.matches:
        if match.in_final == final:
            order = sorted(plan.names(match), key=best_first.index)
            usual = [order.index(name) + 1 for name in plan.names(match)]
            places = bytes(usual * 4 + [len(usual) + 1 - place for place in usual]) * 6
            played.append((match.seats, Outcomes(places, bytes(len(places)), 0, 0)))
    return played
