"""All of an entrant's versions on the ladder's present scale, each against the one that plays.

The ladder's own fit has only the matches among current versions. This one has every match, with
each version as a bot of its own, so an old one is measured through the opponents that it really
met. It is moved to where the current versions have the ladder's mean, or the baseline its rating.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime

import msgspec
import numpy as np
from msgspec import Struct

from referee.arena.scores import Scoreboard
from referee.match.tally import Outcomes
from referee.results.plan import Scoring
from referee.results.results import Results
from referee.results.stats.finishes import by_table_size
from referee.results.stats.intervals import Intervals
from referee.results.stats.plackett_luce import ELO, Draws, fit
from referee.results.stats.sequential import Verdict
from referee.results.stats.standings import MEAN_RATING

Version = tuple[str, str]  # a bot's name, and the digest of its files
Match = tuple[Sequence[Version], Outcomes]

MOST_VERSIONS = 1_000  # in the fit, whose memory grows with their square
# From a 95% interval to one of 99%, since an entrant looks often, and at many versions.
_SURER = 2.576 / 1.960
# Versions have met different fields, and one way of playing can suit one field better.
_OTHER_FIELD = 20 / ELO


class RatedVersion(Struct, frozen=True):
    rating: float
    low: float
    high: float
    games: int
    faults: int
    vs_playing: Verdict = "undecided"


class RatedVersions(Struct, frozen=True):
    """One entrant's, by the digests of their files."""

    playing: str | None = None
    rated: dict[str, RatedVersion] = {}


def rate_versions(
    matches: Sequence[Match], playing: Mapping[str, str], scoring: Scoring, baseline: str | None
) -> dict[Version, RatedVersion]:
    """`playing` has each current bot's digest, by its name."""
    played = Counter(version for seats, _ in matches for version in seats)
    current = set(playing.items())
    kept = sorted(played, key=lambda each: (each not in current, -played[each], each))
    index = {version: at for at, version in enumerate(kept[:MOST_VERSIONS])}
    sizes = by_table_size(
        (tuple(index[version] for version in seats), outcomes)
        for seats, outcomes in matches
        if all(version in index for version in seats)
    )
    if not sizes:
        return {}
    by_match = [Draws.by_match(tables, scoring) for tables in sizes]
    by_set = [draws.by_set() for draws in by_match]
    fitted = fit(len(index), by_set)
    strengths, intervals = fitted.strengths, Intervals(fitted, by_set, by_match, sampled=True)
    games, faults = np.zeros((2, len(index)), np.int64)
    for tables in sizes:
        np.add.at(games, tables.bots, tables.games[:, None])
        np.add.at(faults, tables.bots, tables.faults)
    now = {name: at for (name, source), at in index.items() if playing.get(name) == source}
    now = {name: at for name, at in now.items() if games[at]}
    anchors = [now[baseline]] if baseline in now else list(now.values())
    middle = strengths[anchors].mean() if anchors else 0

    def vs_playing(name: str, at: int) -> Verdict:
        other = now.get(name, at)
        lead = strengths[at] - strengths[other]
        if abs(lead) <= _OTHER_FIELD + _SURER * intervals.of_difference[at, other]:
            return "undecided"
        return "better" if lead > 0 else "worse"

    def rated(name: str, at: int) -> RatedVersion:
        rating = MEAN_RATING + ELO * float(strengths[at] - middle)
        margin = ELO * float(intervals.of_bot[at])
        figures = rating - margin, rating + margin, int(games[at]), int(faults[at])
        return RatedVersion(rating, *figures, vs_playing(name, at))

    return {version: rated(version[0], at) for version, at in index.items() if games[at]}


def publish_versions(scores: Scoreboard, ladder: Results, since: datetime | None) -> None:
    """Matches from before a change of terms, at `since`, count only if the ladder has them."""
    plan = ladder.plan
    playing = {bot.name: bot.program.source or "" for bot in plan.bots}
    matches = list(_read(ladder, _earlier(scores, ladder, since)))
    own = {
        each.name: RatedVersions(playing.get(each.name), {}) for each in plan.bots + plan.excluded
    }
    rated = rate_versions(matches, playing, plan.scoring, plan.format.baseline)
    for (name, source), version in rated.items():
        if name in own:
            own[name].rated[source] = version
    scores.publish({f"versions/{name}": versions for name, versions in own.items()})


def versions_of(scores: Scoreboard, entrant: str) -> RatedVersions:
    return msgspec.json.decode(scores.published(f"versions/{entrant}") or b"{}", type=RatedVersions)


def _earlier(scores: Scoreboard, ladder: Results, since: datetime | None) -> Iterator[str]:
    for table in scores.tables():
        alike = not table.final and table.rules == ladder.plan.conditions.rules
        if (
            alike
            and table.finished
            and (not since or datetime.fromisoformat(table.finished) > since)
        ):
            yield table.match


def _read(ladder: Results, earlier: Iterable[str]) -> Iterator[Match]:
    store, known = ladder.store, dict[Version, Version]()  # each once, to save memory
    for name in store.played().intersection(earlier).union(m.name for m in ladder.played):
        if seating := store.seating(name):
            seats = ((bot, source or "") for bot, source in seating.seats)
            yield [known.setdefault(seat, seat) for seat in seats], store.outcomes(name)
