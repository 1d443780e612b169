"""Whether a topic is found by other words than its own, and nothing by nonsense.

    python -m tests.benchmarks.paraphrase_quality

Misses are named only for the tuning half.
"""

from dossier_core.service import searching
from tests.benchmarks.labelled import HALVES, NONSENSE, TOPICS, UNRELATED, scratch_store, ways


def is_in_first_three(ctx, topic):
    hits = searching.search(ctx, topic.query).data
    names = list(dict.fromkeys(hit.dossier_name for hit in hits))
    return topic.name in names[:3]


def finds_by_meaning(ctx, query):
    return any(hit.by_meaning for hit in searching.search(ctx, query).data)


def report(ctx, way, half):
    topics = TOPICS[HALVES[half]]
    missed = [topic.query for topic in topics if not is_in_first_three(ctx, topic)]
    print(f"{way}, {half}: {len(topics) - len(missed)} of {len(topics)} in the first three")
    for kind, all_queries in {"nonsense": NONSENSE, "unrelated": UNRELATED}.items():
        queries = all_queries[HALVES[half]]
        answered = [query for query in queries if finds_by_meaning(ctx, query)]
        print(f"  {len(answered)} of {len(queries)} {kind} queries have a hit by meaning")
        missed += answered
    if half == "tuning":
        print("  wrong:", "; ".join(missed))


def main():
    for way, with_model in ways().items():
        with scratch_store(with_model=with_model, topics=TOPICS) as ctx:
            for half in HALVES:
                report(ctx, way, half)


if __name__ == "__main__":
    main()
