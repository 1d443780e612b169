"""What a save asks for, and what is checked and filled in before the lock is taken."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dossier_core.model import citations, limits
from dossier_core.model.aliases import NO_ALIAS_CHANGE, AliasChange
from dossier_core.model.artifact import NewArtifact
from dossier_core.model.errors import invalid
from dossier_core.model.sections import SectionEdit
from dossier_core.model.tags import NO_TAG_CHANGE, TagChange
from dossier_core.service.screening import Screen
from dossier_core.store.archive import Pending
from dossier_core.store.document import Document


class SaveRequest(NamedTuple):
    base_revision: str = ""
    body: str | None = None
    sections: Sequence[SectionEdit] = ()
    fields: Mapping[str, object] = {}
    artifacts: Sequence[NewArtifact] = ()
    event: str = ""
    message: str = ""
    refuse_clash: bool = False  # instead of keeping the proposal as a conflict
    reverts: bool = False  # to a version chosen whole, whatever the caller has or has not read
    tags: TagChange = NO_TAG_CHANGE
    priority_chosen: bool | None = None  # by default it follows from the fields
    aliases: AliasChange = NO_ALIAS_CHANGE
    checks_lead: bool = True  # against the known names, which takes the whole catalog

    @property
    def changes_marks(self) -> bool:
        """Whether it changes frontmatter that is no field."""
        has_labels = not self.tags.is_empty or not self.aliases.is_empty
        return has_labels or self.priority_chosen is not None

    def leading(self, start: Document, *, to: Document) -> "SaveRequest":
        """With the changes that make one version of another."""
        priority_chosen = None
        if start.marks_priority_chosen != to.marks_priority_chosen:
            priority_chosen = to.marks_priority_chosen
        return self._replace(
            body=to.body,
            fields=start.fields.changes_to(to.fields),
            tags=TagChange.between(start.tags, to.tags),
            aliases=AliasChange.between(start.aliases, to.aliases),
            priority_chosen=priority_chosen,
        )


def screened(request: SaveRequest, screen: Screen) -> SaveRequest:
    edits = [
        edit._replace(heading=screen.text(edit.heading), text=screen.text(edit.text))
        for edit in request.sections
    ]
    return request._replace(
        body=request.body and screen.text(request.body),
        sections=edits,
        fields=screen.values(request.fields),
        message=screen.text(request.message),
        tags=request.tags._replace(add=[screen.text(tag) for tag in request.tags.add]).checked(),
    )


def require_sense(request: SaveRequest) -> None:
    has_parts = request.sections or request.fields or request.artifacts
    if request.body is None and not has_parts and not request.changes_marks:
        raise invalid("There is nothing to save. Give a body, sections, fields or artifacts.")
    if request.body is not None and request.sections:
        raise invalid("Give either a whole body or sections, not both.")
    is_empty = request.body is not None and not request.body.strip()
    if is_empty and (request.fields or request.artifacts) and not request.reverts:
        raise invalid(
            "An empty body would erase the whole state. Leave the body out to keep it as it is, "
            "or send it alone to empty it. Nothing was saved."
        )
    body_size = len((request.body or "").encode())
    sections_size = sum(len(edit.text.encode()) for edit in request.sections)
    limits.BODY.check(body_size + sections_size)


def with_refs_bound(request: SaveRequest, pending: Sequence[Pending]) -> SaveRequest:
    """A text cites a new artifact by a ref of the writer's choosing. Put its id there."""
    ids_by_ref: dict[str, str] = {}
    for artifact, staged in zip(request.artifacts, pending, strict=True):
        if not artifact.ref:
            continue
        ref = artifact.ref.lstrip("@")
        if ref in ids_by_ref:
            raise invalid("Two artifacts have the same ref.")
        ids_by_ref[ref] = staged.id
    body = request.body
    if body:
        body = citations.bind_refs(body, ids_by_ref)
    edits = [
        edit._replace(text=citations.bind_refs(edit.text, ids_by_ref)) for edit in request.sections
    ]
    return request._replace(body=body, sections=edits)
