"""Which data the pages need, and for whom. Nothing here writes a file.

A page loads each piece from `data/NAME.js` (see html.py):

    NAME                    from                loaded by
    tournament              Pages.tournament     every page
    contest                 Pages.contest        index.html
    boards/all, boards/N    Pages.boards         index.html
    field                   Pages.field          bot.html
    bots/KEY                Pages.bot            bot.html; KEY is `page_key` of its name
    replays                 game_summary        bot.html and replay.html, as a list
    games/ID                frames.replay_of    replay.html
"""

import hashlib
import shlex
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from statistics import median

from msgspec import Struct

from referee.bots.bot import Excluded
from referee.failures import Code
from referee.match.game_record import Fault
from referee.report.leaderboard.board import Leaderboard
from referee.report.leaderboard.details import BotDetails, FaultAt, gather_details
from referee.report.leaderboard.details_data import exact_details
from referee.report.review.findings import Review
from referee.report.site.audience import Audience
from referee.report.site.boards import Data, board_data, final_data, since_data
from referee.report.site.chosen_replays import lost, won
from referee.report.site.contest import Facts, caveats, contest_yaml, scope, terms
from referee.report.site.frames import Replay
from referee.results.results import Results
from referee.text import printable


class Tournament(Struct):
    """What every page loads."""

    name: str
    private: bool = False
    notices: Sequence[tuple[str, str]] = ()  # atop every page: each a headline and a sentence
    links: Sequence[tuple[str, str]] = ()  # of the header, as label and address. The first is home
    pages: Sequence[tuple[str, str]] = ()  # the name and key of each bot that has one
    complete: bool = True
    earlier: bool = False  # a later run has taken its place
    run: int | None = None  # if commands need it
    games: int | None = None  # of which the replays are a sample
    only_bot: str | None = None  # bot.html shows this one, whatever its address
    only_game: str | None = None  # and replay.html this one
    any_game: bool = False  # a server answers for every games/ID, listed or not
    edition: str | None = None  # of a report; an open page reloads when it finds another
    refresh_seconds: float | None = None  # how often the leaderboard loads its data again


def page_key(name: str) -> str:
    """No name becomes a path."""
    return hashlib.sha256(name.encode()).hexdigest()[:16]


