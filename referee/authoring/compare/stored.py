"""An author's results folder. Each comparison or `match` is a run of it."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from referee.authoring.compare.shared_deals import Round, SharedDeals, Side
from referee.errors import UsageError
from referee.match.result import MatchResult
from referee.results.plan import AUTHORS_KINDS, Format, Plan, PlannedMatch, place_in_plan
from referee.results.store.database import FILE_NAME
from referee.results.store.reader import Store
from referee.results.store.writer import WritableStore, timestamp
from referee.text import count, one_line
from referee.tournament.admission import Admitted
from referee.tournament.contest import Contest
from referee.tournament.planning import plan_without_matches


def check_folder(folder: Path, bots: Iterable[str] = ()) -> None:
    """It only reads, since opening a tournament's results to write would update their format."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"--out: {one_line(str(folder))} is a file. Give the name of a folder.")
    for bot in filter(os.path.isdir, bots):
        if Path(os.path.realpath(folder)).is_relative_to(os.path.realpath(bot)):
            raise UsageError(
                f"--out: {one_line(str(folder))} is inside the bot '{one_line(bot)}', and the "
                "results would become part of its files. Choose a folder outside it."
            )
    in_use = (folder / FILE_NAME).exists() and not _is_an_authors(folder)
    if in_use or any(folder.glob("arena/*.sqlite")):
        raise UsageError(
            f"--out: {one_line(str(folder))} holds a tournament, and was left alone. "
            "Choose another folder."
        )


def _is_an_authors(folder: Path) -> bool:
    with Store(folder) as store:
        return store.runs() > 0 and store.plan(1).kind in AUTHORS_KINDS


def begin_run(store: WritableStore, plan: Plan, contest: Contest) -> int:
    """Store the plan and its bots' sources. Returns the run's number."""
    for digest in filter(None, {bot.program.source for bot in plan.bots}):
        store.add_source(digest, contest.sources.source(digest))
    return store.add_plan(plan)


def stored_result(store: Store, match: str) -> MatchResult:
    """With only what scores and faults are read from."""
    packed = store.packed_games(match)
    return MatchResult(match, store.outcomes(match), [], store.usage(match), packed, b"", [], 0)


@contextmanager
def keeping(
    folder: Path, contest: Contest, deals: SharedDeals, sides: Sequence[Side]
) -> Iterator["ComparisonFolder"]:
    check_folder(folder)
    with WritableStore(folder, contest.display.warn) as store:
        kept = ComparisonFolder(store, contest, deals, sides)
        try:
            yield kept
        finally:
            store.amend_plan(kept.plan())
    if kept.reused:
        contest.display.say(f"The folder already had {count(kept.reused, 'match')} of these.")


class ComparisonFolder:
    def __init__(
        self, store: WritableStore, contest: Contest, deals: SharedDeals, sides: Sequence[Side]
    ) -> None:
        self._store = store
        self._deals = deals
        self._bots = {bot.name: bot for bot in (*deals.opponents, *(side.bot for side in sides))}
        self._seatings: list[tuple[str, int, list[str]]] = []  # a match's name, round and bots
        self._started = timestamp()
        self._earlier = store.played()
        self.reused = 0
        self._run = begin_run(store, self.plan(), contest)

    def earlier(self, match: str) -> MatchResult | None:
        """As an earlier comparison played it."""
        return stored_result(self._store, match) if match in self._earlier else None

    def add(self, pair: Round, results: Mapping[Side, MatchResult]) -> None:
        seatings = []
        for side, match in pair.matches.items():
            bots = [bot for bot in match.seats if bot]
            if match.name in self._earlier:
                self.reused += 1
            else:
                self._store.add_match(self._run, pair.number, bots, results[side])
            self._bots |= {bot.name: bot for bot in bots}  # one that sits twice has two names
            seatings.append((match.name, pair.number, [bot.name for bot in bots]))
        self._seatings += seatings

    def plan(self) -> Plan:
        deals = self._deals
        index = {name: number for number, name in enumerate(sorted(self._bots))}
        bots = [self._bots[name] for name in index]
        matches = [
            PlannedMatch(name, round, tuple(index[bot] for bot in seated))
            for name, round, seated in self._seatings
        ]
        return replace(
            plan_without_matches(deals.runner.setup, Admitted(bots, [])),
            kind="comparison",
            name="comparison",
            conditions=deals.conditions,
            format=Format(deals.sizes, deals.length, rounds=len(matches) // 2, max_matches=2),
            matches=sorted(matches, key=place_in_plan),
            sampled=deals.sizes,
            started=self._started,
            finals=None,
        )
