"""A YAML mapping that is edited in place, so that comments, order and unknown keys stay.

Values are read as text, never typed by YAML's rules: `lead: No` and `name: 1.10` are the words
that they look like.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import yaml

Node: TypeAlias = "str | list[Node] | dict[str, Node]"
_Span = tuple[int, int]  # where something starts and ends in the text

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_MAX_DEPTH = 32
_INDENT = "    "
_NULLS = ("~", "null", "Null", "NULL")
_TYPED_WORDS = frozenset({"y", "n", "yes", "no", "on", "off", "true", "false", "null"})
# Begins with a letter, ends in no space, and holds nothing that would begin a value or a comment.
_PLAIN = re.compile(r"[^\W\d_](?:[^:#]|:(?=\S)|(?<=\S)#)*(?<! )")
_COMMENT_LIKE_TEXT = re.compile(r" (#\w.*)")
_LONGEST_QUOTED_COMMENT = 200


class Verbatim(str):
    """A value that is written without quotes: a number, a boolean or a timestamp."""


class YamlError(ValueError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line
        self.cause = cause


class _Entry(NamedTuple):
    """Where a top-level key and its value lie."""

    line: int
    column: int
    start: int  # of the key
    end: int  # of the value
    scalars: list[_Span]  # the key, and then each piece of the value


class YamlText:
    """`values` has lower-case keys at the top level."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.values: dict[str, Node] = {}
        self._entries: dict[str, _Entry] = {}
        # Of the entry that is being read.
        self._scalars: list[_Span] = []
        self._end = 0
        try:
            self._read(yaml.parse(text, Loader=_LOADER))
        except yaml.MarkedYAMLError as error:
            raise _syntax_error(error) from None
        except yaml.YAMLError:
            line = _first_unprintable_line(text)
            raise YamlError(line, "a control character is not allowed here") from None

    def _read(self, events: Iterator[Any]) -> None:
        root = _first_node(events)
        if root is None or _is_empty(root):
            return
        if not isinstance(root, yaml.MappingStartEvent):
            raise YamlError(_line_at(root.start_mark), "expected lines of the form `key: value`")
        for event in events:
            if isinstance(event, yaml.MappingEndEvent):
                break
            self._read_entry(event, events)
        for event in events:
            if isinstance(event, yaml.NodeEvent) and not _is_empty(event):
                raise YamlError(_line_at(event.start_mark), "a second YAML document begins")

    def _read_entry(self, key_event: Any, events: Iterator[Any]) -> None:
        self._scalars = []
        mark = key_event.start_mark
        line = mark.line + 1
        start = mark.index
        key = str(self._node(key_event, events, depth=1)).lower()
        if key in self.values:
            raise YamlError(line, f"`{key}` is given twice")
        self.values[key] = self._node(next(events), events, depth=1)
        end = start + len(self.text[start : self._end].rstrip())
        self._entries[key] = _Entry(
            line=line, column=mark.column, start=start, end=end, scalars=self._scalars
        )

    def _node(self, event: Any, events: Iterator[Any], depth: int) -> Node:
        """The value that begins with this event."""
        if isinstance(event, yaml.ScalarEvent):
            return self._scalar(event)
        if isinstance(event, yaml.AliasEvent):
            raise YamlError(_line_at(event.start_mark), "YAML aliases are not allowed")
        if depth > _MAX_DEPTH:
            raise YamlError(_line_at(event.start_mark), "nested too deeply")
        members = []
        inner = next(events)
        while not isinstance(inner, yaml.CollectionEndEvent):
            members.append(self._node(inner, events, depth + 1))
            inner = next(events)
        # A block collection's own end mark lies past the comments that follow it.
        if event.flow_style and inner.end_mark:
            self._end = inner.end_mark.index
        if isinstance(event, yaml.SequenceStartEvent):
            return members
        keys = map(str, members[::2])
        return dict(zip(keys, members[1::2], strict=True))

    def _scalar(self, event: Any) -> str:
        self._end = event.end_mark.index
        self._scalars.append((event.start_mark.index, self._end))
        if not event.style and event.value in _NULLS:
            return ""
        return str(event.value)

    def line_of(self, key: str) -> int:
        if key in self._entries:
            return self._entries[key].line
        return 1

    def cut_short(self, key: str) -> str:
        """What YAML took for a comment but was probably meant as text, as in `Fix issue #42`."""
        if key not in self._entries:
            return ""
        for start, end in self._entries[key].scalars[1:]:
            is_quoted = self.text[start : start + 1] in "\"'"
            comment = _COMMENT_LIKE_TEXT.match(self.text, end, end + _LONGEST_QUOTED_COMMENT)
            if comment and not is_quoted:
                return comment[1]
        return ""

    def edited(self, changes: Mapping[str, object]) -> "YamlText":
        """The same text with these keys set, or removed where the value is None."""
        text = self.text
        if text and not text.endswith("\n"):
            text += "\n"
        indent = self._indent()
        for key, value in changes.items():
            if key not in self._entries and value is not None:
                text += indent + _written(key, value, indent) + "\n"
        # From the end, so that the entries still to come stay where they were.
        for key, entry in reversed(self._entries.items()):
            if key in changes:
                text = _with_entry_replaced(text, entry, changes[key], indent)
        result = YamlText(text)
        wanted = {**self.values, **changes}
        expected = {key: _as_node(value) for key, value in wanted.items() if value is not None}
        if result.values != expected:
            cause = "its layout cannot be edited in place; put each key on a line of its own"
            raise YamlError(1, cause)
        return result

    def with_entries_of(self, other: "YamlText", keys: Iterable[str]) -> "YamlText":
        """The same text with these keys just as `other` spells them, or without those it lacks."""
        result = self
        for key in keys:
            if key not in other.values:
                result = result.edited({key: None})
                continue
            if key not in result.values:
                result = result.edited({key: ""})
            old, new = result._entries[key], other._entries[key]
            spelt = other.text[new.start : new.end]
            spelt = spelt.replace("\n" + other._indent(), "\n" + result._indent())
            result = YamlText(result.text[: old.start] + spelt + result.text[old.end :])
        return result

    def _indent(self) -> str:
        """Of the top-level keys."""
        columns = (entry.column for entry in self._entries.values())
        return " " * next(columns, 0)


