"""Keeping a store in step with remotes: its owner's, and those of teams."""
