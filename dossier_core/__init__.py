"""Dossier without its screens: the model, the store, the use cases and the MCP tools."""

__version__ = "0.1.0"
