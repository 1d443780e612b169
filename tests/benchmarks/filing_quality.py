"""How often the right topic is suggested for an inbox note, and for a source.

python -m tests.benchmarks.filing_quality
"""

from dossier_core.service import candidates
from dossier_core.service.material import Material
from tests.benchmarks.labelled import HALVES, NONSENSE, TOPICS, UNRELATED, scratch_store, ways


def for_note(ctx, topic):
    return candidates.filing_candidates(ctx, topic.note)


def for_source(ctx, topic):
    return candidates.link_candidates(ctx, Material(text=topic.source))


def report(ctx, title, topics, suggest):
    first = offered = 0
    for topic in topics:
        names = [candidate.name for candidate in suggest(ctx, topic)]
        first += topic.name in names[:1]
        offered += topic.name in names
    print(f"{title}: of {len(topics)}, {first} first and {offered} in the first three")


def main():
    with_sources = [topic for topic in TOPICS if topic.source]
    for way, with_model in ways().items():
        with scratch_store(with_model=with_model, topics=TOPICS) as ctx:
            for half, part in HALVES.items():
                report(ctx, f"{way}, {half}, notes", TOPICS[part], for_note)
                report(ctx, f"{way}, {half}, sources", with_sources[part], for_source)
                strays = NONSENSE[part] + UNRELATED[part]
                placed = sum(bool(candidates.filing_candidates(ctx, note)) for note in strays)
                print(f"{way}, {half}, notes about no topic: {placed} of {len(strays)} get one")


if __name__ == "__main__":
    main()
