"""Giving a lead another name, and taking that back."""

from typing import NamedTuple

from dossier_core.model import leads
from dossier_core.model.errors import invalid
from dossier_core.model.leads import Scope, lead_key
from dossier_core.model.references import Slug
from dossier_core.model.result import Result
from dossier_core.model.text import one_line
from dossier_core.service.commit import Edit, commit
from dossier_core.service.context import Context
from dossier_core.store import meetings
from dossier_core.store.document import Document


class Renamed(NamedTuple):
    lead: str
    slugs: list[Slug]


def rename_lead(ctx: Context, old: str, new: str) -> Result[Renamed]:
    """In every topic, finished ones too. Their meetings follow, and no topic looks fresher."""
    rows = ctx.store.catalog.snapshot().rows
    old_name = leads.resolve(old, leads.names(rows), loosely=False)
    new_name = one_line(new)
    if not new_name:
        raise invalid("A lead's name cannot be empty.")

    def decide(current: Document) -> Edit:
        if lead_key(current.fields.lead) != lead_key(old_name):
            return Edit(touch=False)  # it was handed on meanwhile
        return Edit(updates={"lead": new_name}, touch=False)

    meetings.append(ctx.store, "renamed", old_name, author=ctx.author, to=new_name)
    slugs = []
    warnings: list[str] = []
    for row in Scope(old_name).select(rows):
        result = commit(ctx, ctx.store.folder(row.folder), decide).result
        slugs.append(result.data.slug)
        warnings += result.warnings
    return Result(Renamed(lead=new_name, slugs=slugs), warnings)


def undo_rename(ctx: Context, old: str, renamed: Renamed) -> Result[Renamed]:
    """Give a lead their old name back, unless that would take other topics along."""
    rows = ctx.store.catalog.snapshot().rows
    under_either_name = [*Scope(renamed.lead).select(rows), *Scope(old).select(rows)]
    if {row.slug for row in under_either_name} != set(renamed.slugs):
        raise invalid(
            f"Other topics have {renamed.lead} or {old} as lead too. Set each topic's lead."
        )
    return rename_lead(ctx, old=renamed.lead, new=old)
