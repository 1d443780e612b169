"""What a template comes with: projects that could be anyone's."""

import re
from collections.abc import Iterator, Sequence

from dossier_core.chains.honesty import topics, words
from dossier_core.chains.honesty.passages import Page, Passage

_THING = r"(?:project|case study|portfolio (?:item|piece))"
_UNNAMED = re.compile(
    rf"(?:(?:my |featured |client |\w+ (?={_THING} \d))?{_THING} (?:#|no\.? )?"
    r"(?:\d{1,2}|[a-fxyz]|one|two|three|four|five|six|alpha|beta|gamma|title|name)(?: here| \d)?"
    rf"|(?:my |an? |another )?(?:sample|example|demo|placeholder|untitled|awesome|cool|amazing"
    rf"|first|second|third) {_THING}(?: \d| title| name)?)(?:\s*[:—–|.-]\s*(?P<rest>.*))?",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"\b(?=[A-Z]\w+ [A-Z])(?i:project (?:one|two|three|four|five|six))\b")
_BLANK_TITLE = re.compile(
    r"(?:your )?(?:series|book|article|work|artwork|piece|item|app|product|film|album|client) "
    r"(?:(?:title|name)(?: here| \d)?|one|two|three|four)",
    re.IGNORECASE,
)
_KINDS = words.terms(
    "app application website site web platform dashboard system tool project page landing mobile "
    "redesign design clone manager management tracker store shop online "
    "analysis classifier predictor prediction engine generator api bot"
)
_STOCK_SUBJECTS = words.terms(
    "e commerce ecommerce weather todo to do list task chat social media network blog portfolio "
    "analytics admin fitness recipe finance banking budget expense brand identity corporate saas "
    "calculator real time personal modern responsive ai data visualization food delivery travel "
    "sentiment churn customer image stock price movie recommendation quiz notes music crypto rest"
)


def generic_projects(page: Page, facts: Sequence[str]) -> Iterator[str]:
    known = words.terms(" ".join(facts))
    for passage in page.passages:
        text = passage.text.strip("[]")
        unnamed = _UNNAMED.fullmatch(text)
        if unnamed:
            is_numbering = re.search(r" 0\d$", text) and not passage.is_title
            if not is_numbering and not _is_known(text, unnamed["rest"] or "", facts):
                yield text
        elif passage.is_title and _BLANK_TITLE.fullmatch(text):
            if not _is_known(text, "", facts):
                yield text
        elif passage.is_title and _is_stock_title(passage, known):
            yield text
        else:
            yield from (name for name in _NUMBERED.findall(text) if not _is_known(name, "", facts))


def _is_stock_title(passage: Passage, known: set[str]) -> bool:
    """Such as "Weather App", where no fact speaks of the weather."""
    if topics.of(passage) != topics.PROJECTS or topics.of_heading(passage.text):
        return False
    terms = words.telling(passage.text)
    is_stock = terms & _KINDS and terms <= _KINDS | _STOCK_SUBJECTS
    subject = terms - _KINDS or terms
    return bool(is_stock) and subject.isdisjoint(known)


def _is_known(title: str, after_number: str, facts: Sequence[str]) -> bool:
    """A real project may have such a name, or follow a number: "Project 1: Tidepool"."""
    if any(title.casefold() in fact.casefold() for fact in facts):
        return True
    subject = words.telling(after_number) - _KINDS
    shared = subject & words.terms(" ".join(facts))
    return 2 * len(shared) >= len(subject) > 0
