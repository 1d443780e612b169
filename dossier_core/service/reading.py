"""Recalling one dossier."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dossier_core.model import monitors, sections
from dossier_core.model.artifact import Artifact
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.fields import Fields
from dossier_core.model.monitors import Monitor
from dossier_core.model.notices import Notice
from dossier_core.model.paging import page_spans
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.text import count
from dossier_core.service import seen
from dossier_core.service.checks import merged_warnings, size_warnings, token_count
from dossier_core.service.context import Context
from dossier_core.store.document import Document

if TYPE_CHECKING:
    from dossier_core.service.planning import Status

_ARTIFACTS_PER_REPLY = 25


class Header(NamedTuple):
    id: str
    slug: str
    created_at: datetime
    updated_at: datetime
    last_touched_at: datetime
    token_target: int
    name: str
    status: str
    lead: str
    next_action: str
    open_questions: tuple[str, ...]
    importance: str
    urgency: str
    due_date: str

    @property
    def fields(self) -> Fields:
        return Fields._make(getattr(self, key) for key in Fields._fields)


class Recall(NamedTuple):
    distilled_state: str
    frontmatter: Header
    revision: str
    token_estimate: int
    tokens_exact: bool
    path: Path
    artifacts: Sequence[Artifact]
    conflicts: Sequence[str]
    page: int = 1
    pages: int = 1
    monitors: Sequence[Monitor] = ()
    plan: "Status | None" = None

    @property
    def tokens(self) -> str:
        return f"{'' if self.tokens_exact else '~'}{count(self.token_estimate, 'token')}"


def recall(ctx: Context, ref: Ref, section: str = "", page: int | None = None) -> Result[Recall]:
    """The state, or one section of it. With `page` it is cut to what one MCP reply can hold."""
    folder = ctx.store.locate(ref, by_name=True)
    version = folder.read()
    text = _section(version, section) if section else version.body
    artifacts, problems = folder.archive.all()
    warnings = [
        *(f"{note}." for note in version.notes),
        *problems,
        *size_warnings(ctx, folder, version),
    ]
    warnings += merged_warnings(ctx, version)
    next_actions = []
    spans = [(0, len(text))] if page is None else page_spans(text)
    number = 1 if page is None else page
    if not 1 <= number <= len(spans):
        raise invalid(f"There is no page {number}: this has {count(len(spans), 'page')}.")
    earlier = seen.last_seen(ctx, version.id)
    if number > 1 and earlier.pages and earlier.paged_revision != version.revision:
        message = (
            "The dossier changed since the page you last read, so the pages no longer join up."
        )
        raise DossierError("concurrent_edit", message, next_actions=["Read again from page 1."])
    if len(spans) > 1:
        warnings.append(
            f"This is page {number} of {len(spans)}. Read them all before replacing the whole body."
        )
    if number < len(spans):
        next_actions.append(f'Call dossier_recall with id "{folder.slug}" and page {number + 1}.')
    if page is not None and len(artifacts) > _ARTIFACTS_PER_REPLY:
        warnings.append(
            f"These are the latest {_ARTIFACTS_PER_REPLY} of {len(artifacts)} artifacts; dossier_artifact lists all."
        )
        artifacts = artifacts[-_ARTIFACTS_PER_REPLY:]
    if conflicts := folder.conflicts.ids():
        warnings.append(
            Notice(
                "open_conflict",
                f"{count(len(conflicts), 'open conflict')}: {', '.join(conflicts)}.",
            )
        )
    shown = text[slice(*spans[number - 1])]
    seen.note_read(ctx, folder, version, shown, (1, 1) if section else (number, len(spans)))
    times = (version.created_at, version.updated_at, version.last_touched_at)
    target = version.token_target or ctx.store.config.token_target
    header = Header._make((version.id, folder.slug, *times, target, *version.fields))
    tokens = token_count(ctx, folder, version)
    data = Recall(
        shown,
        header,
        version.revision,
        *tokens,
        folder.path,
        artifacts,
        conflicts,
        number,
        len(spans),
    )
    data = data._replace(monitors=monitors.find_all(version.body, ctx.store.today()))
    if (folder.path / "plan").is_dir():
        from dossier_core.service.planning import (
            status_of,  # most topics have none, and `show` has no time to spare
        )

        data = data._replace(plan=status_of(folder))
        warnings += [f"Its plan: {error}" for error in data.plan.errors] if data.plan else []
    return Result(data, warnings, next_actions)


def _section(version: Document, heading: str) -> str:
    if section := sections.find(version.body, heading):
        return section.text
    known = [section.heading for section in sections.split(version.body)[1:]]
    message = f'There is no section "{heading}". Sections: {", ".join(known[:50]) or "none"}.'
    raise DossierError("not_found", message)
