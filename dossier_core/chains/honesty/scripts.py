"""Reads the data in JavaScript, TypeScript and JSON: strings that are assigned, keyed or listed.

The arguments of a call are code, such as selectors and messages, and are left alone.
"""

import re

from dossier_core.chains.honesty.passages import Page

_STRING = r"""(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`)"""
_TOKEN = re.compile(
    r"(?P<comment>(?<!:)//[^\n]*|/\*(?s:.*?)(?:\*/|\Z))"
    r"|\b(?:const|let|var)\s+(?P<variable>\w+)(?:\s*:[^=;\n]{1,80})?\s*="
    rf"|(?P<key>\b\w+|(?<![\w\\]){_STRING})\s*:(?!//)"
    r"|\.(?P<shown>textContent|innerText|innerHTML)\s*="
    rf"|(?P<string>(?<![\w\\]){_STRING})"
    r"|(?P<opening>[\[{(])|(?P<closing>[\]})])|[,;=<>]"
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))")
_TAG_OR_SLOT = re.compile(r"<[^<>]*>|\$\{[^{}]*\}")
_DEEPEST = 12


def read(page: Page, text: str, name: str = "") -> None:
    """`name` says what the data is where the file does not, as that of `awards.json` does."""
    brackets = [""]
    keys = [name]
    key = ""
    for token in _TOKEN.finditer(text):
        match token.lastgroup:
            case "comment":
                continue
            case "variable" | "key" | "shown":
                key = token[token.lastgroup].strip("\"'`")
                continue
            case "string" if key or brackets[-1] == "[":
                page.add_value((*keys[-_DEEPEST:], key), _unquoted(token[0]))
            case "opening":
                brackets.append(token[0])
                keys.append(key)
            case "closing" if len(brackets) > 1:
                brackets.pop()
                keys.pop()
        key = ""


def _unquoted(literal: str) -> str:
    return _TAG_OR_SLOT.sub(" ", _ESCAPE.sub(_unescaped, literal[1:-1]))


def _unescaped(escape: re.Match[str]) -> str:
    if escape[1]:
        return chr(int(escape[1], 16)).encode(errors="replace").decode()
    if escape[2] in "nrt":
        return " "
    return escape[2]
