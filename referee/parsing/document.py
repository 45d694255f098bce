"""One YAML file as plain data, with the line of every key and a list of what is wrong with it.

Every scalar stays text, so `no` and `007` survive as names; the models say what is a number.
"""

from typing import Any

from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from referee import text
from referee.parsing.composer import UnreadableError, compose, line_of

_MAX_SHOWN = 100

Key = tuple[str | int, ...]  # the way from the top of the file to a value

_NULLS = ("", "~", "null", "Null", "NULL")


class Document:
    """`data` is None if the file could not be parsed, and a mapping otherwise."""

    def __init__(self, name: str, content: bytes, max_bytes: int) -> None:
        self.name = name
        self.data: dict[str, Any] | None = None
        self._problems: list[tuple[int, str]] = []
        self._lines: dict[Key, int] = {}
        self._values: dict[Node, object] = {}  # an alias is the same node as its anchor
        try:
            self.data = self._only_mapping(compose(content, max_bytes))
        except UnreadableError as error:
            self._problems.append(error.args)

    def line(self, key: Key) -> int:
        """The line of `key`, or of the nearest thing around it that was written."""
        while key and key not in self._lines:
            key = key[:-1]
        return self._lines.get(key, 1)

    def complain(self, key: Key, message: str, line: int | None = None) -> None:
        label = ".".join(text.shorten(part, 40) for part in key if isinstance(part, str))
        self._problems.append((line or self.line(key), f"{label}: {message}" if label else message))

    def report(self) -> str:
        """Every problem, a line each; empty if there is none."""
        problems = sorted(dict.fromkeys(self._problems), key=lambda problem: problem[0])
        lines = [f"{self.name}:{line}: {message}" for line, message in problems[:_MAX_SHOWN]]
        if rest := problems[_MAX_SHOWN:]:
            lines.append(f"{self.name}: and {text.count(len(rest), 'more mistake')}.")
        return "\n".join(map(text.one_line, lines))

    def _only_mapping(self, roots: list[Node]) -> dict[str, Any]:
        found = None
        for root in roots:
            if (value := self._value(root, ())) is None:
                continue
            if found is not None:
                raise UnreadableError(line_of(root), "a second document starts. Remove the `---`.")
            if not isinstance(value, dict):
                message = "expected `key: value` lines, with a space after the colon."
                raise UnreadableError(line_of(root), message)
            found = value
        return found or {}

    def _value(self, node: Node, key: Key) -> object:
        self._lines.setdefault(key, line_of(node))
        if node not in self._values:
            if isinstance(node, ScalarNode):
                self._values[node] = self._scalar(node, key)
            elif isinstance(node, MappingNode):
                self._values[node] = self._mapping(node, key)
            else:
                items = enumerate(node.value)
                self._values[node] = [self._value(item, (*key, index)) for index, item in items]
        return self._values[node]

    def _scalar(self, node: ScalarNode, key: Key) -> str | None:
        value = str(node.value)
        if not node.style:
            in_list = bool(key) and isinstance(key[-1], int)  # there `~` is a folder
            if not value or (value in _NULLS and not in_list):
                return None
            if value[0] in "“”„‘’" and value[-1] in "“”‘’":
                self.complain(key, "curly quotes are not quotes in YAML. Use ' or \" instead.")
        # JSON writes a rare character as two escapes.
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def _mapping(self, node: MappingNode, key: Key) -> dict[str, object]:
        own: dict[str, object] = {}
        for word, item in node.value:
            if not isinstance(word, ScalarNode):
                raise UnreadableError(line_of(word), "a key must be a plain word.")
            name = text.one_line(word.value)
            inner = (*key, name)
            if name in own:
                self.complain(inner, f"already given on line {self.line(inner)}.", line_of(word))
            self._lines.setdefault(inner, line_of(word))
            own.setdefault(name, self._value(item, inner))
        merged = own.pop("<<", [])
        for other in merged if isinstance(merged, list) else [merged]:
            if isinstance(other, dict):
                own = other | own
            else:
                self.complain((*key, "<<"), "expected keys and values to merge.")
        return own
