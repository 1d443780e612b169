"""The tools, by subject. Each parses its arguments, calls one use case and returns its result."""

from dossier_core.mcp.tool import Tool
from dossier_core.mcp.tools import (
    archive,
    chains,
    conflicts,
    dossiers,
    meetings,
    plans,
    replies,
    sessions,
)

TOOLS = {
    found.name: found
    for module in (sessions, dossiers, archive, conflicts, meetings, plans, chains, replies)
    for found in vars(module).values()
    if isinstance(found, Tool)
}
