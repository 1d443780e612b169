"""One module per screen or part of one. Its layout, if it needs one, is the file of its name in `styles/`."""
