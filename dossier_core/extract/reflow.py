"""Printed lines made into sentences again, so that a phrase across two of them is found."""

import re
from collections.abc import Iterator, Set
from itertools import pairwise

# PDFium puts one of these for a hyphen that ends a line, and joins the lines.
_BROKEN_WORD = re.compile(r"(?<![\w-])([\w-]*)[\ufffe\x02]([\w-]*)")
_WORD = re.compile(r"\w+(?:-\w+)*")
# A character of a script that puts no space between words.
UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)]?$")
_BETWEEN_SENTENCES = re.compile(r"(?<=\w{3}[.!?] )(?=[^\Wa-z\d])|(?<=[。！？])")
_LIST_ITEM = re.compile(r"(?:[-•◦▪●–*o]|\(?\w{1,2}[.)]) ")
_CITABLE = 300  # characters


def vocabulary(text: str) -> set[str]:
    return set(_WORD.findall(_BROKEN_WORD.sub(" ", text).lower()))


def mend_hyphens(text: str, words: Set[str]) -> str:
    """The document's other `words` tell `well-known` from a word that was only split."""

    def mend(broken: re.Match[str]) -> str:
        start, end = broken[1], broken[2]
        joined = start + end
        hyphenated = f"{start}-{end}"
        if joined.lower() in words:
            return joined
        is_one_word = joined.isalpha() and (end.islower() or joined.isupper())
        are_two_words = all(len(half) > 3 and half.lower() in words for half in (start, end))
        if hyphenated.lower() in words or are_two_words or not is_one_word:
            return hyphenated
        return joined

    return _BROKEN_WORD.sub(mend, text)


def _runs_on(line: str, following: str, full_width: int) -> bool:
    if _SENTENCE_END.search(line) or _LIST_ITEM.match(following):
        return False
    if following.isdigit():  # the page's number
        return False
    is_full = len(line) >= 0.8 * full_width
    if UNSPACED.match(line[-1]):
        return is_full and line.count(" ") < 2
    if line.count(" ") < 3:
        return False
    if following[0].islower() or following[0] in "“„«(":
        return len(line) >= 0.35 * full_width  # a column is narrower than the page
    # Rows of a table are full too, but have no punctuation.
    is_prose = line.endswith(",") or (
        line[-1].islower() and re.search(r"[,.] |\.$", line + following)
    )
    return is_full and bool(is_prose)


def _citable_lines(paragraph: str) -> Iterator[str]:
    line = ""
    for sentence in _BETWEEN_SENTENCES.split(paragraph):
        if line and len(line) + len(sentence) > _CITABLE:
            yield line.rstrip()
            line = ""
        line += sentence
    yield line


def reflow(page: str) -> list[str]:
    lines = [line.strip() for line in page.splitlines() if line.strip()]
    if not lines:
        return []
    widths = sorted(len(line) for line in lines)
    full_width = widths[len(widths) * 3 // 4]
    paragraphs = [lines[0]]
    for line, following in pairwise(lines):
        if not _runs_on(line, following, full_width):
            paragraphs.append(following)
        elif UNSPACED.match(line[-1]):
            paragraphs[-1] += following
        else:
            paragraphs[-1] += f" {following}"
    return [line for paragraph in paragraphs for line in _citable_lines(paragraph)]
