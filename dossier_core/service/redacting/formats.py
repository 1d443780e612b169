"""Takes a text out of one file's content, and leaves a file that reads as it did.

Values in JSON and YAML are decoded first, so that no way of quoting or folding hides the text.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

import yaml

from dossier_core.model.errors import DossierError
from dossier_core.model.ids import revision_of
from dossier_core.service.redacting.matching import Redactor
from dossier_core.store import files, frontmatter, yamltext

ID = re.compile(r"(?:dos|art|rev|conf|ev|run|pack|w)_[0-9a-z]{12,}")
_STRING = re.compile(r'(?P<literal>"(?:[^"\\\n]++|\\.)*+")(?P<colon>\s*:)?')
_OWN_KEY = re.compile("[a-z_]+|sha256")
_STAMP = re.compile(r"\d{4}-\d\d-\d\d(?:T[\d:.+Z-]+)?")
_CODED = frozenset(  # keys whose values the code branches on
    {"event", "status", "type", "kind", "actor", "decision", "content_format", "sha256"}
)


class Form(Enum):
    VERSION = auto()  # of a dossier.md, and so known by its hash
    MARKDOWN = auto()  # with or without frontmatter
    ARTIFACT = auto()  # its frontmatter has the size and hash of the rest
    RECORDS = auto()  # JSON or JSON Lines
    YAML = auto()
    PACK = auto()
    ORIGINAL = auto()  # a document, which cannot be rewritten
    PLAIN = auto()


class WouldBreak(Exception):
    """The text is part of the file's structure."""


class _Value(NamedTuple):
    start: int
    end: int
    text: str
    key: str  # the last one before it
    is_key: bool


def decoded(content: bytes) -> str:
    return content.decode(errors="surrogateescape")


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _json_values(text: str) -> Iterator[_Value]:
    key = ""
    for match in _STRING.finditer(text):
        try:
            value = json.loads(match["literal"], strict=False)
        except ValueError:
            continue
        start, end = match.span("literal")
        yield _Value(start=start, end=end, text=value, key=key, is_key=bool(match["colon"]))
        if match["colon"]:
            key = value


def _yaml_values(text: str) -> list[_Value]:
    """Empty if it is not YAML."""
    values = []
    key = ""
    is_key = False
    try:
        tokens = list(yaml.scan(text))
    except yaml.YAMLError:
        return []
    for token in tokens:
        if isinstance(token, yaml.ScalarToken):
            start = token.start_mark.index
            end = start + len(text[start : token.end_mark.index].rstrip())
            values.append(_Value(start=start, end=end, text=token.value, key=key, is_key=is_key))
            if is_key:
                key = token.value
        is_key = isinstance(token, yaml.KeyToken)
    return values


def _json_shape(text: str) -> object:
    keys = [value.text for value in _json_values(text) if value.is_key]
    pieces = [text, *text.split("\n")]
    return keys, [files.parse_record(encoded(piece)) is None for piece in pieces]


def _yaml_shape(text: str) -> object:
    return [(value.key, value.is_key) for value in _yaml_values(text)]


def _is_structure(value: _Value) -> bool:
    if value.is_key:
        return bool(_OWN_KEY.fullmatch(value.text))
    return value.key in _CODED or bool(ID.fullmatch(value.text) or _STAMP.fullmatch(value.text))


def _as_json(source: str, _old: str, new: str) -> str:
    return json.dumps(new, ensure_ascii=source.isascii())


def _as_yaml(source: str, old: str, new: str) -> str:
    if source == old:
        return new  # it had no quotes, and the mark needs none
    return yamltext.dump({"key": new}).removeprefix("key: ").rstrip("\n")


class _Parts(NamedTuple):
    opening: str
    header: str
    closing: str
    body: str


def _parts(text: str) -> _Parts | None:
    try:
        file = frontmatter.parse(text, Path())
    except (DossierError, UnicodeError):
        return None
    header_end = len(text) - len(file.raw_body) - len(file.closing)
    header = text[len(file.opening) : header_end]
    return _Parts(opening=file.opening, header=header, closing=file.closing, body=file.raw_body)


