"""`dossier mcp serve`: the tools over standard input and output."""

from mcp.server.stdio import stdio_server

from dossier_core.mcp.dispatch import Call, Reply, dispatch
from dossier_core.mcp.server import build_server
from dossier_core.model.ids import new_id
from dossier_core.service.context import Context
from dossier_core.service.facade import DossierService


async def serve(context: Context) -> None:
    service = DossierService(context._replace(connection=new_id("stdio")))

    async def answer(call: Call) -> Reply:
        service.watch()
        return await service.run(dispatch, call)

    server = build_server(answer)
    try:
        async with stdio_server() as (reads, writes):
            await server.run(reads, writes, server.create_initialization_options())
    finally:
        await service.close()
