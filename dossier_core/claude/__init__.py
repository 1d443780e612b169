"""All that is particular to Claude Code: its config, hooks, session identity and transcripts."""
