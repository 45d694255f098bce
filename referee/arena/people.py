"""Entrants and their tokens. Only a token's hash is kept, so it can be shown only once."""

import hashlib
import secrets
from collections.abc import Sequence

from msgspec import Struct, json
from msgspec.structs import replace

from referee.arena.deadlines import Deadlines
from referee.arena.register import Register
from referee.errors import UsageError
from referee.results.people import Course
from referee.results.people import Person as Known
from referee.text import did_you_mean, listing


class Person(Struct, frozen=True):
    name: str  # the key: the public name that they had when they first sent a bot
    token_hash: str | None  # None once it is revoked
    disqualified: bool
    playing: str | None  # an upload's id
    invited: bool  # and not only on the roster
    until: float | None  # if they have been given longer
    wished: str | None  # the upload that would play, if it passed under the present terms


def hash_of(token: str) -> str:
    """A token is 160 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def link_for(url: str, token: str) -> str:
    """A browser sends what follows the `#` to no server: it is in no log, and in no Referer."""
    return f"{url}/enter#{token}"


def _new_token() -> str:
    return f"vp{secrets.token_hex(20)}"  # so that no spreadsheet takes it for a number


class People:
    def __init__(self, register: Register) -> None:
        self._register = register

    def all(self) -> list[Person]:
        query = "SELECT * FROM people WHERE NOT removed ORDER BY name"
        return self._register.records(Person, query)

    def find(self, name: str) -> Person:
        """By any of their names. Raises UsageError."""
        (key,) = self._spelled([name])
        return next(person for person in self.all() if person.name == key)

    def course(self) -> Course:
        """With everyone's real name, and the roster."""
        stored = self._register.value("SELECT json FROM course") or b"{}"
        course = json.decode(stored, type=Course)
        listed = {each.key for each in course.people}
        typed = (each.name for each in self.all() if each.name not in listed)
        return replace(course, people=(*course.people, *(Known(n, n, called=n) for n in typed)))

    def save_course(self, course: Course) -> None:
        self._register.run("REPLACE INTO course (rowid, json) VALUES (1, ?)", json.encode(course))

    def expect(self, name: str) -> None:
        """Someone on the roster, who has no token yet."""
        insert = "INSERT INTO people (name, invited) VALUES (?, 0)"
        self._register.run(f"{insert} ON CONFLICT (name) DO UPDATE SET removed = 0", name)

    def with_token(self, token: str) -> Person | None:
        query = "SELECT * FROM people WHERE token_hash = ?"
        return next(iter(self._register.records(Person, query, hash_of(token))), None)

    def is_organiser(self, token: str) -> bool:
        return secrets.compare_digest(hash_of(token), self._register.settings().organiser or "")

    def invite_organiser(self) -> str:
        """The earlier token stops working."""
        self._register.change(organiser=hash_of(token := _new_token()))
        return token

    def invite(self, names: Sequence[str]) -> dict[str, str]:
        """Tokens by name, for those who had not been invited."""
        with self._register.writing():
            house = {name.casefold() for name in self._register.settings().house}
            if taken := [f"'{name}'" for name in names if name.casefold() in house]:
                raise UsageError(
                    f"A house bot has the name {listing(taken)}. Choose another. "
                    "Nobody was invited."
                )
            known = self._by_any_name(removed=True)
            for name in names:
                self.expect(known.get(name.casefold(), name))
            waiting = {person.name for person in self.all() if not person.invited}
            return self._give_tokens([name for name in self._spelled(names) if name in waiting])

    def reissue(self, names: Sequence[str]) -> dict[str, str]:
        with self._register.writing():
            return self._give_tokens(self._spelled(names))

    def _give_tokens(self, names: Sequence[str]) -> dict[str, str]:
        tokens = {name: _new_token() for name in names}
        for name, token in tokens.items():
            self._set(name, "token_hash", hash_of(token))
            self._set(name, "invited", True)
        return tokens

    def revoke(self, names: Sequence[str]) -> None:
        """Their bots play on."""
        with self._register.writing():
            for name in self._spelled(names):
                self._set(name, "token_hash", None)

    def remove(self, names: Sequence[str]) -> None:
        """What they have sent is kept, and is theirs again if they are invited again."""
        with self._register.writing():
            for person in map(self.find, names):
                if person.playing and not Deadlines(self._register).is_open():
                    raise UsageError(
                        "Uploads have closed, so nobody who has a bot in the final can be removed. "
                        "Disqualify them instead."
                    )
                update = "UPDATE people SET removed = 1, invited = 0, token_hash = NULL"
                self._register.run(f"{update} WHERE name = ?", person.name)

    def disqualify(self, name: str, disqualified: bool) -> None:
        self._set(self._spelled([name])[0], "disqualified", disqualified)

    def _set(self, name: str, column: str, value: object) -> None:
        self._register.run(f"UPDATE people SET {column} = ? WHERE name = ?", value, name)

    def _spelled(self, names: Sequence[str]) -> list[str]:
        """As they were invited."""
        known = self._by_any_name()
        for name in names:
            if name.casefold() not in known:
                hint = did_you_mean(name, self.course().names(public=False).values())
                raise UsageError(f"Nobody named '{name}' has been invited.{hint}")
        return [known[name.casefold()] for name in names]

    def _by_any_name(self, *, removed: bool = False) -> dict[str, str]:
        """Keys, by folded names."""
        course = self.course()
        present = {person.name for person in self.all()}
        keys = course.names(public=False).keys() - set(course.house) if removed else present
        shown = (course.names(public=public) for public in (False, True))
        named = {names[key].casefold(): key for names in shown for key in keys}
        return named | {key.casefold(): key for key in keys}
