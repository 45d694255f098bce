"""Any game of the arena, for the report's viewer."""

from referee.arena.uploads import Refused
from referee.arena.web.site import Site
from referee.report.site.audience import Audience
from referee.report.site.frames import Replay, replay_of
from referee.results.plan import PlannedMatch
from referee.results.results import StoredGame
from referee.results.store.reader import Store


def find_replay(site: Site, game: str, audience: Audience) -> Replay:
    match, _, number = game.partition("-")
    table = site.scores.table(match)
    if not table or number not in map(str, range(table.games)):
        raise Refused(404, "There is no such game.")
    with Store(site.results) as store:
        (record,), logs = store.games(match, [int(number)]), store.logs(match)
    stored = StoredGame(PlannedMatch(match, 0, ()), int(number), table.bots, record)
    return replay_of(stored, table.rules, logs, audience)
