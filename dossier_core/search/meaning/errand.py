"""The child process of `background`: embeds what is missing, and ends."""

import os
import sys
from pathlib import Path

_NICENESS = 15
_PATIENCE = 60  # seconds, for a command that is embedding


def main(home: str, cache: str) -> None:
    os.nice(_NICENESS)  # ahead of the imports, which are much of a short run

    from dossier_core.search.meaning import embedding, encoder
    from dossier_core.store.root import Store

    parent = os.getppid()

    def end_if_orphaned(_done: int, _total: int) -> None:
        if os.getppid() != parent:
            sys.exit()

    model = encoder.load()
    if not model:
        sys.exit("the model's files are damaged")
    store = Store(Path(home), cache_folder=Path(cache))
    embedding.embed_all(store, model, patience=_PATIENCE, progress=end_if_orphaned)


if __name__ == "__main__":
    main(*sys.argv[1:])
