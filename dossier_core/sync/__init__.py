"""Git as a transport, and the format of a remote."""
