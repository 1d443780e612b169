"""What a typed query asks for. There is no syntax but double quotes: all other punctuation is text."""

import math
import re
from string import ascii_lowercase
from typing import NamedTuple

from tantivy import Occur, Query, Searcher

from dossier_core.model.text import fold
from dossier_core.search import analysis
from dossier_core.search.index import SCHEMA

_QUOTED = re.compile(r'["“”„]([^"“”„]+)["“”]')
_MOST_WORDS = 40
_TITLE_WEIGHT = 0.5
_GUESS_WEIGHT = 0.4


class Concept(NamedTuple):
    """One word of the query, and the indexed terms that count as it."""

    word: str
    terms: tuple[str, ...]
    weight: float
    guessed: bool = False


class Parsed(NamedTuple):
    concepts: list[Concept]
    phrases: list[list[str]]  # stems that must stand together
    missing_phrases: bool  # some were not in the index, and count only as words
    literals: list[
        str
    ]  # words with punctuation in them, such as DATA-412, which count extra as typed


def _idf(searcher: Searcher, frequency: float) -> float:
    return math.log(1 + (max(searcher.num_docs - frequency, 0) + 0.5) / (frequency + 0.5))


def parse(searcher: Searcher, text: str, *, typing: bool = False, guess: bool = True) -> Parsed:
    """With `typing`, the last word may be unfinished."""
    phrases = [
        stems
        for phrase in _QUOTED.findall(text)
        if (stems := [*map(analysis.stem, analysis.words(phrase))])
    ]
    every = [word for chunk in text.split() for word in analysis.words(chunk)]
    wanted = [word for word in every if word not in analysis.STOP_WORDS] or every
    unfinished = every[-1] if typing and text[-1:].isalnum() and every else None
    concepts = {}
    for word in list(dict.fromkeys(wanted))[:_MOST_WORDS]:
        if concept := _concept(searcher, word, unfinished=word == unfinished, guess=guess):
            concepts[concept.terms] = concept
    chunks = (chunk.strip("\"“”'()?,.!:;") for chunk in fold(text).split())
    literals = [
        chunk for chunk in chunks if not chunk.replace("'", "").isalnum() and analysis.words(chunk)
    ]
    # Among other words, a misremembered quotation should not hide everything else that was asked.
    if analysis.key_terms(_QUOTED.sub(" ", text)):
        present = [
            stems for stems in phrases if searcher.search(_phrase(stems), 1, count=False).hits
        ]
    else:
        present = phrases
    return Parsed(list(concepts.values()), present, present != phrases, literals[:_MOST_WORDS])


def _concept(searcher: Searcher, word: str, *, unfinished: bool, guess: bool) -> Concept | None:
    terms = [term for term in analysis.forms(word) if searcher.doc_freq("text", term)]
    one_character = len(word) == 1 and analysis.UNSPACED.match(word)
    if unfinished or one_character:
        terms += [
            term
            for term, _ in searcher.terms_with_prefix(
                "text", word, limit=200 if one_character else 8
            )
        ]
    if unfinished and not terms:  # typed past the end of its stem: "replicati"
        terms = [
            word[:n]
            for n in range(len(word) - 1, max(3, len(word) - 6), -1)
            if searcher.doc_freq("text", word[:n])
        ][:1]
    guessed = not terms
    if guessed and (guess and len(word) >= 4 and word.isalpha()):
        terms = _corrections(searcher, word)
    if not terms:
        return None
    total = max(searcher.num_docs, 1)
    frequency = total * (
        1 - math.prod(1 - min(searcher.doc_freq("text", term) / total, 1) for term in set(terms))
    )
    return Concept(
        word,
        tuple(dict.fromkeys(terms)),
        _idf(searcher, frequency) * (_GUESS_WEIGHT if guessed else 1),
        guessed,
    )


def _corrections(searcher: Searcher, word: str) -> list[str]:
    """Indexed terms one slip away; failing that, completions; failing that, two slips away in a long word."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    letters = {*ascii_lowercase, *word, ""}
    cuts = [(word[:n], word[n:]) for n in range(min(len(word), 24) + 1)]
    slips = {
        head + letter + tail[skip:] for head, tail in cuts for letter in letters for skip in (0, 1)
    }
    slips |= {head + tail[1::-1] + tail[2:] for head, tail in cuts}
    stems = {analysis.stem(slip) for slip in slips - analysis.STOP_WORDS}
    found = [
        (term, uses)
        for term in sorted(stems)
        if len(term) >= 3 and (uses := searcher.doc_freq("text", term))
    ]
    found = found or searcher.terms_with_prefix("text", word, limit=3)
    if not found and len(analysis.stem(word)) >= 8:
        near = dict(searcher.terms_with_prefix("text", word[:2], limit=5000))
        matches = process.extract(
            analysis.stem(word), list(near), scorer=OSA.distance, score_cutoff=2
        )
        found = [(term, near[term]) for term, _, _ in matches]
    return [term for term, _ in sorted(found, key=lambda pair: -pair[1])[:3]]


def term(field: str, value: str) -> Query:
    return Query.term_query(SCHEMA, field, value, "freq" if field in ("text", "title") else "basic")


def only(query: Query) -> tuple[Occur, Query]:
    """A clause that must match but does not score."""
    return Occur.Must, Query.const_score_query(query, 0)


def build(searcher: Searcher, parsed: Parsed) -> Query:
    """BM25 in which every form of a word weighs the same, and a match in the title weighs extra."""
    clauses = []
    for concept in parsed.concepts:
        for field, weight in (("text", concept.weight), ("title", concept.weight * _TITLE_WEIGHT)):
            boosts = {
                t: weight / _idf(searcher, uses)
                for t in concept.terms
                if (uses := searcher.doc_freq(field, t))
            }
            forms = [Query.boost_query(term(field, t), boost) for t, boost in boosts.items()]
            if forms:
                clauses.append(
                    (Occur.Should, Query.disjunction_max_query(forms) if forms[1:] else forms[0])
                )
    return Query.boolean_query(
        [*clauses, *((Occur.Must, _phrase(stems)) for stems in parsed.phrases)]
    )


def _phrase(stems: list[str]) -> Query:
    deep = Query.boolean_query(
        [(Occur.Must, term("depth", "deep")), *((Occur.Must, term("text", stem)) for stem in stems)]
    )
    exact = Query.phrase_query(SCHEMA, "text", list(stems)) if stems[1:] else term("text", stems[0])
    return Query.disjunction_max_query([exact, deep])
