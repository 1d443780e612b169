"""The pieces in which files are indexed. A piece is a range of bytes, so a hit is read from the file itself."""

from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple

from dossier_core.model import markers
from dossier_core.model.fields import Fields
from dossier_core.store import artifact_file, unmerged
from dossier_core.store.folder import Folder

STATE = "dossier.md"
_PAGE = 16 << 10
# Past this point in a file, pieces are larger and only their distinct words are indexed, which keeps a gigabyte
# of logs within a modest index. Phrases there are checked against the file.
DEEP = 4 << 20
_DEEP_PAGE = 256 << 10


class Page(NamedTuple):
    folder: str
    file: str  # relative to the folder
    offset: int
    size: int
    line: int  # of its first byte: in the file for a state, after the frontmatter for an artifact
    title: str
    fields: str = ""  # on a state's first page

    def text(self, home: Path) -> str:
        with _opened(home, self.folder, self.file) as file:
            file.seek(self.offset)
            return file.read(self.size).decode(errors="ignore")


def _opened(home: Path, folder: str, file: str) -> BinaryIO:
    """A state is searched as it is read: without git's conflict markers."""
    path = f"{home}/{folder}/{file}"
    if file != STATE:
        return open(path, "rb")
    with open(path, "rb") as source:
        content = source.read()
    if markers.OPENING in content and (marked := unmerged.pending(Folder(home, folder))):
        content = marked.current.content
    return BytesIO(content)


def _fields_text(fields: Fields) -> str:
    # Most topics are active, so indexing that word would only drown "activity" and "activate".
    status = "" if fields.status == "active" else fields.status
    texts = (
        fields.name,
        fields.next_action,
        *fields.open_questions,
        fields.lead,
        status,
        fields.due_date,
    )
    return "\n".join(" ".join(text.split()) for text in texts if text)


def pages_of(folder: Folder, file: str) -> Iterator[tuple[Page, str]]:
    """Each piece of a file with its text. There is always one, so that an empty file is found by its title."""
    if file == STATE:
        version = folder.read()
        offset, line = version.body_start
        page = Page(
            folder.name, file, offset, 0, line, version.fields.name, _fields_text(version.fields)
        )
        source: BinaryIO = BytesIO(version.content)
    else:
        stored = artifact_file.load(folder.path / file)
        page = Page(
            folder.name, file, stored.offset, 0, 1, stored.artifact.title, stored.artifact.title
        )
        source = open(folder.path / file, "rb")  # noqa: SIM115
    with source:
        while True:
            source.seek(page.offset)
            block = source.read(limit := _PAGE if page.offset < DEEP else _DEEP_PAGE)
            if more := len(block) == limit:
                block = block[
                    : block.rfind(b"\n", limit // 2) + 1
                    or block.rfind(b" ", limit // 2) + 1
                    or limit
                ]
            yield page._replace(size=len(block)), block.decode(errors="ignore")
            if not more:
                return
            page = page._replace(
                offset=page.offset + len(block), line=page.line + block.count(b"\n"), fields=""
            )
