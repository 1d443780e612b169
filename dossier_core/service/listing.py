"""Lists of dossiers."""

import os
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dossier_core.model import leads
from dossier_core.model.arranging import Sort
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.fields import LIVE, STATUSES, choice
from dossier_core.model.filter_terms import names_a_status
from dossier_core.model.leads import Scope
from dossier_core.model.listing import Row
from dossier_core.model.notices import Notice
from dossier_core.model.references import Ref, Slug
from dossier_core.model.result import Result
from dossier_core.model.text import count
from dossier_core.service.context import Context
from dossier_core.service.teams import teams_by_topic
from dossier_core.store import snoozes
from dossier_core.store.catalog import Snapshot

# People's pages bring in YAML and the Markdown scanner, which a plain list does not need.
if TYPE_CHECKING:
    from dossier_core.store.people import Page

_NOTES_NAMED = 10
_KEYWORD_SCOPES = {"": Scope(), "all": Scope(), "unassigned": Scope(lead="")}


class Listed(NamedTuple):
    id: str
    name: str
    slug: Slug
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
    private: bool = False
    shared_with: tuple[str, ...] = ()  # the names of teams
    tags: tuple[str, ...] = ()
    untriaged: bool = False  # nobody has chosen its priority
    snoozed_until: str = ""  # ISO


def scope_of(typed: str, rows: Sequence[Row], pages: Sequence["Page"] = ()) -> Scope:
    """The scope that a typed lead stands for.

    `unassigned` and `all` are keywords unless a lead has that name. With `pages`, aliases and
    people who lead nothing count too.
    """
    known = [*leads.names(rows), *(page.name for page in pages)]
    key = leads.lead_key(typed)
    if key in _KEYWORD_SCOPES and key not in map(leads.lead_key, known):
        return _KEYWORD_SCOPES[key]
    if not pages:
        return Scope(leads.resolve(typed, known, loosely=True))
    from dossier_core.model import people
    from dossier_core.service.known_people import aliases_among

    return Scope(people.resolve(typed, aliases_among(rows, pages)))


def list_dossiers(
    ctx: Context,
    status: str = "",
    lead: str = "",
    limit: int | None = None,
    offset: int = 0,
    *,
    query: str = "",
    sort: str = "",
) -> Result[list[Listed]]:
    """Live dossiers in priority order, unless a status or `all` is asked for.

    Those that are snoozed are only counted, unless there is a status or a filter in `query`.
    """
    if offset < 0 or (limit is not None and limit < 1):
        raise invalid("limit starts at 1 and offset at 0.")
    statuses = _statuses_for(status)
    order = Sort.read(sort)
    snapshot = ctx.store.catalog.snapshot()
    warnings = store_warnings(snapshot)
    rows = snapshot.in_stored_order
    if lead:
        from dossier_core.store.people import read_all

        try:
            rows = scope_of(lead, rows, read_all(ctx.store).pages).select(rows)
        except DossierError as error:
            return Result([], [Notice("not_found", error.message), *warnings])
    snoozed = snoozes.current(ctx.store)
    if query.strip():
        rows = _matching(ctx, query, rows, snoozed)
    if status or not names_a_status(query):
        rows = [row for row in rows if row.fields.status in statuses]
    if snoozed and not status and not query.strip():
        awake = [row for row in rows if row.id not in snoozed]
        if len(awake) < len(rows):
            asleep = count(len(rows) - len(awake), "snoozed dossier")
            warnings.append(
                Notice("snoozed", f'{asleep} left out; the filter "snoozed" lists them.')
            )
        rows = awake
    rows = order.applied(rows)
    end = len(rows)
    if limit is not None:
        end = offset + limit
    if end < len(rows):
        more = f"{len(rows) - end} more; pass offset {end} for the next ones."
        warnings.insert(0, Notice("more", more))
    today = ctx.store.today()
    path_prefix = f"{ctx.store.home}{os.sep}"  # joining paths is slow, for thousands of rows
    teams = teams_by_topic(ctx)
    listed = [
        _listed(row, today, path_prefix, teams.get(row.id, ()), snoozed.get(row.id))
        for row in rows[offset:end]
    ]
    return Result(listed, warnings)


def _matching(
    ctx: Context, query: str, rows: Sequence[Row], snoozed: Mapping[str, date]
) -> Sequence[Row]:
    from dossier_core.model.filter_terms import Known
    from dossier_core.model.filtering import RowFilter
    from dossier_core.store.people import read_all

    known = Known(
        today=ctx.store.today(),
        rows=ctx.store.catalog.snapshot().rows,
        aliases={page.name: page.aliases for page in read_all(ctx.store).pages},
        me=ctx.author,
        snoozed=snoozed,
    )
    return RowFilter(rows, known).matching(query)


def _statuses_for(typed: str) -> Collection[str]:
    if not typed:
        return LIVE
    status = choice("status", typed, (*STATUSES, "all"))
    if status == "all":
        return STATUSES
    return (status,)


def _listed(
    row: Row, today: date, path_prefix: str, teams: tuple[str, ...], back_on: date | None
) -> Listed:
    fields = row.fields
    snoozed_until = ""
    if back_on and fields.live:
        snoozed_until = back_on.isoformat()
    idle = today - date.fromtimestamp(row.touched)
    return Listed(
        id=row.id,
        name=fields.name,
        slug=row.slug,
        status=fields.status,
        lead=fields.lead,
        next_action=fields.next_action,
        open_questions=fields.open_questions,
        importance=fields.importance,
        urgency=fields.urgency,
        due_date=fields.due_date,
        staleness_days=max(0, idle.days),
        priority_score=fields.priority,
        path=path_prefix + row.folder,
        conflicts=len(row.conflicts),
        private=row.private,
        shared_with=teams,
        tags=row.tags,
        untriaged=row.untriaged,
        snoozed_until=snoozed_until,
    )


def store_warnings(snapshot: Snapshot) -> list[str]:
    """What every listing says: what is unreadable, was read leniently, or is there twice."""
    warnings: list[str] = []
    for broken in snapshot.unreadable:
        warnings.append(Notice("unreadable", f"{broken.folder} cannot be read: {broken.message}"))
    noted = snapshot.with_notes
    for row in noted[:_NOTES_NAMED]:
        notes = "; ".join(row.notes)
        warnings.append(Notice("stored_value", f"{row.slug}: {notes}."))
    unnamed = len(noted) - _NOTES_NAMED
    if unnamed > 0:
        message = f"{unnamed} more dossiers have such values; `dossier doctor` lists them."
        warnings.append(Notice("stored_value", message))
    for dossier_id, rows in snapshot.copies.items():
        folders = " and ".join(row.folder for row in rows)
        message = f"{folders} share the id {dossier_id}; use their slugs."
        warnings.append(Notice("duplicate_id", message))
    return warnings


def path_of(ctx: Context, ref: Ref = "") -> Result[Path]:
    """A dossier's folder or, given none, the store's."""
    if not ref:
        return Result(ctx.store.home)
    return Result(ctx.store.locate(ref, by_name=True).path)
