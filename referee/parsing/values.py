"""The kinds of value in a config or a bot.yaml, each with its reader and its JSON Schema."""

import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, GetPydanticSchema, PlainValidator, WithJsonSchema

from referee import text
from referee.parsing import quantities

MAX_NAME = 100

SCALAR = {"type": ["string", "number", "boolean"]}
_FLAGS = dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(("false", "no", "off"), False)


def describe(value: object) -> str:
    if isinstance(value, dict):
        return "keys and values"
    if isinstance(value, list):
        return "a list"
    return "nothing" if value is None else f"'{text.shorten(str(value), 60)}'"


def scalar(read: Callable[[str], object], expected: str, schema: Mapping[str, Any]) -> Any:
    """An annotation for a value that `read` makes out of one piece of text."""

    def validate(value: object) -> object:
        if not isinstance(value, str | int):
            raise ValueError(f"expected {expected}, not {describe(value)}.")
        return read(str(value))

    return annotation(validate, schema)


def choice(options: Iterable[str], aliases: Mapping[str, str] | None = None) -> Any:
    """One of `options`, in any case."""
    options = list(options)
    meanings = {option: option for option in options} | dict(aliases or {})
    expected = text.listing(options, "or")

    def read(written: str) -> str:
        word = re.sub("[ -]", "_", written.strip().lower())
        if word not in meanings:
            hint = text.did_you_mean(word[:MAX_NAME], options)
            raise ValueError(f"expected {expected}, not {describe(written)}.{hint}")
        return meanings[word]

    numbers = [int(option) for option in options if option.isdigit()]
    return scalar(read, expected, {"anyOf": [{"enum": options + numbers}, _any_case(meanings)]})


def whole(low: int, high: int) -> Any:
    number = {"type": "integer", "minimum": low, "maximum": high}
    schema = {"anyOf": [number, {"type": "string", "pattern": quantities.COUNT_PATTERN}]}
    read = _within(quantities.parse_count, str(low), f"{high:,}")
    return scalar(read, "a whole number", schema)


def duration(low: str, high: str) -> Any:
    schema = {"anyOf": [{"type": "string", "pattern": quantities.DURATION_PATTERN}, {"const": 0}]}
    return scalar(_within(quantities.parse_duration, low, high), "a time such as 500ms", schema)


def size(low: str, high: str) -> Any:
    schema = {"type": "string", "pattern": quantities.SIZE_PATTERN}
    return scalar(_within(quantities.parse_size, low, high), "a size such as 512MB", schema)


def one_or_many(separator: str | None = None) -> Any:
    """An annotation for a list whose brackets may be left off."""

    def as_list(value: object) -> object:
        if isinstance(value, str) and separator:
            return re.split(separator, value.strip())
        return value if isinstance(value, list) else [value]

    def schema(core: Any, handler: Any) -> Any:
        many = handler(core)
        return {"anyOf": [many, many["items"], *([{"type": "string"}] if separator else [])]}

    before = BeforeValidator(as_list)
    return GetPydanticSchema(before.__get_pydantic_core_schema__, schema)


def read_text(written: str) -> str:
    if not written.strip():
        raise ValueError("expected some text, not an empty value.")
    if text.one_line(written) != written:
        raise ValueError(
            f"{describe(written)} holds a control character, such as a tab. "
            "If that was meant as a backslash, use single quotes, not double ones."
        )
    return written.strip()


def annotation(validate: Callable[[object], object], schema: Mapping[str, Any]) -> Any:
    return GetPydanticSchema(
        lambda _type, handler: PlainValidator(validate).__get_pydantic_core_schema__(Any, handler),
        WithJsonSchema(dict(schema)).__get_pydantic_json_schema__,
    )


def _any_case(words: Iterable[str]) -> dict[str, str]:
    """JSON Schema's patterns have no flag for this."""

    def spell(letter: str) -> str:
        if letter.isalpha():
            return f"[{letter}{letter.upper()}]"
        return "[ _-]" if letter == "_" else re.escape(letter)

    spelled = "|".join("".join(map(spell, word)) for word in words)
    return {"type": "string", "pattern": f"^({spelled})$"}


def _within(parse: Callable[[str], int], low: str, high: str) -> Callable[[str], int]:
    def read(written: str) -> int:
        if not parse(low) <= (number := parse(written)) <= parse(high):
            raise ValueError(f"expected from {low} to {high}, not {describe(written)}.")
        return number

    return read


def read_name(written: str) -> str:
    name = unicodedata.normalize("NFC", read_text(written))
    if len(name) > MAX_NAME:
        raise ValueError(f"expected at most {MAX_NAME} characters, not {len(name):,}.")
    return name


def _read_flag(written: str) -> bool:
    if (flag := _FLAGS.get(written.strip().lower())) is None:
        hint = text.did_you_mean(written[:MAX_NAME], ("true", "false"))
        raise ValueError(f"expected true or false, not {describe(written)}.{hint}")
    return flag


def _read_regex(written: str) -> re.Pattern[str]:
    try:
        # A POSIX class such as `[[:alpha:]]` only draws a warning, and then means something else.
        with warnings.catch_warnings(action="error"):
            return re.compile(unicodedata.normalize("NFC", written))
    except (re.error, Warning, OverflowError, RecursionError) as error:
        raise ValueError(
            f"{describe(written)} is not a Python regular expression: {error}."
        ) from None


def _read_image(written: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][\w./:@-]{0,400}", written.strip(), re.ASCII):
        raise ValueError(f"expected an image such as python:3.12-slim, not {describe(written)}.")
    return written.strip()


Text = Annotated[str, scalar(read_text, "text", SCALAR)]
Name = Annotated[str, scalar(read_name, "a name", SCALAR)]
Flag = Annotated[
    bool, scalar(_read_flag, "true or false", {"anyOf": [{"type": "boolean"}, _any_case(_FLAGS)]})
]
Regex = Annotated[
    re.Pattern[str], scalar(_read_regex, "a regular expression in quotes", {"type": "string"})
]
Image = Annotated[str, scalar(_read_image, "the name of an image", {"type": "string"})]
