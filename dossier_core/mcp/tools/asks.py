"""Asks: what is needed, from whom, by when."""
