"""Finds a text in the forms in which it gets written down, and puts a mark in its place."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from dossier_core.model.errors import DossierError, invalid

# A bare word, which needs no quoting in YAML, JSON, Markdown or a file's name.
MARK = "REDACTED"
SHORTEST = 8  # characters

_HEAD = 12  # this much of a text before an ellipsis is taken for a clipped copy of it
_PASSES = 4  # a mark and what follows it can spell the text again
_GAP = r"(?:\s|\\+[nrt]|\\(?=\s)|%20)+"  # white space: as it is, escaped, or folded by YAML
_FOLD = re.compile(rb"\\\r?\n[ \t]*")
_KEY_LINE = re.compile(r"[A-Za-z0-9+/=]{40,}")
_WITHIN_A_LINE = re.compile(r"[^\r\n]+")


class Target(NamedTuple):
    text: str
    after: str = ""  # if given, the text goes only where it follows this


def checked(text: str) -> Target:
    """A text as someone gave it. No refusal repeats it."""
    text = text.removeprefix("\ufeff").strip()
    text.encode()  # refuses what is not Unicode
    if len("".join(text.split())) < SHORTEST:
        raise invalid(
            f"A text to redact needs at least {SHORTEST} characters, or it would match by chance. "
            "Give it with what stands beside it."
        )
    if MARK.lower() in text.lower():
        raise invalid(f"The text holds {MARK}, the mark that redaction leaves. Give the rest.")
    return Target(text)


def may_travel(target: Target) -> bool:
    """Whether a store would take this from another."""
    try:
        checked(target.after + target.text)
    except (DossierError, UnicodeError):
        return False
    return bool(target.text.strip())


def _character_pattern(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    if character == "\\":
        return r"(?:\\+|%5[Cc])"
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    encoded = character.encode(errors="surrogatepass")
    escapes = [
        "".join(rf"\\+u{unit}" for unit in units),
        rf"\\+U{ord(character):08x}",
        rf"\\+x{ord(character):02x}",
        "".join(f"%{byte:02x}" for byte in encoded),
    ]
    plain = re.escape(character)
    if character == "'":
        plain = "''?"
    if character in "\"'/":
        plain = rf"\\*{plain}"
    return f"(?:{plain}|(?i:{'|'.join(escapes)}))"


def _pattern(text: str) -> str:
    words = re.split(r"\s+", text)
    return _GAP.join("".join(map(_character_pattern, word)) for word in words)


class _Rule:
    def __init__(self, target: Target) -> None:
        self._text = " ".join(target.text.split())
        pattern = f"(?P<before>{_pattern(target.after)})(?P<text>{_pattern(target.text)})"
        if target.after:
            pattern += r"(?!\w)"
        self._whole = re.compile(pattern)
        # Letters and digits are never escaped, so every form holds the longest run of them.
        runs = re.findall("[A-Za-z0-9]+", target.after + target.text)
        self._anchor: str = max(runs, key=len, default="")
        self._head = self._text[:_HEAD]
        self._may_be_clipped = len(self._text) > _HEAD and not target.after
        self.signs = [self._anchor]
        if self._may_be_clipped:
            self.signs += [self._head, json.dumps(self._head)[1:-1]]

    def applied(self, text: str) -> str:
        if self._anchor in text:
            text = self._whole.sub(_marked, text)
        if self._may_be_clipped and self._head in text and "…" in text:
            clipped = f"{re.escape(self._head)}[^…]{{0,{len(self._text)}}}(?=…)"
            text = re.sub(clipped, self._marked_if_clipped, text)
        return text

    def spellings(self, text: str) -> Iterator[Target]:
        if self._anchor in text:
            for match in self._whole.finditer(text):
                yield Target(match["text"], after=match["before"])

    def _marked_if_clipped(self, match: re.Match[str]) -> str:
        if self._text.startswith(" ".join(match[0].split())):
            return _WITHIN_A_LINE.sub(MARK, match[0])
        return match[0]


def _marked(match: re.Match[str]) -> str:
    """A mark on each line, so that the lines after it keep their numbers."""
    return match["before"] + _WITHIN_A_LINE.sub(MARK, match["text"])


def _variants(target: Target) -> set[Target]:
    found = {target}
    for form in ("NFC", "NFD"):
        found.add(target._replace(text=unicodedata.normalize(form, target.text)))
    if "PRIVATE KEY" in target.text:  # tools show a key with a number or a sign before each line
        found.update(map(Target, _KEY_LINE.findall(target.text)))
    return found


class Redactor:
    """The result depends on the set of targets, and not on their order."""

    def __init__(self, targets: Iterable[Target], names: Mapping[str, str] = {}) -> None:
        """`names` are slugs and ids that were made from the texts, each with its successor."""
        variants = {variant for target in targets for variant in _variants(target)}
        longest_first = sorted(variants, key=lambda target: (-len(target.text), target))
        self._rules = [_Rule(target) for target in longest_first]
        self._names = sorted(names.items(), key=lambda pair: (-len(pair[0]), pair))
        signs = {sign for rule in self._rules for sign in rule.signs}
        signs.update(names, (json.dumps(name)[1:-1] for name in names))
        self._signs = [sign.encode(errors="surrogateescape") for sign in signs]

    def may_be_in(self, content: bytes) -> bool:
        """A quick test, which errs towards yes."""
        unfolded = _FOLD.sub(b"", content)
        return any(sign in unfolded for sign in self._signs)

    def spellings(self, text: str) -> set[Target]:
        """The targets, each exactly as it is written here."""
        return {spelling for rule in self._rules for spelling in rule.spellings(text)}

    def replace(self, text: str) -> str:
        for old, new in self._names:
            if old in text:
                text = re.sub(rf"(?<![^\W_]){re.escape(old)}(?![^\W_])", new, text)
        for _ in range(_PASSES):
            before = text
            for rule in self._rules:
                text = rule.applied(text)
            if text == before:
                break
        return text
