"""A YAML mapping that is read as text and edited in place, so that comments, order and unknown keys stay.

Values are never typed by YAML's rules: `lead: No` and `name: 1.10` are the words that they look like.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import yaml

Node: TypeAlias = "str | list[Node] | dict[str, Node]"
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_MAX_DEPTH = 32
_NULLS = ("~", "null", "Null", "NULL")
_TYPED_WORDS = frozenset({"y", "n", "yes", "no", "on", "off", "true", "false", "null"})
_PLAIN = re.compile(r"[^\W\d_](?:[^:#]|:(?=\S)|(?<=\S)#)*(?<! )")


class Verbatim(str):
    """A value that is written without quotes: a number, a boolean or a timestamp."""


class YamlError(ValueError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line
        self.cause = cause


class _Entry(NamedTuple):
    line: int
    column: int
    start: int  # of the key
    end: int  # of the value
    scalars: list[tuple[int, int]]


class YamlText:
    """`values` has lower-case keys at the top level."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.values: dict[str, Node] = {}
        self._entries: dict[str, _Entry] = {}
        self._scalars: list[tuple[int, int]] = []
        self._end = 0
        try:
            self._read(yaml.parse(text, Loader=_LOADER))
        except yaml.MarkedYAMLError as error:
            mark = (
                error.context_mark
                if "while scanning" in (error.context or "")
                else error.problem_mark
            )
            cause = f"{error.problem or 'not valid YAML'}; a value with a colon or other symbols in it needs quotes"
            raise YamlError(getattr(mark, "line", 0) + 1, cause) from None
        except yaml.YAMLError:
            odd = next(
                (
                    n
                    for n, row in enumerate(text.split("\n"), 1)
                    if not row.expandtabs().isprintable()
                ),
                1,
            )
            raise YamlError(odd, "a control character is not allowed here") from None

    def _read(self, events: Iterator[Any]) -> None:
        root: Any = next(
            event for event in events if isinstance(event, yaml.NodeEvent | yaml.StreamEndEvent)
        )
        if isinstance(root, yaml.StreamEndEvent) or getattr(root, "value", None) == "":
            return
        if not isinstance(root, yaml.MappingStartEvent):
            raise YamlError(
                getattr(root.start_mark, "line", 0) + 1, "expected lines of the form `key: value`"
            )
        while not isinstance(event := next(events), yaml.MappingEndEvent):
            self._scalars = []
            mark = event.start_mark
            key = str(self._node(event, events, 1)).lower()
            if key in self.values:
                raise YamlError(mark.line + 1, f"`{key}` is given twice")
            self.values[key] = self._node(next(events), events, 1)
            end = mark.index + len(self.text[mark.index : self._end].rstrip())
            self._entries[key] = _Entry(mark.line + 1, mark.column, mark.index, end, self._scalars)
        for event in events:
            if isinstance(event, yaml.NodeEvent) and getattr(event, "value", None) != "":
                raise YamlError(
                    event.start_mark.line + 1 if event.start_mark else 1,
                    "a second YAML document begins",
                )

    def _node(self, event: Any, events: Iterator[Any], depth: int) -> Node:
        if isinstance(event, yaml.AliasEvent | yaml.ScalarEvent) or depth > _MAX_DEPTH:
            return self._scalar(event)
        members = []
        while not isinstance(inner := next(events), yaml.CollectionEndEvent):
            members.append(self._node(inner, events, depth + 1))
        # A block collection's own end mark lies past the comments that follow it.
        if event.flow_style and inner.end_mark:
            self._end = inner.end_mark.index
        if isinstance(event, yaml.SequenceStartEvent):
            return members
        return {str(key): value for key, value in zip(members[::2], members[1::2], strict=True)}

    def _scalar(self, event: Any) -> str:
        if not hasattr(event, "value"):
            cause = (
                "YAML aliases are not allowed"
                if isinstance(event, yaml.AliasEvent)
                else "nested too deeply"
            )
            raise YamlError(event.start_mark.line + 1, cause)
        self._end = event.end_mark.index
        self._scalars.append((event.start_mark.index, self._end))
        return "" if not event.style and event.value in _NULLS else str(event.value)

    def line_of(self, key: str) -> int:
        return self._entries[key].line if key in self._entries else 1

    def cut_short(self, key: str) -> str:
        """What YAML took for a comment but was probably meant as text, as in `Fix issue #42`."""
        scalars = self._entries[key].scalars[1:] if key in self._entries else []
        tails = (
            re.match(r" (#\w.*)", self.text[end : end + 200])
            for start, end in scalars
            if self.text[start : start + 1] not in "\"'"
        )
        return next((tail[1] for tail in tails if tail), "")

    def edited(self, changes: Mapping[str, object]) -> "YamlText":
        """The same text with these keys set, or removed where the value is None."""
        text = self.text if not self.text or self.text.endswith("\n") else self.text + "\n"
        indent = " " * next((entry.column for entry in self._entries.values()), 0)
        for key, value in changes.items():
            if key not in self._entries and value is not None:
                text += f"{indent}{_entry(key, value, indent)}\n"
        for key, entry in reversed(self._entries.items()):
            if key in changes:
                text = self._splice(text, entry, changes[key], indent)
        expected = {
            key: _as_node(value)
            for key, value in {**self.values, **changes}.items()
            if value is not None
        }
        if (result := YamlText(text)).values != expected:
            raise YamlError(
                1, "its layout cannot be edited in place; put each key on a line of its own"
            )
        return result

    def _splice(self, text: str, entry: _Entry, value: object, indent: str) -> str:
        pairs = zip(entry.scalars, entry.scalars[1:], strict=False)
        comments = [found for (_, a), (b, _) in pairs for found in re.findall("#.*", text[a:b])]
        before = text[: entry.start] + "".join(f"{comment}\n{indent}" for comment in comments)
        after = text[entry.end :]
        if value is not None:
            return before + _entry(text[slice(*entry.scalars[0])], value, indent) + after
        rest, _, later = after.partition("\n")
        return before + after.lstrip(" \t") if rest.strip() else before.removesuffix(indent) + later


