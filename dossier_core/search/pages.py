"""The pieces in which files are indexed.

A piece is a range of bytes, so a hit is read from the file itself.
"""

from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple

from dossier_core.model import markers
from dossier_core.model.fields import Fields
from dossier_core.model.references import FolderName
from dossier_core.search.as_read import as_read
from dossier_core.store import artifact_file, unmerged
from dossier_core.store.folder import Folder
from dossier_core.store.yamltext import list_of

STATE = "dossier.md"
_PAGE = 16 << 10
# Past this point in a file, pieces are larger and only their distinct words are indexed, which
# keeps a gigabyte of logs within a modest index. Phrases there are checked against the file.
DEEP = 4 << 20
_DEEP_PAGE = 256 << 10


class Page(NamedTuple):
    folder: FolderName
    file: str  # relative to the folder
    offset: int
    size: int
    line: int  # of its first byte: in the file for a state, after the frontmatter for an artifact
    title: str
    fields: str = ""  # on a file's first page: a state's fields, or an artifact's title

    def text(self, home: Path) -> str:
        with _opened(home, self.folder, self.file) as file:
            file.seek(self.offset)
            text = file.read(self.size).decode(errors="ignore")
        if self.file == STATE:
            return text
        return as_read(self.file, text)


def _opened(home: Path, folder: FolderName, file: str) -> BinaryIO:
    """A state is searched as it is read: without git's conflict markers."""
    path = f"{home}/{folder}/{file}"
    if file != STATE:
        return open(path, "rb")
    with open(path, "rb") as source:
        content = source.read()
    if markers.OPENING in content:
        marked = unmerged.pending(Folder(home, folder))
        if marked:
            content = marked.current.content
    return BytesIO(content)


def _fields_text(fields: Fields, labels: list[str]) -> str:
    """One value on each line, the name first."""
    values = [fields.name, fields.next_action, *fields.open_questions, fields.lead]
    # Most topics are active, so indexing that word would only drown "activity" and "activate".
    if fields.status != "active":
        values.append(fields.status)
    values += [fields.due_date, *labels]
    lines = [" ".join(value.split()) for value in values if value]
    return "\n".join(lines)


def pages_of(folder: Folder, file: str) -> Iterator[tuple[Page, str]]:
    """Each piece of a file with its text.

    There is always one, so that an empty file is found by its title.
    """
    if file == STATE:
        return _state_pages(folder)
    return _artifact_pages(folder, file)


def _state_pages(folder: Folder) -> Iterator[tuple[Page, str]]:
    version = folder.read()
    offset, line = version.body_start
    properties = version.header.values
    labels = [*list_of(properties.get("aliases")), *list_of(properties.get("tags"))]
    first = Page(
        folder=folder.name,
        file=STATE,
        offset=offset,
        size=0,
        line=line,
        title=version.fields.name,
        fields=_fields_text(version.fields, labels),
    )
    yield from _split(BytesIO(version.content), first)


def _artifact_pages(folder: Folder, file: str) -> Iterator[tuple[Page, str]]:
    path = folder.path / file
    stored = artifact_file.load(path)
    first = Page(
        folder=folder.name,
        file=file,
        offset=stored.offset,
        size=0,
        line=1,
        title=stored.artifact.title,
        fields=stored.artifact.title,
    )
    with open(path, "rb") as source:
        for page, text in _split(source, first):
            yield page, as_read(file, text)


def _split(source: BinaryIO, page: Page) -> Iterator[tuple[Page, str]]:
    """The pages from this one to the end of the source, each with its size filled in."""
    while True:
        limit = _PAGE if page.offset < DEEP else _DEEP_PAGE
        source.seek(page.offset)
        block = source.read(limit)
        is_last = len(block) < limit
        if not is_last:
            block = _up_to_last_break(block)
        yield page._replace(size=len(block)), block.decode(errors="ignore")
        if is_last:
            return
        page = page._replace(
            offset=page.offset + len(block),
            line=page.line + block.count(b"\n"),
            fields="",
        )


def _up_to_last_break(block: bytes) -> bytes:
    """Cut after a line, or else after a word, if one ends in the block's second half."""
    for separator in (b"\n", b" "):
        position = block.rfind(separator, len(block) // 2)
        if position >= 0:
            return block[: position + 1]
    return block
