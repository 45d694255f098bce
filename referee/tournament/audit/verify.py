"""Auditing stored results: nothing is taken on trust that the seed and the rules can give again."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from referee.bots.entries.source import digest_of
from referee.match.deals import deal
from referee.match.game_record import GameRecord, game_id
from referee.match.public_game import public_hash
from referee.match.recorded import step_through
from referee.match.result import SEAL_SIZE, decode_game, seal, split_games
from referee.match.spec import MatchSpec
from referee.match.tally import Outcomes, Tallier
from referee.results.naming import namer_of
from referee.results.plan import FIRST_FINAL_ROUND, Plan, PlannedMatch, place_in_plan
from referee.results.results import Results
from referee.results.stats.finishes import Played
from referee.results.store.database import DamageError
from referee.tournament import appeals
from referee.tournament.finals import with_final
from referee.tournament.pairings.balance import final_is_sampled
from referee.tournament.pairings.round_robin import matches_unsampled, round_robin
from referee.tournament.pairings.seating import ORDERS, seatings
from referee.valepaska.game.autopilot import autopilot
from referee.valepaska.game.moves import IllegalMoveError
from referee.valepaska.game.state import Game


class _MismatchError(ValueError):
    pass


@dataclass
class Audit:
    plan: Plan
    problems: list[str] = field(default_factory=list)
    sound: dict[PlannedMatch, Outcomes] = field(default_factory=dict)

    def outcomes(self, *, final: bool = False) -> list[Played]:
        """Of the sound matches of one stage."""
        sound = ((match, found) for match, found in self.sound.items() if not match.appeal)
        return [(match.seats, found) for match, found in sound if match.in_final == final]

    def appeals(self) -> list[tuple[int, Played]]:
        return [(m.appeal, (m.seats, found)) for m, found in self.sound.items() if m.appeal]

    def all_games(self, match: PlannedMatch) -> str:
        last = self.plan.format.games_at(len(match.seats)) - 1
        return f"games {game_id(match.name, 0)} to {game_id(match.name, last)}"

    def check_games(
        self, spec: MatchSpec, games: int, read: Callable[[int], GameRecord]
    ) -> Tallier | None:
        """Their tally, if the match's `games` are all sound. `read` may raise ValueError."""
        tallier, known = Tallier(len(spec.seats), spec.limits.decision_ms), len(self.problems)
        for number in range(min(games, spec.games)):
            try:
                record = read(number)
                tallier.add(record, _retrace(spec, number, record).history)
            except ValueError as error:
                self.problems.append(f"game {game_id(spec.name, number)}: {error}")
        self.problems += [
            f"game {game_id(spec.name, n)}: missing" for n in range(games, spec.games)
        ]
        if games > spec.games:
            self.problems.append(f"game {game_id(spec.name, spec.games)}: not in the plan")
        return tallier if len(self.problems) == known else None

    def check_appeals(self) -> None:
        """Before their games, which are dealt only to the seats that are due."""
        plan = self.plan
        due = [match for appeal in plan.appeals for match in appeals.matches_of(plan, appeal)]
        if _places(plan.matches) != _places(plan.as_closed.matches + due):
            self.problems.append("the matches of an appeal are not those that its seed gives")

    def check_schedule(self) -> None:
        """Once the games have been checked, since they decide the finalists."""
        plan = self.plan.as_closed
        if self.plan.closed and (
            plan.awaits_final or any(m not in self.sound for m in plan.matches)
        ):
            self.problems.append("the result that was amended is not whole")
        first = [match for match in plan.matches if not match.in_final]
        if not plan.sampled and not _is_complete(plan, first):
            self.problems.append("the plan is not the complete round robin of its bots")
        if self.problems or (len(first) == len(plan.matches) and plan == plan.before_final()):
            return
        if not all(match in self.sound for match in first) or not self._final_follows():
            self.problems.append("the final is not the one that follows from the round robin")

    def _final_follows(self) -> bool:
        plan = self.plan.as_closed
        if plan.finals is None or plan.finals.rounds > len(plan.matches):
            return False
        due = with_final(plan, self.outcomes())
        if due.finals != plan.finals:
            return False
        return _places(due.matches) == _places(plan.matches) or _is_final_of_whole_sets(plan)


def _is_final_of_whole_sets(plan: Plan) -> bool:
    """Formats 1 and 2 sampled whole sets, as many as fitted. Which ones cannot be checked."""
    assert plan.finals
    names, seated = [bot.name for bot in plan.bots], plan.finals.finalists + plan.finals.fillers
    final = _places(match for match in plan.matches if match.in_final)
    sets = {(round, tuple(sorted(seats))) for round, seats in final}
    whole = [(round, seats) for round, members in sets for seats in seatings(members, names, round)]
    by_round = Counter(round - FIRST_FINAL_ROUND for round, _ in final)
    return (
        final_is_sampled(plan)
        and not plan.shares
        and sorted(whole) == final
        and {bot for _, members in sets for bot in members} == set(seated)
        and list(by_round) == list(range(plan.finals.rounds))
        and all(0 <= plan.format.max_matches - n < max(ORDERS.values()) for n in by_round.values())
    )


