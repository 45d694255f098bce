"""A run's standings and counts. `board_text` and `board_data` write them out."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from referee.errors import UsageError
from referee.results.plan import Plan
from referee.results.results import Results
from referee.results.stats.finishes import Played
from referee.results.stats.standings import Standing, Standings
from referee.text import count, listing
from referee.tournament.amendments import describe_amendments, rate_appeal, with_appeals, without
from referee.tournament.batches import describe_precision
from referee.tournament.pairings.balance import describe_sample
from referee.tournament.stages import Stage, games_in, overall, rate_final, rate_round_robin


@dataclass(frozen=True, kw_only=True)
class Row(Standing):
    """A bot's line of a leaderboard. Text, JSON, CSV and the pages all draw from this."""

    name: str
    is_baseline: bool
    provisional: bool
    kept_from_run: int | None  # if it plays an earlier version
    round_robin_rank: int | None
    final_rank: int | None  # once the final has begun
    final_rating: float | None
    rank_change: int | None  # since an earlier run; positive for a bot that has risen
    rating_change: float | None


@dataclass(frozen=True)
class Leaderboard:
    """`read` gives a run's. Its counts are of both stages together."""

    plan: Plan
    players: int | None  # the one table size that it covers
    round_robin: Stage
    final: Stage | None  # once it is drawn; its rows are the finalists'
    decisions: int
    stalled: int
    run: int = 1
    runs: int = 1  # that the folder holds
    since: "Leaderboard | None" = None  # the run that changes are counted from
    with_excluded: bool = False  # whether those left out are printed as rows
    reasons_told: bool = False  # whether the run that prints it has just said why they were
    provisional: Collection[str] = ()  # the bots whose ratings rest on little so far
    aliases: Mapping[str, str] = field(default_factory=dict)  # by name, if it has real names
    appeals: Stage | None = None  # after the close, for its counts
    before_appeals: Standings | None = None  # after the close, without the disqualified
    amended: Standings | None = None  # and those with the appeals

    @classmethod
    def read(
        cls, results: Results, players: int | None = None, since: int | None = None
    ) -> "Leaderboard":
        if since is not None and not 1 <= since <= results.run:
            raise UsageError(
                f"--since: there is no run {since} before run {results.run}. "
                f"`referee runs {results.store.folder}` lists them."
            )
        board = cls.of(
            results.plan,
            results.outcomes(),
            players,
            results.outcomes(final=True),
            results.appeals(),
        )
        earlier = None if since is None else cls.read(Results(results.store, since), players)
        return replace(
            board, run=results.run, runs=results.runs, since=earlier, aliases=results.aliases
        )

    @classmethod
    def of(
        cls,
        plan: Plan,
        outcomes: Iterable[Played],
        players: int | None = None,
        final: Iterable[Played] = (),
        appeals: Iterable[tuple[int, Played]] = (),
    ) -> "Leaderboard":
        """Without a store, from the outcomes of the round robin, the final and any appeals."""
        if plan.closed:
            played = [match for match in outcomes if players in (None, len(match[0]))]
            heard = [each for each in appeals if players in (None, len(each[1][0]))]
            return cls.of(plan.closed, played, players, final)._amended(plan, played, heard)
        if players is not None and players not in plan.format.table_sizes:
            sizes = listing(plan.format.table_sizes)
            raise UsageError(
                f"There are no tables of {players} in this tournament, only of {sizes}."
            )
        played, in_final = (
            [match for match in stage if players in (None, len(match[0]))]
            for stage in (outcomes, final)
        )
        planned = Counter(m.in_final for m in plan.matches if players in (None, len(m.seats)))
        first = rate_round_robin(plan, played, planned[False], players)
        return cls(
            plan=plan,
            players=players,
            round_robin=first,
            final=rate_final(plan, in_final, planned[True], first) if planned[True] else None,
            decisions=sum(found.decisions for _, found in played + in_final),
            stalled=sum(found.stalled for _, found in played + in_final),
        )

    def _amended(
        self, plan: Plan, played: list[Played], heard: list[tuple[int, Played]]
    ) -> "Leaderboard":
        """This closed board, with what the `plan` has added since."""
        names = plan.disqualified
        out = {at for at, bot in enumerate(plan.bots) if bot.name in names}
        first, final = self.round_robin, self.final
        mended = [
            rate_appeal(
                self.plan,
                first.standings,
                played,
                appeal.bot,
                [m for n, m in heard if n == appeal.number],
            )
            for appeal in plan.appeals
            if appeal.bot not in out
        ]
        first = replace(first, standings=without(first.standings, out))
        final = final and replace(final, standings=without(final.standings, out))
        finalists = {row.bot for row in final.standings.rows} if final and final.matches else set()
        matches = [match for _, match in heard]
        planned = sum(m.appeal > 0 and self.players in (None, len(m.seats)) for m in plan.matches)
        return replace(
            self,
            plan=plan,
            round_robin=replace(first, standings=with_appeals(first.standings, mended)),
            final=final,
            appeals=Stage(Standings([], ""), len(matches), planned, games_in(matches)),
            before_appeals=overall(first, final),
            amended=with_appeals(overall(first, final), mended, finalists),
            decisions=self.decisions + sum(found.decisions for _, found in matches),
            stalled=self.stalled + sum(found.stalled for _, found in matches),
        )

    @cached_property
    def standings(self) -> Standings:
        """Everyone's rank, the finalists' by the final, with the round robin's figures."""
        return self.amended or overall(self.round_robin, self.final)

    @cached_property
    def rows(self) -> list[Row]:
        return self.rows_of(self.standings)

    def rows_of(self, standings: Standings) -> list[Row]:
        """Of the overall standings, or of one stage's."""
        plan, since = self.plan, self.since
        final = self.final.standings.rows if self.final and self.final.matches else []
        in_final = {row.bot: row for row in final}
        ranks = {row.bot: row.rank for row in self.round_robin.standings.rows}
        overall = {row.bot: row for row in self.standings.rows}
        before = {row.name: row for row in since.rows if row.games} if since else {}

        def row_of(standing: Standing) -> Row:
            name, now = plan.bots[standing.bot].name, overall[standing.bot]
            kept, finalist = plan.kept.get(name), in_final.get(standing.bot)
            old = before.get(name) if now.games else None
            return Row(
                **vars(standing),
                name=name,
                is_baseline=standing.bot == plan.baseline,
                provisional=name in self.provisional,
                kept_from_run=kept.run if kept else None,
                round_robin_rank=ranks.get(standing.bot),
                final_rank=finalist.rank if finalist else None,
                final_rating=finalist.rating if finalist else None,
                rank_change=old.rank - now.rank if old else None,
                rating_change=now.rating - old.rating if old else None,
            )

        return [row_of(standing) for standing in standings.rows]

    @property
    def stages(self) -> list[Stage]:
        return [stage for stage in (self.round_robin, self.final, self.appeals) if stage]

    @property
    def matches(self) -> int:
        return sum(stage.matches for stage in self.stages)

    @property
    def planned_matches(self) -> int:
        return sum(stage.planned_matches for stage in self.stages)

    @property
    def games(self) -> int:
        return sum(stage.games for stage in self.stages)

    @property
    def complete(self) -> bool:
        return self.matches == self.planned_matches and not self.plan.awaits_more

    @property
    def earlier(self) -> bool:
        return self.run < self.runs

    @property
    def title(self) -> str:
        return self.plan.name + (f", tables of {self.players}" if self.players else "")

    def caveats(self) -> Iterator[tuple[str, str]]:
        """Why this may not be the whole or the last word: each a headline and a sentence."""
        if self.earlier:
            yield "Earlier run", f"This is run {self.run} of {self.runs}, not the latest standings."
        if not self.complete:
            yield "Partial", self._progress()
        yield from describe_amendments(self.plan)
        if sample := describe_sample(self.plan.as_closed):
            yield "Sampled", sample
        if self.plan.precise is False:
            yield "Imprecise", describe_precision(self.plan.as_closed)

    def _progress(self) -> str:
        stage = self.appeals or self.final or self.round_robin
        played = f"{stage.matches:,} of {count(stage.planned_matches, 'match')} played"
        if self.plan.awaits_batch:
            return f"{played}. {describe_precision(self.plan)}"
        if self.appeals:
            return f"{played} on appeal."
        if self.plan.awaits_final:
            return f"{played}, and the final is still to come."
        return f"{played} in the final." if self.final else f"{played}."
