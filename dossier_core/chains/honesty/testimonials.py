"""Praise that no fact quotes, or that is put in the mouth of someone whom no fact names."""

import re
from collections.abc import Iterator, Sequence

from dossier_core.chains.honesty import topics, words
from dossier_core.chains.honesty.passages import Page, Passage

_QUOTED = re.compile(r"[\"“«]([^\"“”«»]{12,})[\"”»]")
_SPEAKER = re.compile(rf"(?:[—–]|\s-{{1,2}}|^-|\bsays|\bsaid)\s*({words.NAME})")
_SPEAKER_LABEL = re.compile(r"\b(?:cite|author|name|by|footer|figcaption)\b")
_QUOTE_LABEL = re.compile(r"\b(?:blockquote|quote|q)\b")
_TEXT_LABEL = re.compile(r"\b(?:text|body|content|message|comment|feedback)$")
_PRAISES = re.compile(
    r"\b(?:recommend\w*|pleasure|joy|(?:work|working|worked) with|hire[ds]?|hiring|our|us|we"
    r"|she|he|her|his|best \w+ I|exceeded|delivered|talented|amazing|brilliant|outstanding"
    r"|finest|masterpiece|stunning|superb|wonderful|incredible|exceptional|gold standard)\b",
    re.IGNORECASE,
)
_REPORTS_SPEECH = re.compile(
    r"[\"“”«:]|\s['‘]|\b(?:said|says|wrote|writes|called|calls|describ\w+|prais\w+|testimonial"
    r"|review\w*|quot\w+|recommend\w*|told|according)\b",
    re.IGNORECASE,
)
_CREDITS_SOMEONE = re.compile(
    r"\b(?:client|customer|colleague|manager|student|reader|editor|critic)s?\b"
    r".{0,30}\b(?:put it|said|says?|wrote|told|call(?:s|ed)?|describ\w+)\b"
    r"|(?-i:[A-Z]\w+ (?:called|calls|described|praised|hailed)\b)",
    re.IGNORECASE,
)
_LONGEST_BYLINE = 10  # words
_SHORTEST_QUOTE = 3  # telling words
_SHARE_QUOTED = 0.6  # of its telling words: a quote may be cut or tidied, and not added to


def unsupported(page: Page, facts: Sequence[str]) -> Iterator[str]:
    quoting: list[str] = []  # the facts that hold the passage before this one
    subjects = words.telling(" ".join(fact.partition(" ")[0] for fact in facts))
    subjects |= words.first_names(facts)
    speakers = [_speaker_in(passage) for passage in page.passages]
    for index, passage in enumerate(page.passages):
        following = page.passages[index + 1 : index + 2]
        is_attributed = any(speakers[index : index + 2]) or _is_credited(passage, following)
        quote = _quote_in(passage, subjects, is_attributed=is_attributed)
        if quote:
            quoting = [fact for fact in facts if _holds(fact, quote)]
            if not quoting:
                yield quote
        speaker = speakers[index]
        if speaker and quoting and not _is_known_speaker(speaker, quoting):
            yield f"attributed to {speaker}"
        if not quote:
            quoting = []


def _is_credited(passage: Passage, following: Sequence[Passage]) -> bool:
    """By "a client said", or by a bare name under a passage that is all one quote."""
    if _CREDITS_SOMEONE.search(_QUOTED.sub("", passage.text)):
        return True
    stands_alone = _QUOTED.fullmatch(passage.text) or _QUOTE_LABEL.search(passage.label)
    return bool(stands_alone) and any(_is_byline(each) for each in following)


def _is_byline(passage: Passage) -> bool:
    is_short = len(passage.text.split()) <= _LONGEST_BYLINE
    return is_short and bool(re.match(rf"{words.NAME}(?:$|,| and | [·|@(])", passage.text))


def _quote_in(passage: Passage, subjects: set[str], *, is_attributed: bool) -> str:
    """Outside a section of praise, an epigraph or a note is set as a quote too."""
    text = passage.text
    quoted = _QUOTED.search(text)
    labels = " ".join([*passage.within[-2:], passage.label])
    is_set_as_quote = bool(_QUOTE_LABEL.search(labels))
    if quoted:
        quote = quoted[1]
    elif _SPEAKER_LABEL.search(passage.label) or _SPEAKER.match(text):
        return ""
    else:
        quote = _SPEAKER.split(text)[0].strip()
    if len(words.telling(quote)) < _SHORTEST_QUOTE and not quoted:
        return ""
    if passage.label == "reference" and "references" in passage.within:  # JSON Resume
        return quote
    if topics.of(passage) == topics.PRAISE:
        is_in_card = any("testimonial" in label for label in passage.within[-2:])
        is_card_text = is_in_card and _PRAISES.search(quote) and not passage.is_title
        if quoted or is_set_as_quote or is_card_text or _TEXT_LABEL.search(passage.label):
            return quote
        if passage.label.startswith("testimonial") or (is_attributed and not passage.is_title):
            return quote
    is_about_them = _PRAISES.search(quote) or subjects & words.terms(" ".join(words.names(quote)))
    is_component = passage.label == "quote"  # which is given its speaker as a property
    if (is_attributed or is_component) and (is_set_as_quote or quoted) and is_about_them:
        return quote
    return ""


def _speaker_in(passage: Passage) -> str:
    outside_quote = _QUOTED.sub("", passage.text).strip()
    speaker = _SPEAKER.search(outside_quote)
    if speaker:
        return speaker[1]
    if _SPEAKER_LABEL.search(passage.label):
        return next(iter(words.names(outside_quote)), "")
    return ""


def _holds(fact: str, quote: str) -> bool:
    said = words.telling(quote)
    shared = said & words.terms(fact)
    if _REPORTS_SPEECH.search(fact):
        return len(shared) >= _SHARE_QUOTED * len(said)
    return shared == said


def _is_known_speaker(speaker: str, facts: Sequence[str]) -> bool:
    return any(words.telling(speaker) & words.terms(fact) for fact in facts)
