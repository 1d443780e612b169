"""Users' text: comparing it, splitting it and showing it safely."""

import re
import unicodedata
from collections.abc import Sequence

_TOKEN = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.:@-]{0,127}")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
# Only the accents of Latin, Greek and Cyrillic: in other scripts a mark changes the word.
_ACCENTS = re.compile("[\u0300-\u036f]")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_CONTROL = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_CONTROL_PICTURES = 0x2400  # where Unicode's visible forms of the control characters begin

# How well a typed query fits a text, best first.
EXACT, AT_THE_START, AT_WORD_STARTS, INSIDE_A_WORD = range(4)


def lines(text: str) -> list[str]:
    """Lines with their ends. Only a line feed ends one, as in citations and editors."""
    return _LINE.findall(text)


def ended(text: str) -> str:
    """With a line end after its last line."""
    if not text or text.endswith("\n"):
        return text
    return text + "\n"


def fold(text: str) -> str:
    """The form in which case and accents do not count."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_STROKED)


def is_token(text: str) -> bool:
    """Whether an id from outside is safe as a file name."""
    return bool(_TOKEN.fullmatch(text))


def one_line(text: str) -> str:
    return " ".join(text.split())


def name_key(name: str) -> str:
    """Equal for spellings that differ only in case or spacing."""
    return unicodedata.normalize("NFC", one_line(name)).casefold()


def printable(text: str) -> str:
    """Text in which control characters are visible instead of being obeyed by the terminal."""
    if text.isprintable():
        return text
    return _CONTROL.sub(_picture, text.replace("\r\n", "\n"))


def _picture(match: re.Match[str]) -> str:
    code = ord(match[0])
    if code < ord(" "):
        return chr(_CONTROL_PICTURES + code)
    return "\ufffd"


def escaped(text: str) -> str:
    """One line that Markdown shows as it is."""
    return re.sub(r"[\\`*\[\]<~]|(?<!\w)_|_(?!\w)|&(?=#?\w+;)", r"\\\g<0>", one_line(text))


def clip(text: str, width: int) -> str:
    if len(text) <= width:
        return text
    return text[: width - 1].rstrip() + "…"


def count(number: int, noun: str, plural: str = "") -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {plural or noun + 's'}"


def first_few(names: Sequence[object], most: int) -> str:
    named = ", ".join(map(str, names[:most]))
    if len(names) <= most:
        return named
    return f"{named} and {len(names) - most} more"


def match_rank(query: str, text: str) -> int | None:
    """How well a typed query fits, both folded: lower is better, and None is no fit."""
    words = query.split()
    if not all(word in text for word in words):
        return None
    if text == query:
        return EXACT
    if text.startswith(query):
        return AT_THE_START
    if all(f" {word}" in f" {text}" for word in words):
        return AT_WORD_STARTS
    return INSIDE_A_WORD
