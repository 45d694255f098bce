"""Writing the report, and single replays."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from referee.errors import UsageError
from referee.records.plan import PlannedMatch
from referee.records.results import FaultKind
from referee.report.details import gather_details
from referee.report.leaderboard import Leaderboard
from referee.report.site import pages
from referee.report.site.contest import contest_yaml
from referee.report.site.folder import replacing
from referee.report.site.frames import replay_of
from referee.report.site.sample import Pick, choose_replays
from referee.report.site.scripts import STATIC, as_one_file, data_script
from referee.store.database import FILE_NAME
from referee.tournament.results import Results, StoredGame


@dataclass(frozen=True)
class Report:
    index: Path
    games: int
    replays: int


def write_report(
    results: Results, *, replays: int, private: bool = False, reveal_seed: bool = False
) -> Report:
    """Replaces `report` in the results' folder. Files are named by number or by game id."""
    plan, report = results.plan, results.store.folder / "report"
    with replacing(report) as site:

        def provide(name: str, data: object) -> None:
            _write(site / f"data/{name}.js", data_script(name, data))

        for path in STATIC.rglob("*.*"):
            _write(site / path.relative_to(STATIC), path.read_bytes())
        _write(site / "contest.yaml", contest_yaml(plan).encode())

        outcomes = list(results.outcomes())
        board = Leaderboard.of(plan, outcomes)
        provide("tournament", pages.tournament_data(results, board, private, reveal_seed))
        provide("boards/all", pages.board_data(board, outcomes))
        for players in plan.format.table_sizes:
            of_size = Leaderboard.of(plan, outcomes, players)
            provide(f"boards/{players}", pages.board_data(of_size, outcomes))

        details = gather_details(results)
        summaries = []
        messages: dict[tuple[str, FaultKind], str] = {}
        for game in _read_games(results, choose_replays(results, details, replays)):
            provide(f"games/{game.id}", replay_of(results, game, None, private))
            summaries.append(pages.game_summary(game))
            for fault in game.record.faults:
                messages.setdefault((game.bots[fault.seat], fault.kind), fault.message)
        provide("replays", summaries)

        provide("field", pages.field_data(details))
        for bot, data in pages.bots_data(board, details, messages, private):
            provide(f"bots/{bot}", data)
        if private:
            site.chmod(0o700)
    return Report(report / "index.html", board.games, len(summaries))


def write_replay(
    results: Results, game: StoredGame, path: Path, *, seat: int | None, private: bool
) -> None:
    if path.name == FILE_NAME:
        raise UsageError(f"{path} would overwrite results. Name another file, such as game.html.")
    tournament = {"name": results.plan.name, "private": private, "only_game": game.id}
    replay = replay_of(results, game, seat, private)
    html = as_one_file("replay.html", {"tournament": tournament, f"games/{game.id}": replay})
    try:
        path.write_bytes(html)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from error


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def _read_games(results: Results, picks: Collection[Pick]) -> Iterator[StoredGame]:
    """In the plan's order, unpacking each match once."""
    numbers: defaultdict[PlannedMatch, set[int]] = defaultdict(set)
    for match, number in picks:
        numbers[match].add(number)
    for match in results.played:
        if match in numbers:
            yield from (game for game in results.games_of(match) if game.number in numbers[match])
