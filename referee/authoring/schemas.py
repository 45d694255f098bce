"""JSON Schemas, generated from the types that the referee itself reads and writes."""

from collections.abc import Callable
from typing import Any

import msgspec

from referee.bots.entries.manifest import Manifest
from referee.errors import UsageError
from referee.match.protocol.messages import Reply, Request
from referee.report.export import ExportedGame
from referee.text import did_you_mean, listing, one_line
from referee.tournament.config.models import ConfigFile

_DIALECT = "https://json-schema.org/draft/2020-12/schema"

_GENERATORS: dict[str, Callable[[], dict[str, Any]]] = {
    "config": ConfigFile.model_json_schema,
    "bot": Manifest.model_json_schema,
    "request": lambda: msgspec.json.schema(Request),
    "reply": lambda: msgspec.json.schema(Reply),
    "game": lambda: msgspec.json.schema(ExportedGame),
}


def schema_of(name: str) -> dict[str, Any]:
    if name not in _GENERATORS:
        raise UsageError(
            f"There is no schema '{one_line(name)}'.{did_you_mean(name, _GENERATORS)} "
            f"The schemas are {listing(_GENERATORS)}."
        )
    return {"$schema": _DIALECT} | _GENERATORS[name]()
