"""The indexed terms that an unfinished or mistyped word may stand for."""

from string import ascii_lowercase

from tantivy import Searcher

from dossier_core.search import analysis

_MOST_CORRECTIONS = 3
_SHORTEST_CORRECTION = 3  # letters, as are the following
_LAST_SLIP = 24  # no slip is looked for further into a word
_LONG_STEM = 8  # long enough to be known after two slips
_SHORTEST_STEM = 4
_LONGEST_ENDING = 5


def completions(searcher: Searcher, prefix: str, limit: int) -> dict[str, int]:
    """Each term that begins so, with the number of pages that have it."""
    return dict(searcher.terms_with_prefix("text", prefix, limit=limit))


def stem_typed_past(searcher: Searcher, word: str) -> list[str]:
    """The one term, if any, that an unfinished word has outgrown: "replic" for "replicati"."""
    shortest = max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING)
    for length in reversed(range(shortest, len(word))):
        if searcher.doc_freq("text", word[:length]):
            return [word[:length]]
    return []


def corrections(searcher: Searcher, word: str, language: str) -> list[str]:
    """The commonest terms of the nearest kind that there is."""
    pages_by_term = (
        _one_slip_away(searcher, word, language)
        or completions(searcher, word, limit=_MOST_CORRECTIONS)
        or _two_slips_away(searcher, word, language)
    )
    commonest_first = sorted(pages_by_term, key=lambda term: -pages_by_term[term])
    return commonest_first[:_MOST_CORRECTIONS]


def _one_slip_away(searcher: Searcher, word: str, language: str) -> dict[str, int]:
    stems = {analysis.stem(slip, language) for slip in _slips(word) - analysis.STOP_WORDS}
    pages_by_term = {}
    for stem in sorted(stems):
        if len(stem) < _SHORTEST_CORRECTION:
            continue
        pages = searcher.doc_freq("text", stem)
        if pages:
            pages_by_term[stem] = pages
    return pages_by_term


def _slips(word: str) -> set[str]:
    letters = {*ascii_lowercase, *word}
    slips = {word}
    for position in range(min(len(word), _LAST_SLIP) + 1):
        head, tail = word[:position], word[position:]
        slips.add(head + tail[1:])  # a letter dropped
        slips.add(head + tail[1:2] + tail[:1] + tail[2:])  # two swapped
        for letter in letters:
            slips.add(head + letter + tail)  # one added
            slips.add(head + letter + tail[1:])  # one replaced
    return slips


def _two_slips_away(searcher: Searcher, word: str, language: str) -> dict[str, int]:
    stem = analysis.stem(word, language)
    if len(stem) < _LONG_STEM:
        return {}
    # Slow to import, and seldom needed.
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    same_start = completions(searcher, word[:2], limit=5000)
    matches = process.extract(stem, list(same_start), scorer=OSA.distance, score_cutoff=2)
    return {term: same_start[term] for term, _distance, _position in matches}
