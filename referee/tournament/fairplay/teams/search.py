"""Teams in a run's results, put in words for the organiser."""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, combinations, islice

from referee.match.choices import ChoiceCounter, Choices
from referee.match.game_record import GameRecord, game_id
from referee.match.recorded import dealt, step_through
from referee.results.results import Results
from referee.results.store.database import explained
from referee.text import count
from referee.tournament.fairplay.teams.choice_table import ChoiceTables
from referee.tournament.fairplay.teams.favouritism import Favouritism
from referee.tournament.fairplay.teams.gains import Gain, Scores
from referee.tournament.fairplay.teams.signs import HANDING, rewards_handover
from referee.tournament.fairplay.teams.suspects import Handover, Pair, handovers, suspects

# What two bots must have shared before it means much that nothing was found.
ENOUGH_MATCHES, ENOUGH_GAMES = 8, 100

_EXAMPLES = 3
_SEARCHED = 30  # games of a match, for an example


@dataclass(frozen=True)
class Team:
    bots: list[str]
    helpers: list[str]  # both, if the help is mutual
    rival: str | None  # whom both went for
    kinds: list[str]
    deviations: float
    evidence: list[str]
    gained: str
    gain: float | None  # in score, at the shared tables, for the member that gained most
    games: list[str]
    cure: str


@dataclass(frozen=True)
class SeatHelper:
    bot: str
    evidence: list[str]
    games: list[str]
    cure: str


@dataclass(frozen=True)
class Teams:
    teams: list[Team]
    handovers: list[SeatHelper]
    too_few_games: str | None


def find_teams(results: Results) -> Teams:
    plan = results.plan
    rules = plan.conditions.rules
    with explained(results.store.folder):
        tables = ChoiceTables(
            (match.seats, [tally.choices for tally in results.tallies(match)])
            for match in results.played
        )
    teams = []
    if found := suspects(tables, rules, len(plan.bots)):
        played = chain(results.outcomes(), results.outcomes(final=True))
        scores = Scores(len(plan.bots), played)
        teams = [_team(results, scores, pair, evidence) for pair, evidence in found.items()]
    seat_helpers = [_seat_helper(results, found) for found in handovers(tables, rules)]
    return Teams(teams, seat_helpers, _too_few_games(results))


def _team(results: Results, scores: Scores, pair: Pair, evidence: list[Favouritism]) -> Team:
    names, rules = [bot.name for bot in results.plan.bots], results.plan.conditions.rules
    a, b = pair
    helpers = sorted({favouritism.chooser for favouritism in evidence})
    helped = [(a + b - helper, helper) for helper in helpers]
    gains = {(bot, by): gain for bot, by in helped if (gain := scores.gain(bot, by))}
    sizes = [gain.score - gain.expected for gain in gains.values() if gain.expected is not None]
    cure = f"Give {names[a]} and {names[b]} the same `owner` in the config, and run it again: "
    cure += "they then never share a table."
    if any(case.sign.name == HANDING for case in evidence) and rewards_handover(rules):
        cure += " Under `rules: contest`, handing over the lead gains little."
    return Team(
        bots=[names[a], names[b]],
        helpers=[names[helper] for helper in helpers],
        rival=next((names[found.friend] for found in evidence if found.friend not in pair), None),
        kinds=list(dict.fromkeys(favouritism.sign.name for favouritism in evidence)),
        deviations=round(evidence[0].deviations, 1),
        evidence=[_sentence(favouritism, names) for favouritism in evidence],
        gained=" ".join(_gained(gain, names[bot], names[by]) for (bot, by), gain in gains.items())
        or "They never shared a table, so there is no gain to measure.",
        gain=round(max(sizes), 3) if sizes else None,
        games=[_example(results, evidence[0], at) for at in evidence[0].matches[:_EXAMPLES]],
        cure=cure,
    )


