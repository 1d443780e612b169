"""The plain files that are the truth, and the caches and notifications derived from them."""
