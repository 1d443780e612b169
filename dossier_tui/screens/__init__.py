"""One module per screen or part of one. `registry.py` says how to add a feature."""
