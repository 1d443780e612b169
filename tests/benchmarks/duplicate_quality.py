"""Precision and recall of promote's duplicate check.

python -m tests.benchmarks.duplicate_quality
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from dossier_core.service import opening, promoting
from dossier_core.store.root import Store

HERE = Path(__file__).parent


class Pair(NamedTuple):
    new_name: str
    old_slug: str
    is_same_topic: bool


def labelled_pairs():
    _header, *lines = (HERE / "duplicate_pairs.tsv").read_text(encoding="utf-8").splitlines()
    pairs = []
    for line in lines:
        name, slug, label = line.split("\t")
        pairs.append(Pair(new_name=name, old_slug=slug, is_same_topic=label == "yes"))
    return pairs


def is_flagged(ctx, pair):
    candidates = promoting.duplicates_of(ctx, pair.new_name)
    return any(candidate.slug == pair.old_slug for candidate in candidates)


def main():
    pairs = labelled_pairs()
    with TemporaryDirectory() as scratch:
        home = shutil.copytree(HERE.parent / "data/go-store", Path(scratch, "store"))
        store = Store(home, cache_folder=Path(scratch, "cache"))
        ctx = opening.open_store(store, "cli").data
        flagged = {pair.new_name for pair in pairs if is_flagged(ctx, pair)}
    same = {pair.new_name for pair in pairs if pair.is_same_topic}
    right = len(flagged & same)
    precision = right / len(flagged)
    recall = right / len(same)
    print(f"{len(pairs)} pairs: precision {precision:.2f}, recall {recall:.2f}")
    print("missed:", "; ".join(sorted(same - flagged)))
    print("wrongly flagged:", "; ".join(sorted(flagged - same)))


if __name__ == "__main__":
    main()
