"""Briefs, history and delegation."""

from typing import Any, Literal

from pydantic import Field

from dossier_core.mcp.tool import Arguments, Id, tool
from dossier_core.model.errors import invalid
from dossier_core.model.paging import PAGE_CHARACTERS
from dossier_core.model.result import Result
from dossier_core.service import briefing, delegating, history
from dossier_core.service.context import Context


class BriefArguments(Arguments):
    lead: str = Field(default="", description="The person's name, or part of it. Leave out for all topics")
    since: str = Field(default="", description="A date. Default: the last meeting, or 14 days")


@tool(read_only=True)
def dossier_brief(ctx: Context, args: BriefArguments) -> Result[briefing.Brief]:
    """Prepare a 1:1: what needs discussing on a lead's topics, and what changed since the last meeting.
    Show the person its `markdown`."""
    return briefing.brief(ctx, args.lead, args.since)


class HistoryArguments(Arguments):
    id: Id
    action: Literal["timeline", "diff", "restore"] = "timeline"
    revision: str = Field(default="", description="To restore, or to diff from. Default for diff: the previous one")
    to_revision: str = "current"
    limit: int = 50


@tool()
def dossier_history(ctx: Context, args: HistoryArguments) -> Result[Any]:
    """See who changed a dossier and when, diff two revisions, or restore one as a new save."""
    if args.action == "timeline":
        return history.timeline(ctx, args.id, args.limit)
    if args.action == "diff":
        found, warnings, _ = history.diff(ctx, args.id, args.revision or None, args.to_revision)
        if len(found.diff) > PAGE_CHARACTERS:
            warnings = [*warnings, "The diff is cut short; `dossier diff` prints all of it."]
        return Result(found._replace(diff=found.diff[:PAGE_CHARACTERS]), warnings)
    if not args.revision:
        raise invalid("Name the revision to restore.")
    return history.restore(ctx, args.id, args.revision)


class DelegateArguments(Arguments):
    id: Id


@tool(read_only=True)
def dossier_delegate(ctx: Context, args: DelegateArguments) -> Result[delegating.Delegation]:
    """Render the note that hands a topic to a colleague, from the contract in its Delegation section."""
    return delegating.delegate(ctx, args.id)
