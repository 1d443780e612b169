"""Awards that no fact states."""

import re
from collections.abc import Iterator, Sequence, Set

from dossier_core.chains.honesty import topics, words
from dossier_core.chains.honesty.passages import Page, Passage

_NOUN = r"awards?|prizes?|medals?|troph(?:y|ies)"
_CONTEST = r"hackathon|competition|contest|championship|fellowship|scholarship"
_OF_THE_YEAR = (  # in lower case, "the end of the year" is no title
    r"(?:(?-i:[A-Z]\w+ (?:of the|Of The|OF THE) (?=[A-Z]))"
    r"|(?:site|app|book|game|agency|studio|employee|designer|developer|photographer|teacher)"
    r" of the )(?:year|month|day)"
)
_PLACING = r"(?<!in the )(?:first|second|third|1st|2nd|3rd) (?:place|prize)"
_TITLE = rf"{_OF_THE_YEAR}|\d\d under \d\d|{_PLACING}"
_FAMOUS = (
    r"(?-i:Awwwards?|Webby|Webbys|Red Dot|D&AD|FWA|Cannes Lions?|Emmy|Grammy|BAFTA|Pulitzer"
    r"|Michelin)"
)
_GOT = r"won|received|earned|took|picked up|scooped|landed|holds?|recipient of"
_NEARLY = r"finalist|(?:short|long)-?listed|nominee|nominated|runner-up|honou?rable mention"
_COMMENDED = r"highly commended|medall?ist|(?-i:[A-Z]\w+ nomination)"
_AWARDED = r"awarded(?! an? (?:PhD|[BM][AS]c?|degree|contract)\b)"
_WON = rf"winner|won(?!['’])|winning|{_AWARDED}|recipient|received|laureate|honou?ree"
_CLAIMS = [
    # Words that say it alone: "award-winning", "finalist", "Winner, …", "Lumen Prize"
    _COMMENDED,
    rf"(?:award|prize|{_FAMOUS})[- ‑]winning|laureate|honou?ree|{_AWARDED}|{_TITLE}|{_NEARLY}",
    r"winner(?= of|[,:]| [—–·|-]|$)|(?-i:Winner|WINNER)",
    r"(?-i:(?!The |Each |Every )[A-Z]\w+(?: \d{4})? winner)",
    r"(?-i:(?:[A-Z][\w&]+|\d+) (?:Award|Prize|Medal)s?)",
    # Getting one: "picked up a Webby", "won three hackathons", "took gold at", "won the Lumen"
    rf"(?:{_GOT})\b.{{0,60}}\b(?:{_NOUN}|{_FAMOUS})",
    rf"(?:won|came first)\b(?!['’]).{{0,40}}\b(?:{_CONTEST})s?",
    rf"(?:{_GOT}) (?:an? |the )?(?:gold|silver|bronze) (?:at|in|for)",
    r"(?-i:[Ww]on (?:(?:an?|the|two|three)(?: \d{4})?|[A-Z]\w+) [A-Z]\w+)",
    # Being singled out: "voted Best", "named a Rising Star", "recognised by the Guild"
    r"(?-i:(?:[Nn]amed|[Vv]oted) (?:Best|Top))|(?:named|voted) (?:one of )?the (?:best|top)",
    r"(?-i:(?:[Nn]amed|was made|elected) (?:an? |the |one of )(?:the )?[A-Z]\w+)",
    r"(?-i:(?:[Rr]ecogni[sz]ed|[Hh]onou?red) by (?:the )?[A-Z]\w+)",
]
_CLAIM = re.compile(rf"\b(?:{'|'.join(_CLAIMS)})\b", re.IGNORECASE)
_STATED = re.compile(
    rf"\b(?:{_NOUN}|{_TITLE}|{_NEARLY}|{_WON}|{_FAMOUS}|wins?|named|voted|recogni[sz]\w+"
    r"|honou?r\w*|commend\w+|nominat\w+|medal\w+|fellow\w*|grant|scholarship"
    r"|elected|expert|took|earned|got|gold|silver|bronze|best|(?:came|placed) \w+)\b",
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
    rf"(?i:\b(?:{_WON}|{_NEARLY}|earned|named|made|elected|voted|recogni[sz]ed|honou?red)\b[,:]?"
    r"(?: (?:of|for|at|by|an?|the|two|\d+))*)"
    rf" ({words.NAME})|({words.NAME})(?: \d{{4}})?[ -]"
    rf"(?:{_NOUN}|winner|nomination|(?:gold|silver|bronze) medal|{_NEARLY}|\d\d [Uu]nder)"
)
_NAMES_AN_AWARD = re.compile(rf"\b(?:{_NOUN}|{_TITLE})\b", re.IGNORECASE)
_NAMED_IN_ANY_CASE = re.compile(rf"\b(?:{_OF_THE_YEAR}|{_FAMOUS})", re.IGNORECASE)
_GIVER = re.compile(
    rf"\b(?:{_NOUN}|place|gold|silver|bronze) (?:at|in|from) (?:the )?({words.NAME})"
)
_KIND_OF_CONTEST = re.compile(r"\b(?:hackathon|fellowship|scholarship)", re.IGNORECASE)
_OUTSIDE_A_NAME = r"\b(?! (?!medal|award|prize)(?-i:[A-Z]))"  # not as in "Silver Linings"
_RANKS = [
    rf"\b(?:(?:first|1st|top|grand) (?:place|prize)|came first|gold{_OUTSIDE_A_NAME})",
    rf"\b(?:(?:second|2nd) (?:place|prize)|came second|silver{_OUTSIDE_A_NAME})",
    rf"\b(?:(?:third|3rd) (?:place|prize)|came third|bronze{_OUTSIDE_A_NAME})",
]
_ABBREVIATED = {"SOTD": "Site of the Day", "SOTM": "Site of the Month", "SOTY": "Site of the Year"}
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_UNTELLING = words.terms(
    "award prize medal trophy winner won winning awarded recipient received finalist shortlisted "
    "longlisted nominee nominated honoree honouree nomination highly commended "
    "category named voted proud multiple multi "
    "international annual year recognition honour honor "
    "january february march april may june july august september october november december"
)
_RANK_WORDS = words.terms("first second third 1st 2nd 3rd place gold silver bronze")
_LONGEST_ENTRY = 12  # words; what is longer is a sentence, with names of other things in it


