"""What a sandbox can promise."""

from typing import Literal

Level = Literal["enforced", "monitored", "absent"]
Guarantee = Literal[
    "reading",
    "writing",
    "network",
    "signals",
    "inheritance",
    "storage",
    "memory",
    "processes",
    "disk",
    "cpu",
    "cleanup",
]

GUARANTEES: dict[Guarantee, str] = {
    "reading": "reads only its own files and toolchain",
    "writing": "writes only to its scratch folder",
    "network": "has no network, not even loopback",
    "signals": "cannot signal or inspect others",
    "inheritance": "inherits no variable or descriptor",
    "storage": "shares no storage with other bots",
    "memory": "keeps to the memory limit",
    "processes": "keeps to the process limit",
    "disk": "keeps to the disk limit",
    "cpu": "uses no CPU out of turn",
    "cleanup": "leaves no process behind",
}


def all_enforced_but(**weaker: Level) -> dict[Guarantee, Level]:
    """CPU time is only ever monitored: freezing idle bots would slow every decision."""
    levels: dict[Guarantee, Level] = {name: weaker.get(name, "enforced") for name in GUARANTEES}
    return levels | {"cpu": "monitored"}
