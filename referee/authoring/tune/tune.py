"""Racing one build of a bot with different arguments."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from math import prod

from referee.authoring.compare.opponents import admit
from referee.authoring.compare.shared_deals import SharedDeals
from referee.authoring.tune.race import FIRST_CUT, Budget, Race
from referee.authoring.tune.variants import Params, Variant, variants_of
from referee.bots.bot import Bot
from referee.errors import RefereeError, UsageError
from referee.results.stats.sequential import FIRST_LOOK
from referee.text import count, one_line
from referee.tournament.config.models import written_rules
from referee.tournament.contest import Contest
from referee.tournament.runner import Runner
from referee.valepaska.game.rules import TABLE_SIZES

_FAULTS_TOLD = 3  # variants; the table of results has them all


def check_budget(params: Params, max_games: int) -> None:
    """Each variant, and the bot without arguments, must get a match at any table."""
    variants, needed = prod(map(len, params.values())), max_games
    while Budget.of(needed, variants).pilot < max(TABLE_SIZES):
        needed += 1
    if needed > max_games:
        raise UsageError(
            f"--max-games: {count(variants, 'variant')} cannot be raced in fewer than "
            f"{count(needed, 'game')}, and a useful answer takes many more."
        )


class Tuning:
    def __init__(self, bot: Bot, params: Params, seed: str, max_games: int) -> None:
        self.bot = bot
        self.seed = seed
        self.opponents: list[Bot] = []
        self._params = params
        self._max_games = max_games
        self._faulted: set[str] = set()
        self.race = self._line_up()

    def _line_up(self) -> Race:
        return Race(variants_of(self.bot, self._params), Variant.of(self.bot, {}), self._max_games)

    def run(self, contest: Contest, against: Sequence[str]) -> None:
        with admit(contest, [self.bot], against, self.seed) as (runner, own, self.opponents):
            (self.bot,) = own
            self._tune(runner)

    def _tune(self, runner: Runner) -> None:
        self._display = display = runner.display
        setup = runner.setup
        if not self.bot.program.run:
            raise RefereeError(
                f"{self.bot.origin} starts with its image's own command, which cannot be given "
                "arguments. Write that command as `run` in its bot.yaml."
            )
        self.race = race = self._line_up()  # with the bot as it was built
        variants, budget = len(race.variants), race.budget

        def deals(purpose: str, length: int) -> SharedDeals:
            return SharedDeals(runner, self.opponents, f"{self.seed} {purpose}", length)

        # A small budget is spread over shorter matches, so that most of it outlasts the first cut.
        raced = deals("race", budget.race // (4 * FIRST_CUT * variants))
        fresh = deals("confirmation", budget.confirmation // (4 * FIRST_LOOK))
        display.say(
            f"Racing {count(variants, 'variant')} against {count(len(self.opponents), 'opponent')}"
            f", in at most {count(self._max_games, 'game')}. "
            f"Rules: {written_rules(setup.config.rules)}. Sandbox: {setup.host.sandbox}."
        )
        with display.progress("Tuning (may end sooner)", self._max_games, "game") as advance:
            race.run(partial(self._play, raced, advance), partial(self._play, fresh, advance))
        if not race.left:
            raise RefereeError(
                f"Every variant faulted in every game. Does {self.bot.origin} take such arguments, "
                f"and pass `referee check`?\n{_describe_fault(race.variants[0])}"
            )

    def _play(
        self,
        deals: SharedDeals,
        advance: Callable[[], None],
        variants: Sequence[Variant],
        rounds: int,
        max_games: int,
    ) -> None:
        drawn = deals.rounds(variants, max_games, first=len(variants[0].scores))
        for _, results in deals.play(islice(drawn, rounds), advance):
            for variant in variants:
                moves = (move for game in results[variant].games() for move in game.moves)
                variant.moves.append(hash(tuple(moves)))
                self._warn_of_fault(variant)

    def _warn_of_fault(self, variant: Variant) -> None:
        if variant.faults and variant.label not in self._faulted:
            self._faulted.add(variant.label)
            if len(self._faulted) <= _FAULTS_TOLD:
                self._display.warn(f"A fault counts as coming last. {_describe_fault(variant)}")


def _describe_fault(variant: Variant) -> str:
    """The end of the log is where a bot says that it does not know an argument."""
    fault = variant.first_fault
    assert fault is not None
    last_words = [f"\n    {one_line(line)}" for line in fault.log.strip().splitlines()[-2:]]
    return f"With {variant.label}, {fault.kind}: {fault.message}{''.join(last_words)}"
