"""Is A better than B? One observation is a *pair* of matches on shared deals, one with each."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from msgspec.structs import replace

from referee.authoring.compare.opponents import admit
from referee.authoring.compare.shared_deals import SharedDeals, Side
from referee.authoring.compare.stored import keeping
from referee.bots.bot import Bot
from referee.results.stats.sequential import FIRST_LOOK, PairedTest
from referee.text import count
from referee.tournament.config.models import written_rules
from referee.tournament.contest import Contest
from referee.tournament.runner import Runner


class Comparison:
    """It holds the answer so far, also if `run` is interrupted."""

    def __init__(self, a: Bot, b: Bot, seed: str, margin: float, max_games: int) -> None:
        self.sides = (Side("A", a), Side("B", b))
        self.seed = seed
        self.margin = margin
        self.max_games = max_games
        self.test = PairedTest(margin)
        self.games = 0
        self.opponents: list[Bot] = []
        self.tables: list[list[str]] = []  # each pair's opponents
        self.cut_to: int | None = None  # games a match, if the budget has shortened them

    def run(self, contest: Contest, against: Sequence[str] = (), out: Path | None = None) -> None:
        entered, private = [side.bot for side in self.sides], [out] if out else []
        with admit(contest, entered, against, self.seed, private) as (runner, own, self.opponents):
            if own[0].program.identity == own[1].program.identity:
                contest.display.warn("A and B have the same files and commands.")
            self._name_sides(own)
            self._play(contest, runner, out)

    def _play(self, contest: Contest, runner: Runner, out: Path | None) -> None:
        display = contest.display
        # A small budget is spread over more, shorter matches, so that the test gets to look.
        deals = SharedDeals(runner, self.opponents, self.seed, self.max_games // (4 * FIRST_LOOK))
        self.cut_to = deals.length if deals.length < deals.usual_length else None
        a, b = self.sides
        unfaulted = [a, b]
        with (
            keeping(out, contest, deals, self.sides) if out else nullcontext() as kept,
            display.progress("Comparing (may end sooner)", self.max_games, "game") as advance,
        ):
            display.say(
                f"Playing against {count(len(self.opponents), 'opponent')} until the "
                f"answer is sure, or for {count(self.max_games, 'game')}. "
                f"Rules: {written_rules(contest.config.rules)}. "
                f"Sandbox: {runner.setup.host.sandbox}."
            )
            pairs = deals.rounds(self.sides, self.max_games)
            for pair, results in deals.play(pairs, advance, kept.earlier if kept else None):
                if kept:
                    kept.add(pair, results)
                self.test.add(a.scores[-1] - b.scores[-1])
                self.games += pair.games
                self.tables.append(
                    [bot.name for bot in pair.matches[a].seats if bot and bot is not a.bot]
                )
                for side in unfaulted.copy():
                    if fault := side.first_fault:
                        unfaulted.remove(side)
                        display.warn(
                            f"{side.label} ({side.bot.origin}) faulted, which counts as coming "
                            f"last. {fault.kind}: {fault.message}"
                        )
                if self.test.settled:
                    break

    def _name_sides(self, own: list[Bot]) -> None:
        names = [bot.name.partition("#")[0] for bot in own + self.opponents]
        for side, bot, name in zip(self.sides, own, names, strict=False):
            shared = names.count(name) > 1
            side.bot = replace(bot, name=f"{bot.name} ({side.label})") if shared else bot
