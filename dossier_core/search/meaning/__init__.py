"""Search by meaning, with a small local model.

`installing`, `entries` and `background` need nothing of the extra `meaning`. The other modules
import numpy, and are imported only once `installing.is_ready()`.
"""
