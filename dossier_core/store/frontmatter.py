"""A file made of a YAML header between `---` lines and a body."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from dossier_core.model import limits
from dossier_core.model.errors import DossierError
from dossier_core.store import yamltext
from dossier_core.store.yamltext import YamlError, YamlText

_OPENING = re.compile(r"\ufeff?(?:[ \t]*[\r\n])*+---[ \t]*(?P<newline>\r\n|\n|\r)")
_CLOSING = re.compile(r"(?<=[\r\n])---[ \t]*(?:\r\n|\n|\r|\Z)")


def unreadable(path: Path, line: int, cause: str) -> DossierError:
    details = {"path": str(path), "line": line}
    return DossierError("invalid_frontmatter", f"{path}, line {line}: {cause}", details=details)


def decoded(content: bytes, path: Path) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise unreadable(path, line, "this is not UTF-8 text; save the file as UTF-8") from None


class Frontmatter(NamedTuple):
    """The pieces of a file. The first line's ending is undone on reading and kept on writing."""

    opening: str
    yaml: YamlText
    closing: str
    raw_body: str
    newline: str

    @property
    def body(self) -> str:
        if self.newline == "\n":
            return self.raw_body
        return self.raw_body.replace(self.newline, "\n")

    def line_of(self, key: str) -> int:
        return self.opening.count(self.newline) + self.yaml.line_of(key)

    def edited(self, changes: Mapping[str, object], body: str | None) -> bytes:
        header = self.yaml.edited(changes).text.replace("\n", self.newline)
        limits.FRONTMATTER.check(len(header.encode()))
        raw_body = self.raw_body
        if body is not None:
            raw_body = self._with_own_newlines(body)
        closing = self.closing
        if raw_body and not closing.endswith(("\r", "\n")):
            closing += self.newline
        return (self.opening + header + closing + raw_body).encode()

    def _with_own_newlines(self, body: str) -> str:
        if self.newline == "\n":
            return body
        return re.sub("\r?\n", self.newline, body)


def has_header(text: str) -> bool:
    return bool(_OPENING.match(text))


def parse(text: str, path: Path) -> Frontmatter:
    opening = _OPENING.match(text)
    if not opening:
        raise unreadable(path, 1, "the file does not begin with a `---` frontmatter block")
    closing = _CLOSING.search(text, opening.end())
    header_end = closing.start() if closing else len(text)
    header = text[opening.end() : header_end]
    if _is_too_large(header):
        cause = f"the frontmatter is over the limit of {limits.FRONTMATTER.label}"
        raise unreadable(path, 1, cause)
    if not closing:
        raise unreadable(path, 1, "the frontmatter has no closing `---` line")
    newline = opening["newline"]
    try:
        yaml = YamlText(re.sub("\r\n?", "\n", header))
    except YamlError as error:
        lines_above = opening.group().count(newline)
        raise unreadable(path, lines_above + error.line, error.cause) from None
    return Frontmatter(
        opening=opening.group(),
        yaml=yaml,
        closing=closing.group(),
        raw_body=text[closing.end() :],
        newline=newline,
    )


def _is_too_large(header: str) -> bool:
    """Characters are counted first, so that a huge text is never encoded."""
    limit = limits.FRONTMATTER.size
    return len(header) > limit or len(header.encode()) > limit


def compose(values: Mapping[str, object], body: str = "") -> bytes:
    header = yamltext.dump(values).encode()
    limits.FRONTMATTER.check(len(header))
    return b"---\n" + header + b"---\n" + body.encode()