def _first_node(events: Iterator[Any]) -> Any:
    for event in events:
        if isinstance(event, yaml.NodeEvent):
            return event
    return None


def _is_empty(event: object) -> bool:
    return isinstance(event, yaml.ScalarEvent) and event.value == ""


def _line_at(mark: Any) -> int:
    if mark is None:
        return 1
    return int(mark.line) + 1


def _syntax_error(error: yaml.MarkedYAMLError) -> YamlError:
    mark = error.problem_mark
    if "while scanning" in (error.context or ""):
        mark = error.context_mark  # where the value began, since the scanner may be far past it
    problem = error.problem or "not valid YAML"
    cause = f"{problem}; a value with a colon or other symbols in it needs quotes"
    return YamlError(_line_at(mark), cause)


def _first_unprintable_line(text: str) -> int:
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.expandtabs().isprintable():
            return number
    return 1


def _with_entry_replaced(text: str, entry: _Entry, value: object, indent: str) -> str:
    """None removes it. Comments that lay within the old value move to the lines above."""
    before = text[: entry.start]
    for comment in _comments_within(text, entry):
        before += f"{comment}\n{indent}"
    after = text[entry.end :]
    if value is not None:
        key_start, key_end = entry.scalars[0]
        return before + _written(text[key_start:key_end], value, indent) + after
    rest_of_line, _, later_lines = after.partition("\n")
    if rest_of_line.strip():
        return before + after.lstrip(" \t")
    return before.removesuffix(indent) + later_lines


def _comments_within(text: str, entry: _Entry) -> list[str]:
    comments = []
    for (_, gap_start), (gap_end, _) in pairwise(entry.scalars):
        comments += re.findall("#.*", text[gap_start:gap_end])
    return comments


def dump(values: Mapping[str, object]) -> str:
    text = ""
    for key, value in values.items():
        if value is not None:
            text += _written(key, value, indent="") + "\n"
    return text


def _written(key: str, value: object, indent: str) -> str:
    """A key and its value, for a place that is already indented this far."""
    inner = indent + _INDENT
    if type(value) is str:  # and not Verbatim
        return f"{key}: {_quoted(value)}"
    if isinstance(value, Mapping):
        lines = [_written(_quoted(str(name)), item, inner) for name, item in value.items()]
        empty = "{}"
    elif isinstance(value, Sequence) and not isinstance(value, str):
        lines = [f"- {_quoted(str(item))}" for item in value]
        empty = "[]"
    else:
        return f"{key}: {value}"
    if not lines:
        return f"{key}: {empty}"
    return f"\n{inner}".join([f"{key}:", *lines])


def _quoted(text: str) -> str:
    """Left plain where any YAML reader would take it for the same text."""
    if _PLAIN.fullmatch(text) and text.isprintable() and text.lower() not in _TYPED_WORDS:
        return text
    _require_unicode(text)
    return "".join(map(_escaped, json.dumps(text, ensure_ascii=False)))


def _require_unicode(text: str) -> None:
    """Refuse lone surrogates, which YAML could write but not read."""
    text.encode()


def _escaped(character: str) -> str:
    if character.isprintable():
        return character
    return f"\\U{ord(character):08x}"


def _as_node(value: object) -> Node:
    if isinstance(value, Mapping):
        return {str(key): _as_node(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_node(item) for item in value]
    return str(value)


def text_of(node: "Node | None") -> str:
    """A node as the text that its writer meant, such as an unquoted `- Ask Wen: who pays?`."""
    if isinstance(node, str):
        return node.strip()
    if isinstance(node, dict):
        pairs = [f"{key}: {text_of(value)}".rstrip() for key, value in node.items()]
        return ", ".join(pairs)
    if isinstance(node, list):
        return ", ".join(map(text_of, node))
    return ""


def list_of(node: "Node | None") -> tuple[str, ...]:
    """A single value reads as a list of one. Empty items are left out."""
    items = node if isinstance(node, list) else [node]
    texts = map(text_of, items)
    return tuple(text for text in texts if text)
