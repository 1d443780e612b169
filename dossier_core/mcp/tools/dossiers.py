"""Listing, reading, saving and creating dossiers."""

from pydantic import Field

from dossier_core.mcp import pages
from dossier_core.mcp.bound import Bound
from dossier_core.mcp.tool import Arguments, Id, SessionArguments, tool
from dossier_core.model.arranging import SORTS
from dossier_core.model.artifact import SUFFIXES, TYPES, NewArtifact
from dossier_core.model.errors import invalid
from dossier_core.model.fields import STATUSES
from dossier_core.model.filter_terms import TERMS
from dossier_core.model.result import Result
from dossier_core.model.sections import SectionEdit
from dossier_core.model.tags import TagChange
from dossier_core.service import listing, promoting, reading, saving, snoozing
from dossier_core.service.commit import Saved
from dossier_core.service.context import Context


class ListArguments(Arguments):
    status: str = Field(
        default="", description=f"{', '.join(STATUSES)} or all. Default: the first three"
    )
    lead: str = Field(default="", description="A lead's name, or unassigned")
    filter: str = Field(default="", description=f"Words and terms, all of which must hold: {TERMS}")
    sort: str = Field(default="", description=f"{', '.join(SORTS)}; -due reverses")
    limit: int = 50
    offset: int = 0


@tool(read_only=True)
def dossier_list(ctx: Context, args: ListArguments) -> Result[list[listing.Listed]]:
    """List dossiers (durable topics) in priority order, with status, lead, next action and open
    questions."""

    def fetch(limit: int) -> Result[list[listing.Listed]]:
        return listing.list_dossiers(
            ctx, args.status, args.lead, limit, args.offset, query=args.filter, sort=args.sort
        )

    return pages.limited(fetch, args.limit, args.reply_characters())


class RecallArguments(SessionArguments):
    id: Id
    section: str = Field(default="", description="Only the section with this heading")
    page: int = 1


@tool(read_only=True, bound=Bound(page_at=("distilled_state",)))
def dossier_recall(ctx: Context, args: RecallArguments) -> Result[reading.Recall]:
    """Read a dossier's distilled state, fields, revision and list of sources, without binding the
    session to it. A state over 150,000 characters comes in pages."""
    return reading.recall(ctx, args.id, args.section, args.page)


class SectionArguments(Arguments):
    heading: str = Field(description="A `##` heading, such as Findings. It is created if missing")
    append: str | None = None
    replace: str | None = None

    def edit(self) -> SectionEdit:
        given = {"append": self.append, "replace": self.replace}
        texts = {way: text for way, text in given.items() if text is not None}
        if len(texts) > 1:  # models fill in the one that they do not need with an empty text
            texts = {way: text for way, text in texts.items() if text.strip()}
        if len(texts) != 1:
            raise invalid(f'Give the section "{self.heading}" either append or replace.')
        [(way, text)] = texts.items()
        return SectionEdit(self.heading, text, replace=way == "replace")


class ArtifactArguments(Arguments):
    type: str = Field(default="source_snapshot", description=", ".join(TYPES))
    title: str
    content_format: str = Field(default="markdown", description=", ".join(SUFFIXES))
    content: str
    provenance: dict[str, str] | str = Field(
        default="", description='Where it came from: {"origin": …, "url": …}'
    )
    ref: str = Field(
        default="", description="A label by which this same save cites it: [src:@label#L2-L5]"
    )

    def artifact(self) -> NewArtifact:
        return NewArtifact(
            title=self.title,
            content=self.content,
            type=self.type,
            content_format=self.content_format,
            provenance=self._provenance(),
            ref=self.ref,
        )

    def _provenance(self) -> dict[str, str]:
        """A bare text is the origin."""
        if isinstance(self.provenance, dict):
            return self.provenance
        if self.provenance:
            return {"origin": self.provenance}
        return {}


