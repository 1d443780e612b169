"""Recalling one dossier."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dossier_core.model import monitors
from dossier_core.model.artifact import Artifact
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.fields import UNTRIAGED_LABEL, Fields
from dossier_core.model.monitors import Monitor
from dossier_core.model.notices import Notice
from dossier_core.model.paging import page_spans
from dossier_core.model.references import Ref, Slug
from dossier_core.model.result import Result
from dossier_core.model.text import count
from dossier_core.service import seen, teams
from dossier_core.service.checks import held_back_warnings, merged_warnings
from dossier_core.service.context import Context
from dossier_core.service.token_counts import size_warnings, token_count, token_target
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder
from dossier_core.store.glance import may_have_links
from dossier_core.store.rows import links_in
from dossier_core.store.triage import is_untriaged

if TYPE_CHECKING:
    from dossier_core.service.mentions import Link, Mention
    from dossier_core.service.planning import Status

_ARTIFACTS_PER_REPLY = 25
_LINKS_PER_REPLY = 50
_SECTIONS_NAMED = 50


class Header(NamedTuple):
    id: str
    slug: Slug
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
    private: bool = False
    tags: tuple[str, ...] = ()
    untriaged: bool = False  # nobody has chosen its priority

    @property
    def priority_label(self) -> str:
        if self.untriaged:
            return UNTRIAGED_LABEL
        return self.fields.priority_label

    @property
    def fields(self) -> Fields:
        return Fields(
            name=self.name,
            status=self.status,
            lead=self.lead,
            next_action=self.next_action,
            open_questions=self.open_questions,
            importance=self.importance,
            urgency=self.urgency,
            due_date=self.due_date,
        )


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
    shared_with: tuple[str, ...] = ()  # the names of teams
    links: Sequence["Link"] = ()
    mentioned_in: Sequence["Mention"] = ()

    @property
    def tokens(self) -> str:
        counted = count(self.token_estimate, "token")
        if self.tokens_exact:
            return counted
        return f"~{counted}"


class _Page(NamedTuple):
    text: str
    number: int = 1
    total: int = 1


def recall(
    ctx: Context, ref: Ref, section: str = "", page: int | None = None, *, with_links: bool = True
) -> Result[Recall]:
    """The state, or one section of it. With `page` it is cut to what one MCP reply can hold.

    Its links and mentions need every topic to have been read.
    """
    folder = ctx.store.locate(ref, by_name=True)
    version = folder.read()
    shown = _page_of(_text_of(version, section), page)
    _require_pages_to_join(ctx, version, shown)
    artifacts, unreadable_artifacts = folder.archive.all()
    conflicts = folder.conflicts.ids()
    plan = _plan_of(folder)
    shared_with = teams.teams_of(ctx, version.id)
    links: list[Link] = []
    mentioned_in: list[Mention] = []
    if with_links:
        links, mentioned_in = _links_and_mentions(ctx, folder, version, artifacts)

    warnings: list[str] = [Notice("stored_value", f"{note}.") for note in version.notes]
    warnings += unreadable_artifacts
    warnings += size_warnings(ctx, folder, version)
    warnings += merged_warnings(ctx, version)
    if shared_with:
        warnings += held_back_warnings(folder, shown.text)
    if shared_with and (ctx.reader or ctx.actor == "agent"):
        warnings.append(teams.read_by(shared_with))
    if shown.total > 1:
        warnings.append(_one_page_of_many(shown))
    if page is not None and len(artifacts) > _ARTIFACTS_PER_REPLY:
        warnings.append(_latest_artifacts_only(len(artifacts)))
        artifacts = artifacts[-_ARTIFACTS_PER_REPLY:]
    if page is not None and max(len(links), len(mentioned_in)) > _LINKS_PER_REPLY:
        warnings.append(_first_links_only(links=len(links), mentions=len(mentioned_in)))
        links = links[:_LINKS_PER_REPLY]
        mentioned_in = mentioned_in[:_LINKS_PER_REPLY]
    if conflicts:
        counted = count(len(conflicts), "open conflict")
        warnings.append(Notice("open_conflict", f"{counted}: {', '.join(conflicts)}."))
    if plan:
        warnings += [Notice("plan", f"Its plan: {error}") for error in plan.errors]
    next_actions = []
    if shown.number < shown.total:
        following = shown.number + 1
        next_actions.append(f'Call dossier_recall with id "{folder.slug}" and page {following}.')

    if section:
        seen.note_read(ctx, folder, version, shown.text)
    else:
        seen.note_read(ctx, folder, version, shown.text, page=(shown.number, shown.total))
    size = token_count(ctx, folder, version)
    state = Recall(
        distilled_state=shown.text,
        frontmatter=_header(ctx, folder, version),
        revision=version.revision,
        token_estimate=size.tokens,
        tokens_exact=size.exact,
        path=folder.path,
        artifacts=artifacts,
        conflicts=conflicts,
        page=shown.number,
        pages=shown.total,
        monitors=monitors.find_all(version.body, ctx.store.today()),
        plan=plan,
        shared_with=shared_with,
        links=links,
        mentioned_in=mentioned_in,
    )
    return Result(state, warnings, next_actions)


def _text_of(version: Document, heading: str) -> str:
    """The section under a heading or, given none, the whole body."""
    if not heading:
        return version.body
    from dossier_core.model import sections

    section = sections.find(version.body, heading)
    if section:
        return section.text
    headed = sections.split(version.body)[1:]  # the first is what precedes any heading
    known = ", ".join(section.heading for section in headed[:_SECTIONS_NAMED]) or "none"
    raise DossierError("not_found", f'There is no section "{heading}". Sections: {known}.')


def _page_of(text: str, number: int | None) -> _Page:
    if number is None:
        return _Page(text)
    spans = page_spans(text)
    if not 1 <= number <= len(spans):
        raise invalid(f"There is no page {number}: this has {count(len(spans), 'page')}.")
    start, end = spans[number - 1]
    return _Page(text=text[start:end], number=number, total=len(spans))


def _require_pages_to_join(ctx: Context, version: Document, page: _Page) -> None:
    if page.number == 1:
        return
    earlier = seen.last_seen(ctx, version.id)
    if earlier.pages and earlier.paged_revision != version.revision:
        raise DossierError(
            "concurrent_edit",
            "The dossier changed since the page you last read, so the pages no longer join up.",
            next_actions=["Read again from page 1."],
        )


def _one_page_of_many(page: _Page) -> Notice:
    advice = "Read them all before replacing the whole body."
    return Notice("more", f"This is page {page.number} of {page.total}. {advice}")


def _latest_artifacts_only(total: int) -> Notice:
    latest = f"These are the latest {_ARTIFACTS_PER_REPLY} of {total} artifacts"
    return Notice("more", f"{latest}; dossier_artifact lists all.")


def _first_links_only(*, links: int, mentions: int) -> Notice:
    totals = f"It has {count(links, 'link')} and {count(mentions, 'mention')}"
    listed = f"at most {_LINKS_PER_REPLY} of each are listed"
    return Notice("more", f"{totals}; {listed}. `dossier show --json` has all.")


def _plan_of(folder: Folder) -> "Status | None":
    if not (folder.path / "plan").is_dir():
        return None
    # Imported late: most topics have no plan, and `show` has no time to spare.
    from dossier_core.service.planning import status_of

    return status_of(folder)


def _links_and_mentions(
    ctx: Context, folder: Folder, version: Document, artifacts: Sequence[Artifact]
) -> tuple[list["Link"], list["Mention"]]:
    if not links_in(version) and not may_have_links(ctx.store.home, ctx.store.catalog):
        return [], []
    from dossier_core.service.mentions import Mentions

    mentions = Mentions(ctx, folder, version)
    return mentions.outgoing(artifacts), mentions.incoming()


def _header(ctx: Context, folder: Folder, version: Document) -> Header:
    fields = version.fields
    return Header(
        id=version.id,
        slug=folder.slug,
        created_at=version.created_at,
        updated_at=version.updated_at,
        last_touched_at=version.last_touched_at,
        token_target=token_target(ctx, version),
        name=fields.name,
        status=fields.status,
        lead=fields.lead,
        next_action=fields.next_action,
        open_questions=fields.open_questions,
        importance=fields.importance,
        urgency=fields.urgency,
        due_date=fields.due_date,
        private=version.private,
        tags=version.tags,
        untriaged=is_untriaged(version, folder.audit),
    )
