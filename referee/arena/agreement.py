"""Whether a folder's files tell of one contest. One may have been emptied, or restored alone."""

from collections.abc import Iterator

from referee.arena.register import Register, files_disagree
from referee.arena.scores import Scoreboard
from referee.arena.uploads import Uploads, version_of
from referee.results.store.reader import Store


def check_files_agree(store: Store, register: Register) -> None:
    """Raises UsageError."""
    for how in _disagreements(store, register):
        raise files_disagree(store.folder, how)


def _disagreements(store: Store, register: Register) -> Iterator[str]:
    settings, uploads, has_final = register.settings(), Uploads(register), False
    sent = {upload.entrant: upload.version for upload in uploads.latest()}
    for plan in store.plans():
        is_final = plan.conditions.seed == settings.final_seed
        has_final |= is_final
        if plan.kind == "final" and not is_final:
            yield "the results have a final on another seed than the register's"
        if plan.kind == "ladder" and settings.ladder_run is None:
            yield "the results have a ladder that the register does not know of"
        for bot in plan.bots:
            if (version_of(bot.origin) or 0) > sent.get(bot.name, 0):
                yield f"the results have a version of {bot.name} that the register lacks"
    if has_final and not (settings.closed or settings.undone):
        yield "the results have a final, but by the register uploads never closed"
    if not has_final and (settings.shown or settings.final_field is not None):
        yield "by the register a final has been played, but the results have none"
    shown = Scoreboard.exists(store.folder) and Scoreboard(store.folder).published("standing")
    # The number is noted just before its run is stored.
    if (settings.ladder_run or 0) > store.runs() + 1 or (shown and not store.runs()):
        yield "a ladder has been played that the results lack"
    for upload in filter(None, map(uploads.find, uploads.field().values())):
        if not uploads.path(upload).is_file():
            yield f"the file of version {upload.version} of {upload.entrant} is missing"
