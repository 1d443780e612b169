"""Searching, reading and adding sources, and merging topics."""

from typing import Any

from pydantic import Field

from dossier_core.mcp import pages
from dossier_core.mcp.tool import Arguments, Id, Offset, tool
from dossier_core.mcp.tools.dossiers import MaterialArguments, file_to_read
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.result import Result
from dossier_core.service import merging, promoting, searching, sources
from dossier_core.service.commit import Saved
from dossier_core.service.context import Context


class SearchArguments(Arguments):
    query: str = Field(description='Words in any order, a whole question, or a "quoted phrase"')
    dossier_id: str = Field(default="", description="Search only this dossier")
    limit: int = 20


@tool(read_only=True)
def dossier_search(ctx: Context, args: SearchArguments) -> Result[list[searching.Hit]]:
    """Search every dossier's name, fields, state and sources, archived ones included. A hit in a
    source carries a citation that dossier_artifact reads and that can be saved as it is. A hit
    that is `by_meaning` is only like the query: read it before relying on it."""
    return searching.search(ctx, args.query, args.dossier_id, args.limit)


class ArtifactArguments(Arguments):
    id: str = Field(default="", description="The dossier's slug or id. Alone, it lists the sources")
    artifact_id: str = ""
    lines: str = Field(default="", description="Such as 4-9")
    citation: str = Field(
        default="", description="Such as [src:art_…#L4-L9], in place of the two before"
    )
    offset: Offset = 0


@tool(read_only=True)
def dossier_artifact(ctx: Context, args: ArtifactArguments) -> Result[Any]:
    """Read the lines of a source that a citation points to, or list a dossier's sources.
    A long source is read on with `lines`, and a long list with `offset`."""
    artifact = args.citation or args.artifact_id
    if artifact:
        if args.offset:
            raise invalid("offset is for the list of sources. Read on in a source with lines.")
        return pages.source_lines(ctx, args.id, artifact, args.lines)
    if not args.id:
        raise invalid("Give a citation, or a dossier's id.")
    return pages.window(sources.list_sources(ctx, args.id), args.offset)


class LinkArguments(MaterialArguments):
    id: str = Field(default="", description="The dossier's slug or id. Leave out to get candidates")
    title: str = ""


@tool(outside=file_to_read)
def dossier_link(ctx: Context, args: LinkArguments) -> Result[Saved]:
    """Archive a file or some text in a dossier, as a source to cite."""
    return promoting.link(ctx, args.id, args.material(ctx, args.title))


class MergeArguments(Arguments):
    source_id: Id
    target_id: str = Field(description="The dossier that survives")
    resolved_conflicts: dict[str, str] | list[str] | str = Field(
        default="",
        description=(
            "The person's answers: each differing field mapped to target, source, both or a new "
            "value; or one of those three words for all; or a list with the conflict's id, for "
            "both texts and the target's fields"
        ),
    )


@tool(repeatable=True, destructive=True, idempotent=True)
def dossier_merge(ctx: Context, args: MergeArguments) -> Result[Saved]:
    """Merge one topic into another and archive it. If they differ, nothing is merged until the
    person has chosen."""
    try:
        return merging.merge(ctx, args.source_id, args.target_id, args.resolved_conflicts)
    except DossierError as error:
        if error.code == "conflict_detected":
            advice = (
                "`differences` has only the start of a long text. Before writing a new value, read "
                "both sides whole: dossier_conflict, with the target's id and this conflict_id."
            )
            error.next_actions = (*error.next_actions, advice)
        raise
