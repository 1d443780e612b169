"""Full-text search and similarity. The index is a cache: hits are always read from the files."""
