"""Who plays whom, and in which seats. The same arguments give the same matches."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from referee.errors import UsageError
from referee.results.plan import Format
from referee.text import count
from referee.tournament.pairings.owners import BotSet, Islands, Owners
from referee.tournament.pairings.random_stream import RandomStream
from referee.tournament.pairings.sampling import Mask, Sampler
from referee.tournament.pairings.seating import ORDERS, Seating, seatings

_Round = list[BotSet]


@dataclass(frozen=True)
class RoundRobin:
    matches: list[tuple[int, Seating]]  # round and bots by seat, ascending
    sampled: tuple[int, ...]  # the table sizes at which only some of the sets play


@dataclass(frozen=True)
class Balance:
    """How even a schedule is at one table size."""

    players: int
    matches: int
    fewest_matches: int  # of one bot
    most_matches: int
    fewest_meetings: int  # matches shared by a pair that may meet
    most_meetings: int

    @property
    def even(self) -> bool:
        """Whether every bot plays, and none in two sets more than another."""
        spread = self.most_matches - self.fewest_matches
        return self.fewest_matches > 0 and spread <= ORDERS[self.players]


def fillable_sizes(owners: Sequence[str | None]) -> tuple[int, ...]:
    """The table sizes at which no owner need have two seats."""
    teams = len(Owners(owners).teams)
    return tuple(players for players in ORDERS if players <= teams)


def sets_in_a_round(owners: Sequence[str | None], format: Format) -> dict[int, int]:
    """By table size, without drawing them."""
    return _quotas(Owners(owners), format.table_sizes, format.max_matches)


def matches_in_a_round(owners: Sequence[str | None], format: Format) -> int:
    return sum(ORDERS[size] * sets for size, sets in sets_in_a_round(owners, format).items())


def matches_unsampled(owners: Sequence[str | None], sizes: Iterable[int]) -> int:
    """In one whole round, whatever `max_matches` allows."""
    return sum(ORDERS[size] * Owners(owners).count_sets(size) for size in sizes)


def round_robin(
    names: Sequence[str],
    owners: Sequence[str | None],
    format: Format,
    key: bytes,
    played: Iterable[tuple[int, frozenset[str]]] = (),
    advance: Callable[[], None] = lambda: None,
    first_round: int = 0,
) -> RoundRobin:
    """Every set of bots in all its orders, or a sample if that is over `max_matches`.

    `names` are sorted. A sample keeps what it can of the `played` sets, each given with its
    round. Playing part of a schedule that was made without `played` does not change it.
    `advance` is called for each set that is drawn.
    """
    field = Owners(owners)
    _check_fillable(field, format.table_sizes)
    quotas = _quotas(field, format.table_sizes, format.max_matches)
    baseline = names.index(format.baseline) if format.baseline in names else None
    rounds = _draw(field, quotas, key, [set()] * format.rounds, baseline, advance)
    if not _connects(field, rounds[0], baseline):
        link = "shared opponents" if baseline is None else "a match with the baseline"
        raise UsageError(
            f"max_matches: {format.max_matches} is too few to give each of {field.bots} bots a "
            f"match and link them all through {link}, as ratings need. "
            f"Raise it to {_enough_matches(field, format, key, baseline)} or more."
        )

    sampled = tuple(size for size, sets in quotas.items() if sets < field.count_sets(size))
    done = _played_sets(field, names, sampled, format.rounds, played if sampled else ())
    if _kept(rounds, done) < sum(map(len, done)):
        topped_up = _draw(field, quotas, key, done, baseline, advance)
        if _kept(topped_up, done) > _kept(rounds, done) and _connects(
            field, topped_up[0], baseline
        ):
            rounds = topped_up

    matches = [
        (round, seating)
        for round, sets in enumerate(rounds, first_round)
        for members in sets
        for seating in seatings(members, names, round)
    ]
    return RoundRobin(sorted(matches), sampled)


def balance(
    bots: int,
    owners: Sequence[str | None],
    seatings: Iterable[Seating],
    baseline: int | None = None,
) -> list[Balance]:
    """One for each table size that has matches, smallest first. The baseline is not counted."""
    counted = np.array([bot != baseline for bot in range(bots)], bool)
    may_meet = Owners(owners).may_meet & np.outer(counted, counted)
    by_size: defaultdict[int, list[Seating]] = defaultdict(list)
    for seating in seatings:
        by_size[len(seating)].append(seating)
    balances = []
    for players, tables in sorted(by_size.items()):
        seats = np.array(tables)
        shared = np.zeros((bots, bots), np.int64)
        np.add.at(shared, (seats[:, :, None], seats[:, None, :]), 1)
        matches, meetings = np.diag(shared)[counted].tolist(), shared[may_meet].tolist()
        balances.append(
            Balance(players, len(tables), min(matches), max(matches), min(meetings), max(meetings))
        )
    return balances


def _check_fillable(field: Owners, sizes: Sequence[int]) -> None:
    """Where a size can be filled, any two bots have an opponent in common or meet themselves."""
    players, teams = max(sizes, default=min(ORDERS)), len(field.teams)
    if players <= teams:
        return
    cure = f"or take {players} out of table_sizes" if teams >= min(ORDERS) else ""
    if field.bots < players:
        cause = f"A table of {players} needs {players} bots, and the field has {field.bots}."
        raise UsageError(f"{cause} Add bots{cure and ', ' + cure}.")
    raise UsageError(
        f"A table of {players} needs bots of {players} different owners, since one owner's bots "
        f"never meet, and the {field.bots} bots have {count(teams, 'owner')}. "
        f"Add other owners' bots{cure and ', ' + cure}."
    )


def _quotas(field: Owners, sizes: Sequence[int], max_matches: int) -> dict[int, int]:
    """Sets to a round, by table size: equal shares of the matches, with any surplus passed on."""
    available = {size: field.count_sets(size) for size in sorted(sizes)}
    quotas = dict.fromkeys(available, 0)
    left = max_matches
    while wanting := [s for s in quotas if quotas[s] < available[s] and ORDERS[s] <= left]:
        size = min(wanting, key=lambda s: quotas[s] * ORDERS[s])
        quotas[size] += 1
        left -= ORDERS[size]
    return quotas


def _draw(
    field: Owners,
    quotas: dict[int, int],
    key: bytes,
    played: list[set[BotSet]],
    baseline: int | None,
    advance: Callable[[], None] = lambda: None,
) -> list[_Round]:
    """A round's sets for each item of `played`."""
    samplers = {
        size: Sampler(field, size, RandomStream(key, f"sets of {size}"), baseline)
        for size in quotas
    }
    whole = {size for size, wanted in quotas.items() if wanted == field.count_sets(size)}
    rounds = []
    for done in played:
        sets: _Round = []
        for size, wanted in quotas.items():
            if size in whole:
                sets += field.all_sets(size)
            elif wanted:
                unmet = _unmet(field, [*sets, *done], None if whole else baseline)
                # This size takes its share of them, by the seats that it has beside the baseline.
                seats = {later: quotas[later] * (later - 1) for later in quotas if later >= size}
                share = -(-int(unmet.sum()) * seats[size] // sum(seats.values()))
                of_size = {members for members in done if len(members) == size}
                islands = Islands(field.bots, sets)
                sets += samplers[size].draw(wanted, of_size, islands, advance, unmet, share)
        rounds.append(sets)
    return rounds


def _unmet(field: Owners, sets: _Round, baseline: int | None) -> Mask:
    """The bots that could meet the baseline, and do so in none of the sets."""
    if baseline is None:
        return np.zeros(field.bots, bool)
    unmet: Mask = field.may_meet[baseline].copy()
    unmet[[bot for members in sets if baseline in members for bot in members]] = False
    return unmet


def _connects(field: Owners, sets: _Round, baseline: int | None) -> bool:
    return Islands(field.bots, sets).count == 1 and not _unmet(field, sets, baseline).any()


def _enough_matches(field: Owners, format: Format, key: bytes, baseline: int | None) -> int:
    """A `max_matches` that connects the field, and is not much more than it takes."""
    matches = format.max_matches
    while True:
        matches += 1 + matches // 20
        quotas = _quotas(field, format.table_sizes, matches)
        if sum(sets * (size - 1) for size, sets in quotas.items()) >= field.bots - 1:
            (first,) = _draw(field, quotas, key, [set()], baseline)
            if _connects(field, first, baseline):
                return matches


def _played_sets(
    field: Owners,
    names: Sequence[str],
    sizes: Collection[int],
    rounds: int,
    played: Iterable[tuple[int, frozenset[str]]],
) -> list[set[BotSet]]:
    """By round, those of the played sets that could be in this schedule's sample."""
    index = {name: bot for bot, name in enumerate(names)}
    usable: list[set[BotSet]] = [set() for _ in range(rounds)]
    for round, members in played:
        if round < rounds and len(members) in sizes and all(name in index for name in members):
            bots = tuple(sorted(index[name] for name in members))
            if field.allows(bots):
                usable[round].add(bots)
    return usable


def _kept(rounds: list[_Round], played: list[set[BotSet]]) -> int:
    return sum(len(done.intersection(sets)) for sets, done in zip(rounds, played, strict=True))
