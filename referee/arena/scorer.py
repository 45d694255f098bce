"""The process that reads results, as any command would, and publishes what the pages show."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from referee.arena.children import read_argument
from referee.arena.listing import list_matches
from referee.arena.refresh import Refresh, keep_refreshing
from referee.arena.scores import BoardSummary, Rated, Scoreboard
from referee.arena.showing import Showing
from referee.arena.uploads import version_of
from referee.arena.versions import publish_versions
from referee.report.leaderboard.board import Leaderboard
from referee.report.leaderboard.board_data import as_data
from referee.report.site.audience import PUBLIC
from referee.report.site.boards import board_data
from referee.report.site.contest import audit, contest_yaml
from referee.report.site.frames import stored_replay
from referee.report.site.html import data_script
from referee.report.site.pages import Pages, game_summary, page_key
from referee.results.plan import PlannedMatch
from referee.results.results import Results
from referee.tournament.fairplay.findings import as_lines, examine

_SURE_MARGIN = 50  # points, where the config has no `precision`
_EXAMINED = 3_000  # matches
_REPLAYS = 40  # about as many are offered, or one for each bot


class Scorer:
    def __init__(self, showing: Showing) -> None:
        self._showing, self._is_final = showing, showing.is_final
        self._scores = Scoreboard(showing.folder)

    def rate(self, results: Results) -> None:
        site = self._pages(results)
        names, results = results.course.names(public=True), site.results
        keys = {name: key for key, name in names.items()}
        plan, board, final = results.plan, site.board, self._is_final(results.plan)
        data = as_data(board)
        public = {left.name: left.failure.public for left in plan.excluded}
        for entry in data["excluded"]:
            entry["reason"] = public[entry["name"]]
        rated = {
            keys.get(row.name, row.name): Rated(
                version_of(plan.bots[row.bot].origin),
                *(row.rank, row.rating, row.low, row.high, row.games, row.faults),
                provisional=row.provisional,
            )
            for row in board.rows
        }
        left_out = {keys.get(e.name, e.name): e.reason for e in plan.excluded if e.origin}
        standing = BoardSummary(
            final, results.complete, board.matches, board.planned_matches, rated, left_out
        )
        stage = "final" if final else "ladder"
        checks = {f"Hash of the {stage}'s seed": plan.conditions.seed_hash}
        if final and results.complete:  # the digest takes a look at every match
            checks = audit(results)
        drawn = board_data(board, results.outcomes())
        tournament = site.tournament(PUBLIC)
        self._scores.publish(
            {
                "leaderboard": data,
                "standing": standing,
                "tournament": tournament if final else replace(tournament, notices=()),
                "contest.yaml": contest_yaml(plan).encode(),
                **_scripts({"contest": site.contest(checks), "boards/all": drawn}),
            }
        )
        if not final:
            self._scores.add_points(standing)

    def _pages(self, results: Results) -> Pages:
        board = Leaderboard.read(results := results.named(public=True))
        provisional = self._provisional(results, board)
        return Pages(results, board=dataclasses.replace(board, provisional=provisional, aliases={}))

    def _provisional(self, results: Results, board: Leaderboard) -> set[str]:
        """Those with more to play, in the ladder only for as long as their intervals are wide."""
        plan, played = results.plan, set(results.played)
        waiting = {bot for match in plan.matches if match not in played for bot in match.seats}
        if self._is_final(plan):
            unsure = set(range(len(plan.bots))) if plan.awaits_batch else waiting
        else:
            sure = plan.format.precision or _SURE_MARGIN
            unsure = waiting & {row.bot for row in board.standings.rows if row.margin > sure}
        rows = board.standings.rows
        return {plan.bots[row.bot].name for row in rows if row.bot in unsure or not row.games}

    def describe(self, results: Results) -> None:
        """The bots' public pages, the boards by table size, and some games to watch."""
        results = (site := self._pages(results)).results
        pages = [(name, page_key(name)) for name in site.entrants]
        games = (results.games_of(match, [0])[0] for match in _to_show(results))
        data = {
            **{name: board for name, board in site.boards().items() if name != "boards/all"},
            "field": site.field,
            "replays": [game_summary(stored_replay(results, game, PUBLIC)) for game in games],
        }
        scripts = _scripts(data)
        for name, key in pages:  # one by one, since a page is far smaller as a script
            scripts |= _scripts({f"bots/{key}": site.bot(name, PUBLIC)})
        self._scores.publish({"pages": pages, **scripts})

    def examine(self, results: Results) -> None:
        """For the organiser's page."""
        results = results.named(public=False)
        folder, played = results.store.folder, len(results.played)
        lines = as_lines(examine(results, _EXAMINED), folder) if results.plan.matches else []
        if played > _EXAMINED:
            share = f"Teams were looked for in {_EXAMINED:,} of {played:,} matches."
            lines += ["", f"{share} `referee fairplay {folder}` looks at them all."]
        self._scores.publish({"fairplay": lines})

    def list_matches(self, results: Results) -> None:
        list_matches(self._scores, results, results.played, final=self._is_final(results.plan))

    def rate_versions(self, results: Results) -> None:
        ladder = self._showing.ladder(results.store) if self._is_final(results.plan) else results
        change = self._showing.register.settings().change
        publish_versions(self._scores, ladder, change.when if change else None)


def _scripts(data: Mapping[str, object]) -> dict[str, bytes]:
    return {f"data/{name}": data_script(name, content) for name, content in data.items()}


def _to_show(results: Results) -> Iterator[PlannedMatch]:
    each = max(1, 4 * _REPLAYS // max(1, len(results.plan.bots)))
    shown: Counter[int] = Counter()
    for match in reversed(results.played):
        if any(shown[bot] < each for bot in match.seats) and shown.total() < 40 * _REPLAYS:
            shown.update(match.seats)
            yield match


def main() -> None:
    scorer = Scorer(showing := Showing(read_argument()))
    keep_refreshing(
        showing,
        urgent=[Refresh(scorer.rate, 1 / 6), Refresh(scorer.list_matches, 1 / 20, longest_rest=10)],
        long=[
            Refresh(scorer.rate_versions, 1 / 20),
            Refresh(scorer.examine, 1 / 40),
            Refresh(scorer.describe, 1 / 20),
        ],
    )