class FieldArguments(Arguments):
    name: str | None = None
    status: str | None = Field(default=None, description=", ".join(STATUSES))
    lead: str | None = None
    next_action: str | None = None
    open_questions: list[str] | str | None = Field(default=None, description="The whole list")
    importance: str | None = Field(default=None, description="high or low")
    urgency: str | None = Field(default=None, description="high or low")
    due_date: str | None = Field(
        default=None, description="YYYY-MM-DD, tomorrow, friday, +2w, 12 Jan"
    )

    def given(self) -> dict[str, object]:
        return self.model_dump(include=set(FieldArguments.model_fields), exclude_none=True)


class SaveArguments(SessionArguments):
    id: Id
    base_revision: str = Field(
        default="", description="The revision you last read. Appending needs none"
    )
    distilled_state_markdown: str | None = Field(
        default=None,
        description="The whole new body. Leave out to keep it",
    )
    sections: list[SectionArguments] = []
    frontmatter_updates: FieldArguments = FieldArguments()
    artifacts: list[ArtifactArguments] = []


@tool(always_load=True, destructive=True)
def dossier_save(ctx: Context, args: SaveArguments) -> Result[Saved]:
    """Save to a dossier; no confirmation is needed. Prefer `sections` (append never conflicts) to a
    whole body. Archive sources in `artifacts` and cite them in the same call by `ref`. What others
    changed meanwhile is merged; a real clash is kept as a conflict for the person, so nothing is
    lost."""
    request = saving.SaveRequest(
        base_revision=args.base_revision,
        body=args.distilled_state_markdown,
        sections=[section.edit() for section in args.sections],
        fields=args.frontmatter_updates.given(),
        artifacts=[artifact.artifact() for artifact in args.artifacts],
    )
    return saving.save(ctx, args.id, request)


class UpdateArguments(FieldArguments):
    id: Id
    base_revision: str = ""
    add_tags: list[str] = []
    remove_tags: list[str] = []


@tool(destructive=True, idempotent=True)
def dossier_update(ctx: Context, args: UpdateArguments) -> Result[Saved]:
    """Change a dossier's fields or tags and nothing else. An empty text clears the lead, next
    action or due date."""
    tags = TagChange(add=args.add_tags, remove=args.remove_tags)
    request = saving.SaveRequest(base_revision=args.base_revision, fields=args.given(), tags=tags)
    return saving.save(ctx, args.id, request)


class SnoozeArguments(Arguments):
    id: Id
    until: str = Field(description="YYYY-MM-DD, tomorrow, friday, +2w; off brings it back now")


@tool(idempotent=True)
def dossier_snooze(ctx: Context, args: SnoozeArguments) -> Result[snoozing.Snoozed]:
    """Keep a dossier out of the user's lists until a date, when they ask. It does not change."""
    return snoozing.snooze_one(ctx, args.id, args.until)


class MaterialArguments(Arguments):
    from_file_path: str = Field(
        default="",
        description=(
            "A file to archive as a source: text, PDF, Word, HTML, .eml, .vtt, .srt or a Slack "
            "export. The user is asked"
        ),
    )
    session_content: str = Field(default="", description="Text to archive as a source")

    def material(self, ctx: Context, title: str = "") -> promoting.Material:
        file = ctx.path(self.from_file_path) if self.from_file_path else None
        return promoting.Material(file=file, text=self.session_content, title=title)


def file_to_read(_ctx: Context, args: MaterialArguments) -> str:
    if not args.from_file_path:
        return ""
    return f"reads {args.from_file_path}"


class PromoteArguments(MaterialArguments, SessionArguments):
    name: str
    distilled_state_markdown: str = ""
    lead: str = ""
    force: bool = Field(
        default=False, description="Create it even if it looks like an existing dossier"
    )


@tool(outside=file_to_read)
def dossier_promote(ctx: Context, args: PromoteArguments) -> Result[Saved]:
    """Create a dossier for a new topic, and bind this session to it if it is unbound. If it looks
    like one that exists, the candidates come back instead and the person chooses."""
    return promoting.promote(
        ctx,
        name=args.name,
        body=args.distilled_state_markdown,
        material=args.material(ctx),
        lead=args.lead,
        force=args.force,
    )
