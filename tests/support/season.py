"""Plans with made-up results, in which a pecking order decides almost every game."""

from referee.bots.bot import Bot, Program
from referee.match.tally import Outcomes
from referee.tournament.admission import Admitted
from referee.tournament.config.settings import default_config
from tests.support.contest import plan_for


def planned(names, owners=None, excluded=(), kept=None, **settings):
    bots = [Bot(name, Program(name), name, (owners or {}).get(name)) for name in sorted(names)]
    admitted = Admitted(bots, list(excluded), kept=kept or {})
    return plan_for(admitted, **{"limits": default_config().limits} | settings)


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
