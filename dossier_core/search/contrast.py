"""Signs that two names are of one kind but not of one thing: Acme's renewal, and Globex's.

The model puts such names closest of all, so their words have to tell them apart.
"""

import re
from collections.abc import Set
from itertools import pairwise
from typing import NamedTuple

from dossier_core.search import analysis

_WORD = re.compile(r"[^\W\d_]+")
# A capital after a word in lower case does not open a sentence, nor stand in a Heading Like This.
_AFTER_LOWER_CASE = re.compile(r"\b[a-z]+,? ([A-Z][^\W\d_]+)")
_ONE_OF_SEVERAL = """
    january february march april june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday
    spring summer autumn winter
    first second third fourth
    north south east west
    junior senior
    frontend backend
    android ios
    internal external
    inbound outbound
    import export
    staging production
"""
_ALTERNATIVES = [frozenset(analysis.key_terms(line)) for line in _ONE_OF_SEVERAL.splitlines()]


class Side(NamedTuple):
    """One of two topics that are compared."""

    name: str
    text: str
    terms: list[str]  # of its name, in order
    own: Set[str]  # those of them that the other topic has nowhere


def respaced(one: str, other: str) -> set[str]:
    """The words that one name joins and the other parts, in both forms: SOC2 and SOC 2."""
    found = set()
    for parted, joined in ((one, other), (other, one)):
        whole_words = analysis.words(joined)
        for first, second in pairwise(analysis.words(parted)):
            if first + second in whole_words:
                found.update([first, second, first + second])
    return found


def swapped_term(new: Side, old: Side) -> str:
    """The old name's term, if the new name is the old one with just that one replaced."""
    if len(new.terms) != len(old.terms) or len(new.terms) < 2:
        return ""
    pairs = zip(new.terms, old.terms, strict=True)
    differing = [(ours, theirs) for ours, theirs in pairs if ours != theirs]
    if len(differing) != 1:
        return ""
    [(ours, theirs)] = differing
    if ours not in new.own:
        return ""
    return theirs


def name_different_things(new: Side, old: Side) -> bool:
    """Whether each has its own month, customer, country or the like."""
    for alternatives in _ALTERNATIVES:
        if alternatives & new.own and alternatives & old.own:
            return True
    old_names = _proper_names(old) & old.own
    if swapped_term(new, old) in old_names:
        return True
    return bool(old_names and _proper_names(new) & new.own)


def _proper_names(side: Side) -> set[str]:
    passages = [side.text]
    if not _is_title_case(side.name):
        passages.append(side.name)
    terms = set()
    for passage in passages:
        for word in _AFTER_LOWER_CASE.findall(passage):
            if not word.isupper():  # an abbreviation may stand for the other's words
                terms.update(analysis.key_terms(word))
    return terms


def _is_title_case(name: str) -> bool:
    words = [word for word in _WORD.findall(name) if word.lower() not in analysis.STOP_WORDS]
    return not any(word.islower() for word in words)
