"""Feature workspaces in the format of the `handoff` tool, and the prompts made from them.

No model is called.
"""
