"""Precision and recall of promote's duplicate check: python -m tests.benchmarks.duplicate_quality"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from dossier_core.service import opening, promoting
from dossier_core.store.root import Store

HERE = Path(__file__).parent

if __name__ == "__main__":
    pairs = [
        line.split("\t")
        for line in (HERE / "duplicate_pairs.tsv").read_text(encoding="utf-8").splitlines()[1:]
    ]
    with TemporaryDirectory() as scratch:
        home = shutil.copytree(HERE.parent / "data/go-store", Path(scratch, "store"))
        ctx = opening.open_store(Store(home, cache_folder=Path(scratch, "cache")), "cli").data
        flagged = {
            name
            for name, slug, _ in pairs
            if slug in [c.slug for c in promoting.duplicates_of(ctx, name)]
        }
    same = {name for name, _, label in pairs if label == "yes"}
    right = len(flagged & same)
    print(
        f"{len(pairs)} pairs: precision {right / len(flagged):.2f}, recall {right / len(same):.2f}"
    )
    print("missed:", "; ".join(sorted(same - flagged)))
    print("wrongly flagged:", "; ".join(sorted(flagged - same)))
