"""A private folder for each entrant. Of a game, it holds only what the entrant's own seat knew.

Games early in their matches are preferred, since a game's input begins with the games before it.
"""

import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from heapq import nsmallest
from itertools import islice
from operator import attrgetter

from referee.bots.dependencies.packages import refusals
from referee.display import Display
from referee.errors import UsageError
from referee.failures import Failure
from referee.match.game_record import FaultKind
from referee.match.recorded import fault_of, transcript
from referee.report.folders.feedback_paths import without_paths
from referee.report.folders.out_folder import safe_names
from referee.report.grades.points import Grade
from referee.report.leaderboard.details import FaultAt
from referee.report.narration import describe_fault
from referee.report.review.findings import Review
from referee.report.review.many import review_bots
from referee.report.site.build import entrant_pages
from referee.report.site.chosen_replays import lost
from referee.report.site.contest import contest_yaml
from referee.report.site.pages import Pages
from referee.results.plan import PlannedMatch
from referee.results.results import Results, StoredGame
from referee.results.store.database import explained
from referee.results.store.reader import LOG_GONE
from referee.text import count, did_you_mean, one_line, printable

_LOST_GAMES = 4  # of each stage
_FAULTS = 3  # of each kind
_LOG_CHARACTERS = 200_000
_TRIAL = "trial.jsonl"

_GUIDE = {
    "index.html": "Your bot's page, with its costliest habits. Open it in a browser.",
    "replay.html": "Some of its worst games and costliest moves, as its own seat saw them.",
    "build.txt": "How your entry was read and built, and why it failed if it did.",
    "faults.txt": "Some of its faults of each kind, with the request, its reply and its log.",
    _TRIAL: "The lines that it was sent in its first trial game, up to its fault.",
    "contest.yaml": "The contest's terms, for `referee check BOT --config contest.yaml`.",
    "logs/": "What it wrote to standard error, a file for each match.",
    "input/": "The lines that it was sent, up to the end of each game in replay.html.",
}
_MORE_LOGS = ["", "Your bot wrote more logs than are here. The organiser can export the others."]


