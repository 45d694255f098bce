"""What `tune` found, for people and as JSON."""

from collections.abc import Iterator
from statistics import fmean

from referee.authoring.compare.verdict import describe_difference, describe_mishaps, mishap_data
from referee.authoring.tune.race import Race
from referee.authoring.tune.tune import Tuning
from referee.authoring.tune.variants import Variant, without_effect
from referee.text import count, listing

_FATES = {
    None: "",
    "behind": "  dropped",
    "same": "  plays like another",
    "faults": "  never worked",
}


def tuning_data(tuning: Tuning, interrupted: bool) -> dict[str, object]:
    race = tuning.race
    best, gain = race.best, race.gain
    return {
        "bot": tuning.bot.origin,
        "best": best and best.values,
        "arguments": best and best.bot.arguments,
        "baseline": race.fresh[1].values if race.fresh else {} if race.winner_is_plain else None,
        "verdict": gain.verdict if gain else "undecided",
        "gain": gain and gain.mean,
        "low": gain and gain.low,
        "high": gain and gain.high,
        "pairs": len(race.fresh[0].scores) if race.fresh else 0,
        "games": race.games,
        "race_games": race.race_games,
        "fresh_games": sum(variant.games for variant in race.fresh),
        "stopped": "interrupted" if interrupted else "max_games" if race.left[1:] else "one_left",
        "no_effect": _no_effect(race),
        "seed": tuning.seed,
        "variants": [
            {
                "params": variant.values,
                "games": variant.games,
                "difference": _against_best(variant, race),
                "dropped": variant.dropped,
                **mishap_data(variant),
            }
            for variant in _ranked(race)
        ],
        "opponents": [bot.name for bot in tuning.opponents],
    }


def _against_best(variant: Variant, race: Race) -> float | None:
    leads = variant.leads(best) if (best := race.best) else []
    return fmean(leads) if leads else None


def _ranked(race: Race) -> list[Variant]:
    def rank(variant: Variant) -> tuple[bool, int, float]:
        return bool(variant.dropped), -variant.games, -(_against_best(variant, race) or 0)

    return sorted(race.variants, key=rank)


def _ignores_all(race: Race) -> bool:
    return all(each.plays_like(race.default) for each in race.variants)


def _no_effect(race: Race) -> list[str]:
    return list(race.variants[0].values) if _ignores_all(race) else without_effect(race.variants)


def tuning_warnings(tuning: Tuning) -> Iterator[str]:
    race, origin = tuning.race, tuning.bot.origin
    if _ignores_all(race):
        yield (
            f"{origin} seems to ignore its arguments: every variant made the same moves as it does "
            f"without any. It must read them from its command line: {race.variants[0].label}"
        )
    elif idle := without_effect(race.variants):
        yield (
            f"The values of {listing(f'--{name}' for name in idle)} never changed a move. "
            f"Does {origin} ignore {'them' if idle[1:] else 'it'}?"
        )
    if faulty := sum(bool(variant.faults) for variant in race.variants):
        yield f"{faulty:,} of {count(len(race.variants), 'variant')} faulted."
    if race.fresh and race.fresh[0].faults:
        yield f"The best variant faulted on the fresh deals:{describe_mishaps(race.fresh[0])[1:]}."
    if race.default.never_works:
        yield f"{origin} does not work without arguments, so the gain is not measured from that."


def describe_tuning(tuning: Tuning, interrupted: bool) -> Iterator[str]:
    race = tuning.race
    if not (best := race.best):
        yield "Tuning was stopped before any result."
        return
    width = max(len(label) for label in ("Variant", *(each.label for each in race.variants)))
    yield f"{'Variant':{width}}   Games  To best"
    for variant in _ranked(race):
        lead = "" if variant is best else f"{_against_best(variant, race) or 0:+.3f}"
        remarks = _FATES[variant.dropped] + describe_mishaps(variant)
        yield f"{variant.label:{width}} {variant.games:7,}  {lead:>7}{remarks}".rstrip()
    yield ""
    yield f"Best{' so far' * (interrupted and not race.fresh)}: {best.label}"
    took = f"Tuning took {count(race.games, 'game')}."
    if race.winner_is_plain:
        why = "The bot already plays that way."
        if _ignores_all(race):
            why = "The arguments had no effect."
        yield f"Verdict: undecided. {why} {took}"
        return
    if not (gain := race.gain):
        why = "Tuning was stopped early" if interrupted else "Nothing else works to compare it with"
        yield f"Verdict: undecided. {why}, so no gain was measured."
        return
    winner, baseline = race.fresh
    figures = describe_difference(
        gain.mean, gain.low, gain.high, winner.games + baseline.games, len(winner.scores)
    )
    yield f"Gain over {baseline.label}, on fresh deals: {figures}"
    conclusion = {
        "better": "The gain is confirmed.",
        "worse": f"The bot is better with {baseline.label}.",
        "undecided": "No gain is confirmed.",
    }[gain.verdict]
    yield f"Verdict: {gain.verdict}. {conclusion} {took}"