def have_same_body(old: bytes, new: bytes) -> bool:
    """Whether they differ in their frontmatter alone."""
    before = _parts(decoded(old))
    after = _parts(decoded(new))
    return before is not None and after is not None and before.body == after.body


def texts_in(text: str, form: Form) -> list[str]:
    """What a file says, with its quoting undone."""
    if form is Form.RECORDS:
        return [value.text for value in _json_values(text) if not value.is_key]
    if form is Form.YAML:
        return [value.text for value in _yaml_values(text)] or [text]
    return [text]


class Rewriter:
    def __init__(self, redactor: Redactor, renamed: dict[str, str]) -> None:
        """Each hash that a rewrite changes is added to `renamed`, with what it has become."""
        self._redactor = redactor
        self._renamed = renamed

    def rewritten(self, content: bytes, form: Form) -> bytes:
        if not self._redactor.may_be_in(content):
            return content
        rewrite = {
            Form.VERSION: self._version,
            Form.MARKDOWN: self._with_header,
            Form.ARTIFACT: self._artifact,
            Form.RECORDS: self._records,
            Form.YAML: self._yaml,
            Form.PLAIN: self._redactor.replace,
        }[form]
        return encoded(rewrite(decoded(content)))

    def _version(self, text: str) -> str:
        new = self._with_header(text)
        if new != text:
            self._renamed[revision_of(encoded(text))] = revision_of(encoded(new))
        return new

    def _with_header(self, text: str) -> str:
        parts = _parts(text)
        if not parts:
            return self._redactor.replace(text)
        return "".join(self._redacted_parts(parts))

    def _redacted_parts(self, parts: _Parts) -> _Parts:
        header = self._yaml(parts.header)
        new = parts._replace(header=header, body=self._redactor.replace(parts.body))
        whole = "".join(new)
        if self._redactor.replace(whole) != whole:
            raise WouldBreak  # it runs across a `---` line
        return new

    def _artifact(self, text: str) -> str:
        old = _parts(text)
        if not old:
            return self._redactor.replace(text)
        new = self._redacted_parts(old)
        if new.body == old.body:
            return "".join(new)
        old_body = encoded(old.body)
        new_body = encoded(new.body)
        old_hash = hashlib.sha256(old_body).hexdigest()
        new_hash = hashlib.sha256(new_body).hexdigest()
        self._renamed[old_hash] = new_hash
        header = new.header.replace(old_hash, new_hash)
        size = rf"(?m)^source_size_bytes: {len(old_body)}\b"
        header = re.sub(size, f"source_size_bytes: {len(new_body)}", header)
        return "".join(new._replace(header=header))

    def _records(self, text: str) -> str:
        text = self._with_values_redacted(text, list(_json_values(text)), _as_json)
        return self._with_the_rest_redacted(text, _json_shape)

    def _yaml(self, text: str) -> str:
        text = self._with_values_redacted(text, _yaml_values(text), _as_yaml)
        return self._with_the_rest_redacted(text, _yaml_shape)

    def _with_values_redacted(
        self, text: str, values: list[_Value], quote: Callable[[str, str, str], str]
    ) -> str:
        pieces = []
        done = 0
        for value in values:
            new = self._redacted_value(value)
            if new == value.text:
                continue
            is_a_new_id = ID.fullmatch(new)  # that of a file which is renamed
            if _is_structure(value) and not is_a_new_id:
                raise WouldBreak
            source = text[value.start : value.end]
            pieces += [text[done : value.start], quote(source, value.text, new)]
            done = value.end
        return "".join([*pieces, text[done:]])

    def _redacted_value(self, value: _Value) -> str:
        if value.key == "base":  # a conflict keeps a whole dossier.md
            return self._version(value.text)
        return self._redactor.replace(value.text)

    def _with_the_rest_redacted(self, text: str, shape: Callable[[str], object]) -> str:
        """What lies outside the values: comments, and lines that are damaged."""
        new = self._redactor.replace(text)
        if new != text and shape(new) != shape(text):
            raise WouldBreak
        return new