class Feedback:
    """Give it results from a `StoreWithoutPaths`. It knows everyone by their public name."""

    def __init__(self, results: Results, grades: Iterable[Grade] = ()) -> None:
        self._results = results = results.named(public=True)
        self._real = {alias: name for name, alias in results.course.aliases().items()}
        self._points = {results.store.names.get(g.entry, g.entry): g.explained for g in grades}
        self._site = Pages(results)
        self._games_of = lru_cache(64)(results.games_of)
        self._indexes = {bot.name: index for index, bot in enumerate(results.plan.bots)}
        for name in results.plan.disqualified:
            del self._indexes[name]
        self._matches: list[list[PlannedMatch]] = [[] for _ in results.plan.bots]
        # Names are hashes, so this mixes opponents and table sizes.
        for match in sorted(results.played, key=lambda match: match.name):
            for bot in match.seats:
                if results.plan.counts_for(match, bot):
                    self._matches[bot].append(match)
        real = {name: self._real.get(name, name) for name in self._site.entrants}
        safe = safe_names(real.values())
        self.folders = {name: safe[real[name]] for name in real}

    def find(self, written: str) -> str:
        """From any of an entrant's names."""
        if (name := self._results.name_of(written)) not in self.folders:
            hint = did_you_mean(written, (self._real.get(each, each) for each in self.folders))
            raise UsageError(
                f"--bot: there is no bot '{one_line(written)}' in these results.{hint}"
            )
        return name

    def for_each(
        self, names: Sequence[str], display: Display, *, review: bool
    ) -> Iterator[tuple[str, dict[str, bytes]]]:
        """Each name, with its files by their paths."""
        reviewed = [name for name in names if review and name in self._indexes]
        reviews = review_bots(self._results, reviewed)
        with display.progress("Reviewing" if reviewed else "Writing", len(names), "folder") as step:
            for name in names:
                yield name, self._files(name, next(reviews) if name in reviewed else None)
                step()

    def _files(self, name: str, review: Review | None) -> dict[str, bytes]:
        plan = self._results.plan
        texts = {"build.txt": _lines(self._build(name)), "contest.yaml": contest_yaml(plan)}
        games, remarks = list[StoredGame](), list[str]()
        if (refusal := self._refusal(name)) and (lines := refusal.details.get("input")):
            texts[_TRIAL] = lines
            remarks += _how_to_feed("the trial that it failed", refusal.details["run"], [_TRIAL])
        if name in self._indexes:
            faults = self._faults(name)
            forfeited = [self._game(examples[0]) for examples in faults.values()]
            games = [*forfeited, *self._lost_games(name)] or self._worst_game(name)
            shown = (finding.examples[0].game for finding in review.findings) if review else ()
            games += map(self._results.find_game, shown)
            games = list({game.id: game for game in games}.values())
            if faults:
                texts["faults.txt"] = _lines(self._describe_faults(name, faults))
            inputs, (logs, more_logs) = dict(self._inputs(name, games)), self._logs(name, games)
            texts |= inputs | logs
            run = without_paths(shlex.join(plan.bots[self._indexes[name]].program.run))
            remarks += [*_how_to_feed("a game", run, inputs), *_MORE_LOGS * more_logs]
        texts["README.txt"] = _lines([*self._guide(name, texts, bool(games)), *remarks])
        files = dict(entrant_pages(self._site, name, games, review))
        return files | {path: text.encode() for path, text in texts.items()}

    def _guide(self, name: str, paths: Collection[str], has_games: bool) -> Iterator[str]:
        plan = self._results.plan
        real = self._real.get(name, name)
        yield f"Feedback for {real}, from run {self._results.run} of {plan.name}."
        yield from (f"{headline}: {sentence}" for headline, sentence in self._site.board.caveats())
        if real != name:
            yield f"Your alias is {name}. The public results and these pages know you by it."
        if name in self._points:
            yield f"Points, as this run stands: {self._points[name]}."
        if name not in self._indexes:
            yield "Your entry was left out. build.txt says why."
        elif name in plan.kept:
            yield "Your latest entry does not work, so an earlier one played. build.txt says why."
        yield ""
        present = [*paths, "index.html", *["replay.html"] * has_games]
        for place, what in _GUIDE.items():
            if any(path.startswith(place) for path in present):
                yield f"{place:14}{what}"

    def _refusal(self, name: str) -> Failure | None:
        """Why the latest entry did not play."""
        plan = self._results.plan
        refused = [*plan.excluded, *(kept.refused for kept in plan.kept.values())]
        return next((left.failure for left in refused if left.name == name), None)

    def _build(self, name: str) -> Iterator[str]:
        plan, plays = self._results.plan, name in self._indexes
        if refusal := self._refusal(name):
            what = "latest entry could not play" if plays else "entry was left out"
            yield f"Your {what}: {refusal}"
            if "request" in refusal.details:
                yield f"\nrequest: {one_line(refusal.details['request'])}"
                yield f"reply:   {one_line(refusal.details['reply']) or '(none)'}"
        if not plays:
            return
        if kept := plan.kept.get(name):
            yield f"\nYour entry of run {kept.run} played in its place."
        bot = plan.bots[self._indexes[name]]
        yield f"It ran as: {without_paths(bot.program.commands) or 'its image says'}"
        yield from (f"Warning: {each}" for each in (*bot.warnings, *refusals(bot.program.packages)))

    def _faults(self, name: str) -> dict[FaultKind, list[FaultAt]]:
        by_kind = self._site.details[self._indexes[name]].faults_by_kind()
        return {kind: sorted(faults, key=attrgetter("game")) for kind, faults in by_kind}

    def _describe_faults(
        self, name: str, by_kind: Mapping[FaultKind, list[FaultAt]]
    ) -> Iterator[str]:
        for kind, faults in by_kind.items():
            shown = f", of which {_FAULTS} are below" * (len(faults) > _FAULTS)
            yield f"{kind}: {count(len(faults), 'game')}{shown}."
        for game in (self._game(at) for faults in by_kind.values() for at in faults[:_FAULTS]):
            if fault := fault_of(game.record, game.bots.index(name)):
                yield f"\nGame {game.id}"
                yield from describe_fault(fault, name)

    def _game(self, fault: FaultAt) -> StoredGame:
        return self._games_of(fault.match)[fault.game]

    def _lost_games(self, name: str) -> Iterator[StoredGame]:
        for in_final in (True, False):
            matches = (m for m in self._matches[self._indexes[name]] if m.in_final == in_final)
            firsts = filter(None, (self._first_loss(name, match) for match in matches))
            yield from nsmallest(_LOST_GAMES, islice(firsts, 2 * _LOST_GAMES), attrgetter("number"))

    def _first_loss(self, name: str, match: PlannedMatch) -> StoredGame | None:
        seat = match.seats.index(self._indexes[name])
        losses = (game for game in self._games_of(match) if lost(game.record.places, seat))
        return next((game for game in losses if not fault_of(game.record, seat)), None)

    def _worst_game(self, name: str) -> list[StoredGame]:
        """Of one match, so that a bot that never lost has some input too."""
        return [
            max(self._games_of(match), key=lambda g: g.record.places[g.bots.index(name)])
            for match in self._matches[self._indexes[name]][:1]
        ]

    def _inputs(self, name: str, games: Sequence[StoredGame]) -> Iterator[tuple[str, str]]:
        for game in games:
            spec, seat = self._results.spec(game.match), game.bots.index(name)
            records = [each.record for each in self._games_of(game.match)]
            with explained(self._results.store.folder):
                lines = b"".join(each.line for each in transcript(spec, records, seat, game.number))
            if lines:  # none once it has retired
                yield f"input/{game.id}.jsonl", lines.decode()

    def _logs(self, name: str, games: Sequence[StoredGame]) -> tuple[dict[str, str], bool]:
        """Those of `games`, then the newest, and whether there are more than fit."""
        index, logs, room = self._indexes[name], dict[str, str](), _LOG_CHARACTERS
        shown = [game.match for game in games]
        for match in dict.fromkeys([*shown, *reversed(self._matches[index])]):
            log = self._results.store.logs(match.name).get(match.seats.index(index))
            if log and (log != LOG_GONE or match in shown):
                if (room := room - len(log)) < 0:
                    return logs, True
                logs[f"logs/{match.name}.txt"] = printable(log)
        return logs, False


def _how_to_feed(what: str, run: str, inputs: Collection[str]) -> Iterator[str]:
    for path in islice(inputs, 1):
        yield f"\nTo feed your bot {what} again, build it, and start it with the input, as in:\n"
        yield f"  {run or 'docker run -i YOUR-IMAGE'} < {path}"
        yield "\nThe lines follow the recorded game, whatever your bot answers this time."


def _lines(lines: Iterable[str]) -> str:
    return printable("".join(f"{line}\n" for line in lines))
