"""Briefs, history and delegation."""

from typing import Any, Literal

from pydantic import Field

from dossier_core.mcp import brief_pages, pages
from dossier_core.mcp.bound import Bound
from dossier_core.mcp.tool import Arguments, Id, Offset, tool
from dossier_core.model.errors import invalid
from dossier_core.model.notices import code_of
from dossier_core.model.result import Result
from dossier_core.service import briefing, delegating, history
from dossier_core.service.context import Context


class BriefArguments(Arguments):
    lead: str = Field(
        default="", description="The person's name, or part of it. Leave out for all topics"
    )
    since: str = Field(default="", description="A date. Default: the last meeting, or 14 days")
    page: int = 1


@tool(
    read_only=True,
    bound=Bound(page_at=("markdown",), page_characters=brief_pages.MARKDOWN_CHARACTERS),
)
def dossier_brief(ctx: Context, args: BriefArguments) -> Result[briefing.Brief]:
    """Prepare a 1:1: the asks and agenda with a person, what needs discussing on their topics,
    and what changed since the last meeting. Show the user its `markdown`. A long brief comes in
    pages, the most urgent first."""
    whole = briefing.brief(ctx, args.lead, args.since)
    # That there is something private about a person is private too.
    warnings = [warning for warning in whole.warnings if code_of(warning) != "private_left_out"]
    whole = whole._replace(warnings=warnings)
    return brief_pages.page_of(whole, args.page, ctx.store.today())


class _RevisionArguments(Arguments):
    id: Id
    revision: str = Field(default="", description="To diff from. Default: the previous one")
    to_revision: str = "current"
    limit: int = 50
    offset: Offset = 0


class ChangesArguments(_RevisionArguments):
    action: Literal["timeline", "diff"] = "timeline"


@tool(read_only=True)
def dossier_changes(ctx: Context, args: ChangesArguments) -> Result[Any]:
    """Read a dossier's history: who changed it and when, or the diff of two revisions. It works in
    plan mode too."""
    if args.action == "timeline":
        return _timeline(ctx, args)
    return _diff(ctx, args)


class HistoryArguments(_RevisionArguments):
    action: Literal["timeline", "diff", "restore"] = "timeline"
    revision: str = Field(
        default="", description="To restore, or to diff from. Default for diff: the previous one"
    )


@tool(destructive=True)
def dossier_history(ctx: Context, args: HistoryArguments) -> Result[Any]:
    """Restore a dossier's earlier revision as a new save. It also gives the timeline and diffs, but
    plan mode refuses it: to read history, use dossier_changes."""
    if args.action == "timeline":
        return _timeline(ctx, args)
    if args.action == "diff":
        return _diff(ctx, args)
    if not args.revision:
        raise invalid("Name the revision to restore.")
    return history.restore(ctx, args.id, args.revision)


def _diff(ctx: Context, args: _RevisionArguments) -> Result[Any]:
    return history.diff(ctx, args.id, args.revision or None, args.to_revision)


def _timeline(ctx: Context, args: _RevisionArguments) -> Result[list[history.Event]]:
    def fetch(limit: int) -> Result[list[history.Event]]:
        result = history.timeline(ctx, args.id, limit, offset=args.offset)
        end = args.offset + limit
        earlier_events = history.timeline(ctx, args.id, limit=1, offset=end).data
        if not earlier_events:
            return result
        return result._replace(next_actions=[f"For earlier events, pass offset {end}."])

    return pages.limited(fetch, args.limit, args.reply_characters())


class DelegateArguments(Arguments):
    id: Id


@tool(read_only=True)
def dossier_delegate(ctx: Context, args: DelegateArguments) -> Result[delegating.Delegation]:
    """Render the note that hands a topic to a colleague, from the contract in its Delegation
    section."""
    return delegating.delegate(ctx, args.id)
