"""Lists of dossiers."""

import os
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from dossier_core.model import leads
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.fields import LIVE, STATUSES, choice
from dossier_core.model.leads import Scope
from dossier_core.model.listing import Row
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.service.context import Context
from dossier_core.store.catalog import Snapshot

_NOTES_NAMED = 10


class Listed(NamedTuple):
    id: str
    name: str
    slug: str
    status: str
    lead: str
    next_action: str
    open_questions: tuple[str, ...]
    importance: str
    urgency: str
    due_date: str
    staleness_days: int
    priority_score: int
    path: str
    conflicts: int


def scope_of(typed: str, rows: Sequence[Row]) -> Scope:
    """The scope that a typed lead stands for. `unassigned` and `all` are keywords unless a lead has that name."""
    known = leads.names(rows)
    keyword = {"": Scope(), "all": Scope(), "unassigned": Scope("")}.get(
        key := leads.lead_key(typed)
    )
    if keyword and key not in map(leads.lead_key, known):
        return keyword
    return Scope(leads.resolve(typed, known, loosely=True))


def list_dossiers(
    ctx: Context, status: str = "", lead: str = "", limit: int | None = None, offset: int = 0
) -> Result[list[Listed]]:
    """Live dossiers in priority order, unless a status or `all` is asked for."""
    if offset < 0 or (limit is not None and limit < 1):
        raise invalid("limit starts at 1 and offset at 0.")
    status = status and choice("status", status, (*STATUSES, "all"))
    wanted = STATUSES if status == "all" else (status,) if status else LIVE
    snapshot = ctx.store.catalog.snapshot()
    warnings = store_warnings(snapshot)
    try:
        scoped = scope_of(lead, snapshot.rows).select(snapshot.rows) if lead else snapshot.rows
    except DossierError as error:
        return Result([], [error.message, *warnings])
    rows = [row for row in scoped if row.fields.status in wanted]
    end = len(rows) if limit is None else offset + limit
    if end < len(rows):
        warnings.insert(0, f"{len(rows) - end} more; pass offset {end} for the next ones.")
    today, home = ctx.store.today(), f"{ctx.store.home}{os.sep}"
    return Result([_listed(row, today, home) for row in rows[offset:end]], warnings)


def _listed(row: Row, today: date, home: str) -> Listed:
    fields = row.fields
    stale = max(0, (today - date.fromtimestamp(row.touched)).days)
    tail = (stale, fields.priority, home + row.folder, len(row.conflicts))
    return Listed._make((row.id, fields.name, row.slug, *fields[1:], *tail))


def store_warnings(snapshot: Snapshot) -> list[str]:
    """What every listing says: what cannot be read, what was read leniently, and what is there twice."""
    warnings = [
        f"{broken.folder} cannot be read: {broken.message}" for broken in snapshot.unreadable
    ]
    noted = [f"{row.slug}: {'; '.join(row.notes)}." for row in snapshot.rows if row.notes]
    warnings += noted[:_NOTES_NAMED]
    if len(noted) > _NOTES_NAMED:
        warnings.append(
            f"{len(noted) - _NOTES_NAMED} more dossiers have such values; `dossier doctor` lists them."
        )
    for dossier_id, rows in snapshot.copies.items():
        warnings.append(
            f"{' and '.join(row.folder for row in rows)} share the id {dossier_id}; use their slugs."
        )
    return warnings


def path_of(ctx: Context, ref: Ref = "") -> Result[Path]:
    return Result(ctx.store.locate(ref, by_name=True).path if ref else ctx.store.home)