def _places(matches: Iterable[PlannedMatch]) -> list[tuple[int, tuple[int, ...]]]:
    return sorted(map(place_in_plan, matches))


def _is_complete(plan: Plan, matches: Sequence[PlannedMatch]) -> bool:
    """A sample cannot be checked so: it also depends on what earlier runs had played."""
    names, owners = [bot.name for bot in plan.bots], [bot.owner for bot in plan.bots]
    a_round = matches_unsampled(owners, plan.format.table_sizes)
    rounds = plan.format.rounds
    if plan.format.precision and matches:
        rounds = min(rounds, 1 + max(match.round for match in matches))
    if a_round * rounds != len(matches):  # counting is quick, whatever the plan says
        return False
    if not matches:  # an arena that waits for its first table
        return True
    due = round_robin(names, owners, plan.format, b"", wanted=len(matches))
    return due.matches == _places(matches)


def verify(results: Results, advance: Callable[[], None]) -> Audit:
    """`advance` is called after each played match."""
    audit = Audit(results.stored_plan)
    audit.problems += [*_check_names(audit.plan), *_check_sources(results)]
    audit.check_appeals()
    _check_losses(results, audit)
    for match in results.played:
        try:
            _check_match(results, match, audit)
        except (DamageError, ValueError) as error:
            audit.problems.append(f"{audit.all_games(match)}: missing or unreadable: {error}")
        advance()
    audit.check_schedule()
    return audit


def _check_names(plan: Plan) -> Iterator[str]:
    namers = {each.number: namer_of(plan.as_played(each.first_round)) for each in plan.appeals}
    name_of = namer_of(plan.as_closed)
    for match in plan.matches:
        if namers.get(match.appeal, name_of)(match.round, match.seats) != match.name:
            yield f"match {match.name}: its seed, rules, limits or bots were changed"


def _check_sources(results: Results) -> Iterator[str]:
    plan = results.plan
    for bot in {bot.program.source: bot for bot in plan.as_closed.bots + plan.bots}.values():
        try:
            if (digest := bot.program.source) and digest_of(results.store.source(digest)) != digest:
                yield f"the stored source of {bot.name} was changed"
        except (DamageError, ValueError):
            yield f"the stored source of {bot.name} is missing or damaged"


def _check_losses(results: Results, audit: Audit) -> None:
    """A match that is not stored is lost only if the run had counted more than there are."""
    counted = results.store.progress(results.run)
    stored = results.store.played()
    absent = [match for match in results.plan.matches if match.name not in stored]
    if len(results.plan.matches) - len(absent) < counted:
        doubt = "" if counted == len(results.plan.matches) else ", or never played"
        audit.problems += [f"{audit.all_games(match)}: missing{doubt}" for match in absent]


def _check_match(results: Results, match: PlannedMatch, audit: Audit) -> None:
    store, spec = results.store, results.spec(match)
    encoded, seals = split_games(store.packed_games(match.name)), store.seals(match.name)
    tallier = audit.check_games(spec, len(encoded), lambda number: decode_game(encoded[number]))
    if tallier is None:
        return
    for number, game in enumerate(encoded):
        if seal(game) != seals[number * SEAL_SIZE : (number + 1) * SEAL_SIZE]:
            audit.problems.append(
                f"game {game_id(match.name, number)}: changed since it was played"
            )
            return
    if store.public_hash(match.name) != public_hash(map(decode_game, encoded)):
        audit.problems.append(f"{audit.all_games(match)}: changed since they were played")
    audit.sound[match] = tallier.outcomes()
    tallies = store.tallies(match.name) or tallier.seats  # another release's are never used
    if (store.outcomes(match.name), tallies) != (tallier.outcomes(), tallier.seats):
        audit.problems.append(f"match {match.name}: its tally is not that of its games")
    seats = [(bot.name, bot.program.source) for bot in spec.seats if bot]
    if (row := store.seating(match.name)) and (row.round, row.seats) != (match.round, seats):
        audit.problems.append(f"match {match.name}: its seats are not those of the plan")


def _retrace(spec: MatchSpec, number: int, record: GameRecord) -> Game:
    game, deck = deal(spec, number)
    if (record.deck, record.dealer) != (deck, game.dealer):
        raise _MismatchError("changed: the deal is not the seed's")
    forfeits = {fault.seat: fault.move for fault in record.faults}
    if not all(0 <= s < game.players and 0 <= m <= len(record.moves) for s, m in forfeits.items()):
        raise _MismatchError("changed: a fault names no seat or move")
    index = 0
    try:
        for index in step_through(game, record):
            on_autopilot = game.actions and index >= forfeits.get(game.seat, index + 1)
            if on_autopilot and record.moves[index] != autopilot(game):
                raise _MismatchError(f"changed: move {index} is not the autopilot's")
    except IllegalMoveError as error:
        raise _MismatchError(f"changed: move {index} is illegal: {error}") from None
    if not game.places or (record.places, record.stalled) != (game.places, game.stalled):
        raise _MismatchError("changed: the places do not follow from the moves")
    return game
