"""Secrets that the words before them give away: `DB_PASSWORD=`, `Bearer`, `://user:`.

The patterns search text in lower case. As in `secret_shapes`, each begins with plain text and
bounds every repeat.
"""

import re
from base64 import b64decode
from collections.abc import Iterator
from functools import cache

from dossier_core.model.secret_shapes import Secret

# The kind, and how a name for it ends.
_NAMES = (
    ("passphrase", r"passphrase"),
    ("password", r"pass(?:word|wd|(?<=_pass))"),
    ("password", r"pwd"),
    ("secret", r"secret"),
    ("token", r"token"),
    ("token", r"_auth"),
    ("api-key", r"key"),
)
_CHOSEN_BY_PEOPLE = ("password", "passphrase")
_STAGE = r"(?:_(?:base|value|prod|production|staging|dev|test|live|old|new)|_?\d)?"
_EQUALS = r"=>|:=|: str =|=(?!=)|:(?:\*\*)?"
# A space alone assigns only after a flag, and then never takes up a name that follows.
_SPACE = r" (?![\w.-]{1,60}+[=:][^=\n])(?![\"'`]\w{1,60}+[\"'`]?[=:])"
_SIGN = rf"""(?:\\?["']\]?|\*\*|`)?(?P<sign>[ \t]{{0,20}}(?:{_EQUALS})|{_SPACE})"""
_QUOTED = r"""(?P<quote>\\?["'`])(?P<quoted>(?:(?!(?P=quote))[^\r\n]){1,2048}+)(?P=quote)"""
# It stops at an escaped line break, and at the next item of a query or a list.
_BARE = r"""(?P<bare>(?:(?![&,;]\w{1,30}=|[,;](?:\s|$))[^\s"'`\\]){1,2048}+)"""
# Places that hold a password whatever it looks like.
_LOGINS = (
    r"""://[^\s:/\[\]"'<>]{0,100}+:([^\s/"'<>\\]{1,256})@[\w\[$<{]""",
    r"""curl [^\n]{0,200}?(?:-u|--user) ["']?[\w.@-]{1,64}:([^\s"'\\]{1,256})""",
    r"""mysql(?:dump)? (?>[^\n]{0,200}?-u)[^\n]{1,100}? -p(?!\d+\b)["']?([^\s"'\\]{4,256})""",
    r"password>([^\s<>]{4,256})</",
    r"identified by '([^\s']{4,256})'",
    r"""password\r?\n[ \t]{1,40}value: ["']?([^\s"']{4,256})""",
)
# Places that hold a secret if what is there looks random, with its kind.
_HINTS = (
    ("password", r"""password (?:is:? |was )?["'`]?([^\s"'`\\,;()\[\]=]{8,256}+)(?![(\[=])"""),
    ("password", r'"auth\\?": ?\\?"([\w+/]{16,2048}+={0,2})'),
    ("token", r"sig(?<=[?&]sig)=([\w%+/]{30,256})"),
    ("token", r"cookie: [^\n]{0,200}?(?:session|sess|sid|auth)\w{0,10}=([\w%.+/-]{16,2048})"),
    ("token", r"/bot(\d{8,12}:[\w-]{35})"),
)
_BEARER = re.compile(r"bearer[ \t]{1,4}([\w.~+/-]{12,16000}+={0,2})")
_AUTHORIZATION = re.compile(
    r"""authorization\\?["']?[:=] ?\\?["']?(basic|token) ([\w+/-]{8,2048}+={0,2})"""
)

