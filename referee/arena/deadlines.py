"""When uploads close, for everyone and for those who are given longer, and when that is for good.

A close can be taken back until the site has shown a game of the final. From then on a new upload
could be made for the final's deals.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from time import time

from referee.arena.register import Register
from referee.errors import UsageError
from referee.tournament.seeds import is_revealed

GRACE_SECONDS = 5 * 60  # after the deadline, for an upload that had begun by then


def written(when: datetime) -> str:
    return when.isoformat(" ", "seconds")


class Deadlines:
    def __init__(self, register: Register) -> None:
        self._register = register

    def of(self, entrant: str | None) -> datetime | None:
        """Without an entrant, the last of all. None if uploads are open until further notice."""
        if not (general := self._register.settings().deadline):
            return None
        query = """
            SELECT max(until) FROM people
            WHERE name = coalesce(?, name) AND NOT disqualified AND NOT removed
        """
        until = self._register.value(query, entrant)
        return max(general, datetime.fromtimestamp(until, UTC)) if until else general

    def is_open(self, entrant: str | None = None, began: float | None = None) -> bool:
        """For this entrant, or for any. An upload that `began` in time has its grace."""
        if not (deadline := self.of(entrant)):
            return True
        now, end = time(), deadline.timestamp()
        return now < end if began is None else began < end and now < end + GRACE_SECONDS

    def is_open_to_all(self) -> bool:
        deadline = self._register.settings().deadline
        return not deadline or datetime.now(UTC) < deadline

    def is_over(self) -> bool:
        """Whether nothing more can be sent, nor is still on its way."""
        first = self._register.value("SELECT min(began) FROM arriving")
        return not self.is_open() and not (first and self.is_open(began=first))

    def note_arriving(self, began: float) -> None:
        self._register.run("INSERT INTO arriving VALUES (?)", began)

    def note_arrived(self, began: float | None = None) -> None:
        """Without a time, of all: they were cut short."""
        self._register.run("DELETE FROM arriving WHERE began = coalesce(?, began)", began)

    # Closing

    def note_if_passed(self) -> None:
        """So that it stays closed when the clock is set back."""
        settings = self._register.settings()
        if not settings.closed and settings.closes and settings.closes <= datetime.now(UTC):
            self._register.change(closed=settings.closes)

    def close(self) -> None:
        """Whoever has been given longer keeps that."""
        with self._register.writing():
            self.note_if_passed()
            if not self._register.settings().closed:
                self._register.change(closed=datetime.now(UTC))

    def end_extensions(self) -> None:
        self._register.run("UPDATE people SET until = min(until, ?)", time())

    def may_show_final(self, has_games: bool) -> bool:
        """If the answer is yes and it has games, the close is for good from here on."""
        with self._register.writing():
            settings = self._register.settings()
            if settings.hidden or self.is_open():
                return False
            if has_games and not settings.shown:
                self._register.change(shown=True)
            return True

    # Taking it back

    def is_for_good(self) -> bool:
        settings = self._register.settings()
        return settings.shown or is_revealed(self._register.folder.parent, settings.final_seed)

    @contextmanager
    def _while_it_can_be_undone(self, what: str) -> Iterator[None]:
        with self._register.writing():
            if self.is_for_good():
                raise UsageError(
                    f"{what}: the final's games have been shown, so uploads have closed for good. "
                    "A late bot can enter by appeal."
                )
            yield

    def undo_close(self, refusal: str = "The close cannot be undone") -> None:
        with self._while_it_can_be_undone(refusal):
            closes = self._register.settings().closes
            if closes and closes <= datetime.now(UTC):
                raise UsageError(
                    "`closes` has passed. Set a later one, and start the server again."
                )
            self._register.change(closed=None, undone=True, revealed=False)

    def extend(self, entrant: str, until: datetime) -> None:
        with self._while_it_can_be_undone("Nobody can be given longer"):
            if until <= datetime.now(UTC):
                raise UsageError(f"{written(until)} has passed. Give a time to come.")
            if (general := self._register.settings().deadline) and until < general:
                raise UsageError(f"{written(until)} is before the close, at {written(general)}.")
            update = "UPDATE people SET until = ? WHERE name = ?"
            self._register.run(update, until.timestamp(), entrant)

    def take_closes(self, closes: datetime | None) -> None:
        """The config's. Raises UsageError for a new one that cannot be what was meant."""
        with self._register.writing():
            self.note_if_passed()
            before = self._register.settings()
            if closes == before.closes:
                return
            has_passed = closes is not None and closes <= datetime.now(UTC)
            if closes and has_passed and not before.closed:
                raise UsageError(
                    f"`closes` is {written(closes)}, which has passed, so it would close the arena "
                    "at once. Mend the date. To close now, use the organiser's page."
                )
            self._register.change(closes=closes)
            # With no `closes` at all, a config may only have been tidied after the contest.
            if before.closed and not has_passed and (closes or not self.is_for_good()):
                self.undo_close("`closes` cannot be put off")
