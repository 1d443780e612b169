"""One module per screen, each with a stylesheet of the same name in `styles/`."""
