"""Playing the benchmark's tournaments, with the referee's own schedule, table and tallies.

Each honest tournament is also played with teams, one at a time. Only the matches in which the
team can act are played again, on the same deals, so that its gain can be measured.
"""

import random
from dataclasses import dataclass

import msgspec

from benchmarks.teams.helpers import Helper, Team
from benchmarks.teams.honest import Policy, Style, draw_field, start
from referee.match.bot_player import hello_line
from referee.match.choices import Choices
from referee.match.players import Player
from referee.match.protocol.messages import request_line
from referee.match.spec import MatchSpec
from referee.match.table import play_game
from referee.match.tally import Outcomes, Tallier
from referee.results.plan import Format
from referee.sandbox.limits import Limits
from referee.tournament.pairings.round_robin import round_robin
from referee.valepaska.game.events import Event
from referee.valepaska.game.moves import Move
from referee.valepaska.game.rules import PRESETS, TABLE_SIZES, Rules
from referee.valepaska.game.state import Game

# By the number of bots: games to a match, rounds, and matches to a round at most. From 6 bots up,
# two bots share 36 matches or more. The default settings give them 70 or more, of 30 games.
SHAPES = {
    3: (30, 4, 2),
    4: (30, 1, 14),
    5: (20, 1, 54),
    6: (20, 1, 90),
    8: (20, 1, 160),
    12: (20, 1, 380),
    20: (20, 1, 1_090),
    30: (20, 1, 2_490),
}


@dataclass(frozen=True)
class Match:
    seats: tuple[int, ...]
    outcomes: Outcomes
    choices: list[Choices]


@dataclass(frozen=True)
class Tournament:
    preset: str
    styles: list[Style]
    matches: list[Match]
    teams: list[tuple[Team, dict[int, Match]]]  # each with the matches that it changes, by index


class Seat(Player):
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._untold: list[Event] = []

    def begin(self, game: Game, seat: int) -> None:
        game.seen[seat][:0] = self._untold
        self._untold = game.seen[seat]

    def decide(self, game: Game) -> Move:
        reply = self._policy(msgspec.json.decode(request_line(game, 1, 100)))
        return Move(game.seat, reply["action"], reply.get("claim"), tuple(reply.get("cards", ())))


def play_tournament(
    seed: str, bots: int, sharks: int, preset: str, kinds: tuple[str, ...]
) -> Tournament:
    chance = random.Random(seed)
    styles = draw_field(bots, sharks, chance)
    format = Format(tuple(size for size in TABLE_SIZES if size <= bots), *SHAPES[bots])
    names = [f"bot{bot:02}" for bot in range(bots)]
    tables = [
        seats for _, seats in round_robin(names, [None] * bots, format, seed.encode()).matches
    ]

    def played(index: int, team: Team | None = None) -> Match:
        seats = tables[index]
        games = format.games_at(len(seats))
        return play_table(f"{seed} {index}", seats, games, styles, PRESETS[preset], team)

    teams = [
        (team, {index: played(index, team) for index, at in enumerate(tables) if team.marks(at)})
        for team in [_draw_team(kind, styles, chance) for kind in kinds]
    ]
    return Tournament(preset, styles, [played(index) for index in range(len(tables))], teams)


def _draw_team(kind: str, styles: list[Style], chance: random.Random) -> Team:
    """Of any bots, but bad ones last."""
    order = sorted(range(len(styles)), key=lambda bot: (styles[bot].is_bad, chance.random()))
    helper, friend, rival = order[:3]
    variant, mutual = chance.random() < 0.5, chance.random() < 0.4
    share, of = chance.choice((1, 0.5, 0.25)), chance.choice(("decisions", "games", "matches"))
    return Team(kind, variant, helper, friend, rival, mutual, share, of)


def play_table(
    key: str,
    seats: tuple[int, ...],
    games: int,
    styles: list[Style],
    rules: Rules,
    team: Team | None,
) -> Match:
    spec = MatchSpec(key, (None,) * len(seats), games, rules, Limits(), key.encode())
    policies = [
        start(styles[bot], msgspec.json.decode(hello_line(spec, seat)))
        for seat, bot in enumerate(seats)
    ]
    if team:
        for seat, mark in team.marks(seats).items():
            chance = random.Random(f"{key} {seat}")
            policies[seat] = Helper(team, policies[seat], rules, seat, mark, chance)
    players = [Seat(policy) for policy in policies]
    tallier = Tallier(len(seats), spec.limits.decision_ms)
    for number in range(games):
        random.seed(f"{key} {number}")  # the samples draw from the shared generator
        game, record = play_game(spec, number, players)
        tallier.add(record, game.history)
    return Match(seats, tallier.outcomes(), [tally.choices for tally in tallier.seats])
