"""Which run the site shows: the latest, or the ladder for as long as the final is hidden."""

from pathlib import Path

from referee.arena.deadlines import Deadlines
from referee.arena.people import People
from referee.arena.register import Register
from referee.arena.uploads import Uploads
from referee.results.plan import Plan
from referee.results.results import Results
from referee.results.store.reader import Store
from referee.tournament.closing import is_disqualified, with_disqualified


class Showing:
    def __init__(self, folder: Path) -> None:
        self.folder, self.register = folder, Register(folder)
        self._final_seed = self.register.settings().final_seed

    def is_final(self, plan: Plan) -> bool:
        return plan.conditions.seed == self._final_seed

    def results(self, store: Store) -> Results:
        results, deadlines = Results(store), Deadlines(self.register)
        if self.is_final(results.plan) and not deadlines.may_show_final(bool(results.played)):
            results = self.ladder(store)
            # That run is over, and knows nothing of who has been disqualified since.
            seated = {bot.name for bot in results.plan.bots}
            out = filter(is_disqualified, Uploads(self.register).absent())
            if since := [left for left in out if left.name in seated]:
                results.plan = results.stored_plan = with_disqualified(results.plan, since)
        results.course = People(self.register).course()  # a new name does not wait for play
        return results

    def ladder(self, store: Store) -> Results:
        runs = [run for run, plan in enumerate(store.plans(), 1) if not self.is_final(plan)]
        return Results(store, runs[-1])
