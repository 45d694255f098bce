"""All that is worth an organiser's look in one run. None of it is a verdict, or for the public."""

from collections.abc import Iterator
from copy import copy
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random
from typing import Any

from referee.results.results import Results
from referee.sandbox.systems import system
from referee.text import count, listing, one_line
from referee.tournament.fairplay.copies.search import Copies, find_copies
from referee.tournament.fairplay.teams.search import Teams, find_teams

_PLENTY = 30  # matches, times the bots squared. Any two then share about 200 or more.


@dataclass(frozen=True)
class Findings:
    run: int
    is_latest: bool
    play: Teams
    code: Copies


def examine(results: Results, most: int | None = None) -> Findings:
    """Teams are looked for in at `most` that many matches, since memory grows with them."""
    if most is not None and len(results.played) > most:
        results = copy(results)
        results.played = Random(0).sample(results.played, most)
    is_latest = results.run == results.runs
    return Findings(results.run, is_latest, find_teams(results), find_copies(results))


def as_data(findings: Findings) -> dict[str, Any]:
    return {"run": findings.run} | asdict(findings.play) | asdict(findings.code)


def as_lines(findings: Findings, folder: Path) -> list[str]:
    return "\n".join(map(one_line, _lines(findings, folder))).rstrip().split("\n")


def closing_line(results: Results, folder: Path) -> str | None:
    """For the end of a tournament. It names no bot, since others may see the screen."""
    findings = examine(results, _PLENTY * len(results.plan.bots) ** 2)
    found = (
        (len(findings.play.teams), "possible team", ""),
        (len(findings.play.handovers), "handover", ""),
        (len(findings.code.copies), "pair", " of possible copies"),
    )
    if counts := [count(number, noun) + rest for number, noun, rest in found if number]:
        return f"Worth a look, {listing(counts)}: referee fairplay {system.quote(folder)}"
    return None


def _lines(findings: Findings, folder: Path) -> Iterator[str]:
    play, code = findings.play, findings.code
    run = "" if findings.is_latest else f" --run {findings.run}"

    def replays(games: list[str]) -> Iterator[str]:
        return (f"  referee replay {system.quote(folder)} {game}{run}" for game in games)

    yield "These are grounds to look, not verdicts. Do not publish them."
    yield ""
    for team in play.teams:
        yield f"Possible team: {listing(team.bots)} ({listing(team.kinds)})"
        yield from (f"  {line}" for line in (*team.evidence, team.gained))
        yield from replays(team.games)
        yield from (f"  {team.cure}", "")
    for handover in play.handovers:
        yield f"Handover: {handover.bot}"
        yield from (f"  {line}" for line in handover.evidence)
        yield from replays(handover.games)
        yield from (f"  {handover.cure}", "")
    if play.too_few_games:
        yield from (play.too_few_games, "")
    elif not play.teams:
        yield from ("No team was found.", "")
    for pair in code.copies:
        yield f"Possible copy: {listing(pair.bots)} (similarity {pair.similarity:.2f})"
        yield from (f"  {pair.evidence}", "")
    if not code.copies:
        yield "No copy was found."
    yield from (starter.evidence for starter in code.starters)
    yield from (entry.evidence for entry in code.not_compared)
