"""Ids, versions and dates in a query, whose parts mean little unless they stand together."""

import re
from typing import NamedTuple

from tantivy import Query, Searcher

from dossier_core.search import analysis
from dossier_core.search.index import SCHEMA

_PART = "[0-9A-Za-z\u00c0-\u024f\u0370-\u052f]+"
_JOINED = re.compile(rf"#?{_PART}(?:[-_.#:/\u2010-\u2013]{_PART})*")
_VERSION = re.compile(r"v?(\d+(?:\.\d+)+.*)", re.IGNORECASE)
_FEWEST_DIGITS = 3  # that make one word an id: INC0042, but not Q3 or k8s


class Identifier(NamedTuple):
    typed: str
    words: list[str]
    query: Query  # for the pages that may have it
    pages: int  # how many those are
    pattern: re.Pattern[str]  # finds it in folded text


def in_query(text: str) -> list[str]:
    """Each as it was typed."""
    found = [joined for joined in _JOINED.findall(text) if _is_identifier(joined)]
    return list(dict.fromkeys(found))


def _is_identifier(joined: str) -> bool:
    words = analysis.words(joined)
    if not words:
        return False
    digits = sum(character.isdigit() for character in words[-1])
    if len(words) > 1 or joined.startswith("#"):
        return digits > 0
    return digits >= _FEWEST_DIGITS and not words[0].isdigit()


def without(text: str, typed: list[str]) -> str:
    def unless_listed(match: re.Match[str]) -> str:
        if match[0] in typed:
            return " "
        return match[0]

    return _JOINED.sub(unless_listed, text)


def look_up(searcher: Searcher, typed: str, language: str, *, unfinished: bool) -> Identifier:
    """One that is `unfinished` and nowhere stands for those that begin so."""
    version = _VERSION.fullmatch(typed)
    if version:
        words = analysis.words(version[1])
        pattern = r"(?<!\d\.)" + "[-_.]".join(words)
    else:
        words = analysis.words(typed)
        pattern = r"[\W_]{1,3}".join(words)
    stems = [analysis.stem(word, language) for word in words]
    query = _in_order(stems)
    pages = _count(searcher, query)
    ending = "(?![0-9a-z])"
    if unfinished and not pages:
        query = _beginning_so(stems)
        pages = _count(searcher, query)
        ending = ""
    beginning = r"(?:(?<![0-9a-z])|(?<=v)(?=\d))"
    return Identifier(
        typed=typed,
        words=words,
        query=query,
        pages=pages,
        pattern=re.compile(beginning + pattern + ending),
    )


def _in_order(stems: list[str]) -> Query:
    if len(stems) == 1:
        return Query.term_query(SCHEMA, "text", stems[0])
    return Query.phrase_query(SCHEMA, "text", list(stems))


def _beginning_so(stems: list[str]) -> Query:
    if len(stems) == 1:
        return Query.regex_query(SCHEMA, "text", f"{stems[0]}.*")
    return Query.phrase_prefix_query(SCHEMA, "text", list(stems))


def _count(searcher: Searcher, query: Query) -> int:
    found = searcher.search(query, limit=1, count=True)
    return found.count or 0  # type: ignore[attr-defined]  # missing from tantivy's stubs