_NAME_BEFORE = re.compile(r"[\w.-]{0,40}")  # matched on reversed text
_SECRET_KEY_NAME = re.compile(
    r"(?:api|access|secret|private|account|signing|encryption|master|license|auth|app|service"
    r"|subscription|admin|role)[_.-]?key"
)
_NOT_SECRET_NAME = re.compile(r"page|next|continuation|cursor|sync|public|publishable|progress")
_PLACEHOLDER = re.compile(
    r"^(?:\$[{(]|\$[a-z_]+$|\$env:|%\(|%\w+%$|%s$|#?\{|<|\[.*\]$|\(.*\)$)|\$\{|\{\{|\[masked:|\[a-z"
    r"|\*{3}|x{4}|•|…|\.{3}|your|example|change[_-]?(?:me|this)|placeholder|redacted|dummy"
    r"|replace[_-]?me|[_-]here$|^(?:none|null|nil|true|false|undefined|string|todo|tbd|unset"
    r"|required|optional|empty|hidden|pass|pwd|test|fake|!vault)$",
    re.IGNORECASE,
)
_VARIABLE = re.compile(r"\$?[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$")
_PLACE = re.compile(r"(?:~|\.{1,2})/|/[a-z]+(?:/|$)|[a-z]{2,10}://|arn:|[A-Z]:\\")
_CODE = re.compile(r"[&*@!]?[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*(?:[(\[<]|(?<=\w)$)")
_CODE_SIGN = re.compile(r"[.(\[<]|::|->")
_WORDS = re.compile(r"(?:[A-Z]?[a-z]{2,20}+[_ ./:-]?|[A-Z]{2,20}+[_ -]?){1,40}+\d{0,2}$")
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z][a-z]{2}")
_WORDY = 0.7  # the share of a name's letters that lie in words; in a random key it is about 0.4
_TYPE_NAME = re.compile(r"[A-Z][A-Za-z0-9]{0,30}(?:PrivateKey|SecretKey|Token)[A-Za-z]{0,20}$")
_SAYS_SECRET = re.compile(r"pass(?:word|wd|phrase)|secret|token|key", re.IGNORECASE)
_LETTER = re.compile(r"[^\W\d_]")
_NOT_OF_WORDS = re.compile(r"[\d!#$%^&*+=@]")
_CLOSERS = ".,:;)]}>"
_SHORTEST_PASSWORD = 4
_SHORTEST_GUESS = 6  # of a password that is neither quoted nor a variable of the environment
_SHORTEST_SETTING = 8  # of a key that is such a variable
_SHORTEST_KEY = 16


@cache
def _assignment(name: str) -> re.Pattern[str]:
    value = rf"[ \t]{{0,4}}(?:{_QUOTED}|{_BARE})"
    return re.compile(rf"{name}{_STAGE}(?P<name_end>){_SIGN}{value}")


def introduced(text: str, lowered: str) -> Iterator[Secret]:
    """`lowered` is `text` in lower case, with every character in its place."""
    yield from _in_logins(text, lowered)
    yield from _in_headers(text, lowered)
    yield from _hinted(text, lowered)
    for kind, name in _NAMES:
        plain_beginning, _, _ = name.partition("(")
        if plain_beginning in lowered:  # otherwise it need not be compiled
            yield from _assigned(text, lowered, kind, _assignment(name))


def _in_logins(text: str, lowered: str) -> Iterator[Secret]:
    for pattern in _LOGINS:
        for match in re.finditer(pattern, lowered):
            start, end = match.span(1)
            if not _stands_for_one(text[start:end]):
                yield Secret(kind="password", start=start, end=end)


def _hinted(text: str, lowered: str) -> Iterator[Secret]:
    for kind, pattern in _HINTS:
        for match in re.finditer(pattern, lowered):
            start, end = match.span(1)
            value = text[start:end].rstrip(_CLOSERS)
            is_mixed = _NOT_OF_WORDS.search(value) and not _is_hyphenated_name(value)
            if is_mixed and _LETTER.search(value) and not _stands_for_one(value):
                yield Secret(kind=kind, start=start, end=start + len(value))


def _in_headers(text: str, lowered: str) -> Iterator[Secret]:
    for match in _BEARER.finditer(lowered):
        start = match.start(1)
        value = text[start : match.end()].rstrip(".")
        if _looks_random(value) and not _stands_for_one(value):
            yield Secret(kind="bearer-token", start=start, end=start + len(value))
    for match in _AUTHORIZATION.finditer(lowered):
        start, end = match.span(2)
        value = text[start:end]
        if match[1] == "basic" and _encodes_a_login(value):
            yield Secret(kind="password", start=start, end=end)
        elif _looks_random(value) and not _stands_for_one(value):
            yield Secret(kind="token", start=start, end=end)


def _encodes_a_login(value: str) -> bool:
    try:
        return b":" in b64decode(value, validate=True)
    except ValueError:
        return False


