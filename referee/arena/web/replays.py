"""Any game of the arena, for the report's viewer."""

from collections.abc import Iterable
from dataclasses import dataclass

from referee.arena.practice import Practice
from referee.arena.refusal import Refused
from referee.arena.scores import Table
from referee.arena.web.site import Site
from referee.match.game_record import GameRecord
from referee.report.site.audience import Audience
from referee.report.site.frames import Replay, replay_of
from referee.results.plan import PlannedMatch
from referee.results.results import StoredGame
from referee.results.store.reader import Store


@dataclass(frozen=True)
class KeptMatch:
    """One of the results, or a `practice` match."""

    site: Site
    table: Table
    practice: Practice | None = None

    def read(self, games: Iterable[int]) -> tuple[list[GameRecord], dict[int, str]]:
        """With the logs, by seat."""
        if practice := self.practice:
            records = self.site.practices.games(practice)
            return [records[number] for number in games], {0: self.site.practices.log(practice)}
        with Store(self.site.results) as store:
            return store.games(self.table.match, games), store.logs(self.table.match)

    def replay(self, number: str, audience: Audience) -> Replay:
        table, names = self.table, self.site.names()
        if number not in map(str, range(table.games)):
            raise Refused(404, "There is no such game.")
        (record,), logs = self.read([int(number)])
        bots = [names.get(key, key) for key in table.bots]
        stored = StoredGame(PlannedMatch(table.match, 0, ()), int(number), bots, record)
        return replay_of(stored, table.rules, logs, audience)
