"""Reads keys as people write them (`Ctrl+K`, `ctrl-k`, `^k`, `?`) into Textual's names."""

import re
import string

from textual.binding import Binding
from textual.keys import Keys, key_to_character

_MODIFIERS = {
    "ctrl": "ctrl",
    "control": "ctrl",
    "alt": "alt",
    "option": "alt",
    "shift": "shift",
    "super": "super",
    "cmd": "super",
}
_MODIFIER = re.compile(rf"({'|'.join(_MODIFIERS)})\s*[+-]\s*(?=\S)", re.IGNORECASE)
_NAMED_KEYS = frozenset(known.value for known in Keys if known.value.isalnum())
_OTHER_NAMES = {
    "esc": "escape",
    "return": "enter",
    "del": "delete",
    "ins": "insert",
    "pgup": "pageup",
    "pgdn": "pagedown",
    "↑": "up",
    "↓": "down",
    "←": "left",
    "→": "right",
}
# What most terminals send for these.
_ARRIVES_AS = {
    "ctrl+i": "tab",
    "ctrl+m": "enter",
    "ctrl+h": "backspace",
    "ctrl+left_square_bracket": "escape",
}
# One key and the comma after it. The key may itself be a comma: "," or "ctrl+,".
_LISTED_KEY = re.compile(r"\s*((?:\w+[+-])*,|[^,]+)\s*,?")


class UnknownKeyError(ValueError):
    """Says what is not a key."""


def read_keys(written: object) -> list[str]:
    """The keys in a setting: one, several with commas between them, or a list."""
    if isinstance(written, list | tuple):
        spellings = [str(item) for item in written]
    elif written is None:
        spellings = []
    else:
        spellings = _LISTED_KEY.findall(str(written))
    names = [_read_key(spelling.strip()) for spelling in spellings if spelling.strip()]
    if not names:
        raise UnknownKeyError("no key is given (a sign such as ! or # needs quotes)")
    return list(dict.fromkeys(names))


def _read_key(spelling: str) -> str:
    modifiers, rest = _split_modifiers(spelling)
    name = _plain_key(rest)
    if name is None:
        raise UnknownKeyError(f"{spelling!r} is not a key")
    if modifiers == {"shift"} and name != "space" and key_to_character(name):
        if len(name) == 1 and name.isalpha():
            return name.upper()
        raise UnknownKeyError(f"for {spelling!r}, write the sign that it types")
    if not modifiers:
        return name
    combination = "+".join([*sorted(modifiers), name.lower()])
    return _ARRIVES_AS.get(combination, combination)


def _split_modifiers(spelling: str) -> tuple[set[str], str]:
    modifiers = set()
    rest = spelling
    if len(rest) > 1 and rest.startswith("^"):
        modifiers.add("ctrl")
        rest = rest[1:]
    while True:
        found = _MODIFIER.match(rest)
        if not found:
            return modifiers, rest
        modifiers.add(_MODIFIERS[found[1].lower()])
        rest = rest[found.end() :]


def _plain_key(spelling: str) -> str | None:
    """The name of a key without modifiers, if there is such a key."""
    word = re.sub(r"[ _-]", "", spelling.lower())
    word = _OTHER_NAMES.get(word, word)
    if word in _NAMED_KEYS:
        return word
    if len(spelling) == 1 and spelling.isprintable():
        return _name_of_character(spelling)
    signs = [_name_of_character(sign) for sign in string.punctuation]  # such as question_mark
    return next((name for name in signs if name.replace("_", "") == word), None)


def _name_of_character(character: str) -> str:
    if character == ",":  # a binding would read it as a separator
        return "comma"
    (binding,) = Binding.make_bindings([Binding(character, action="")])
    return binding.key
