"""A row of the catalog: read from a dossier's folder, and kept in the cache between runs."""

import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from dossier_core.model.ask import Ask
from dossier_core.model.errors import DossierError
from dossier_core.model.fields import Fields
from dossier_core.model.listing import Row, Unreadable
from dossier_core.model.references import FolderName
from dossier_core.model.text import name_key
from dossier_core.store import cache, files

if TYPE_CHECKING:
    from dossier_core.model.wikilinks import Wikilink
    from dossier_core.store.document import Document

_CACHE = "catalog-6"

# Of the files that a row was read from: `dossier.md`, its folder and `conflicts/`. A plain tuple,
# since a sweep makes one for every dossier.
Signatures = tuple[files.Signature | None, files.Signature | None, files.Signature | None]


def read_row(home: Path, name: FolderName) -> Row | Unreadable:
    # These bring in YAML and the Markdown scanner, which a warm cache does not need.
    from dossier_core.store.ask_history import dated_asks
    from dossier_core.store.folder import Folder
    from dossier_core.store.triage import is_untriaged

    folder = Folder(home, name)
    try:
        version = folder.read()
        conflicts = folder.conflicts.ids()
        sources = files.names_in(folder.archive.path)
        stray_copies = folder.stray_copies()
        untriaged = is_untriaged(version, folder.audit)
        holds = tuple(part for part in ("plan", "runs") if (folder.path / part).is_dir())
    except (DossierError, OSError) as error:
        return Unreadable(folder=name, message=folder.why_unreadable(error))
    return Row(
        folder=name,
        id=version.id,
        stored_slug=version.stored_slug,
        fields=version.fields,
        touched=version.last_touched_at.timestamp(),
        revision=version.revision,
        digest=digest(version.fields, version.body, sources),
        conflicts=conflicts,
        notes=(*version.notes, *stray_copies),
        holds=holds,
        merged_into=version.merged_into,
        asks=dated_asks(folder, version),
        private=version.private,
        aliases=_keys(version, "aliases", "alias", "imported_as"),
        tags=tuple(map(name_key, version.tags)),
        links=tuple(links_in(version)),
        untriaged=untriaged,
    )


def _keys(version: "Document", *properties: str) -> tuple[str, ...]:
    from dossier_core.store.yamltext import list_of

    values = version.header.values
    return tuple(name_key(item) for each in properties for item in list_of(values.get(each)))


def links_in(version: "Document") -> dict[str, "Wikilink"]:
    """One for each name, by its key. Those in the frontmatter count too."""
    if b"[[" not in version.content:
        return {}
    from dossier_core.model import wikilinks

    offset, _line = version.body_start
    frontmatter = version.content[:offset].decode(errors="replace")
    fields = version.fields
    found: dict[str, Wikilink] = {}
    for text in (version.body, fields.next_action, *fields.open_questions, frontmatter):
        for link in wikilinks.find_all(text):
            if link.name:
                found.setdefault(link.key, link)
    return found


def digest(fields: Fields, body: str, sources: list[str]) -> int:
    """Of what a brief reports. Meetings store it, so the recipe cannot change."""
    reported = (fields._replace(lead=""), body.split(), sources)
    return zlib.crc32(ascii(reported).encode())


def save_rows(cache_folder: Path, rows: Sequence[Row], signatures: Sequence[Signatures]) -> None:
    """As a column of plain values for each of `Row`'s fields, which is the quickest to load."""
    columns = {name: [getattr(row, name) for row in rows] for name in Row._fields}
    columns["fields"] = [tuple(row.fields) for row in rows]
    columns["asks"] = [tuple(map(tuple, row.asks)) for row in rows]
    columns["signatures"] = list(signatures)
    cache.save(cache_folder / _CACHE, columns)


def load_rows(cache_folder: Path) -> Iterable[tuple[Row, Signatures]]:
    columns = cache.load(cache_folder / _CACHE)
    if not columns:
        return []
    columns["fields"] = map(Fields._make, columns["fields"])
    columns["asks"] = [asks and tuple(map(Ask._make, asks)) for asks in columns["asks"]]
    values_by_row = zip(*(columns[name] for name in Row._fields), strict=True)
    rows = map(Row._make, values_by_row)
    return zip(rows, columns["signatures"], strict=True)
