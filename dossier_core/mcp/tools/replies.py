"""Reading on where a reply was cut."""

from pydantic import Field

from dossier_core.mcp import pages, remainders
from dossier_core.mcp.tool import Arguments, Offset, tool
from dossier_core.model.result import Json, Result
from dossier_core.service.context import Context


class MoreArguments(Arguments):
    rest: str = Field(description="The id that the cut reply gave, such as rest_…")
    offset: Offset = 0


@tool(read_only=True)
def dossier_more(ctx: Context, args: MoreArguments) -> Result[Json]:
    """Read the rest of a text or list that was cut from another tool's reply, with the `rest` and
    `offset` that its `next_actions` give. It repeats nothing that the other call did."""
    return pages.remainder(remainders.read(ctx.store, args.rest), args.rest, args.offset)
