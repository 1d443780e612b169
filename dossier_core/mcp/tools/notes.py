"""Notes for a topic, a person or the inbox."""
