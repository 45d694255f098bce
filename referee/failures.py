"""Why an entry does not play, or why a bot forfeited a game, as data.

A `Failure` is a code of the catalogue with its details, and perhaps the failure that caused it. It
is stored so, and put into words only when it is shown: in full for the author and the organiser,
and with nothing that the submission wrote for everyone else. Code asks for a code, never for words.

    Failure.of(Code.BUILD_EXITED, status=2).because(Failure.of(Code.NOT_UTF_8))
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from referee.catalogue import USUAL_CURE, Code

__all__ = ["Code", "Failure"]


class Failure(Struct, frozen=True, omit_defaults=True):
    code: str  # the name of a `Code`, in lower case
    details: dict[str, str] = {}
    cause: "Failure | None" = None
    output: str = ""  # of the submission's build or program

    @classmethod
    def of(cls, code: Code, /, **details: object) -> "Failure":
        return cls(code.name.lower(), {key: str(value) for key, value in details.items()})

    @classmethod
    def stored(cls, found: "Failure | str", general: Code) -> "Failure":
        """Formats 1 and 2 kept only the private words, of which `general` is all that is known."""
        if isinstance(found, Failure):
            return found
        words, _, output = found.partition("\n")
        return cls.of(general, words=words).with_output(output)

    def because(self, cause: "Failure | None") -> "Failure":
        """With `cause` behind the causes that it has."""
        return replace(self, cause=self.cause.because(cause) if self.cause else cause)

    def with_output(self, output: str) -> "Failure":
        return replace(self, output=output)

    def has(self, *codes: Code) -> bool:
        """Whether it, or one of its causes, is one of these."""
        return any(link._entry in codes for link in self._chain())

    def rewritten(self, detail: Callable[[str], str], output: Callable[[str], str]) -> "Failure":
        details = {key: detail(value) for key, value in self.details.items()}
        cause = self.cause and self.cause.rewritten(detail, output)
        return Failure(self.code, details, cause, output(self.output))

    @property
    def private(self) -> str:
        """For the author and the organiser, with the cure. It can quote the submission."""
        cause = self.cause.private if self.cause else ""
        own = self._fill(self._entry.private, cause)
        parts = [own, self._fill(self._entry.cure)]
        return _sentences(parts if "{cause}" in self._entry.private else [*parts, cause])

    @property
    def public(self) -> str:
        """For anyone."""
        return _sentences(link._fill(link._entry.public) for link in self._chain())

    @property
    def cure(self) -> str:
        """The author's next step, for anyone to read."""
        cures = [link._fill(step) for link in self._chain() if (step := link._entry.next_step)]
        return cures[-1] if cures else USUAL_CURE

    def __str__(self) -> str:
        """The private words, and on further lines the submission's own output."""
        return "\n".join([self.private, *(link.output for link in self._chain() if link.output)])

    @property
    def _entry(self) -> Code:
        return Code.__members__.get(self.code.upper(), Code.UNKNOWN)

    def _chain(self) -> Iterator["Failure"]:
        yield self
        if self.cause:
            yield from self.cause._chain()

    def _fill(self, template: str, cause: str = "") -> str:
        """A detail that was not yet stored when the failure was is shown as a gap."""
        known = self.details | {"code": self.code, "cause": cause}
        return template.format_map(defaultdict(lambda: "…", known))


def _sentences(parts: Iterable[str]) -> str:
    *others, last = [part for part in parts if part] or [""]
    return " ".join([*(part if part[-1] in ".?" else f"{part}." for part in others), last])
