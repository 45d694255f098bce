"""What appeals and disqualifications make of closed standings. No closed rating is fitted again."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import fmean

from referee.results.plan import Plan
from referee.results.stats.finishes import Played
from referee.results.stats.standings import Standing, Standings, standings
from referee.text import listing
from referee.tournament.pairings.weights import weighing


def describe_amendments(plan: Plan) -> Iterator[tuple[str, str]]:
    """Each as a headline and a sentence."""
    for appeal in plan.appeals:
        again = f", at its appeal number {appeal.times}" * (appeal.times > 1)
        yield (
            "Appeal",
            (
                f"{plan.bots[appeal.bot].name} is rated by a mended version, which played the "
                f"closed field after the final{again}. Nobody else moved, so ranks can tie."
            ),
        )
    if names := listing(plan.disqualified):
        yield (
            "Disqualified",
            f"{names}, after the final. The others move up.",
        )


def rate_appeal(
    closed: Plan, scale: Standings, played: list[Played], bot: int, appeal: list[Played]
) -> Standing:
    """The mended `bot`'s row, from one fit of its `appeal` and the round robin that was `played`.

    Only its own row is taken from that fit, moved to where the closed `scale` has the others.
    """
    new = len(closed.bots)  # its earlier version, if it had one, stays in the fit as another bot
    own = [
        (tuple(new if seat == bot else seat for seat in seats), found) for seats, found in appeal
    ]
    # A share that nobody else has makes all of its tables weigh alike.
    shares = (*closed.shares, max(closed.shares) + 1) if closed.shares else ()
    weigh = weighing([*(each.owner for each in closed.bots), None], shares)
    rows = standings(
        new + 1, played + own, closed.scoring, True, baseline=closed.baseline, weigh=weigh
    ).rows
    row = next(row for row in rows if row.bot == new)
    shift = 0.0
    if closed.baseline is None and row.games:
        shift = _mean(scale.rows) - _mean([other for other in rows if other is not row])
    return replace(
        row, bot=bot, rating=row.rating + shift, low=row.low + shift, high=row.high + shift
    )


def _mean(rows: Sequence[Standing]) -> float:
    return fmean([row.rating for row in rows if row.games] or [0])


def without(closed: Standings, out: Collection[int]) -> Standings:
    """Those below a bot that is `out` move up."""
    rows = [row for row in closed.rows if row.bot not in out]
    rows = [replace(row, rank=1 + sum(other.rank < row.rank for other in rows)) for row in rows]
    return _with_rows(closed, rows)


def with_appeals(
    closed: Standings, appeals: Sequence[Standing], finalists: Collection[int] = ()
) -> Standings:
    """Everyone else keeps their rank, so a bot on appeal may share one. The final stands."""
    placed = {row.bot: row for row in closed.rows}
    for row in appeals:
        if row.bot in finalists:
            old = placed[row.bot]
            placed[row.bot] = replace(row, rank=old.rank, close_to_next=old.close_to_next)
            continue
        others = (other for other in closed.rows if other.bot != row.bot)
        ahead = sum(
            other.bot in finalists or not row.games or (other.games and other.rating > row.rating)
            for other in others
        )
        placed[row.bot] = replace(row, rank=1 + ahead)
    rows = sorted(placed.values(), key=lambda r: (r.rank, 0 if r.bot in finalists else -r.rating))
    return _with_rows(closed, rows, finalists, {row.bot for row in appeals})


def _with_rows(
    closed: Standings, rows: list[Standing], fixed: Collection[int] = (), new: Collection[int] = ()
) -> Standings:
    """Neighbours that the closed fit did not compare are too close to call if their ranges meet."""
    compared = {(row.bot, below.bot) for row, below in pairwise(closed.rows)}

    def is_close(row: Standing, below: Standing | None) -> bool:
        if row.bot in fixed or below is None:
            return row.close_to_next and below is not None
        if (row.bot, below.bot) in compared and row.bot not in new and below.bot not in new:
            return row.close_to_next
        return bool(below.games) and row.low <= below.high

    pairs = pairwise([*rows, None])
    marked = [replace(row, close_to_next=is_close(row, below)) for row, below in pairs if row]
    return replace(closed, rows=marked)
