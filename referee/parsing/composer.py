"""ruamel's composer, with caps on size and with errors that name the slip behind them."""

import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.events import AliasEvent
from ruamel.yaml.nodes import MappingNode, Node
from ruamel.yaml.reader import ReaderError

from referee import text
from referee.parsing.decoding import decode_text

MAX_DEPTH = 16
MAX_VALUES = 10_000  # once aliases are expanded
MAX_CHARACTERS = 2**20  # likewise

_LIMITS = f"the limit of {MAX_VALUES:,} values or {text.size(MAX_CHARACTERS)}"
_PLAIN_TAG = re.compile(":(str|int|float|bool|map|seq)$")
_STAR_HINT = "A pattern that starts with `*` needs quotes, as in '*.zip'."


class UnreadableError(Exception):
    """Its arguments are a line's number and what is wrong there."""


def compose(content: bytes, max_bytes: int) -> list[Node]:
    """The root of each document. Raises UnreadableError."""
    if len(content) > max_bytes:
        raise UnreadableError(1, f"the file is larger than {text.size(max_bytes)}, the limit.")
    source = text.ordinary_spaces(decode_text(content))
    yaml: Any = YAML(typ="safe", pure=True)
    yaml.Composer = _CappedComposer
    try:
        return list(yaml.compose_all(source))
    except ReaderError as error:
        line = source.count("\n", 0, error.position) + 1
        message = f"the control character U+{error.character:04X} is not allowed."
        cure = "" if error.character else " Save the file as UTF-8."
        raise UnreadableError(line, message + cure) from None
    except MarkedYAMLError as error:
        raise _explain(error, source.split("\n")) from None
    except (YAMLError, AssertionError, KeyError, OverflowError, ValueError):
        # ruamel's answer to the likes of `%YAML 1.9` and "\UFFFFFFFF".
        raise UnreadableError(yaml.composer.line, "not valid YAML, here or just below.") from None


def line_of(node: Any) -> int:
    return int(node.start_mark.line) + 1


class _CappedComposer(Composer):
    """Stops at the first node past a limit, before the rest is parsed."""

    def __init__(self, loader: Any) -> None:
        super().__init__(loader)
        self.warn_double_anchors = False
        self.line = 1
        self._values = self._characters = 0
        self._sizes: dict[Node | None, tuple[int, int]] = {}  # values and characters, once complete

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.parser.peek_event()
        self.line = line_of(event)
        if self.depth > MAX_DEPTH:
            raise UnreadableError(self.line, f"nested more than {MAX_DEPTH} deep, the limit.")
        is_key = isinstance(parent, MappingNode) and index is None
        if isinstance(event, AliasEvent):
            if not (size := self._sizes.get(self.anchors.get(event.anchor))):
                raise UnreadableError(self.line, f"no anchor has this name. {_STAR_HINT}")
        elif event.tag and not is_key and not _PLAIN_TAG.search(event.tag):
            raise UnreadableError(self.line, "a value that starts with `!` needs quotes.")
        else:
            size = (0 if is_key else 1, len(getattr(event, "value", "")))

        values, characters = self._values, self._characters
        self._values, self._characters = values + size[0], characters + size[1]
        if self._values > MAX_VALUES or self._characters > MAX_CHARACTERS:
            raise UnreadableError(self.line, f"with aliases expanded, the file passes {_LIMITS}.")
        node = super().compose_node(parent, index)
        self._sizes[node] = (self._values - values, self._characters - characters)
        return node


def _explain(error: MarkedYAMLError, lines: list[str]) -> UnreadableError:
    """The parser's complaint, or better, the slip that usually lies behind it."""
    problem, context = str(error.problem), str(error.context)
    mark = error.problem_mark or error.context_mark
    index = min(mark.line, len(lines) - 1)
    if re.match(r" *\t+[^\t]", lines[index]):
        return UnreadableError(index + 1, "a tab is used as indentation. YAML allows only spaces.")
    if lines[index][mark.column :].startswith("\t"):
        message = f"there is a tab in column {mark.column + 1}. Remove it, or use a space."
        return UnreadableError(index + 1, message)
    if lines[index].startswith("```"):
        hint = "Remove the ``` lines, which belong to the page that this was copied from."
    elif "escape" in problem:
        hint = "A backslash is special inside double quotes: use single quotes, or `/` in a path."
    elif "alias" in context or re.search(r"[-:\[,] *\*", lines[index]):
        hint = _STAR_HINT
    elif "quoted scalar" in context:
        index, hint = error.context_mark.line, "A quote is not closed."
    elif "flow" in context and error.context_mark:
        index = error.context_mark.line
        hint = "Look for a bracket left open, or a value inside brackets that needs quotes."
    elif "simple key" in context:
        index, hint = error.context_mark.line, "Write `key: value`, with a space after the colon."
    elif "mapping values" in problem:
        hint = (
            "Check the indentation, and that the line above has a space after its colon. "
            "A value that holds `: ` needs quotes."
        )
    else:
        hint = "Check the indentation, and put quotes around a value with special characters."
    return UnreadableError(index + 1, f"not valid YAML ({text.shorten(problem, 100)}). {hint}")
