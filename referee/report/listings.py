"""Lists of runs, games and faults, as plain lines that can be piped."""

from collections.abc import Iterator

from referee.report.narration import describe_fault
from referee.results.results import Results, StoredGame
from referee.results.store.reader import Store
from referee.text import count, one_line
from referee.tournament.amendments import describe_amendments
from referee.tournament.plan_summary import describe_changes
from referee.valepaska.words.narration import finishing_order


def list_runs(store: Store) -> Iterator[str]:
    before = None
    stored = store.played()
    for run, plan in enumerate(store.plans(), 1):
        played = sum(match.name in stored for match in plan.matches)
        yield (
            f"{run}  {plan.started}  {count(len(plan.bots), 'bot')}, "
            f"{played:,} of {count(len(plan.matches), 'match')} played"
            + (", with the final" if plan.finals and not plan.awaits_final else "")
        )
        if plan.closed:
            yield from (
                f"   {title}: {one_line(text)}" for title, text in describe_amendments(plan)
            )
        elif before:
            yield from (f"   {one_line(line)}" for line in describe_changes(before, plan))
        yield from (f"   {written}  {one_line(text)}" for written, text in store.host_notes(run))
        before = plan


def list_games(results: Results, bot: str | None, lost: bool = False) -> Iterator[str]:
    for match in results.matches_of(bot):
        games = results.games_of(match)
        yield from (_summary(game) for game in games if not lost or _came_last(game, bot))


def _came_last(game: StoredGame, bot: str | None) -> bool:
    """Alone, or in a tie."""
    places = game.record.places
    return any(name == bot and places[seat] == max(places) for seat, name in enumerate(game.bots))


def list_faults(results: Results, bot: str | None) -> Iterator[str]:
    """With `bot`, only its own faults, each of which lost it the game."""
    for match in results.matches_of(bot):
        if not any(results.store.outcomes(match.name).forfeits):
            continue
        for game in results.games_of(match):
            faults = [fault for fault in game.record.faults if bot in (None, game.bots[fault.seat])]
            if faults:
                yield _summary(game)
            for fault in faults:
                yield from (f"  {line}" for line in describe_fault(fault, game.bots[fault.seat]))


def _summary(game: StoredGame) -> str:
    record = game.record
    remarks = [f"{game.bots[fault.seat]}: {fault.kind}" for fault in record.faults]
    remarks += ["stalled"] if record.stalled else []
    remarks += ["final"] * game.match.in_final + ["appeal"] * bool(game.match.appeal)
    order = finishing_order(record.places, game.bots)
    return one_line(
        f"{game.id:19}  {len(record.moves):4} moves  {order}"
        + (f"  ({'; '.join(remarks)})" if remarks else "")
    )
