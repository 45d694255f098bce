"""Which seed a run plays on, and which seeds have been given out."""

from contextlib import suppress
from pathlib import Path

from referee.display import Display
from referee.errors import UsageError
from referee.results.plan import Conditions, Plan, hash_of_seed
from referee.results.store.reader import Store
from referee.results.store.writer import WritableStore, new_seed
from referee.tournament.contest import Contest
from referee.tournament.history import History

# Beside the database, since the commands that reveal a seed only read that, also during a run.
_REVEALED = "revealed-seeds.txt"


def note_revealed(folder: Path, conditions: Conditions, display: Display) -> None:
    if is_revealed(folder, conditions.seed):
        return
    try:
        with (folder / _REVEALED).open("a", encoding="ascii") as hashes:
            hashes.write(f"{conditions.seed_hash}\n")
    except OSError as error:
        display.warn(
            f"Cannot note in {folder} that the seed is revealed: {error.strerror}. "
            "Remember --new-seed if you play more."
        )


def is_revealed(folder: Path, seed: str) -> bool:
    with suppress(FileNotFoundError):
        return hash_of_seed(seed).encode() in (folder / _REVEALED).read_bytes()
    return False


def is_spent(contest: Contest, plan: Plan) -> bool:
    """Whether the plan's seed is the referee's own secret, and has been revealed."""
    folder = contest.history.folder
    return bool(folder and not contest.config.seed and is_revealed(folder, plan.conditions.seed))


def check_unrevealed(contest: Contest, plan: Plan) -> None:
    """Before more is played on the plan's seed. The config's own is the organiser's to judge."""
    danger = (
        "The seed has been revealed, so anyone can work out the deals of the matches still to "
        "play, and a bot sent in since may know them."
    )
    if is_spent(contest, plan):
        raise UsageError(f"{danger} Add --new-seed to play all matches on another.")
    if (folder := contest.history.folder) and is_revealed(folder, plan.conditions.seed):
        contest.display.warn(f"{danger} Remove `seed` from the config to play on another.")


def seed_for(contest: Contest, store: Store | None, *, new: bool) -> str:
    """A new one is kept only in a store that can be written."""
    if new and contest.config.seed:
        raise UsageError("--new-seed: the config names its `seed`. Change or remove that instead.")
    if contest.config.seed:
        return contest.config.seed
    if store and (not new or keeps_new_seed(contest.history, store.folder)):
        return store.secret_seed()
    if isinstance(store, WritableStore):
        store.draw_seed()
        return store.secret_seed()
    return new_seed()


def keeps_new_seed(history: History, folder: Path) -> bool:
    """Whether the folder's seed is still unused, or is that of a `--new-seed` to be resumed."""
    if history.latest is None:
        return True
    resuming = history.is_carrying_out(lambda plan: plan.conditions.seed)
    return resuming and not is_revealed(folder, history.latest.conditions.seed)
