"""How course platforms name what they put in a class download."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from referee.bots.entries.unpacking.listing import Listing, Stored, show
from referee.sandbox.limits import MB

# From Moodle's mod/assign: `NAME_ID_assignsubmission_PLUGIN`, then `_FILE` where there are no
# folders. Folders end in `_` in some versions. The default group has no id.
_MOODLE = re.compile(
    r"(?P<name>.+?)(_(?P<id>[0-9]+))?_assignsubmission_(?P<plugin>[a-z0-9]+)(_(?P<file>.*))?", re.S
)
# From Canvas's ContentZipper: `NAME_[LATE_]ID_FILEID_FILE`, with `anon_CODE` for both name and id
# under anonymous grading. Long ids are tried first, since a name may end as `team_1` does.
_UPLOAD = r"((?P<version>{0})_(?P<file>.+)|(?P<plugin>text|link)\.html)"
_CANVAS = [
    re.compile(person.format(digits) + _UPLOAD.format(digits), re.S)
    for person, digits in (
        (r"(?P<late>LATE_)?(?P<name>anon_[A-Za-z0-9]{{5}})_", "[0-9]+"),
        (r"(?P<name>[^ .]+?)_(?P<late>LATE_|late_)?(?P<id>{0})_", "[0-9]{3,}"),
        (r"(?P<name>[^ .]+?)_(?P<late>LATE_|late_)?(?P<id>{0})_", "[0-9]+"),
    )
]
# What Canvas puts before the ending of a name that is taken: a count, and in the end a UUID.
_REPEAT = re.compile(
    r"(?<=[^.])(-[1-9][0-9]?|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})"
    r"(?=(\.[A-Za-z]\w*)*(\.7z)?$)"
)


@dataclass(frozen=True)
class Label:
    """What the name of one file or folder says."""

    person: str
    id: str
    file: str | None  # as the person named it; empty for their folder, None for text typed online
    late: bool = False
    version: int | None = None  # Canvas's, which grows with each upload
    ids: tuple[str, ...] = ()  # each with its kind, as a roster's are
    members: tuple["Label", ...] = ()  # of a group, where the platform lists them


def read_label(name: str) -> Label | None:
    if name.startswith("._"):  # macOS's shadow of another file
        return None
    if found := _MOODLE.fullmatch(name):
        file = (found["file"] or "") if found["plugin"] == "file" else None
        id = found["id"] or ""
        return Label(found["name"], id, file, ids=(f"moodle:{id}",) * bool(id))
    if found := next(filter(None, (pattern.fullmatch(name) for pattern in _CANVAS)), None):
        id, version = found.groupdict().get("id", ""), int((found["version"] or "0")[:20])
        ids = (f"canvas:{id}",) * bool(id)
        return Label(found["name"], id, found["file"], bool(found["late"]), version, ids)
    return None


def label_of_origin(origin: str) -> Label | None:
    """That of the first file that a stored bot came from."""
    return read_label(re.sub(r" and \d+ more$", "", origin).rpartition("/")[2])


def restore_names(
    files: Mapping[Label, Stored], endings: tuple[str, ...]
) -> tuple[Listing, list[str]]:
    """One person's files, with warnings. Canvas calls the second `bot.py` of a term `bot-1.py`."""
    texts = {label: item.read() for label, item in files.items() if item.size <= MB}
    groups: dict[str, list[Label]] = defaultdict(list)
    for label in sorted(files, key=lambda label: -(label.version or 0)):
        name = label.file or ""
        restored = _REPEAT.sub("", name, count=1)
        is_wanted_so = restored != name and any(
            name.encode() in content for other, content in texts.items() if other != label
        )
        groups[name if is_wanted_so else restored].append(label)
    listed: Listing = {}
    warnings = []
    for name, (latest, *others) in groups.items():
        if others and not name.lower().endswith(endings):  # such as `level-1.txt`, `level-2.txt`
            listed |= {(label.file or "",): files[label] for label in (*others[::-1], latest)}
            continue
        listed[(name,)] = files[latest]
        warnings += [
            f"{show((latest.file or '',))} is used as {show((name,))}, and the earlier upload "
            f"{show((other.file or '',))} is passed over."
            for other in others
        ]
    return listed, warnings
