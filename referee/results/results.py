"""One run's results, as everything that reads them sees them."""

import hashlib
from collections import deque
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache, cached_property

import msgspec

from referee.errors import UsageError
from referee.match.game_record import GameRecord, game_id
from referee.match.recorded import dealt, step_through
from referee.match.spec import MatchSpec
from referee.match.tally import SeatTally, Tallier
from referee.results.earlier import format_1_digest, has_format_1_digest
from referee.results.naming import spec_of
from referee.results.people import Course, in_order_of_names, renamed
from referee.results.plan import PlannedMatch
from referee.results.public_plan import PublicPlan, digest_at_close, public_plan
from referee.results.stats.finishes import Played
from referee.results.store.database import explained
from referee.results.store.reader import Store
from referee.text import did_you_mean


@dataclass(frozen=True)
class StoredGame:
    match: PlannedMatch
    number: int  # in the match
    bots: list[str]  # by seat
    record: GameRecord

    @property
    def id(self) -> str:
        return game_id(self.match.name, self.number)

    def check_seat(self, seat: int) -> None:
        if not 0 <= seat < len(self.bots):
            seats = ", ".join(f"{number} is {name}" for number, name in enumerate(self.bots))
            raise UsageError(f"Game {self.id} has no seat {seat}: {seats}.")


class Results:
    """Fixed when it is made: matches that finish later are not seen."""

    def __init__(self, store: Store, run: int | None = None) -> None:
        self.store = store
        self.runs = store.runs()
        self.run = self.runs if run is None else run
        self.stored_plan = store.showing({}).plan(self.run)  # with keys, as deals and hashes need
        self.plan = renamed(self.stored_plan, store.names) if store.names else self.stored_plan
        stored = store.played()
        self.played = [match for match in self.plan.matches if match.name in stored]
        self._stored_matches: dict[str, PlannedMatch] = {}  # if `plan` numbers the bots otherwise
        self._outcomes = cache(store.outcomes)

    @cached_property
    def course(self) -> Course:
        return self.store.course()

    def named(self, *, public: bool) -> "Results":
        """With people's real names, or with those that anyone may see."""
        names = self.course.names(public=public)
        shown = copy(self)
        shown.store, shown.plan = self.store.showing(names), renamed(self.stored_plan, names)
        if public and self.course.exposed_by(self.stored_plan):
            shown.plan = in_order_of_names(shown.plan)
            shown._stored_matches = {match.name: match for match in self.stored_plan.matches}
        played = {match.name for match in self.played}
        shown.played = [match for match in shown.plan.matches if match.name in played]
        return shown

    @property
    def aliases(self) -> dict[str, str]:
        """By name, if these results have real names."""
        return self.course.aliases() if self.store.names else {}

    def name_of(self, written: str) -> str:
        """As these results have it, from any of someone's names."""
        key = self.course.key_of(written)
        return self.store.names.get(key, key)

    @property
    def complete(self) -> bool:
        return len(self.played) == len(self.plan.matches) and not self.plan.awaits_more

    def bot_index(self, name: str) -> int:
        names = [bot.name for bot in self.plan.bots]
        if name in names:
            return names.index(name)
        for left in self.plan.excluded:
            if left.name == name:
                raise UsageError(f"{name} has no games, since it was left out: {left.reason}")
        raise UsageError(f"There is no bot '{name}' in these results.{did_you_mean(name, names)}")

    def matches_of(self, bot: str | None) -> list[PlannedMatch]:
        if bot is None:
            return self.played
        index = self.bot_index(bot)
        return [match for match in self.played if index in match.seats]

    def outcomes(self, *, final: bool = False) -> Iterator[Played]:
        """Of one stage: the round robin, or the final."""
        matches = (match for match in self.played if match.in_final == final)
        return ((m.seats, self._outcomes(m.name)) for m in matches if not m.appeal)

    def appeals(self) -> list[tuple[int, Played]]:
        """The outcomes of appeals' matches, each with its appeal's number."""
        return [(m.appeal, (m.seats, self._outcomes(m.name))) for m in self.played if m.appeal]

    def tallies(self, match: PlannedMatch) -> list[SeatTally]:
        """From the store, unless another release counted those."""
        if (stored := self.store.tallies(match.name)) is not None:
            return stored
        conditions = self.plan.conditions
        tallier = Tallier(len(match.seats), conditions.limits.decision_ms)
        with explained(self.store.folder):
            for record in self.store.games(match.name):
                game = dealt(record, conditions.rules)
                deque(step_through(game, record), maxlen=0)
                tallier.add(record, game.history)
        return tallier.seats

    def spec(self, match: PlannedMatch) -> MatchSpec:
        return spec_of(self.stored_plan, self._stored_matches.get(match.name, match))

    def games_of(
        self, match: PlannedMatch, numbers: Sequence[int] | None = None
    ) -> list[StoredGame]:
        """All of its games, or those of these `numbers`."""
        bots, records = self.plan.names(match), self.store.games(match.name, numbers)
        numbered = zip(numbers or range(len(records)), records, strict=True)
        return [StoredGame(match, number, bots, record) for number, record in numbered]

    def find_game(self, wanted: str) -> StoredGame:
        """By its id, in which the match's name may be cut short."""
        prefix, _, number = wanted.lower().rpartition("-")
        found = [match for match in self.played if prefix and match.name.startswith(prefix)]
        if len(found) > 1:
            raise UsageError(f"'{wanted}' fits {len(found)} matches. Give more of the id.")
        for game in self.games_of(found[0]) if found else ():
            if str(game.number) == number:
                return game
        raise UsageError(
            f"There is no game '{wanted}' in these results. "
            f"`referee games {self.store.folder}` lists the ids."
        )

    @cached_property
    def public_plan(self) -> bytes:
        played, hash_of = {match.name for match in self.played}, self.store.public_hash
        return public_plan(
            self.stored_plan, lambda m: hash_of(m.name) if m.name in played else None
        )

    def digest_at_close(self) -> str | None:
        """If there have been appeals or disqualifications since."""
        if not (self.plan.appeals or self.plan.disqualified):
            return None
        return digest_at_close(msgspec.json.decode(self.public_plan, type=PublicPlan))

    def digest(self) -> str:
        """Pins the field, the rules, the scoring, the schedule and every move."""
        if has_format_1_digest(self.plan):
            return format_1_digest(
                self.stored_plan, {m.name: self.store.seals(m.name) for m in self.played}
            )
        return hashlib.sha256(self.public_plan).hexdigest()
