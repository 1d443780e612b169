"""From a vector back to the text that it was made from."""

from dossier_core.model.errors import DossierError
from dossier_core.model.listing import Row
from dossier_core.model.text import one_line
from dossier_core.search.meaning.entries import field_lines
from dossier_core.search.meaning.segments import Embedded
from dossier_core.search.pages import STATE, Page, pages_of
from dossier_core.search.ranking import Found
from dossier_core.store.root import Store

_SNIPPET = 200  # characters


def found_at(store: Store, row: Row, topic: Embedded, number: int) -> Found | None:
    """A hit on one of a topic's entries, with no score yet. None if its file has gone."""
    place = topic.places[number]
    file = topic.files[place["file"]]
    start = int(place["start"])
    end = int(place["end"])
    try:
        page = Page(
            folder=row.folder,
            file=file,
            offset=int(place["offset"]),
            size=int(place["size"]),
            line=int(place["line"]),
            title=_title(store, row, file),
        )
        text = page.text(store.home)
    except (OSError, DossierError):
        return None
    line = None
    if end:
        line = page.line + text.count("\n", 0, start)
        said = text[start:end]
    elif file == STATE:
        said = field_lines(row)[start]
    else:
        said = page.title
    return Found(score=0, page=page, line=line, snippet=_shortened(said), by_meaning=True)


def _title(store: Store, row: Row, file: str) -> str:
    if file == STATE:
        return row.fields.name
    page, _text = next(pages_of(store.folder(row.folder), file))
    return page.title


def _shortened(text: str) -> str:
    line = one_line(text)
    if len(line) > _SNIPPET:
        return line[:_SNIPPET] + "…"
    return line
