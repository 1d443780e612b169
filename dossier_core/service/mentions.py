"""Where a topic's wikilinks lead, and which topics mention it. Both come from the catalog."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from dossier_core.model import wikilinks
from dossier_core.model.artifact import Artifact
from dossier_core.model.references import FolderName, Ref, Slug
from dossier_core.model.text import name_key
from dossier_core.model.topic_names import TopicNames
from dossier_core.model.wikilinks import Wikilink
from dossier_core.service.context import Context
from dossier_core.store.catalog import Snapshot
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder
from dossier_core.store.rows import links_in


class Mention(NamedTuple):
    id: str
    slug: Slug
    name: str
    private: bool


class Link(NamedTuple):
    name: str  # as it is written
    topics: tuple[Slug, ...]  # more than one if it is ambiguous
    artifact_id: str | None = None  # where it names one of the topic's own sources

    @property
    def is_dead(self) -> bool:
        return not self.topics and not self.artifact_id


class Place(NamedTuple):
    """Somewhere that a link may lead."""

    folder: FolderName
    name: str
    artifact_id: str = ""


@lru_cache(maxsize=1)
def _names_in(snapshot: Snapshot) -> TopicNames:
    return TopicNames(snapshot.rows)


class Mentions:
    def __init__(self, ctx: Context, folder: Folder, version: Document) -> None:
        self._folder = folder
        self._version = version
        self._snapshot = ctx.store.catalog.snapshot()
        self._names = _names_in(self._snapshot)
        # An agent could carry a private topic's name into a text that others read.
        is_agent = ctx.actor in ("agent", "hook") or bool(ctx.reader)
        self._withholds_private = is_agent and not version.private

    def incoming(self) -> list[Mention]:
        own = next((row for row in self._snapshot.rows if row.folder == self._folder.name), None)
        if not own:
            return []
        return [
            Mention(id=row.id, slug=row.slug, name=row.fields.name, private=row.private)
            for row in self._names.mentioning(own)
            if not (row.private and self._withholds_private)
        ]

    def outgoing(self, artifacts: Sequence[Artifact]) -> list[Link]:
        found = []
        for key, link in links_in(self._version).items():
            slugs = tuple(row.slug for row in self._names.meant_by(key))
            source = _source_named(link, artifacts)
            if source and not slugs:
                found.append(Link(name=link.name, topics=(), artifact_id=source.id))
            else:
                found.append(Link(name=link.name, topics=slugs))
        return found


def _source_named(link: Wikilink, artifacts: Sequence[Artifact]) -> Artifact | None:
    """The latest with the file's name as its title, which is how import archives an attachment."""
    titles = (link.key, link.key.rpartition("/")[2])
    return next((each for each in reversed(artifacts) if name_key(each.title) in titles), None)


def places(ctx: Context, link: Wikilink, written_in: Ref = "") -> list[Place]:
    """None for a dead link, and several for an ambiguous one."""
    rows = _names_in(ctx.store.catalog.snapshot()).meant_by(link.key)
    if rows or not written_in:
        return [Place(folder=row.folder, name=row.fields.name) for row in rows]
    folder = ctx.store.locate(written_in)
    if not link.name:
        return [Place(folder=folder.name, name=folder.read().fields.name)]
    artifacts, _unreadable = folder.archive.all()
    source = _source_named(link, artifacts)
    if not source:
        return []
    return [Place(folder=folder.name, name=source.title, artifact_id=source.id)]


def line_of(ctx: Context, ref: Ref, heading: str) -> int | None:
    return wikilinks.line_of(heading, ctx.store.locate(ref).read().body)