class Pages:
    """One run. What is slow to work out is worked out once, or given, and serves every audience."""

    def __init__(
        self,
        results: Results,
        *,
        board: Leaderboard | None = None,
        details: Sequence[BotDetails] | None = None,
    ) -> None:
        self.results = results
        self.board = board or Leaderboard.read(results)
        if details is not None:
            self.details = details

    @cached_property
    def details(self) -> Sequence[BotDetails]:
        """Only the bots' pages need them."""
        return gather_details(self.results)

    @property
    def entrants(self) -> list[str]:
        """All who have a page: the bots, and those left out."""
        plan = self.results.plan
        return sorted({entry.name for entry in plan.bots + plan.excluded})

    def tournament(self, audience: Audience) -> Tournament:
        results = self.results
        return Tournament(
            name=results.plan.name,
            private=audience.private,
            notices=scope(self.board),
            links=[("Leaderboard", "index.html"), ("Replays", "replay.html")],
            pages=[(name, page_key(name)) for name in self.entrants],
            complete=self.board.complete,
            earlier=self.board.earlier,
            run=results.run if results.runs > 1 else None,
            games=self.board.games,
        )

    def contest(self, audit: Facts, verify: str | None = None) -> Data:
        """`audit` is what a reader can check the results against, and `verify` the command."""
        plan = self.results.plan
        return {
            "table_sizes": plan.format.table_sizes,
            "caveats": list(caveats(plan)),
            "terms": terms(plan),
            "contest_yaml": contest_yaml(plan),
            "left_out": [
                (left.name, left.failure.public, left.failure.cure)
                for left in plan.excluded
                if not left.failure.has(Code.SENT_NOTHING)
            ],
            "kept": [
                (name, old.refused.failure.public, old.refused.failure.cure)
                for name, old in plan.kept.items()
            ],
            "audit": audit,
            "verify": verify,
        }

    def boards(self) -> dict[str, Data]:
        """By the name under which a page loads it."""
        results, since = self.results, self.board.since.run if self.board.since else None
        boards = {"all": self.board} | {
            str(players): replace(
                Leaderboard.read(results, players, since), provisional=self.board.provisional
            )
            for players in results.plan.format.table_sizes
        }
        return {
            f"boards/{key}": board_data(board, results.outcomes()) for key, board in boards.items()
        }

    @cached_property
    def field(self) -> Data:
        """What a bot is seen against: the limits, and each rate across the field."""
        rates: dict[str, list[float]] = {key: [] for key in BotDetails().rates()}
        for bot in self.details:
            for key, rate in bot.rates().items():
                rates[key] += [] if rate is None else [rate]
        limits = self.results.plan.conditions.limits
        return {"decision_ms": limits.decision_ms, "memory": limits.memory} | {
            key: {"all": sorted(values), "median": median(values or [0])}
            for key, values in rates.items()
        }

    def bot(self, name: str, audience: Audience, review: Review | None = None) -> Data:
        """The page of one of the `entrants`."""
        board, rows = self.board, self.board.rows
        names = [row.name for row in rows]
        alias = board.aliases.get(name)
        if name not in names:
            left = next(left for left in board.plan.excluded if left.name == name)
            origin = left.origin if audience.organiser else ""
            return {"origin": origin, "alias": alias, "left_out": _refusal(left, audience)}
        position = names.index(name)
        row = rows[position]
        details, kept = self.details[row.bot], board.plan.kept.get(name)

        def explain(fault: Fault) -> str:
            return fault.message if audience.may_read(name) else fault.failure.public

        return {
            "origin": board.plan.bots[row.bot].origin if audience.organiser else "",
            "alias": alias,
            "row": row,
            "ranked": sum(other.games > 0 for other in rows),
            "baseline": board.plan.format.baseline,
            "since": since_data(board),
            "final": final_data(board),
            "kept": kept and _refusal(kept.refused, audience) | {"run": kept.run},
            "above": names[position - 1] if position else None,
            "below": names[position + 1] if position + 1 < len(names) else None,
            "review": self._review(name, review) if audience.may_read(name) else None,
            "details": exact_details(board, row, details) | {"games": details.games},
            "faults": [
                {
                    "kind": kind,
                    "message": explain(self._fault(found[0], row.bot)),
                    "places": [(fault.game_id, fault.move) for fault in found],
                }
                for kind, found in details.faults_by_kind()
            ],
        }

    def _review(self, name: str, review: Review | None) -> Data:
        """A review takes seconds, so a page that is given none only says how to get it."""
        if review is None:
            run = f" --run {self.results.run}" if self.results.runs > 1 else ""
            return {"command": f"referee review DIR --bot {shlex.quote(name)}{run}"}
        findings = [
            (each.sentence, each.evidence, each.better, each.examples[0])
            for each in review.findings
        ]
        return {"summary": review.summary, "findings": findings}

    def _fault(self, place: FaultAt, bot: int) -> Fault:
        (record,) = self.results.store.games(place.match.name, [place.game])
        return next(fault for fault in record.faults if place.match.seats[fault.seat] == bot)


def _refusal(left: Excluded, audience: Audience) -> Data:
    in_full = printable(left.reason) if audience.may_read(left.name) else ""
    return {"reason": left.failure.public, "next_step": left.failure.cure, "in_full": in_full}


def game_summary(replay: Replay) -> Data:
    """An entry in the list of replays."""
    return {
        "id": replay.id,
        "bots": replay.bots,
        "places": replay.places,
        "won": [bot for seat, bot in enumerate(replay.bots) if won(replay.places, seat)],
        "lost": [bot for seat, bot in enumerate(replay.bots) if lost(replay.places, seat)],
        "moves": len(replay.frames) - 1,
        "faults": [(fault.seat, fault.kind) for fault in replay.faults],
        "stalled": replay.stalled,
    }
