"""One submission that an entry names, and what `skip` and `overrides` make of it."""

from dataclasses import dataclass, replace
from pathlib import Path

from referee import text
from referee.bots.entries import names, paths
from referee.bots.entries.downloads import Sender
from referee.bots.entries.entry import Entry
from referee.bots.entries.platforms import Label
from referee.failures import Failure
from referee.parsing.document import Document
from referee.parsing.values import MAX_NAME


@dataclass(frozen=True)
class Entrant:
    name: str
    origin: str
    entry: Entry
    path: Path | None = None  # None for a bare image
    owner: str | None = None
    stray: Failure | None = None  # why it is clearly no bot, though a pattern or a download has it
    confined_to: Path | None = None  # the sender's own folder, which `path` may not lead out of
    person: Sender | None = None  # their share of the download at `path`
    label: str = ""  # the name of its file, by which `skip` and `overrides` know it too
    spare_name: str = ""  # taken if `name` is another's; without one, that is a mistake
    mistake: str = ""  # in the config, unless `skip` or `overrides` deals with this entrant
    warnings: tuple[str, ...] = ()
    late: bool = False
    sent_as: str = ""  # what a download or a pattern calls it, before any id or override
    listed_as: str = ""  # in the roster, by which `skip` and `overrides` know it too
    turn: tuple[int, int] = (0, 0)  # its entry's place in `bots`, and its download's in the entry
    absent: str = ""  # the code of why it is not even read: nothing was sent, or it is disqualified

    @property
    def sender(self) -> Label | None:
        """What a course platform says of who sent it."""
        return self.person.labels[0] if self.person and self.person.labels else None

    def may_replace(self, other: "Entrant") -> bool:
        """Whether the two may be one person's earlier and later work, if their names agree."""
        one_class = self.turn[0] == other.turn[0] or bool(self.sender and other.sender)
        return self.turn != other.turn and bool(one_class or self.entry.person)


def amend(entrants: list[Entrant], entry: Entry, document: Document, index: int) -> list[Entrant]:
    """The entry's entrants after its `skip` and `overrides`."""
    known: dict[str, list[int]] = {}
    for key in ("name", "spare_name", "label", "listed_as"):  # in order of precedence
        group: dict[str, list[int]] = {}
        for at, entrant in enumerate(entrants):
            if name := getattr(entrant, key):
                group.setdefault(text.ordinary_spaces(names.as_name(name)), []).append(at)
        known = group | known

    def find(written: str, *key: str | int) -> list[int]:
        if (name := text.ordinary_spaces(paths.nfc(written)).strip()) not in known:
            namesakes = [f"'{other}'" for other in known if other.startswith(f"{name} (")]
            hint = (
                f" Did you mean {text.listing(sorted(namesakes)[:5], 'or')}?"
                if namesakes
                else text.did_you_mean(name[:MAX_NAME], (entrant.name for entrant in entrants))
            )
            document.complain(
                ("bots", index, *key),
                f"nobody in '{', '.join(entry.download or [entry.path or ''])}' is named '{name}'."
                + (hint or " `--dry-run` lists the names."),
            )
        return known.get(name, [])

    skipped = {at for n, name in enumerate(entry.skip or ()) for at in find(name, "skip", n)}
    amended = list(entrants)
    for name, override in (entry.overrides or {}).items():
        for at in find(name, "overrides", name):
            entrant = amended[at]
            changes = {key: value for key, value in override if value is not None}
            settled = (override.name or not entry.name_from) and (
                override.owner or not entry.owner_from
            )
            amended[at] = replace(
                entrant,
                name=override.name or entrant.name,
                spare_name="" if override.name else entrant.spare_name,
                owner=override.owner or entrant.owner,
                entry=entrant.entry.model_copy(update=changes),
                stray=None if override.run or override.name else entrant.stray,
                mistake="" if settled else entrant.mistake,
            )
    return [entrant for at, entrant in enumerate(amended) if at not in skipped]
