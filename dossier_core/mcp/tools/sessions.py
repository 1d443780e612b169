"""Binding a session to a dossier."""

from pydantic import Field

from dossier_core.claude.capture import capture_before_switch
from dossier_core.claude.lineage import wait_for_tool_use
from dossier_core.mcp.bound import Bound
from dossier_core.mcp.tool import SessionArguments, tool
from dossier_core.model.result import Result
from dossier_core.service import sessions
from dossier_core.service.context import Context
from dossier_core.service.people import resuming


class ResumeArguments(SessionArguments):
    id: str = Field(
        default="", description="The slug or id to bind. Leave out to see what is bound"
    )


@tool(
    always_load=True,
    repeatable=True,
    session_only=True,
    bound=Bound(page_at=("state", "distilled_state")),
)
def dossier_session(ctx: Context, args: ResumeArguments) -> Result[sessions.Resumed]:
    """Pick up a topic: bind this session to a dossier and get its state, with the guide to keeping
    it. A bound session's transcript is archived, and its state is restored after compaction."""
    if args.id and not ctx.agent_id and sessions.bound_id(ctx):
        wait_for_tool_use(ctx.transcript_path, ctx.tool_use_id)
        capture_before_switch(ctx, args.id)
    return resuming.resume(ctx, args.id)
