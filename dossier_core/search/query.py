"""What a typed query asks for.

There is no syntax but double quotes: all other punctuation is text.
"""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from tantivy import Occur, Query, Searcher

from dossier_core.model.text import fold
from dossier_core.search import analysis, identifiers, languages, spelling
from dossier_core.search.identifiers import Identifier
from dossier_core.search.index import SCHEMA

_QUOTED = re.compile(r'["“”„]([^"“”„]+)["“”]')
_SENTENCE_PUNCTUATION = "\"“”'()?,.!:;"
_MOST_WORDS = 40
_MOST_COMPLETIONS = 8
_MOST_PAIRS = 200  # that begin with one character of an unspaced script
_SHORTEST_GUESSED = 4  # letters
_SHORTEST_PART = 3  # letters, of a part of a name
_TITLE_WEIGHT = 0.5
_GUESS_WEIGHT = 0.4
_IDENTIFIER_WEIGHT = 5  # more than any use of its parts can come to
_COMMON_SHARE = 0.01  # of all pages


class Concept(NamedTuple):
    """One word of the query, and the indexed terms that count as it."""

    word: str
    terms: tuple[str, ...]
    weight: float
    guessed: bool = False
    common: bool = False  # too much so to make a good hit by itself


class Parsed(NamedTuple):
    concepts: list[Concept]
    phrases: list[list[str]]  # stems that must stand together
    missing_phrases: bool  # some were not in the index, and count only as words
    # Words with punctuation in them, such as DATA-412, which count extra as typed.
    literals: list[str]
    language: str = languages.ENGLISH
    identifiers: Sequence[tuple[Identifier, float]] = ()  # each with its weight
    missing_identifiers: Sequence[str] = ()  # as typed; their parts are not searched for
    several_words: bool = False  # counting those that are nowhere


def parse(
    searcher: Searcher,
    text: str,
    *,
    typing: bool = False,
    guess: bool = True,
    language: str = languages.ENGLISH,
) -> Parsed:
    """With `typing`, the last word may be unfinished."""
    quoted = _quoted_phrases(text, language)
    required = quoted
    # Among other words, a misremembered quotation should not hide everything else that was asked.
    unquoted = _QUOTED.sub(" ", text)
    if analysis.key_terms(unquoted):
        required = [stems for stems in quoted if _has_phrase(searcher, stems)]
    present, missing = _identifiers(searcher, text, language, typing=typing)
    text = identifiers.without(text, missing)
    words = _telling_words(searcher, text, language)
    unfinished = None
    if typing and words and analysis.WORD.match(text[-1]):
        unfinished = analysis.words(text)[-1]
    concepts = _concepts(searcher, words, language, unfinished=unfinished, guess=guess)
    distinct = {analysis.forms(word, language) for word in words}
    return Parsed(
        concepts=concepts,
        phrases=required,
        missing_phrases=required != quoted,
        literals=_literals(text),
        language=language,
        identifiers=present,
        missing_identifiers=missing,
        several_words=len(distinct) + len(missing) > 1,
    )


def _identifiers(
    searcher: Searcher, text: str, language: str, *, typing: bool
) -> tuple[list[tuple[Identifier, float]], list[str]]:
    """Those that are somewhere, each with its weight, and those that are nowhere."""
    present = []
    missing = []
    for typed in identifiers.in_query(text)[:_MOST_WORDS]:
        unfinished = typing and text.endswith(typed)
        found = identifiers.look_up(searcher, typed, language, unfinished=unfinished)
        if found.pages:
            weight = _IDENTIFIER_WEIGHT * len(found.words) * _rarity(searcher, found.pages)
            present.append((found, weight))
        else:
            missing.append(typed)
    return present, missing


def _quoted_phrases(text: str, language: str) -> list[list[str]]:
    phrases = [analysis.stems(quotation, language) for quotation in _QUOTED.findall(text)]
    return [stems for stems in phrases if stems]


def _has_phrase(searcher: Searcher, stems: list[str]) -> bool:
    return bool(searcher.search(_phrase(stems), limit=1, count=False).hits)


def _literals(text: str) -> list[str]:
    literals = []
    for chunk in fold(text).split():
        bare = chunk.strip(_SENTENCE_PUNCTUATION)
        is_plain_word = bare.replace("'", "").isalnum()
        if not is_plain_word and analysis.words(bare):
            literals.append(bare)
    return literals[:_MOST_WORDS]


def _telling_words(searcher: Searcher, text: str, language: str) -> list[str]:
    """Without stop words, unless there are no others."""
    words = []
    telling = []
    for chunk in text.split():
        in_chunk = analysis.words(chunk)
        if not all(searcher.doc_freq("text", analysis.stem(word, language)) for word in in_chunk):
            in_chunk += _parts_of_names(chunk, besides=in_chunk)
        words += in_chunk
        if not languages.is_foreign_stop_word(chunk, language):
            telling += [word for word in in_chunk if word not in analysis.STOP_WORDS]
    return list(dict.fromkeys(telling or words))[:_MOST_WORDS]


