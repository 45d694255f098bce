"""A bot's review, from results to words. It is for that bot's author alone."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import msgspec
from msgspec import Struct

from referee.match.game_record import game_id
from referee.match.recorded import fault_of
from referee.report.review.costs import Cost, SeatedGame, costs_of
from referee.results.results import Results
from referee.results.store.database import explained
from referee.sandbox.systems import system
from referee.text import count
from referee.valepaska.game.moves import Move

MOST_GAMES = 1000
_FEW_GAMES = 300  # with fewer, only a glaring habit is sure
_EXAMPLES = 3


class Example(Struct, frozen=True):
    game: str
    move: int
    seat: int


class Finding(Struct, frozen=True):
    sentence: str
    better: str
    count: int  # moves
    games: int  # that have such a move
    cost: float  # in score a game
    low: float
    high: float
    examples: list[Example]

    @property
    def evidence(self) -> str:
        return (
            f"It costs {self.cost:.3f} in score a game (95% interval {self.low:.3f} to "
            f"{self.high:.3f}). Seen {count(self.count, 'time')}, in {count(self.games, 'game')}."
        )


class Review(Struct, frozen=True):
    bot: str
    games: int  # that were reviewed
    forfeits: int  # games passed over, since the bot faulted in them
    findings: list[Finding]

    @property
    def summary(self) -> str:
        games = count(self.games, "game")
        if not self.games:
            said = "There is no game to review."
        elif self.findings:
            said = f"From {games}, costliest first. Costs overlap, so they do not add up."
        else:
            said = f"Nothing is sure: in {games}, no habit that a review knows clearly costs score."
        if 0 < self.games < _FEW_GAMES:
            said += " These are few games: about 500 show more."
        if self.forfeits:
            said += f" It forfeited {count(self.forfeits, 'other game')}: mend those faults first."
        return said


def review_bot(results: Results, name: str) -> Review:
    games, forfeits = list[SeatedGame](), 0
    for game in islice(_games(results, name), MOST_GAMES):
        if fault_of(game.record, game.seat):
            forfeits += 1
        else:
            games.append(game)
    with explained(results.store.folder):
        costs = costs_of(games, results.plan.conditions.rules)
    return Review(name, len(games), forfeits, [_finding(cost, games) for cost in costs])


def _games(results: Results, name: str) -> Iterator[SeatedGame]:
    moves: dict[Move, Move] = {}  # each once, to save memory
    # Names are hashes, so this mixes opponents and table sizes.
    for match in sorted(results.matches_of(name), key=lambda match: match.name):
        for game in results.games_of(match):
            game.record.moves[:] = (moves.setdefault(move, move) for move in game.record.moves)
            yield SeatedGame(match.name, game.number, game.bots, game.bots.index(name), game.record)


def _finding(cost: Cost, games: list[SeatedGame]) -> Finding:
    shown = ((games[place.game], place.move) for place in cost.examples[:_EXAMPLES])
    return Finding(
        cost.habit.sentence,
        cost.habit.advice,
        len(cost.places),
        len({place.game for place in cost.places}),
        cost.cost,
        cost.low,
        cost.high,
        [Example(game_id(g.match, g.number), move, g.seat) for g, move in shown],
    )


def _commands(results: Results, example: Example) -> dict[str, str]:
    run = f" --run {results.run}" if results.run < results.runs else ""
    game = f"{system.quote(results.store.folder)} {example.game} --seat {example.seat}{run}"
    return {
        "replay": f"referee replay {game}",
        "rerun": f"referee rerun {game} --print-input --move {example.move}",
    }


def review_data(review: Review, results: Results) -> dict[str, Any]:
    data: dict[str, Any] = msgspec.to_builtins(review)
    for finding, found in zip(data["findings"], review.findings, strict=True):
        for example, at in zip(finding["examples"], found.examples, strict=True):
            example |= _commands(results, at)
    return data | {"summary": review.summary}


def describe_review(review: Review, results: Results) -> Iterator[str]:
    yield f"{review.bot}: {review.summary}"
    for number, finding in enumerate(review.findings, 1):
        places = "; ".join(f"{example.game}, move {example.move}" for example in finding.examples)
        commands = _commands(results, finding.examples[0])
        yield ""
        yield f"{number}. {finding.sentence}"
        yield f"   {finding.evidence}"
        yield f"   Better: {finding.better}"
        yield f"   Examples: {places}"
        yield f"   Show the first:  {commands['replay']}"
        yield f"   Feed it again:   {commands['rerun']}"
