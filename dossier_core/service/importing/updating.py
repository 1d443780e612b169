"""A changed note as a proposal to its topic, against what was last imported."""

from collections.abc import Sequence
from typing import NamedTuple

from dossier_core.model.artifact import NewArtifact
from dossier_core.model.line_merge import merge_members
from dossier_core.model.notices import Notice
from dossier_core.model.proposal import Proposal
from dossier_core.model.reconcile import reconcile
from dossier_core.model.result import Result
from dossier_core.service.commit import Edit, commit, open_conflict, staging
from dossier_core.service.context import Context
from dossier_core.service.importing.note import Note
from dossier_core.service.importing.origins import Origin
from dossier_core.service.importing.properties import Property, made
from dossier_core.store.conflicts import EDIT, Conflict
from dossier_core.store.document import Document, means_private
from dossier_core.store.yamltext import Node, YamlText, list_of, text_of

_SETS = ("tags", "aliases")


class Change(NamedTuple):
    file_name: str
    was: Note
    now: Note

    @property
    def proposal(self) -> Proposal:
        was, now = self.was.state, self.now.state
        return Proposal(base=was, body=now.body, fields=was.fields.changes_to(now.fields))

    def disputed(self, current: Document) -> list[str]:
        merged = reconcile(self.proposal, current.state, by_entry=True)
        return list(dict.fromkeys(dispute.title for dispute in merged.disputes))


def apply(
    ctx: Context, origin: Origin, change: Change, artifacts: Sequence[NewArtifact]
) -> Result[list[str]]:
    """Answers what is in dispute, and so was kept as a conflict instead."""
    disputed: list[str] = []

    def decide(current: Document) -> Edit:
        merged = reconcile(change.proposal, current.state, by_entry=True)
        disputed[:] = dict.fromkeys(dispute.title for dispute in merged.disputes)
        header, warnings = _header(current.header, change)
        edit = Edit(header=header, message=f"Imported {change.file_name}", warnings=warnings)
        if not disputed:
            return edit._replace(updates=merged.updates, body=merged.body)
        # Before the new snapshot goes in, after which the file counts as imported.
        open_conflict(ctx, origin.folder, current, _conflict(ctx, current, change))
        return edit

    with staging(ctx, origin.folder, origin.dossier_id, artifacts) as pending:
        done = commit(ctx, origin.folder, decide, pending)
    return Result(disputed, done.result.warnings)


def _conflict(ctx: Context, current: Document, change: Change) -> Conflict:
    was = change.was.state
    base = current.revised(current.fields.changes_to(was.fields), was.body, now=None)
    return Conflict(
        id="",
        dossier_id=current.id,
        kind=EDIT,
        ts=ctx.store.now(),
        base_revision=base.revision,
        body=change.now.state.body,
        fields=change.proposal.fields,
        actor=ctx.actor,
        session=ctx.session_id,
        base_text=base.content.decode(),
    )


def _header(current: YamlText, change: Change) -> tuple[YamlText, list[Notice]]:
    """With the properties that the file changed, unless the topic has changed them too."""
    was, now = change.was.properties, change.now.properties
    taken: dict[str, Property | None] = {}
    warnings = []
    for key in was | now:
        old, new, held = _value(was.get(key)), _value(now.get(key)), current.values.get(key)
        if new in (old, held):
            continue
        if key in _SETS:
            taken[key] = _merged_set(key, old=list_of(old), new=list_of(new), held=list_of(held))
        elif key == "private" and not means_private(text_of(new)):
            warnings.append(Notice("value_kept", "An import never makes a private topic public."))
        elif held == old or key == "private":
            taken[key] = now.get(key)
        elif key != "imported_as":
            message = f"The topic's own {key} stays; the file's is in the source."
            warnings.append(Notice("value_kept", message))
    if not taken:
        return current, warnings
    others = current.edited(dict.fromkeys(taken)).text
    return YamlText(others + "".join(each.text for each in taken.values() if each)), warnings


def _value(found: Property | None) -> "Node | None":
    if not found:
        return None
    return found.value


def _merged_set(
    key: str, *, old: Sequence[str], new: Sequence[str], held: Sequence[str]
) -> Property | None:
    items = merge_members(old, current=held, proposed=new)
    if not items:
        return None
    return made(key, list(items))
