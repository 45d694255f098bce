"""Who plays whom, and in which seats. The same arguments give the same matches.

A complete round robin has every set of bots in all its orders. A sample has some of those very
matches, so a larger sample, or the complete one, only adds to it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from referee.errors import UsageError
from referee.results.plan import Format
from referee.text import count
from referee.tournament.pairings.owners import Owners
from referee.tournament.pairings.random_stream import RandomStream
from referee.tournament.pairings.sampling import ONE_MATCH, Sample
from referee.tournament.pairings.seating import ORDERS, Seating, seatings

Match = tuple[int, Seating]  # its round, and its bots by seat

# With `precision`, a longer round is sampled, so that play can stop before its end.
_LONGEST_WHOLE_ROUND = 1_000


@dataclass(frozen=True)
class RoundRobin:
    matches: list[Match]  # ascending
    sampled: tuple[int, ...]  # the table sizes at which only some of the matches are played
    shares: tuple[int, ...]  # as in `Plan`


def fillable_sizes(owners: Sequence[str | None]) -> tuple[int, ...]:
    """The table sizes at which no owner need have two seats."""
    teams = len(Owners(owners).teams)
    return tuple(players for players in ORDERS if players <= teams)


def matches_unsampled(owners: Sequence[str | None], sizes: Iterable[int]) -> int:
    """In one whole round, whatever `max_matches` allows."""
    return sum(ORDERS[size] * Owners(owners).count_sets(size) for size in sizes)


def matches_in_a_round(owners: Sequence[str | None], format: Format) -> int:
    return min(format.max_matches, matches_unsampled(owners, format.table_sizes))


def plays_whole_rounds(owners: Sequence[str | None], format: Format) -> bool:
    most = min(format.max_matches, _LONGEST_WHOLE_ROUND) if format.precision else format.max_matches
    return matches_unsampled(owners, format.table_sizes) <= most


def round_robin(
    names: Sequence[str],
    owners: Sequence[str | None],
    format: Format,
    key: bytes,
    played: Collection[Match] = (),
    *,
    wanted: int | None = None,
    shares: Sequence[int] = (),
    level: bool = True,
    first_round: int = 0,
    advance: Callable[[], None] = lambda: None,
) -> RoundRobin:
    """Every set of bots in all its orders, or a sample if that is over `max_matches`.

    `names` are sorted. The `played` matches all stay, and others are added until there are as many
    as the format allows, or as are `wanted`. To `level` the field, a bot that has played less than
    the rest gets matches beyond that. `advance` is called for each match that is drawn.
    """
    field = Owners(owners)
    _check_fillable(field, format.table_sizes)
    a_round = matches_in_a_round(owners, format)
    total = a_round * format.rounds if wanted is None else wanted
    rounds = {
        round: a_round if plays_whole_rounds(owners, format) else min(a_round, total - before)
        for round, before in enumerate(range(0, total, a_round), first_round)
    }
    draw = partial(_Draw, names, field, format, key, played, shares)
    drawing = draw(advance)
    for round, matches in rounds.items():
        drawing.fill(round, matches)
    if played and level:
        drawing.level(list(rounds))

    if not drawing.is_sound:
        enough = format.max_matches
        while not drawing.is_sound:
            enough += 1 + enough // 20
            drawing = draw(lambda: None)
            drawing.fill(first_round, enough)
        link = "shared opponents" if format.baseline not in names else "a match with the baseline"
        raise UsageError(
            f"max_matches: {format.max_matches} is too few to give each of {field.bots} bots a "
            f"match and link them all through {link}, as ratings need. "
            f"Raise it to {enough} or more."
        )
    drawn = Counter(len(seating) for _, seating in drawing.matches)
    spanned = len({round for round, _ in drawing.matches})
    whole = {size: spanned * ORDERS[size] * field.count_sets(size) for size in format.table_sizes}
    sampled = tuple(size for size in sorted(whole) if drawn[size] < whole[size])
    shares = shares or [1] * field.bots if sampled or format.precision else ()
    return RoundRobin(sorted(drawing.matches), sampled, tuple(shares))


class _Draw:
    """Decides how many matches each round and table size gets. `Sample` picks them."""

    def __init__(
        self,
        names: Sequence[str],
        field: Owners,
        format: Format,
        key: bytes,
        played: Collection[Match],
        shares: Sequence[int],
        advance: Callable[[], None],
    ) -> None:
        self._names, self._field, self._advance = names, field, advance
        self._whole = {size: ORDERS[size] * field.count_sets(size) for size in format.table_sizes}
        self._max_matches = format.max_matches
        self._baseline = names.index(format.baseline) if format.baseline in names else None
        stream = RandomStream(key, f"matches after {len(played)}")
        self._sample = Sample(names, field, stream, shares or [1] * field.bots)
        self.matches = self._sample.matches
        self._played: defaultdict[int, list[Seating]] = defaultdict(list)  # by round
        for round, seating in played:
            self._sample.add(round, seating)
            self._played[round].append(seating)
        self._quotas: Counter[int] = Counter()  # by table size, in all rounds
        self._baseline_fits = True

    @property
    def is_sound(self) -> bool:
        tables = (seating for _, seating in self.matches)
        return self._baseline_fits and self._field.are_linked_by(tables)

    def fill(self, round: int, matches: int) -> None:
        field = self._field
        quotas = _quotas(self._whole, matches, 0 if self._quotas else field.bots)
        self._quotas.update(quotas)
        tables = Counter(map(len, self._played[round]))
        # What an earlier release played, in equal parts by size, is only topped up to the total.
        new_sizes = {size for size in quotas if not tables[size]}
        unmet = np.zeros(field.bots, bool)
        if self._baseline is not None:
            unmet |= field.may_meet[self._baseline]
            unmet[[b for at in self._played[round] if self._baseline in at for b in at]] = False

        for size in [size for size, quota in quotas.items() if quota == self._whole[size]]:
            tables[size] = quotas.pop(size)
            unmet[:] = False
            for members in field.all_sets(size):
                for seating in seatings(members, self._names, round):
                    if not quotas or matches >= sum(self._whole.values()):
                        self.matches.add((round, seating))  # nothing is drawn, so none is counted
                    elif (round, seating) not in self.matches:
                        self._sample.add(round, seating)
                    self._advance()

        def short_sizes() -> list[int]:
            sizes = quotas if tables.total() < matches else new_sizes & quotas.keys()
            return [size for size in sizes if tables[size] < quotas[size]]

        everyone, baseline = np.ones(field.bots, bool), np.arange(field.bots) == self._baseline
        while (short := short_sizes()) or unmet.any():
            if not short and not self._played[round] and matches >= self._max_matches:
                self._baseline_fits = False
                return
            size = min(short or quotas, key=lambda size: (tables[size] - quotas[size], size))
            if unmet.any():
                unmet[list(self._sample.draw(round, size, baseline, unmet))] = False
            else:
                self._sample.draw(round, size, everyone)
            tables[size] += 1
            self._advance()

    def level(self, rounds: Sequence[int]) -> None:
        """Brings every bot up to the mean, or to half as much again as a new sample would give."""
        field, sample = self._field, self._sample
        team = field.bots - field.may_meet.sum(axis=1)  # of which one at a time has a seat
        for size, quota in sorted(self._quotas.items()):
            left = [] if quota == self._whole[size] * len(rounds) else list(rounds)
            while left:
                loads = sample.loads(size)
                tables = min(loads.sum() // size, quota * ONE_MATCH * 3 // 2)
                # At a rare size the mean is just under one match, once a bot has joined.
                gap = np.where(loads, ONE_MATCH, ONE_MATCH // 2)
                behind = loads + gap <= tables * size // field.bots
                behind &= loads + ONE_MATCH <= tables // team
                if sample.draw(round := left.pop(0), size, behind):
                    left.append(round)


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


def _quotas(whole: dict[int, int], matches: int, to_seat: int) -> dict[int, int]:
    """By table size: its part of the `whole` round robin. A rare size gets enough for `to_seat`
    bots, if that is no more than an equal part."""
    quotas: dict[int, int] = {}
    sizes = sorted(whole, key=lambda size: (whole[size], size))
    for at, size in enumerate(sizes):
        left, rest = matches - sum(quotas.values()), sum(whole[other] for other in sizes[at:])
        least = min(-(-to_seat // size), left // len(sizes[at:]))
        quotas[size] = min(whole[size], max(least, (left * whole[size] + rest // 2) // rest))
    return quotas
