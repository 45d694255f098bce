"""Project files in JSON and TOML, whose values may be of any type."""

import json
import tomllib
from collections.abc import Callable
from typing import Any

from referee import text
from referee.bots.languages.common.files import some
from referee.bots.languages.common.tree import Tree
from referee.errors import SubmissionError
from referee.failures import Code
from referee.parsing.decoding import decode_text

MAX_BYTES = 256 * 1024

Table = dict[str, Any]


def damaged(name: str, problem: str) -> SubmissionError:
    return SubmissionError(Code.BAD_PROJECT_FILE, file=some([name]), problem=problem)


def read_project_file(tree: Tree, name: str) -> str:
    if len(tree.files[name]) > MAX_BYTES:
        raise damaged(name, f"is over {text.size(MAX_BYTES)}, which is the limit.")
    try:
        return decode_text(tree.files[name])
    except ValueError as error:
        raise damaged(name, f"cannot be read: {error}") from None


def read_json(tree: Tree, name: str) -> Table:
    return _parse(tree, name, json.loads, "JSON")


def read_toml(tree: Tree, name: str) -> Table:
    return _parse(tree, name, tomllib.loads, "TOML")


def _parse(tree: Tree, name: str, parse: Callable[[str], object], form: str) -> Table:
    try:
        return table(parse(read_project_file(tree, name)))
    except (ValueError, RecursionError) as error:
        reason = text.one_line(text.shorten(str(error), 120))
        raise damaged(name, f"is not valid {form}: {reason}. Mend it.") from None


def table(value: object, *keys: str) -> Table:
    """The table under those keys; an empty one if there is anything else."""
    for key in keys:
        value = table(value).get(key)
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""
