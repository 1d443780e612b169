"""Commands for MCP clients."""

from typing import NamedTuple

import click

from dossier_core.mcp import address
from dossier_core.model.notices import Notice
from dossier_core.model.result import Result
from dossier_core.service.context import Context
from dossier_tui.cli.arguments import home_option
from dossier_tui.cli.common import failures_reported, open_context, reporting


@click.group()
def mcp() -> None:
    """Serve the MCP tools, or say where the app serves them."""


@mcp.command()
@home_option
def serve() -> None:
    """Serve the tools over standard input and output."""
    import asyncio

    from dossier_core.mcp import stdio
    from dossier_core.store.logs import log_to_file

    with failures_reported():
        context = open_context(actor="agent")
        log_to_file(context.store)
        asyncio.run(stdio.serve(context))


class Location(NamedTuple):
    url: str
    token: str
    open: bool


def _location_text(location: Location) -> str:
    return f"{location.url}\nAuthorization: Bearer {location.token}"


@mcp.command()
@reporting(_location_text, if_missing="create unless named")
def url(ctx: Context) -> Result[Location]:
    """Print the URL and token of the app's HTTP endpoint."""
    live = address.live(ctx.store)
    if live:
        return Result(Location(url=live.url, token=live.token, open=True))
    usual = address.usual(ctx.store)
    location = Location(url=usual.url, token=usual.token, open=False)
    return Result(location, [Notice("unavailable", "It answers while the app is open.")])