def _assigned(text: str, lowered: str, kind: str, pattern: re.Pattern[str]) -> Iterator[Secret]:
    for match in pattern.finditer(lowered):
        before = text[max(0, match.start() - 40) : match.start()]
        name = _word_ending(before) + text[match.start() : match.end("name_end")]
        if not _names_a_secret(name, kind, sign=match["sign"]):
            continue
        if match["quote"]:
            start, end = match.span("quoted")
            value = text[start:end]
        else:
            start, end = match.span("bare")
            value = text[start:end].rstrip(_CLOSERS)
        if _stands_for_one(text[start:end]) or _stands_for_one(value):
            continue
        if _is_secret(value, kind, is_quoted=bool(match["quote"]), is_setting=_sets(name, match)):
            yield Secret(kind=kind, start=start, end=start + len(value))


def _word_ending(text: str) -> str:
    """The word at the end of a text, without the letter of an escaped line break before it."""
    backwards = _NAME_BEFORE.match(text[::-1])
    assert backwards  # it may be empty
    start = len(text) - backwards.end()
    if text[start - 1 : start] == "\\":
        start += 1
    return text[start:]


def _names_a_secret(name: str, kind: str, *, sign: str) -> bool:
    lowered = name.lower()
    if sign == " " and not name.startswith("--"):
        return False
    if _NOT_SECRET_NAME.search(lowered.removeprefix("nextauth")) and kind not in _CHOSEN_BY_PEOPLE:
        return False
    return kind != "api-key" or bool(_SECRET_KEY_NAME.search(lowered))


def _sets(name: str, match: re.Match[str]) -> bool:
    """Whether it reads as a variable of the environment or a flag, whose value is never prose."""
    if match["sign"] == "=":
        return name.isupper() or name.startswith("--")
    ends_line = match.string[match.end() : match.end() + 1] in ("", "\r", "\n", "\\")
    return match["sign"] == ":" and name.isupper() and "_" in name and ends_line


def _stands_for_one(value: str) -> bool:
    """A placeholder, or the name of a variable or of a place that holds the secret."""
    if len(set(value)) <= 1 or _PLACEHOLDER.search(value):
        return True
    if _VARIABLE.match(value) or _PLACE.match(value):
        return True
    is_a_name = _WORDS.match(value) and not value[-1].isdigit()
    return bool(is_a_name and _SAYS_SECRET.search(value))


def _is_secret(value: str, kind: str, *, is_quoted: bool, is_setting: bool) -> bool:
    if not is_quoted and _is_code(value):
        return False
    if kind == "passphrase" and is_quoted:
        return len(value) >= _SHORTEST_PASSWORD
    if kind not in _CHOSEN_BY_PEOPLE:
        if is_setting and not _WORDS.match(value):
            return len(value) >= _SHORTEST_SETTING and bool(_LETTER.search(value))
        return len(value) >= _SHORTEST_KEY and _looks_random(value)
    if is_setting or (is_quoted and " " not in value):
        return len(value) >= _SHORTEST_PASSWORD
    is_mixed = _LETTER.search(value) and _NOT_OF_WORDS.search(value)
    return len(value) >= _SHORTEST_GUESS and bool(is_mixed) and " " not in value


def _is_code(value: str) -> bool:
    """An attribute, a call, an index or a type."""
    if _TYPE_NAME.match(value):
        return True
    code = _CODE.match(value)
    if not code or not _CODE_SIGN.search(code[0]):
        return False
    first_name = _CODE_SIGN.split(code[0])[0].lstrip("&*@!_")
    if _WORDS.match(first_name) or len(first_name) == 1:
        return True
    letters_in_words = sum(len(word) for word in _WORD.findall(code[0]))
    return letters_in_words >= _WORDY * len(_LETTER.findall(code[0]))


def _looks_random(value: str) -> bool:
    if " " in value or not _LETTER.search(value):
        return False
    if any(character.isdigit() for character in value[:-2]):
        return not _is_hyphenated_name(value)
    return not _WORDS.match(value) and not value.islower()


def _is_hyphenated_name(value: str) -> bool:
    """As in `billing-db-2026-rotation`."""
    parts = re.split(r"[-_./]", value)
    is_plain = all(part.isalpha() or part.isdigit() or len(part) <= 3 for part in parts)
    return len(parts) > 1 and is_plain and value.islower()
