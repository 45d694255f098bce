"""The terms of the contest: in words for readers, and as a config for authors."""

import json
from collections.abc import Iterator

from msgspec.structs import asdict

from referee.bots.dependencies.known import registry_for
from referee.bots.dependencies.packages import of_language
from referee.report.leaderboard.board import Leaderboard
from referee.results.plan import Plan
from referee.results.results import Results
from referee.sandbox.guarantees import GUARANTEES
from referee.text import count, listing
from referee.tournament.audit.bundle import BUNDLE
from referee.valepaska.game.rules import PRESETS, Rules

Facts = dict[str, str]

_TIME_UNITS = {"s": 1000, "ms": 1}
_SIZE_UNITS = {"GB": 2**30, "MB": 2**20, "kB": 2**10, "B": 1}


def _exactly(amount: int, units: dict[str, int], gap: str = "") -> str:
    """In the largest unit that needs no rounding."""
    unit = next(unit for unit, scale in units.items() if amount % scale == 0)
    return f"{amount // units[unit]}{gap}{unit}"


def contest_yaml(plan: Plan) -> str:
    """It has no seed, bots or paths."""
    limits, format = plan.conditions.limits, plan.format
    rules = asdict(plan.conditions.rules)
    lines = [
        "# The terms of this contest. To try a bot under them:",
        "#   referee check BOT --config contest.yaml",
        f"table_sizes: {list(format.table_sizes)}",
        f"games_per_match: {format.games_per_match}",
        f"scoring: {plan.scoring}",
        "# No sandbox is named, so you get the best that your machine has.",
        "rules:",
        *(f"  {option}: {json.dumps(value)}" for option, value in rules.items()),
        "limits:",
        f"  startup: {_exactly(limits.startup_ms, _TIME_UNITS)}",
        f"  decision: {_exactly(limits.decision_ms, _TIME_UNITS)}",
        f"  bank: {_exactly(limits.bank_ms, _TIME_UNITS)}",
        f"  build: {_exactly(limits.build_ms, _TIME_UNITS)}",
        f"  memory: {_exactly(limits.memory, _SIZE_UNITS)}",
        f"  processes: {limits.processes}",
        f"  disk: {_exactly(limits.disk, _SIZE_UNITS)}",
        f"fetch_dependencies: {json.dumps(plan.packages.fetch)}",
    ]
    if provided := _provided(plan):
        lines.append("packages:")
        lines += [f"  {language}: {json.dumps(listed)}" for language, listed in provided.items()]
    if plan.languages:
        lines.append("languages:")
        for key, said in plan.languages.items():
            defined = {"endings": said.endings, "build": said.build, "run": said.run}
            lines.append(f"  {json.dumps(key)}: {json.dumps(defined)}")
    return "".join(f"{line}\n" for line in lines)


def _provided(plan: Plan) -> dict[str, list[str]]:
    wanted, pins = plan.packages.wanted, plan.packages.provided
    return {
        language: registry_for(language).published(
            of_language(language, wanted), of_language(language, pins)
        )
        for language in dict.fromkeys(package.language for package in wanted)
    }


def terms(plan: Plan) -> dict[str, Facts]:
    return {
        "Format": _format(plan),
        "Rules": _rules(plan.conditions.rules),
        "Limits": _limits(plan),
    }


def _format(plan: Plan) -> Facts:
    format, final = plan.format, plan.finals
    games = dict.fromkeys(format.games_at(players) for players in format.table_sizes)
    return {
        "Schedule": "a sample of the round robin" if plan.sampled else "full round robin",
        "Table sizes": listing(format.table_sizes),
        "Games a match": listing(games, "or"),
        "Rounds": f"{'at most ' if format.precision else ''}{format.rounds:,}",
        **({"Precision": f"±{format.precision} points"} if format.precision else {}),
        **({"Baseline": format.baseline} if format.baseline else {}),
        **({"Final": f"the best {final.top}, {count(final.rounds, 'round')}"} if final else {}),
        "Ratings count": "who came last" if plan.scoring == "loser" else "every place",
        "Sandbox": plan.conditions.sandbox,
        "Started": f"{plan.started[:16].replace('T', ' ')} UTC",
        "Referee": plan.referee_version,
    }


def _rules(rules: Rules) -> Facts:
    preset = next((name for name, known in PRESETS.items() if known == rules), "house rules")
    instead = {"draw a card": rules.may_draw, "take the pile": rules.may_pick_up}
    two_left = rules.after_challenge_two_left
    return {
        "Rule set": preset,
        "Court cards follow": f"{rules.court_from} or higher",
        "Most cards in a play": str(rules.max_cards or "the whole hand"),
        "Tens and aces clear": "all beneath" if rules.clearing == "keep_top" else "the whole pile",
        "Four of a kind clears": "yes" if rules.four_of_a_kind else "no",
        "After a challenge": f"the seat after the {rules.after_challenge} plays"
        + (f"; with two left, after the {two_left}" if two_left else ""),
        "Honest player leads": "yes" if rules.honest_player_leads else "no",
        "Instead of playing": listing([way for way in instead if instead[way]], "or") or "nothing",
        "A game stalls after": count(rules.stall_limit, "idle turn"),
    }


def _limits(plan: Plan) -> Facts:
    limits = plan.conditions.limits
    return {
        "Each decision": _exactly(limits.decision_ms, _TIME_UNITS, " "),
        "Time bank, each game": _exactly(limits.bank_ms, _TIME_UNITS, " "),
        "Start-up": _exactly(limits.startup_ms, _TIME_UNITS, " "),
        "Build": _exactly(limits.build_ms, _TIME_UNITS, " "),
        "Memory": _exactly(limits.memory, _SIZE_UNITS, " "),
        "Processes": f"{limits.processes:,}",
        "Disk": _exactly(limits.disk, _SIZE_UNITS, " "),
    }


def audit(results: Results, bundle_digest: str | None = None) -> Facts:
    """The hashes. With a bundle, also the seed."""
    conditions, digest = results.plan.conditions, results.digest()
    facts = {
        "Seed": conditions.seed if bundle_digest else "not revealed",
        "Seed hash (SHA-256)": conditions.seed_hash,
        "Results digest": digest,
    }
    if at_close := results.digest_at_close():
        facts["Digest at the close"] = at_close
    if bundle_digest and bundle_digest != digest:
        facts["Bundle digest"] = bundle_digest
    return facts


def verify_command(plan: Plan, bundle_digest: str) -> str:
    hashes = f"--seed-hash {plan.conditions.seed_hash} --digest {bundle_digest}"
    return f"referee verify {BUNDLE} {hashes}"


def scope(board: Leaderboard) -> list[tuple[str, str]]:
    """Why these may not be the final standings, which every page says."""
    return [(f"{headline}.", sentence) for headline, sentence in board.caveats()]


def caveats(plan: Plan) -> Iterator[tuple[str, str]]:
    """What else a reader should know before trusting the ranking."""
    for name, times in plan.redone.items():
        again = f"The organiser had the matches of {name} played again ({count(times, 'time')})."
        yield "Replayed.", again
    if plan.conditions.sandbox == "none":
        yield "No sandbox.", "Nothing kept the bots from each other's files or from the network."
    elif lacking := [promise for name, promise in GUARANTEES.items() if name in plan.unguarded]:
        yield "Weaker sandbox.", f"It could not ensure that a bot {listing(lacking)}."