def unsupported(page: Page, facts: Sequence[str]) -> Iterator[str]:
    facts = [_spelled_out(fact) for fact in facts]
    for passage in page.passages:
        if topics.of_heading(passage.text) or passage.label == "alt":
            continue
        for sentence in words.sentences(_spelled_out(passage.text)):
            is_entry = _is_entry(passage, sentence)
            is_claim = is_entry or _CLAIM.search(words.affirmed(sentence))
            if is_claim and not _is_supported(sentence, facts, is_entry=is_entry):
                yield sentence


def _spelled_out(text: str) -> str:
    for short, long in _ABBREVIATED.items():
        text = text.replace(short, long)
    return text


def _is_entry(passage: Passage, sentence: str) -> bool:
    """Whether it is a line of a list of awards, which need not say that it is one."""
    if len(sentence.split()) > _LONGEST_ENTRY or sentence.endswith("."):
        return False
    if words.is_denial(sentence):
        return False
    return topics.of(passage) == topics.AWARDS and bool(_telling_names(words.names(sentence)))


def _telling_names(names: Sequence[str]) -> list[str]:
    return [name for name in names if words.telling(name) - _UNTELLING - _RANK_WORDS]


def _award_names(sentence: str) -> list[str]:
    found = [after or before for after, before in _AWARD_NAME.findall(sentence)]
    found += _NAMED_IN_ANY_CASE.findall(sentence)
    for name in words.names(sentence):
        if _NAMES_AN_AWARD.search(name) and "-winning" not in name.lower():
            found.append(name)
    givers = _telling_names(_GIVER.findall(sentence))
    return _telling_names(found) or givers or _KIND_OF_CONTEST.findall(sentence)


def _is_supported(sentence: str, facts: Sequence[str], *, is_entry: bool) -> bool:
    facts = [fact for fact in facts if _agree(_ranks(fact), _ranks(sentence))]
    stating = [fact for fact in facts if _STATED.search(fact)]
    if _SAYS_WON.search(sentence) and not _SAYS_NEARLY.search(sentence):
        stating = [fact for fact in stating if not _is_near_miss(fact)]
    names = _award_names(sentence)
    for name in names:
        if not any(_states(fact, name, sentence) for fact in stating):
            return False
    if is_entry:
        known = "; ".join(facts)
        others = _telling_names(words.names(sentence))
        return all(words.mentions(known, name, ignoring=_UNTELLING) for name in others)
    return bool(names) or any(_STATED_OUTRIGHT.search(fact) for fact in stating)


def _is_near_miss(fact: str) -> bool:
    fell_short = _SAYS_NEARLY.search(fact) or _SAYS_TOOK_PART.search(fact)
    return bool(fell_short) and not _SAYS_WON.search(fact)


def _states(fact: str, name: str, sentence: str) -> bool:
    if not _agree(set(_YEAR.findall(fact)), set(_YEAR.findall(sentence))):
        return False
    ignoring = _UNTELLING - {"year"} | _RANK_WORDS  # Site of the Month is not Site of the Year
    return words.mentions(fact, name, ignoring=ignoring)


def _ranks(text: str) -> set[int]:
    places = enumerate(_RANKS, start=1)
    return {place for place, rank in places if re.search(rank, text, re.IGNORECASE)}


def _agree(stated: Set[object], claimed: Set[object]) -> bool:
    """One that is silent contradicts nothing."""
    return not stated or not claimed or not stated.isdisjoint(claimed)
