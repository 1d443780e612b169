"""Use cases around people: asks, pages, notes, and what is reported to others."""
