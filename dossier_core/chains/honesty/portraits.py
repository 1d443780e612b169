"""A stranger's photograph, shown as the person or as someone who praises them."""

import re
from collections.abc import Iterator, Sequence

from dossier_core.chains.honesty import words
from dossier_core.chains.honesty.passages import Page, Picture

_OF_STRANGERS = re.compile(
    r"randomuser\.me|pravatar\.|thispersondoesnotexist|uifaces\.|generated\.photos|randomusers"
)
_STOCK = re.compile(
    r"unsplash|pexels|pixabay|picsum\.photos|shutterstock|istockphoto|gettyimages|freepik"
    r"|stock\.adobe|ftcdn\.net|placehold|placekitten|loremflickr|dummyimage|stock[-_]photo"
)
_PORTRAIT = re.compile(
    r"\b(?:portrait|head ?shot|avatar|profile|selfie|(?:of|about|that['’]s) me|author|founder)\b"
    r"|^me\b|\bthe (?:artist|maker|owner|designer|developer|photographer|chef)\b",
    re.IGNORECASE,
)
_PERSON_LABEL = re.compile(
    r"\b(?:about|basics|bio|me|my|person|personal|owner|testimonials?)\b"
    r".*\b(?:img|image|photo|picture)\b"
)
_PLAIN_PICTURE_KEY = re.compile(
    r"\b(?<!hero )(?<!cover )(?<!background )(?:image|photo|picture)(?: url| src)?$"
)
_GREETING = re.compile(r"\b(?:I['’]m|I am) [A-ZÀ-Þ]")
_FIRST_NAME = re.compile(r"(?:^|I['’]m |I am )([^\W\d]+) [A-ZÀ-Þ][\w'’-]+(?:$|[,.]| [—–|·-])")


def from_stock(page: Page, facts: Sequence[str]) -> Iterator[str]:
    first_names = _first_names(page) | words.first_names(facts)
    for picture in page.pictures:
        address = picture.address.lower()
        is_stock = _STOCK.search(address) and _shows_a_person(page, picture, first_names)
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


def _shows_a_person(page: Page, picture: Picture, first_names: set[str]) -> bool:
    captions = [text for text in (picture.caption, *_captions_beside(page, picture)) if text]
    if any(_PORTRAIT.search(text) for text in (*captions, picture.label)):
        return True
    if not captions:
        return bool(_PERSON_LABEL.search(picture.label)) or _is_beside_greeting(page, picture)
    named = words.names("; ".join(captions))
    return bool(first_names & words.terms(" ".join(named)))


def _is_beside_greeting(page: Page, picture: Picture) -> bool:
    """A bare image next to "Hi, I'm Mira" is taken for her."""
    neighbours = page.passages[max(picture.position - 1, 0) : picture.position + 1]
    is_bare = picture.label.split()[-1:] == ["img"]
    return is_bare and any(each.is_title and _GREETING.search(each.text) for each in neighbours)


def _captions_beside(page: Page, picture: Picture) -> Iterator[str]:
    """The caption under it, or the fields next to it in a data file."""
    before = page.passages[: picture.position][-2:]
    after = page.passages[picture.position : picture.position + 2]
    for passage in after:
        if "caption" in passage.label:
            yield passage.text
    if not picture.keys:
        return
    for passage in [*before, *after]:
        is_name = passage.label == "name" and _PLAIN_PICTURE_KEY.search(picture.label)
        if passage.within == picture.keys[:-1] and (is_name or passage.label == "alt"):
            yield passage.text
