"""Pages as files: the report, one entrant's pages, and replays in a single file."""

import hashlib
import os
import shutil
import warnings
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from referee.errors import UsageError
from referee.report.folders.out_folder import write_folder
from referee.report.leaderboard.board import Leaderboard
from referee.report.review.findings import Review
from referee.report.site.audience import ORGANISER, PUBLIC, Audience
from referee.report.site.chosen_replays import Pick, choose_replays
from referee.report.site.contest import audit, contest_yaml, scope, verify_command
from referee.report.site.frames import Replay, replay_of, stored_replay
from referee.report.site.html import Inlined, Linked, data_script, page, static_files
from referee.report.site.pages import Pages, Tournament, game_summary, page_key
from referee.results.plan import PlannedMatch
from referee.results.results import Results, StoredGame
from referee.results.store.database import FILE_NAME
from referee.tournament.audit.bundle import BUNDLE, write_bundle
from referee.valepaska.game.rules import Rules

Files = Iterator[tuple[str, bytes]]  # each a path in a site, and its content

_PAGES = ("index.html", "bot.html", "replay.html")


@dataclass(frozen=True)
class Report:
    index: Path
    games: int
    replays: int


def write_report(
    results: Results,
    *,
    replays: int,
    private: bool = False,
    reveal_seed: bool = False,
    since: int | None = None,
    out: Path | None = None,
    warn: Callable[[str], None] = warnings.warn,
) -> Report:
    """Changes are counted from the run before, unless `since` names another."""
    earlier = f"-run-{results.run}" if results.run < results.runs else ""
    report = out or results.store.folder / f"report{earlier}"
    audience = ORGANISER if private else PUBLIC
    if since is None and results.run > 1:
        since = results.run - 1
    site = Pages(results, board=Leaderboard.read(results, since=since))
    picks = choose_replays(results, site.details, replays)
    files: dict[str, bytes] = {}  # all made first, so that a failure leaves the last report
    digest = None
    if reveal_seed:
        with TemporaryDirectory() as scratch:
            digest = write_bundle(results, Path(scratch, BUNDLE))
            files[BUNDLE] = Path(scratch, BUNDLE).read_bytes()
    files.update(_report_files(site, picks, audience, digest))
    edition = hashlib.sha256(b"".join(hashlib.sha256(each).digest() for each in files.values()))
    files.update(
        [_data("tournament", replace(site.tournament(audience), edition=edition.hexdigest()))]
    )

    folder = report.resolve()  # it may be a link into a web server's files
    last = _last_report(folder)
    was_private = bool(last) and not folder.stat().st_mode & 0o077
    if was_private and not private:  # a file that stayed would stay closed to the web server
        write_folder(folder, "report", [], warn, own=last)
    write_folder(folder, "report", files.items(), warn, private=private, own=last)
    if was_private and not private:
        shutil.copymode(folder / "data", folder)
    return Report(report / "index.html", site.board.games, len(picks))


def _last_report(folder: Path) -> list[Path]:
    """Its files. They go even if they were edited, since they may be private."""
    if not (folder / "data/tournament.js").is_file():
        return []
    patterns = (*_PAGES, "contest.yaml", BUNDLE, "css/*", "js/*", "data/**/*.js")
    return [path for pattern in patterns for path in folder.glob(pattern)]


def _report_files(
    site: Pages, picks: Collection[Pick], audience: Audience, bundle_digest: str | None
) -> Files:
    results = site.results
    yield from static_files()
    yield from ((name, page(name, Linked())) for name in _PAGES)
    yield "contest.yaml", contest_yaml(results.plan).encode()
    verify = bundle_digest and verify_command(results.plan, bundle_digest)
    yield _data("contest", site.contest(audit(results, bundle_digest), verify))
    yield from starmap(_data, site.boards().items())
    yield from _bots(site, site.entrants, audience)
    yield from _replays(
        stored_replay(results, game, audience) for game in _read_games(results, picks)
    )


def entrant_pages(
    site: Pages, name: str, games: Iterable[StoredGame], review: Review | None
) -> Files:
    """An index.html that is the entrant's page, with `games` as its own seat saw them."""
    audience = Audience(author_of=name)
    yield from static_files()
    yield "index.html", page("bot.html", Linked())
    yield "replay.html", page("replay.html", Linked())
    links = [("Your bot", "index.html"), ("Replays", "replay.html")]
    own = [(name, page_key(name))]
    tournament = site.tournament(audience)
    yield _data(
        "tournament", replace(tournament, links=links, pages=own, games=None, only_bot=name)
    )
    yield from _bots(site, [name], audience, review)
    yield from _replays(
        stored_replay(site.results, game, audience, game.bots.index(name)) for game in games
    )


def write_replay(
    results: Results, game: StoredGame, path: Path, *, seat: int | None, private: bool
) -> None:
    replay = stored_replay(results, game, ORGANISER if private else PUBLIC, seat)
    notices = scope(Leaderboard.read(results))
    _write_replays(path, Tournament(results.plan.name, private, notices), [replay])


def write_games(
    path: Path, title: str, rules: Rules, games: Sequence[StoredGame], logs: Mapping[int, str]
) -> None:
    """A private page of one match that is in no store."""
    replays = [replay_of(game, rules, logs, ORGANISER) for game in games]
    _write_replays(path, Tournament(title, private=True), replays)


def replay_page(tournament: Tournament, replays: Sequence[Replay]) -> bytes:
    """One page that needs no other file. Of several games, it opens with the list."""
    if len(replays) == 1:
        tournament = replace(tournament, only_game=replays[0].id)
    else:
        tournament = replace(tournament, links=[("Replays", "#")])
    data = {"tournament": tournament, "replays": [game_summary(replay) for replay in replays]}
    return page("replay.html", Inlined(data | {f"games/{game.id}": game for game in replays}))


def _write_replays(path: Path, tournament: Tournament, replays: Sequence[Replay]) -> None:
    if path.name == FILE_NAME:
        raise UsageError(f"{path} would overwrite results. Name another file, such as game.html.")
    html = replay_page(tournament, replays)
    opener = partial(os.open, mode=0o600 if tournament.private else 0o666)
    try:
        with open(path, "wb", opener=opener) as file:
            if tournament.private and path.is_file():  # it may have been there before
                path.chmod(0o600)
            file.write(html)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from error


def _bots(
    site: Pages, names: Iterable[str], audience: Audience, review: Review | None = None
) -> Files:
    yield _data("field", site.field)
    for name in names:
        yield _data(f"bots/{page_key(name)}", site.bot(name, audience, review))


def _replays(replays: Iterable[Replay]) -> Files:
    summaries = []
    for replay in replays:
        yield _data(f"games/{replay.id}", replay)
        summaries.append(game_summary(replay))
    yield _data("replays", summaries)


def _data(name: str, data: object) -> tuple[str, bytes]:
    return f"data/{name}.js", data_script(name, data)


def _read_games(results: Results, picks: Collection[Pick]) -> Iterator[StoredGame]:
    """In the plan's order, unpacking each match once."""
    numbers: defaultdict[PlannedMatch, set[int]] = defaultdict(set)
    for match, number in picks:
        numbers[match].add(number)
    for match in results.played:
        if match in numbers:
            yield from results.games_of(match, sorted(numbers[match]))
