"""A file made of a YAML header between `---` lines and a body."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from dossier_core.model import limits
from dossier_core.model.errors import DossierError
from dossier_core.store import yamltext
from dossier_core.store.yamltext import YamlError, YamlText

_OPENING = re.compile(r"\ufeff?(?:[ \t]*[\r\n])*+---[ \t]*(\r\n|\n|\r)")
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
        return self.raw_body if self.newline == "\n" else self.raw_body.replace(self.newline, "\n")

    def line_of(self, key: str) -> int:
        return self.opening.count(self.newline) + self.yaml.line_of(key)

    def edited(self, changes: Mapping[str, object], body: str | None) -> bytes:
        header = self.yaml.edited(changes).text.replace("\n", self.newline)
        limits.FRONTMATTER.check(len(header.encode()))
        raw_body = self.raw_body
        if body is not None:
            raw_body = body if self.newline == "\n" else re.sub("\r?\n", self.newline, body)
        closing = (
            self.closing
            if self.closing[-1] in "\r\n" or not raw_body
            else self.closing + self.newline
        )
        return (self.opening + header + closing + raw_body).encode()


def has_header(text: str) -> bool:
    return bool(_OPENING.match(text))


def parse(text: str, path: Path) -> Frontmatter:
    if not (opening := _OPENING.match(text)):
        raise unreadable(path, 1, "the file does not begin with a `---` frontmatter block")
    closing = _CLOSING.search(text, opening.end())
    header = text[opening.end() : closing.start() if closing else None]
    if len(header) > limits.FRONTMATTER.size or len(header.encode()) > limits.FRONTMATTER.size:
        raise unreadable(
            path, 1, f"the frontmatter is over the limit of {limits.FRONTMATTER.label}"
        )
    if not closing:
        raise unreadable(path, 1, "the frontmatter has no closing `---` line")
    try:
        yaml = YamlText(re.sub("\r\n?", "\n", header))
    except YamlError as error:
        raise unreadable(path, opening[0].count(opening[1]) + error.line, error.cause) from None
    return Frontmatter(opening[0], yaml, closing[0], text[closing.end() :], opening[1])


def compose(values: Mapping[str, object], body: str = "") -> bytes:
    header = yamltext.dump(values).encode()
    limits.FRONTMATTER.check(len(header))
    return b"---\n" + header + b"---\n" + body.encode()
