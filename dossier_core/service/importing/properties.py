"""A note's frontmatter, read one property at a time so that a bad line costs only itself."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from dossier_core.model import limits
from dossier_core.model.notices import Notice
from dossier_core.model.text import clip, ended, lines
from dossier_core.store.yamltext import Node, YamlError, YamlText, dump

_BLOCK = re.compile(r"\s*---[ \t]*\n(?P<header>.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S | re.M)
_KEY = re.compile(r"(?P<key>\w[^:\n]*?)[ \t]*:(?P<value>.*)", re.S)
_ITEM = re.compile(r"\s*- +(.*)")
_CONTINUATIONS = (" ", "\t", "-", "]", "}", "#", "\n")
_PLACEHOLDER = re.compile(r"\s*(?:\{\{.*\}\}|<%.*%>)\s*")
_LONGEST_QUOTE = 60


class Property(NamedTuple):
    key: str  # in lower case
    value: Node
    text: str  # valid YAML, spelled as in the file where that was valid


class Header(NamedTuple):
    properties: dict[str, Property]
    body: str
    warnings: list[Notice]


def made(key: str, value: Node) -> Property:
    return Property(key=key, value=value, text=dump({key: value}))


def split(text: str) -> Header:
    block = _BLOCK.match(text)
    if not block:
        return Header(properties={}, body=text, warnings=_about_unclosed(text))
    limits.FRONTMATTER.check(len(block["header"].encode()))
    properties: dict[str, Property] = {}
    warnings = []
    for entry in _entries(block["header"]):
        found = _read(entry)
        if found and found.key not in properties:
            properties[found.key] = found
            continue
        line = clip(entry.strip().partition("\n")[0], _LONGEST_QUOTE)
        cause = "repeats a key" if found else "is not a property"
        warnings.append(Notice("left_out", f"`{line}` {cause}, and is only in the source."))
    if warnings and not properties:  # a rule, some text and another rule
        return Header(properties={}, body=text, warnings=[])
    return Header(properties=properties, body=text[block.end() :], warnings=warnings)


def _about_unclosed(text: str) -> list[Notice]:
    first, _, rest = text.lstrip().partition("\n")
    if first.strip() != "---" or not _KEY.match(rest):
        return []
    return [Notice("left_out", "The frontmatter has no closing `---`, and is kept as text.")]


def _entries(header: str) -> Iterator[str]:
    """Each key's lines. Comments before the first key belong to none."""
    rows = lines(header)
    while rows and (not rows[0].strip() or rows[0].lstrip().startswith("#")):
        del rows[0]
    if not rows:
        return
    indent = rows[0].removesuffix(rows[0].lstrip())
    entry = ""
    for row in rows:
        row = row.removeprefix(indent)
        if entry and not row.startswith(_CONTINUATIONS):
            yield entry
            entry = ""
        entry += row
    yield entry


def _read(entry: str) -> Property | None:
    parts = _KEY.fullmatch(entry)
    with suppress(YamlError):
        parsed = YamlText(entry)
        if len(parsed.values) == 1:
            [(key, value)] = parsed.values.items()
            is_misread = parsed.cut_short(key) or (parts and _is_not_yaml(parts["value"]))
            if not is_misread:
                return Property(key=key, value=value, text=ended(entry.rstrip()))
    if not parts:
        return None
    with suppress(YamlError):
        repaired = made(parts["key"].lower(), _as_typed(parts["value"]))
        if YamlText(repaired.text).values == {repaired.key: repaired.value}:
            return repaired
    return None


def _is_not_yaml(value: str) -> bool:
    """YAML would take these for nested lists, a mapping and a comment."""
    first = value.strip().removeprefix("- ")
    is_link = first.startswith("[[") and "]]" in first and '"' not in first
    return is_link or bool(_PLACEHOLDER.fullmatch(value) or re.match(r"#\w", first))


def _as_typed(value: str) -> Node:
    """What a person meant by `@ann`, `[@ann, @bo]` or `Plan: part 2`."""
    rows = [row.strip() for row in value.split("\n") if row.strip()]
    items = [_ITEM.fullmatch(row) for row in rows]
    if rows and all(items):
        return [_unquoted(item[1]) for item in items if item]
    text = " ".join(rows)
    if re.fullmatch(r"\[[^\[\]]*\]", text):
        return [_unquoted(item) for item in text[1:-1].split(",") if item.strip()]
    return _unquoted(text)


def _unquoted(text: str) -> str:
    text = text.strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
        return text[1:-1]
    return text


def is_placeholder(value: Node) -> bool:
    """Such as `{{title}}`, left over from a template."""
    return isinstance(value, str) and bool(_PLACEHOLDER.fullmatch(value))
