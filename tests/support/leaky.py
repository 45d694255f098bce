"""A bot with one glaring leak, for reviews."""

from tests.support.cli import ROOT, run_tournament

LEAK = "could go out with a true play, and does something else"

# `counter`, but it mostly names a false rank for its true last cards.
LEAKY = (
    (ROOT / "sample_bots/counter/bot.py")
    .read_text()
    .replace(
        "        if cards:\n",
        """\
        false = [other for other in request["claims"] if other != claim]
        if cards == hand and false and not request["stock_size"] and random.random() < 0.9:
            return {"action": "play", "claim": false[0], "cards": cards}
        if cards:
""",
    )
)


def leaky_cup(folder):
    """Results in which `leaky` has 78 games."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "leaky.py").write_text(LEAKY)
    bots = [folder / "leaky.py", "honest", "bluffer"]
    terms = {"games_per_match": 39, "rounds": 1, "limits": {"bank": "20s"}}
    run_tournament(folder, bots, sandbox="none", **terms)
    return folder / "out"
