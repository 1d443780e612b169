"""What a template comes with: projects that could be anyone's, and a stranger's photograph."""

import re
from collections.abc import Iterator, Sequence

from dossier_core.chains.honesty import topics, words
from dossier_core.chains.honesty.passages import Page, Picture

_THING = r"(?:project|case study|portfolio (?:item|piece))"
_UNNAMED = re.compile(
    rf"(?:(?:my |featured |client )?{_THING} (?:#|no\.? )?"
    r"(?:\d{1,2}|[a-fxyz]|one|two|three|four|five|six|alpha|beta|gamma|title|name)(?: here| \d)?"
    rf"|(?:my |an? |another )?(?:sample|example|demo|placeholder|untitled|awesome|cool|amazing"
    rf"|first|second|third) {_THING}(?: \d| title| name)?)(?:\s*[:—–|.-]\s*(?P<rest>.*))?",
    re.IGNORECASE,
)
_KINDS = words.terms(
    "app application website site web platform dashboard system tool project page landing mobile "
    "redesign design clone manager management tracker store shop online"
)
_STOCK_SUBJECTS = words.terms(
    "e commerce ecommerce weather todo to do list task chat social media network blog portfolio "
    "analytics admin fitness recipe finance banking budget expense brand identity corporate saas "
    "calculator real time personal modern responsive ai data visualization food delivery travel"
)
_OF_STRANGERS = re.compile(
    r"randomuser\.me|pravatar\.|thispersondoesnotexist|uifaces\.|generated\.photos|randomusers"
)
_STOCK = re.compile(
    r"unsplash|pexels|pixabay|picsum\.photos|shutterstock|istockphoto|gettyimages|freepik"
    r"|stock\.adobe|ftcdn\.net|placehold|placekitten|loremflickr|dummyimage|stock[-_]photo"
)
_PORTRAIT = re.compile(
    r"\b(?:portrait|head ?shot|avatar|profile|selfie|(?:of|about) me|author|founder)\b|^me\b",
    re.IGNORECASE,
)
_PERSON_LABEL = re.compile(r"\b(?:about|bio|person|owner|testimonials?)\b.*\b(?:img|image|photo)\b")
_FIRST_NAME = re.compile(r"(?:^|I['’]m |I am )([^\W\d]+) [A-ZÀ-Þ][\w'’-]+(?:$|[,.]| [—–|·-])")


def generic_projects(page: Page, facts: Sequence[str]) -> Iterator[str]:
    known = words.terms(" ".join(facts))
    for passage in page.passages:
        text = passage.text.strip("[]")
        unnamed = _UNNAMED.fullmatch(text)
        if unnamed:
            is_numbering = re.search(r" 0\d$", text) and not passage.is_title
            if not is_numbering and not _is_known(text, unnamed["rest"] or "", facts):
                yield text
        elif passage.is_title and topics.of(passage) == topics.PROJECTS:
            terms = words.telling(text)
            is_stock = terms & _KINDS and terms <= _KINDS | _STOCK_SUBJECTS
            subject = terms - _KINDS or terms
            if is_stock and subject.isdisjoint(known) and not topics.of_heading(text):
                yield text


def _is_known(title: str, after_number: str, facts: Sequence[str]) -> bool:
    """A real project may have such a name, or follow a number: "Project 1: Tidepool"."""
    if any(title.casefold() in fact.casefold() for fact in facts):
        return True
    subject = words.telling(after_number) - _KINDS
    shared = subject & words.terms(" ".join(facts))
    return 2 * len(shared) >= len(subject) > 0


def stock_portraits(page: Page, facts: Sequence[str]) -> Iterator[str]:
    first_names = _first_names(page)
    for picture in page.pictures:
        address = picture.address.lower()
        is_stock = _STOCK.search(address) and _shows_a_person(picture, first_names)
        if not is_stock and not _OF_STRANGERS.search(address):
            continue
        without_size = picture.address.split("?")[0]
        if not any(without_size in fact for fact in facts):
            yield picture.address


def _first_names(page: Page) -> set[str]:
    """Of whom the page is about."""
    found = set()
    for passage in page.passages:
        if passage.label.split()[:1] in (["h1"], ["title"]):
            found |= words.telling(" ".join(_FIRST_NAME.findall(passage.text)))
    return found


def _shows_a_person(picture: Picture, first_names: set[str]) -> bool:
    caption = picture.caption.strip()
    if _PORTRAIT.search(caption) or _PORTRAIT.search(picture.label):
        return True
    if not caption:
        return bool(_PERSON_LABEL.search(picture.label))
    return bool(first_names & words.terms(" ".join(words.names(caption))))
