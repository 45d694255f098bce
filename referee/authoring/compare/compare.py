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

    def run(self, contest: Contest, against: Sequence[str] = (), out: Path | None = None) -> None:
        display = contest.display
        self._admit(contest, against, out)
        # A small budget is spread over more, shorter matches, so that the test gets to look.
        deals = SharedDeals(contest, self.opponents, self.seed, self.max_games // (4 * FIRST_LOOK))
        a, b = self.sides
        unfaulted = [a, b]
        with (
            keeping(out, contest, deals, self.sides) if out else nullcontext() as kept,
            display.progress("Comparing (may end sooner)", self.max_games, "game") as advance,
        ):
            display.say(
                f"Playing against {count(len(self.opponents), 'opponent')} until the answer is "
                f"sure, or for {count(self.max_games, 'game')}. "
                f"Rules: {written_rules(contest.config.rules)}. Sandbox: {contest.host.sandbox}."
            )
            pairs = deals.rounds(self.sides, self.max_games)
            for pair, results in deals.play(pairs, advance, kept.earlier if kept else None):
                if kept:
                    kept.add(pair, results)
                self.test.add(a.scores[-1] - b.scores[-1])
                self.games += pair.games
                for side in unfaulted.copy():
                    if fault := side.first_fault:
                        unfaulted.remove(side)
                        display.warn(
                            f"{side.label} ({side.bot.origin}) faulted, which counts as coming "
                            f"last. {fault.kind}: {fault.message}"
                        )
                if self.test.settled:
                    break

    def _admit(self, contest: Contest, against: Sequence[str], out: Path | None) -> None:
        own = [side.bot for side in self.sides]
        own, self.opponents = admit(contest, own, against, self.seed, [out] if out else [])
        if own[0].program.identity == own[1].program.identity:
            contest.display.warn("A and B have the same files and commands.")
        names = [bot.name.partition("#")[0] for bot in own + self.opponents]
        for side, bot, name in zip(self.sides, own, names, strict=False):
            shared = names.count(name) > 1
            side.bot = replace(bot, name=f"{bot.name} ({side.label})") if shared else bot
