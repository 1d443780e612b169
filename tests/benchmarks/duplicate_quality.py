"""Precision and recall of promote's duplicate check.

    python -m tests.benchmarks.duplicate_quality

Mistakes are named only for the pairs that it is tuned on.
"""

from pathlib import Path
from typing import NamedTuple

from dossier_core.service import promoting
from tests.benchmarks.labelled import HALVES, TOPICS, scratch_store, ways

HERE = Path(__file__).parent


class Pair(NamedTuple):
    new_name: str
    old: str  # a slug or a name
    is_same_topic: bool


def labelled_pairs():
    _header, *lines = (HERE / "duplicate_pairs.tsv").read_text(encoding="utf-8").splitlines()
    pairs = []
    for line in lines:
        name, slug, label = line.split("\t")
        pairs.append(Pair(new_name=name, old=slug, is_same_topic=label == "yes"))
    return pairs


def pairs_of(topics):
    for topic in topics:
        yield Pair(new_name=topic.same, old=topic.name, is_same_topic=True)
        yield Pair(new_name=topic.different, old=topic.name, is_same_topic=False)


def is_flagged(ctx, pair):
    """A new topic that is refused for its likeness to any other counts as flagged."""
    candidates = promoting.duplicates_of(ctx, pair.new_name)
    if not pair.is_same_topic:
        return bool(candidates)
    return any(pair.old in (candidate.slug, candidate.name) for candidate in candidates)


def report(ctx, title, pairs, *, name_mistakes):
    flagged = {pair.new_name for pair in pairs if is_flagged(ctx, pair)}
    same = {pair.new_name for pair in pairs if pair.is_same_topic}
    right = len(flagged & same)
    precision = right / len(flagged)
    recall = right / len(same)
    print(f"{title}, {len(pairs)} pairs: precision {precision:.2f}, recall {recall:.2f}")
    if name_mistakes:
        print("  missed:", "; ".join(sorted(same - flagged)))
        print("  wrongly flagged:", "; ".join(sorted(flagged - same)))


def main():
    for way, with_model in ways().items():
        with scratch_store(with_model=with_model, copy_of=HERE.parent / "data/go-store") as ctx:
            report(ctx, f"{way}, sample store", labelled_pairs(), name_mistakes=True)
        with scratch_store(with_model=with_model, topics=TOPICS) as ctx:
            for half, part in HALVES.items():
                pairs = list(pairs_of(TOPICS[part]))
                report(ctx, f"{way}, {half}", pairs, name_mistakes=half == "tuning")


if __name__ == "__main__":
    main()
