"""Settling conflicts."""

from typing import Any

from pydantic import Field

from dossier_core.mcp import pages
from dossier_core.mcp.tool import Arguments, Offset, tool
from dossier_core.mcp.tools.dossiers import FieldArguments
from dossier_core.model.errors import invalid
from dossier_core.model.result import Result
from dossier_core.service import conflicts
from dossier_core.service.context import Context


class ResolutionArguments(Arguments):
    keep: str = Field(default="", description="current, proposed or both")
    distilled_state_markdown: str | None = Field(
        default=None, description="The whole settled body. Leave out to keep a side"
    )
    frontmatter_updates: FieldArguments = FieldArguments()
    base_revision: str = Field(
        default="", description="The revision that the conflict was shown against"
    )


class ConflictArguments(Arguments):
    id: str = Field(
        default="", description="The dossier's slug or id. Leave out to list every conflict"
    )
    conflict_id: str = ""
    resolution: str | ResolutionArguments = Field(
        default="", description="current, proposed, both, or an object"
    )
    offset: Offset = 0


@tool(repeatable=True, destructive=True, idempotent=True)
def dossier_conflict(ctx: Context, args: ConflictArguments) -> Result[Any]:
    """List open conflicts; with `conflict_id`, show what is in dispute; with `resolution` too,
    settle it. The choice is the person's: ask them first."""
    if not args.conflict_id:
        if args.resolution:
            raise invalid("Name the conflict_id that this resolution is for.")
        return pages.window(conflicts.list_conflicts(ctx, args.id), args.offset)
    if not args.resolution:
        return conflicts.show_conflict(ctx, args.id, args.conflict_id)
    return conflicts.resolve(ctx, args.id, args.conflict_id, _resolution(args.resolution))


def _resolution(given: str | ResolutionArguments) -> conflicts.Resolution:
    if isinstance(given, str):
        given = ResolutionArguments(keep=given)
    body = given.distilled_state_markdown
    if body is not None and not body.strip():
        raise invalid(
            "An empty settled body would erase the whole state. Leave it out and say what to keep, "
            "or give the settled text. Nothing was settled."
        )
    return conflicts.Resolution(
        keep=given.keep,
        body=body,
        fields=given.frontmatter_updates.given(),
        revision=given.base_revision,
    )
