"""What happens in and around a meeting: notes, marking a lead as met, and renaming a lead."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from dossier_core.model import leads, notes
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.leads import Scope, lead_key
from dossier_core.model.listing import Row
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.sections import SectionEdit
from dossier_core.model.text import one_line
from dossier_core.service.commit import Edit, Saved, commit, observe
from dossier_core.service.context import Context
from dossier_core.service.saving import SaveRequest, save
from dossier_core.store import files, meetings
from dossier_core.store.document import Document


class Met(NamedTuple):
    lead: str
    last_met: datetime | None


class Renamed(NamedTuple):
    lead: str
    slugs: list[str]


def _lead(ctx: Context, typed: str, *, loosely: bool) -> tuple[str, list[Row]]:
    rows = ctx.store.catalog.snapshot().rows
    lead = leads.resolve(typed, leads.names(rows), loosely=loosely)
    return lead, Scope(lead).select(rows)


def mark_met(ctx: Context, typed: str, *, undo: bool = False) -> Result[Met]:
    """Make now the baseline of a lead's next brief or, with `undo`, go back to the one before."""
    lead, rows = _lead(ctx, typed, loosely=True)
    if not undo:
        revisions, positions = {}, {}
        for row in rows:
            with (folder := ctx.store.folder(row.folder)).lock():
                observe(
                    ctx, folder, current := folder.read()
                )  # so that a later hand edit can be compared with it
                revisions[row.id] = current.revision
                positions[row.id] = folder.audit.position()
        meetings.append(
            ctx.store,
            "met",
            lead,
            author=ctx.author,
            revisions=revisions,
            digests={row.id: row.digest for row in rows},
            positions=positions,
        )
    elif undone := meetings.latest(ctx.store).get(lead_key(lead)):
        meetings.append(ctx.store, "undone", lead, author=ctx.author, meeting=undone.id)
    else:
        raise DossierError("not_found", f"No meeting with {lead} is on record.")
    ctx.store.catalog.written(rows[0].folder)  # an open app looks again
    last = meetings.latest(ctx.store).get(lead_key(lead))
    return Result(Met(lead, last.ts if last else None))


def add_note(ctx: Context, ref: Ref, text: str, *, decision: bool, by: str = "") -> Result[Saved]:
    if not text.strip():
        raise invalid("There is nothing to add.")
    item = notes.list_item(text, day=ctx.store.today(), by=by if decision else "")
    heading = "Decisions" if decision else "Notes"
    return save(ctx, ref, SaveRequest(sections=[SectionEdit(heading, item)]))


def rename_lead(ctx: Context, old: str, new: str) -> Result[Renamed]:
    """In every topic, finished ones too. Their meetings follow them, and no topic looks fresher for it."""
    lead, rows = _lead(ctx, old, loosely=False)
    if not (name := one_line(new)):
        raise invalid("A lead's name cannot be empty.")

    def decide(current: Document, key: str) -> Edit:
        return Edit({"lead": name} if lead_key(current.fields.lead) == key else {}, touch=False)

    meetings.append(ctx.store, "renamed", lead, author=ctx.author, to=name)
    saved = [
        commit(ctx, ctx.store.folder(row.folder), partial(decide, key=lead_key(lead))).result
        for row in rows
    ]
    return Result(
        Renamed(name, [result.data.slug for result in saved]),
        [w for result in saved for w in result.warnings],
    )


def undo_rename(ctx: Context, old: str, renamed: Renamed) -> Result[Renamed]:
    """Give a lead their old name back, unless that would take other topics along."""
    rows = ctx.store.catalog.snapshot().rows
    bearers = [*Scope(renamed.lead).select(rows), *Scope(old).select(rows)]
    if {row.slug for row in bearers} != set(renamed.slugs):
        raise invalid(
            f"Other topics have {renamed.lead} or {old} as lead too. Set each topic's lead."
        )
    return rename_lead(ctx, renamed.lead, old)


def export(ctx: Context, typed: str, text: str) -> Path:
    """Write text to a new file."""
    if (path := ctx.path(typed.strip())).exists():
        raise invalid(f"{path} exists already. Give another name.")
    files.write(path, text)
    return path
