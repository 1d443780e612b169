"""What releases have offered and must go on offering. `make released` adds to the record."""
