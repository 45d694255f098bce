"""The doctor's findings, for people and for programs."""

from collections.abc import Sequence
from typing import Any

from rich.console import Group, RenderableType
from rich.text import Text

from referee.cli.doctor.examine import Examination
from referee.cli.doctor.languages import Support, languages_data, survey_images
from referee.report.leaderboard.terminal import bare_table
from referee.sandbox.guarantees import GUARANTEES
from referee.text import printable

_STYLES = {
    "enforced": "green",
    "monitored": "cyan",
    "absent": "yellow",
    "inconclusive": "yellow",
    "failed": "bold red",
}


def findings_table(examined: Sequence[Examination]) -> RenderableType:
    table = bare_table()
    table.add_column("A bot…")
    for findings in examined:
        table.add_column(findings.sandbox, no_wrap=True)
    for guarantee, promise in GUARANTEES.items():
        found = ["-" if each.unavailable else each.finding(guarantee) for each in examined]
        table.add_row(promise, *(Text(word, _STYLES.get(word, "dim")) for word in found))
    cures = [
        Text.assemble((f"{findings.sandbox}: ", "bold"), printable(cure))
        for findings in examined
        for cure in findings.cures()
    ]
    return Group(table, Text(), *cures)


def findings_data(examined: Sequence[Examination], surveyed: Sequence[Support]) -> dict[str, Any]:
    """Every key at the top is a sandbox, so the languages go inside each."""
    return {
        findings.sandbox: {
            "available": findings.unavailable is None,
            "guarantees": {guarantee: findings.finding(guarantee) for guarantee in findings.held},
            "cures": findings.cures(),
            "languages": {}
            if findings.unavailable
            else languages_data(survey_images() if findings.sandbox == "docker" else surveyed),
        }
        for findings in examined
    }
