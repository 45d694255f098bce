"""Large results in little time: a real plan and store, filled from a small pool of real games.

Leaderboards and reports read them like any others. `referee verify` does not pass them, since
their deals are not the seed's.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

import msgspec

from referee.bots.bot import Bot, Program
from referee.cli.console import ConsoleDisplay
from referee.match.game_record import FAULT_KINDS, Fault, Usage
from referee.match.players import ForfeitError, SparringPartner
from referee.match.public_game import public_hash
from referee.match.result import MatchResult, encode_game, pack_games, seal
from referee.match.spec import MatchSpec
from referee.match.table import play_game
from referee.match.tally import Tallier
from referee.results.plan import Conditions, Plan
from referee.results.stats.standings import seat_scores
from referee.results.store.writer import WritableStore
from referee.sandbox.limits import MB, Limits
from referee.tournament.admission import Admitted
from referee.tournament.config.settings import Config, default_config
from referee.tournament.contest import Contest, Machines
from referee.tournament.planning import make_plan
from referee.tournament.run import in_order_of_play
from referee.valepaska.game.moves import Move
from referee.valepaska.game.rules import PRESETS
from referee.valepaska.game.state import Game

_CONDITIONS = Conditions("synthetic", PRESETS["contest"], Limits(), "bubblewrap")
_POOL = 8  # matches of each table size
_FAULTS_PER_DECISION = 1 / 5000  # enough for each bot of a large field to commit every kind


def write_results(folder: Path, bots: int, games: int) -> None:
    """Stops at the first match that makes `games`, so the run is usually a partial one."""
    plan = _plan(bots, games)
    with WritableStore(folder) as store:
        store.add_plan(plan)
        add_matches(store, plan, games)


def add_matches(store: WritableStore, plan: Plan, games: int) -> None:
    """To the latest run, of those that it lacks."""
    chance, stored = Random(0), store.played()
    skills = [chance.random() for _ in plan.bots]
    run = store.runs()
    for match in in_order_of_play(plan, {m.name for m in plan.matches} - stored):
        if games <= 0:
            break
        players = len(match.seats)
        length = plan.format.games_at(players)
        # Of three matches, the one in which the skilled did best: ratings then differ.
        offered = [_pooled(players, length, pick) for pick in chance.sample(range(_POOL), 3)]
        result, _ = max(
            offered,
            key=lambda pooled: sum(
                skills[bot] * points for bot, points in zip(match.seats, pooled[1], strict=True)
            ),
        )
        named = msgspec.structs.replace(result, name=match.name)
        store.add_match(run, match.round, [plan.bots[bot] for bot in match.seats], named)
        games -= length


def plan_of(config: Config, admitted: Admitted) -> Plan:
    contest = Contest(config, Machines(), ConsoleDisplay())
    setup = contest.settle(_CONDITIONS.seed, _CONDITIONS.sandbox)
    return make_plan(setup, admitted, contest.history, contest.display)


def _plan(bots: int, games: int) -> Plan:
    field = [Bot(f"bot{bot:03}", Program(run=("synthetic",))) for bot in range(bots)]
    config = replace(default_config(), name="synthetic")
    # A sample takes whole sets, and so can fall a few matches short.
    matches = max(games // config.games_per_match, 4 * bots) + 20
    config = replace(config, max_matches=matches)

    def planned(rounds: int) -> Plan:
        return plan_of(replace(config, rounds=rounds), Admitted(field, []))

    plan = planned(1)
    per_round = sum(plan.format.games_at(len(match.seats)) for match in plan.matches)
    return plan if per_round >= games else planned(-(-games // per_round))


class _Imperfect(SparringPartner):
    """It takes time, and now and then it faults."""

    def __init__(self, chance: Random) -> None:
        self._luck = chance

    def decide(self, game: Game) -> Move:
        if self._luck.random() < _FAULTS_PER_DECISION:
            kind = self._luck.choice(FAULT_KINDS)
            raise ForfeitError(Fault(game.seat, kind, 0, "A synthetic fault."))
        self.ticks = int(self._luck.lognormvariate(3, 1.5))
        return super().decide(game)


@cache
def _pooled(players: int, games: int, number: int) -> tuple[MatchResult, list[float]]:
    """A match, and each seat's points in it."""
    key = f"{players} {number}"
    rules, limits = _CONDITIONS.rules, _CONDITIONS.limits
    spec = MatchSpec(key, (None,) * players, games, rules, limits, key.encode())
    chance = Random(key)
    seats = [_Imperfect(chance) for _ in range(players)]
    tallier = Tallier(players, limits.decision_ms)
    records = []
    for game_number in range(games):
        game, record = play_game(spec, game_number, seats)
        tallier.add(record, game.history)
        records.append(record)
    encoded = list(map(encode_game, records))
    result = MatchResult(
        name=key,
        outcomes=tallier.outcomes(),
        tallies=tallier.seats,
        usage=[Usage(cpu_ms=500, peak_memory=12 * MB, startup_ms=40)] * players,
        packed=pack_games(encoded),
        seals=b"".join(map(seal, encoded)),
        logs=[""] * players,
        seconds=0,
        public_hash=public_hash(records),
    )
    return result, seat_scores(result.outcomes.places, players).sum(axis=0).tolist()
