"""The tools, by subject. Each parses its arguments, calls one use case and returns its result."""

from types import ModuleType

from dossier_core.mcp.tool import Tool
from dossier_core.mcp.tools import (
    archive,
    asks,
    chains,
    conflicts,
    dossiers,
    meetings,
    notes,
    plans,
    replies,
    sessions,
)


def _tools_in(*modules: ModuleType) -> dict[str, Tool]:
    """By name, in the order in which clients are shown them."""
    tools = {}
    for module in modules:
        for value in vars(module).values():
            if isinstance(value, Tool):
                tools[value.name] = value
    return tools


TOOLS = _tools_in(
    sessions, dossiers, archive, conflicts, meetings, asks, notes, plans, chains, replies
)
# Those that no call can take outside the store, which `init` allows by name.
STORE_ONLY = tuple(name for name, tool in TOOLS.items() if not tool.outside)