def _parts_of_names(chunk: str, besides: list[str]) -> list[str]:
    """So that accessToken, which is nowhere, finds refreshAccessToken."""
    parts = analysis.words(analysis.HUMP.sub(" ", chunk))
    return [part for part in parts if part not in besides and len(part) >= _SHORTEST_PART]


def _concepts(
    searcher: Searcher, words: list[str], language: str, *, unfinished: str | None, guess: bool
) -> list[Concept]:
    by_terms = {}  # two forms of one word make one concept
    for word in words:
        concept = _concept(searcher, word, language, unfinished=word == unfinished, guess=guess)
        if concept:
            by_terms[concept.terms] = concept
    return list(by_terms.values())


def _concept(
    searcher: Searcher, word: str, language: str, *, unfinished: bool, guess: bool
) -> Concept | None:
    terms = _indexed_terms(searcher, word, language, unfinished=unfinished)
    guessed = not terms
    if guessed and guess and len(word) >= _SHORTEST_GUESSED and word.isalpha():
        terms = spelling.corrections(searcher, word, language)
    if not terms:
        return None
    pages_with = _pages_with_any(searcher, terms)
    weight = _rarity(searcher, pages_with)
    if guessed:
        weight *= _GUESS_WEIGHT
    return Concept(
        word=word,
        terms=tuple(dict.fromkeys(terms)),
        weight=weight,
        guessed=guessed,
        common=round(pages_with) > max(1, _COMMON_SHARE * searcher.num_docs),
    )


def _indexed_terms(searcher: Searcher, word: str, language: str, *, unfinished: bool) -> list[str]:
    terms = [form for form in analysis.forms(word, language) if searcher.doc_freq("text", form)]
    if len(word) == 1 and analysis.UNSPACED.match(word):
        terms += spelling.completions(searcher, word, limit=_MOST_PAIRS)
    elif unfinished:
        terms += spelling.completions(searcher, word, limit=_MOST_COMPLETIONS)
    if unfinished and not terms:
        return spelling.stem_typed_past(searcher, word)
    return terms


def _pages_with_any(searcher: Searcher, terms: list[str]) -> float:
    """An estimate, which takes the terms to be independent."""
    total = max(searcher.num_docs, 1)
    shares = [min(searcher.doc_freq("text", form) / total, 1) for form in set(terms)]
    share_with_none = math.prod(1 - share for share in shares)
    return total * (1 - share_with_none)


def _rarity(searcher: Searcher, pages_with: float) -> float:
    """BM25's inverse document frequency."""
    pages_without = max(searcher.num_docs - pages_with, 0)
    return math.log(1 + (pages_without + 0.5) / (pages_with + 0.5))


def term(field: str, value: str) -> Query:
    if field in ("text", "title"):
        return Query.term_query(SCHEMA, field, value, index_option="freq")
    return Query.term_query(SCHEMA, field, value, index_option="basic")


def only(query: Query) -> tuple[Occur, Query]:
    """A clause that must match but does not score."""
    return Occur.Must, Query.const_score_query(query, 0)


def build(searcher: Searcher, parsed: Parsed) -> Query:
    """BM25 in which every form of a word weighs the same, and a match in the title weighs extra."""
    clauses = []
    for concept in parsed.concepts:
        weights = {"text": concept.weight, "title": concept.weight * _TITLE_WEIGHT}
        for field, weight in weights.items():
            any_form = _any_form(searcher, field, concept.terms, weight)
            if any_form is not None:
                clauses.append((Occur.Should, any_form))
    for identifier, weight in parsed.identifiers:
        clauses.append((Occur.Should, Query.const_score_query(identifier.query, weight)))
    for stems in parsed.phrases:
        clauses.append((Occur.Must, _phrase(stems)))
    return Query.boolean_query(clauses)


def _any_form(
    searcher: Searcher, field: str, forms: tuple[str, ...], weight: float
) -> Query | None:
    queries = []
    for form in forms:
        pages_with = searcher.doc_freq(field, form)
        if pages_with:
            # tantivy multiplies by the form's own rarity, which this cancels.
            boost = weight / _rarity(searcher, pages_with)
            queries.append(Query.boost_query(term(field, form), boost))
    if not queries:
        return None
    if len(queries) == 1:
        return queries[0]
    return Query.disjunction_max_query(queries)


def _phrase(stems: list[str]) -> Query:
    if len(stems) == 1:
        in_order = term("text", stems[0])
    else:
        in_order = Query.phrase_query(SCHEMA, "text", list(stems))
    # A deep page's words are indexed in no order, so it need only have them all.
    deep_clauses = [(Occur.Must, term("depth", "deep"))]
    deep_clauses += [(Occur.Must, term("text", stem)) for stem in stems]
    return Query.disjunction_max_query([in_order, Query.boolean_query(deep_clauses)])
