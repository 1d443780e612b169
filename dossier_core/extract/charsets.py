"""Text in formats that declare their own character set."""

import codecs
import unicodedata
from typing import NamedTuple

import webencodings

from dossier_core.model.notices import Notice

_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Decoded(NamedTuple):
    text: str
    is_doubtful: bool


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def decode(data: bytes, declared: str | None) -> Decoded:
    """As a browser does, except that a file saved again as UTF-8 may keep its old declaration."""
    encoding = webencodings.lookup(declared or "")
    is_seven_bit = data.isascii() and encoding is not None
    if not is_seven_bit and _is_utf8(data):
        encoding = webencodings.UTF8
    text, _ = webencodings.decode(data, encoding or "windows-1252")
    is_guess = encoding is None and not data.startswith(_BYTE_ORDER_MARKS)
    is_broken = "\ufffd" in text and not _is_utf8(data)
    lines = text.replace("\r\n", "\n").replace("\r", "\n")
    composed = unicodedata.normalize("NFC", lines)
    return Decoded(text=composed, is_doubtful=is_guess or is_broken)


def doubt(name: str) -> Notice:
    return Notice(
        "incomplete",
        f"{name} does not declare its true character set, so some letters may be wrong. "
        "If they are, save it as UTF-8.",
    )
