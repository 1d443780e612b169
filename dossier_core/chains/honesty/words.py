"""Comparing a page's English with a fact's, so that other words for the same thing agree."""

import re
import unicodedata
from collections.abc import Sequence

_WORD = re.compile(r"[^\W_]+")
_POSSESSIVE = re.compile(r"['’]s\b")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s|ly)$")
_SENTENCE_END = re.compile(r"(?<=[a-z\d)]{2}[.!?])\s+|;\s+")
_DENIAL = re.compile(
    r"\b(?!(?-i:N\w+ [A-Z]))"  # as in "No Starch Press"
    r"(?:no|not(?! only| just)|never|none|nor|without|omit\w*|unverified|unconfirmed"
    r"|hop(?:es?|ing) to|wants? to|would (?:like|love) to|appl(?:ied|ying) (?:to|for))\b"
    r"(?!\.? ?\d|-)|n['’]t\b",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(
    r"([;:]|\. |, (?![A-Z]\w)| (?:but|though|although|yet|and (?:I|she|he|they))\b)"
)
_CAPITALISED = r"(?:[A-ZÀ-ÖØ-Þ]|[a-z][A-Z]|\d+[A-Z])[\w&'’+-]*(?:\.\w+)*"
# Such as "Bank of Ireland" and "Hale & Finch".
NAME = rf"\b{_CAPITALISED}(?: (?:(?:of the|of|&|de|van) )?{_CAPITALISED}){{0,7}}"
_LONG_NAME = re.compile(rf"{NAME} (?:for|and) {NAME}")  # as in "Office for National Statistics"
_PERSON = re.compile(
    rf"^({_CAPITALISED})(?: {_CAPITALISED}){{1,2}},? (?:is (?:an?|based)|works|lives|studied)\b"
    rf"|(?:\b[Nn]ame(?: is|:)|^I am|^I['’]m) ({_CAPITALISED})"
)


def terms(text: str) -> set[str]:
    """Its words without case, accents or endings."""
    decomposed = unicodedata.normalize("NFKD", _POSSESSIVE.sub("", text).casefold())
    plain = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    return {_ENDING.sub("", word) for word in _WORD.findall(plain)}


_COMMON = terms(
    "a an the and or but of in on at to for from by with as is are was were be been has have had "
    "i me my we our us you your she her he his him they their them it its this that these those "
    "who which so very m ve s t d ll also said says"
)


def telling(text: str) -> set[str]:
    """The terms that say something."""
    return terms(text) - _COMMON


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def affirmed(text: str) -> str:
    """Without what it denies or only wishes: each clause up to its "not", if it has one."""
    clauses = _CLAUSE_END.split(text)
    return "".join(_DENIAL.split(clause)[0] for clause in clauses)


def is_denial(text: str) -> bool:
    return bool(_DENIAL.search(text))


def names(text: str) -> list[str]:
    return re.findall(NAME, text)


def first_names(facts: Sequence[str]) -> set[str]:
    """Of the people whom the facts introduce, as terms."""
    found = [opening or given for fact in facts for opening, given in _PERSON.findall(fact)]
    return telling(" ".join(found))


def initials(text: str) -> set[str]:
    """Those of each name of several words, with and without its small words."""
    found = set()
    for name in [*names(text), *_LONG_NAME.findall(text)]:
        parts = name.removeprefix("The ").split()
        found |= terms("".join(part[0] for part in parts))
        found |= terms("".join(part[0] for part in parts if part[0].isupper()))
    return {each for each in found if len(each) > 1}


def mentions(text: str, name: str, ignoring: set[str]) -> bool:
    """Whether the text has every telling word of the name, or one abbreviates the other."""
    known = terms(text)
    if telling(name) - ignoring <= known | initials(text):
        return True
    abbreviations = terms(" ".join(word for word in _WORD.findall(text) if word.isupper()))
    return bool(initials(name) & abbreviations)