def dump(values: Mapping[str, object]) -> str:
    return "".join(
        f"{_entry(key, value, '')}\n" for key, value in values.items() if value is not None
    )


def _entry(key: str, value: object, indent: str) -> str:
    inner = indent + "    "
    if isinstance(value, Mapping):
        rows = [_entry(_quoted(str(name)), item, inner) for name, item in value.items()]
        return f"{key}:" + ("".join(f"\n{inner}{row}" for row in rows) or " {}")
    if isinstance(value, Sequence) and not isinstance(value, str):
        return f"{key}:" + ("".join(f"\n{inner}- {_quoted(str(item))}" for item in value) or " []")
    return f"{key}: {_quoted(value) if type(value) is str else value}"


def _quoted(text: str) -> str:
    if _PLAIN.fullmatch(text) and text.isprintable() and text.lower() not in _TYPED_WORDS:
        return text
    text.encode()  # refuses lone surrogates, which YAML could write but not read
    return "".join(
        c if c.isprintable() else f"\\U{ord(c):08x}" for c in json.dumps(text, ensure_ascii=False)
    )


def _as_node(value: object) -> Node:
    if isinstance(value, Mapping):
        return {str(key): _as_node(item) for key, item in value.items()}
    return [_as_node(item) for item in value] if isinstance(value, list | tuple) else str(value)


def text_of(node: "Node | None") -> str:
    """A node as the text that its writer meant, such as an unquoted `- Ask Wen: who pays?`."""
    if isinstance(node, dict):
        return ", ".join(f"{key}: {text_of(value)}".rstrip() for key, value in node.items())
    return ", ".join(map(text_of, node)) if isinstance(node, list) else (node or "").strip()


def list_of(node: "Node | None") -> tuple[str, ...]:
    return tuple(filter(None, map(text_of, node if isinstance(node, list) else [node])))
