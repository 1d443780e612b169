"""Making topics of notes and documents, and keeping them current when the files change."""
