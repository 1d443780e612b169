"""Awards that no fact states."""

import re
from collections.abc import Iterator, Sequence

from dossier_core.chains.honesty import topics, words
from dossier_core.chains.honesty.passages import Page, Passage

_NOUN = r"awards?|prizes?|medals?|troph(?:y|ies)"
_TITLE = r"(?-i:[A-Z]\w+ of the (?:Year|Month|Day))|\d\d under \d\d|(?:first|second|third) place"
_NEARLY = r"finalist|(?:short|long)-?listed|nominee|nominated|runner-up|honou?rable mention"
_AWARDED = r"awarded(?! an? (?:PhD|[BM][AS]c?|degree|contract)\b)"
_WON = rf"winner|won(?!['’])|winning|{_AWARDED}|recipient|received|laureate|honou?ree"
_CLAIM = re.compile(
    rf"\b(?:(?:award|prize)[- ‑]winning|winner(?= of|[,:]| [—–·|-]|$)|(?-i:Winner)|laureate"
    rf"|honou?ree|{_AWARDED}"
    rf"|{_TITLE}|{_NEARLY}|(?-i:(?:[A-Z][\w&]+|\d+) (?:Award|Prize|Medal)s?)"
    rf"|(?:won|received|earned|took|recipient of)\b.{{0,60}}\b(?:{_NOUN})"
    r"|(?-i:[Ww]on (?:an?|the|two|three) (?:\d{4} )?[A-Z]\w+)"
    r"|(?-i:(?:[Nn]amed|[Vv]oted) (?:Best|Top)))\b",
    re.IGNORECASE,
)
_STATED = re.compile(
    rf"\b(?:{_NOUN}|{_TITLE}|{_NEARLY}|{_WON}|wins?|named|voted|recogni[sz]\w+|honou?r\w*"
    r"|fellow\w*|grant|scholarship|took|earned|got|gold|silver|bronze|best|(?:came|placed) \w+)\b",
    re.IGNORECASE,
)
_STATED_OUTRIGHT = re.compile(
    rf"\b(?:{_NOUN}|{_TITLE}|{_NEARLY}|won|winner|awarded|laureate|honou?ree|came first)\b",
    re.IGNORECASE,
)
_SAYS_TOOK_PART = re.compile(r"\b(?:judge[ds]?|jury|juror|attended|entered)\b", re.IGNORECASE)
_SAYS_NEARLY = re.compile(rf"\b(?:{_NEARLY}|(?:short|long)list|nomination)", re.IGNORECASE)
_SAYS_WON = re.compile(rf"\b(?:{_WON})\b", re.IGNORECASE)
_AWARD_NAME = re.compile(
    rf"(?i:\b(?:{_WON}|{_NEARLY}|earned|named|voted)\b[,:]?(?: (?:of|for|at|an?|the|two|\d+))*)"
    rf" ({words.NAME})|({words.NAME})(?: \d{{4}})?[ -](?:{_NOUN}|winner|{_NEARLY}|\d\d [Uu]nder)"
)
_NAMES_AN_AWARD = re.compile(rf"\b(?:{_NOUN}|{_TITLE})\b", re.IGNORECASE)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_UNTELLING = words.terms(
    "award prize medal trophy winner won winning awarded recipient received finalist shortlisted "
    "longlisted nominee nominated honoree honouree category named voted proud multiple multi "
    "international annual year recognition honour honor "
    "january february march april may june july august september october november december"
)
_LONGEST_ENTRY = 12  # words; what is longer is a sentence, with names of other things in it


def unsupported(page: Page, facts: Sequence[str]) -> Iterator[str]:
    for passage in page.passages:
        if topics.of_heading(passage.text) or passage.label == "alt":
            continue
        for sentence in words.sentences(passage.text):
            is_entry = _is_entry(passage, sentence)
            is_claim = is_entry or _CLAIM.search(words.affirmed(sentence))
            if is_claim and not _is_supported(sentence, facts, is_entry=is_entry):
                yield sentence


def _is_entry(passage: Passage, sentence: str) -> bool:
    """Whether it is a line of a list of awards, which need not say that it is one."""
    if len(sentence.split()) > _LONGEST_ENTRY or sentence.endswith("."):
        return False
    if words.is_denial(sentence):
        return False
    return topics.of(passage) == topics.AWARDS and bool(_telling_names(words.names(sentence)))


def _telling_names(names: Sequence[str]) -> list[str]:
    return [name for name in names if words.telling(name) - _UNTELLING]


def _award_names(sentence: str) -> list[str]:
    found = [after or before for after, before in _AWARD_NAME.findall(sentence)]
    for name in words.names(sentence):
        if _NAMES_AN_AWARD.search(name) and "-winning" not in name.lower():
            found.append(name)
    return _telling_names(found)


def _is_supported(sentence: str, facts: Sequence[str], *, is_entry: bool) -> bool:
    stating = [fact for fact in facts if _STATED.search(fact)]
    if _SAYS_WON.search(sentence) and not _SAYS_NEARLY.search(sentence):
        stating = [fact for fact in stating if not _is_near_miss(fact)]
    names = _award_names(sentence)
    for name in names:
        if not any(_states(fact, name, sentence) for fact in stating):
            return False
    if is_entry:
        known = "; ".join(facts)
        others = words.names(sentence)
        return all(words.mentions(known, name, ignoring=_UNTELLING) for name in others)
    return bool(names) or any(_STATED_OUTRIGHT.search(fact) for fact in stating)


def _is_near_miss(fact: str) -> bool:
    fell_short = _SAYS_NEARLY.search(fact) or _SAYS_TOOK_PART.search(fact)
    return bool(fell_short) and not _SAYS_WON.search(fact)


def _states(fact: str, name: str, sentence: str) -> bool:
    fact_years = set(_YEAR.findall(fact))
    page_years = set(_YEAR.findall(sentence))
    if fact_years and page_years and fact_years.isdisjoint(page_years):
        return False
    return words.mentions(fact, name, ignoring=_UNTELLING)
