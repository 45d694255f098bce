"""The doctor's findings, for people and for programs."""

from collections.abc import Sequence
from typing import Any

from rich.console import Group, RenderableType
from rich.text import Text

from referee.doctor.checkup import Checkup
from referee.report.terminal import plain_table
from referee.sandbox.guarantees import GUARANTEES
from referee.text import printable

_STYLES = {"enforced": "green", "monitored": "cyan", "absent": "yellow", "failed": "bold red"}


def findings_table(checkups: Sequence[Checkup]) -> RenderableType:
    table = plain_table()
    table.add_column("A bot…")
    for checkup in checkups:
        table.add_column(checkup.sandbox, no_wrap=True)
    for guarantee, promise in GUARANTEES.items():
        found = ["-" if each.unavailable else each.finding(guarantee) for each in checkups]
        table.add_row(promise, *(Text(word, _STYLES.get(word, "dim")) for word in found))
    cures = [
        Text.assemble((f"{checkup.sandbox}: ", "bold"), printable(cure))
        for checkup in checkups
        for cure in checkup.cures()
    ]
    return Group(table, Text(), *cures)


def findings_data(checkups: Sequence[Checkup]) -> dict[str, Any]:
    return {
        checkup.sandbox: {
            "available": checkup.unavailable is None,
            "guarantees": {guarantee: checkup.finding(guarantee) for guarantee in checkup.held},
            "cures": checkup.cures(),
        }
        for checkup in checkups
    }