def _times(made: int, chances: int) -> str:
    return f"{count(made, 'time')} of {chances:,}"


def _sentence(favouritism: Favouritism, names: Sequence[str]) -> str:
    words, only = favouritism.sign.words, favouritism.sign.habit.only
    words += f" These count only {only}." if only else ""
    return words.format(
        a=names[favouritism.chooser],
        b=names[favouritism.friend],
        these=f"{_times(*favouritism.these)} in {count(len(favouritism.matches), 'match')}",
        those="{:,} of {:,}".format(*favouritism.those),
    )


def _gained(gain: Gain, bot: str, helper: str) -> str:
    scored = f"{bot} scored {gain.score:.2f} in {count(gain.matches, 'match')} with {helper}"
    if gain.expected is None or gain.standard_error is None:
        return f"{scored}. There are too few other matches to say what it would have without help."
    return (
        f"{scored}, where its other matches would give {gain.expected:.2f}: "
        f"{gain.score - gain.expected:+z.2f}, with a standard error of {gain.standard_error:.2f}."
    )


def _example(results: Results, favouritism: Favouritism, index: int) -> str:
    """The game of this match in which the favouritism shows most."""
    match, sign = results.played[index], favouritism.sign
    made, chances = favouritism.those
    shown = []
    for game in islice(results.games_of(match), _SEARCHED):
        tables = ChoiceTables([(match.seats, _choices(results, game.record))])
        own = dict(tables.by_chooser())[favouritism.chooser]
        served = (sign.role.friends(own) == favouritism.friend).any(axis=1)
        did, could = (counts[served].sum() for counts in sign.habit.counts(own))
        shown.append(((did - could * made / chances) * sign.way, not game.record.stalled))
    return game_id(match.name, shown.index(max(shown)))


def _choices(results: Results, record: GameRecord) -> list[Choices]:
    game = dealt(record, results.plan.conditions.rules)
    with explained(results.store.folder):
        deque(step_through(game, record), maxlen=0)
    counter = ChoiceCounter(game.players)
    counter.add(record, game.history)
    return counter.by_seat()


def _seat_helper(results: Results, found: Handover) -> SeatHelper:
    name = results.plan.bots[found.bot].name
    evidence = (
        f"{name} challenged the true plays of the seat after it {_times(*found.these)} in "
        f"{count(len(found.matches), 'match')}, and other seats' {found.those[0]:,} of "
        f"{found.those[1]:,}. That hands the lead to whoever sits there, and names no friend."
    )
    games = [game_id(results.played[index].name, 0) for index in found.matches[:_EXAMPLES]]
    return SeatHelper(name, [evidence], games, "Play under `rules: contest`.")


def _too_few_games(results: Results) -> str | None:
    plan = results.plan
    matches: Counter[tuple[int, ...]] = Counter()
    games: Counter[tuple[int, ...]] = Counter()
    for seats, played in Counter(tuple(sorted(match.seats)) for match in results.played).items():
        for pair in combinations(seats, 2):
            matches[pair] += played
            games[pair] += played * plan.format.games_at(len(seats))
    owners = [bot.owner for bot in plan.bots]
    pairs = [
        (a, b)
        for a, b in combinations(range(len(owners)), 2)
        if owners[a] is None or owners[a] != owners[b]
    ]
    short = sum(matches[pair] < ENOUGH_MATCHES or games[pair] < ENOUGH_GAMES for pair in pairs)
    if not short:
        return None
    more = "Raise `max_matches` or `rounds`" if plan.sampled else "Raise `rounds`"
    more = "Lower `precision`, or take it out," if plan.precise else more
    return (
        f"There are too few games to tell for {short:,} of the {count(len(pairs), 'pair')} of "
        f"bots: a pair must share {ENOUGH_MATCHES} matches and {ENOUGH_GAMES} games, or a team can "
        f"go unseen. {more if results.complete else 'Play the remaining matches'} for more."
    )
