"""Downloads whose names of files do not say who sent them: Gradescope's and Blackboard's."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator

from referee.bots.entries.platforms import Label
from referee.errors import SubmissionError
from referee.failures import Code
from referee.parsing.decoding import decode_text
from referee.parsing.document import Document

Read = Callable[[str], bytes]  # a file at the top of the download, by its name
Labels = dict[str, Label | None]  # by the item's name; None for what is nobody's latest work

_METADATA = "submission_metadata.yml"
# The file also has the autograder's output for every attempt, which is too much to parse.
_SUBMITTERS = re.compile(r"^(\S.*):\n|^(  :submitters:.*\n(?:  [- ].*\n)+)", re.MULTILINE)
# `ASSIGNMENT_LOGIN_attempt_TIME.txt` is a receipt, and each file that came with it adds `_FILE`.
_ATTEMPT = re.compile(
    r"(?P<who>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(-\d\d){5})(\.txt|_(?P<file>.+))", re.DOTALL
)
_RECEIPT = re.compile(r"[^:\n]+: *(?P<name>.+) \((?P<login>[^()\n]+)\)")


def read_receipts(names: Collection[str], read: Read) -> Labels:
    """For those of `names` that one of these platforms made. Raises SubmissionError."""
    if _METADATA in names:
        return {_METADATA: None, **dict(_gradescope(read(_METADATA)))}
    return dict(_blackboard(names, read))


def _gradescope(metadata: bytes) -> Iterator[tuple[str, Label]]:
    item, found = "", False
    for key, block in _SUBMITTERS.findall(decode_text(metadata) + "\n"):
        item = key or item
        if not block:
            continue
        try:
            people = (Document(_METADATA, block.encode(), 2**16).data or {})[":submitters"]
            labels = [_submitter(person) for person in people]
        except (KeyError, TypeError, AttributeError):
            raise SubmissionError(Code.NO_SUBMITTER, file=_METADATA, item=item) from None
        found, names = True, " & ".join(sorted(label.person for label in labels))
        yield item, Label(names, "", "", members=tuple(labels)) if labels[1:] else labels[0]
    if not found:
        raise SubmissionError(Code.NO_SUBMITTERS, file=_METADATA)


def _submitter(person: dict[str, str | None]) -> Label:
    known = {"number": person.get(":sid"), "email": person.get(":email")}
    ids = tuple(f"{kind}:{id}".casefold() for kind, id in known.items() if id)
    id = known["number"] or known["email"] or ""
    return Label(person[":name"] or id, id, "", ids=ids)


def _blackboard(names: Collection[str], read: Read) -> Iterator[tuple[str, Label | None]]:
    sent = defaultdict(list)
    for found in filter(None, map(_ATTEMPT.fullmatch, names)):
        if not found[0].startswith("._"):  # macOS's shadow of another file
            sent[found["who"]].append(found)
    for who, items in sent.items():
        _, latest = max((bool(item["file"]), item["time"]) for item in items)
        receipts = (decode_text(read(item[0])) for item in items if not item["file"])
        told = next(filter(None, map(_RECEIPT.match, receipts)), None)
        login = told["login"] if told else who.rpartition("_")[2]
        name, ids = told["name"] if told else login, (f"login:{login.casefold()}",)
        for item in items:
            label = Label(name, login, item["file"], ids=ids)
            yield item[0], label if item["time"] == latest else None
