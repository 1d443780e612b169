"""Private topics and private notes."""

from collections.abc import Iterable
from typing import NamedTuple

from dossier_core.model.errors import invalid
from dossier_core.model.leads import lead_key
from dossier_core.model.listing import Row, survivor_of
from dossier_core.model.notices import Notice
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.service import teams
from dossier_core.service.commit import Edit, Saved, commit
from dossier_core.service.context import Context
from dossier_core.service.people import persons
from dossier_core.store import notes
from dossier_core.store.document import Document
from dossier_core.store.notes import Note, State

LEFT_OUT = Notice("private_left_out", "What is private was left out.")
_AGENTS = ("agent", "hook")


class PrivateNote(NamedTuple):
    id: str
    text: str
    day: str
    topic: str = ""  # the slug of the topic that has it now, after any merges
    topic_id: str = ""
    person: str = ""


class Mark(NamedTuple):
    id: str
    slug: str
    revision: str
    private: bool


def is_agent(ctx: Context) -> bool:
    """A command counts too, if it runs in a session: the model reads what it prints."""
    return ctx.actor in _AGENTS or bool(ctx.reader)


def set_private(ctx: Context, ref: Ref, private: bool) -> Result[Saved]:
    """Mark a topic, or clear its mark. The way back is the opposite call."""
    folder = ctx.store.locate(ref)

    def decide(current: Document) -> Edit:
        if current.private and not private and is_agent(ctx):
            raise invalid(
                f"Only you can make {folder.slug} no longer private, not an agent. Do it in the "
                f"app, or run `dossier private {folder.slug} off` outside Claude Code."
            )
        if private:
            return Edit(private=True, message="made private", touch=False)
        return Edit(private=False, message="no longer private", touch=False)

    result = commit(ctx, folder, decide).result
    if not private:
        return result
    stopped = teams.Stopped(result.data.id, folder.slug, teams.end(ctx, result.data.id))
    if not stopped.teams:
        return result
    return result.warn(Notice("no_longer_shared", stopped.describe()))


def private_notes(ctx: Context, *, topic: Ref = "", person: str = "") -> list[PrivateNote]:
    """Those on a topic or about a person, the oldest first; given neither, all that are filed.

    An agent gets none.
    """
    if is_agent(ctx):
        return []
    kept = [note for note in notes.read_all(ctx.store).readable if _is_filed_privately(note)]
    if not kept:
        return []
    homes = topics_of(ctx, kept)
    found = [_shown(note, homes.get(note.topic)) for note in kept]
    if topic:
        slug = ctx.store.locate(topic).slug
        found = [note for note in found if note.topic == slug]
    if person:
        spellings = _spellings_of(ctx, person)
        found = [note for note in found if lead_key(note.person) in spellings]
    return found


def list_private(ctx: Context, *, topic: Ref = "", person: str = "") -> Result[list[PrivateNote]]:
    """`private_notes` for a name as it was typed, saying what could not be shown."""
    if is_agent(ctx):
        message = "Private notes are not shown inside a Claude Code session."
        return Result([], [Notice("private_left_out", message)])
    if person:
        person = persons.resolve_person(ctx, person)
    problems = [Notice("unreadable", problem) for problem in notes.read_all(ctx.store).problems]
    return Result(private_notes(ctx, topic=topic, person=person), problems)


def _is_filed_privately(note: Note) -> bool:
    return note.private and note.state != State.DROPPED and bool(note.topic or note.person)


def _shown(note: Note, row: Row | None) -> PrivateNote:
    shown = PrivateNote(id=note.id, text=note.text, day=note.day.isoformat(), person=note.person)
    if not row:
        return shown
    return shown._replace(topic=row.slug, topic_id=row.id)


def _spellings_of(ctx: Context, name: str) -> set[str]:
    wanted = lead_key(name)
    for page in persons.pages(ctx):
        spellings = {lead_key(spelling) for spelling in (page.name, *page.aliases)}
        if wanted in spellings:
            return spellings
    return {wanted}


def topics_of(ctx: Context, filed: Iterable[Note]) -> dict[str, Row]:
    """For each `topic` that these name and that still exists, the topic in which it goes on."""
    refs = {note.topic for note in filed if note.topic}
    if not refs:
        return {}
    rows = ctx.store.catalog.snapshot().rows
    by_id = {row.id: row for row in rows}
    for row in rows:
        if row.slug == row.stored_slug:  # and so is no copy, which would repeat the id
            by_id[row.id] = row
    found = {ref: by_id[ref] for ref in refs if ref in by_id}
    typed = refs - found.keys()
    if typed:
        found |= {row.slug: row for row in rows if row.slug in typed}
    return {ref: survivor_of(row, by_id) for ref, row in found.items()}
