"""The grammar of a filter, which is the same in the app, for `ls` and for agents."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple, TypeAlias

from dossier_core.model import leads, tags
from dossier_core.model.dates import typed_date
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.fields import STATUSES, choice
from dossier_core.model.listing import Row
from dossier_core.model.text import fold

TERMS = "overdue, blocked, snoozed, due:week, lead:NAME, status:waiting, #tag"

_QUOTES = '"“”'
_TOKEN = re.compile(r'(?:[^\s"“”]|["“”][^"“”]*["“”]?)+')
_WITHOUT_QUOTES = str.maketrans("", "", _QUOTES)
_SINGLE_QUOTED = re.compile(r"(?<![^\s:#])['‘](.+?)['’](?![^\s,])")
_OPEN_TAG_LIST = re.compile(r"tags?:.*,")
_TAG_LIST = re.compile(r"(?:#|tags?:)(.*)", re.DOTALL)
_TAG_GAPS = re.compile(r"[\s_-]+")
_CONDITIONS = ("overdue", "blocked", "snoozed")
_KEYED = re.compile(r"([a-z]+):(.*)", re.DOTALL)
_DAYS_AHEAD = {"today": 0, "week": 7, "month": 30}
_DUE_WORDS = (*_DAYS_AHEAD, "none", "any")
_NOBODY = ("none", "nobody", "unassigned")
_MOST_LISTED = 12

Test: TypeAlias = Callable[[Row], bool]


class Known(NamedTuple):
    """What the terms refer to."""

    today: date = date.min
    rows: Sequence[Row] = ()  # of the whole store
    aliases: Mapping[str, Sequence[str]] = {}  # by the name of each person who has a page
    me: str = ""
    snoozed: Collection[str] = ()  # ids


class Token(NamedTuple):
    text: str  # folded, and without its quotes
    quoted: bool  # so it is text, whatever it looks like
    unfinished: bool  # it is still being typed, so its start is enough


def tokens(typed: str, *, typing: bool = False) -> list[Token]:
    typed = _SINGLE_QUOTED.sub(r'"\1"', typed)
    found = []
    for match in _TOKEN.finditer(typed):
        text = fold(match[0].translate(_WITHOUT_QUOTES)).strip()
        if text:
            unfinished = typing and match.end() == len(typed)
            found.append(Token(text=text, quoted=match[0][0] in _QUOTES, unfinished=unfinished))
    return list(_split_at_commas(_with_values(found)))


def _with_values(found: Sequence[Token]) -> list[Token]:
    """`lead: maya` is one term, and so is `tags: a, b`."""
    joined: list[Token] = []
    for token in found:
        if joined and _awaits(joined[-1], token):
            token = token._replace(text=joined.pop().text + token.text, quoted=False)
        joined.append(token)
    return joined


def _awaits(term: Token, value: Token) -> bool:
    if term.quoted:
        return False
    if _OPEN_TAG_LIST.fullmatch(term.text):
        return not _is_term(value.text)
    return term.text.endswith(":") and term.text[:-1] in _READERS


def _split_at_commas(found: Sequence[Token]) -> Iterator[Token]:
    """A comma after a term parts it from the next, as a space does. In text it is text."""
    for token in found:
        texts = [token.text]
        if not token.quoted and "," in token.text:
            texts = _terms_in(token.text)
        yield from (token._replace(text=text, unfinished=False) for text in texts[:-1])
        yield token._replace(text=texts[-1])


def _terms_in(text: str) -> list[str]:
    pieces = [piece for piece in text.split(",") if piece]
    if pieces and all(map(_is_term, pieces)):
        return pieces
    tag_list = _TAG_LIST.fullmatch(text)
    if tag_list:
        return [f"#{tag}" for tag in tags.split(tag_list[1])] or [text]
    return [text]


def _is_term(text: str) -> bool:
    key, colon, _value = text.partition(":")
    return text in _CONDITIONS or text.startswith("#") or bool(colon and key in _READERS)


def with_whole_tags(found: Sequence[Token], known: Known) -> list[Token]:
    """`#side projects` is one term if there is such a tag, as a folder's name makes on import."""
    joined: list[Token] = []
    for token in found:
        if joined and _TAG_LIST.match(joined[-1].text) and not (joined[-1].quoted or token.quoted):
            longer = token._replace(text=f"{joined[-1].text} {token.text}")
            if _begins_a_tag(longer, known):
                joined[-1] = longer
                continue
        joined.append(token)
    return joined


def _begins_a_tag(term: Token, known: Known) -> bool:
    start = _tag_key(_TAG_LIST.sub(r"\1", term.text))
    ends = ("",) if term.unfinished else ("-", "/")
    beginnings = tuple(start + end for end in ends)
    return any(f"{_tag_key(tag)}/".startswith(beginnings) for tag in _tags_in_use(known))


def _tag_key(tag: str) -> str:
    return _TAG_GAPS.sub("-", fold(tag).lstrip("#"))


def _tags_in_use(known: Known) -> set[str]:
    return {tag for row in known.rows for tag in row.tags}


def names_a_status(typed: str) -> bool:
    return any(token.text.startswith("status:") and not token.quoted for token in tokens(typed))


def condition(token: Token, known: Known) -> Test | None:
    """None for a plain word. A term that makes no sense is refused, with what would."""
    if token.quoted:
        return None
    match token.text:
        case "overdue":
            return lambda row: row.fields.overdue(known.today)
        case "blocked":
            return lambda row: row.fields.status == "blocked"
        case "snoozed":
            return lambda row: row.id in known.snoozed and row.fields.live
    if token.text.startswith("#"):
        return _tag(token._replace(text=token.text.removeprefix("#")), known)
    keyed = _KEYED.fullmatch(token.text)
    if not keyed:
        return None
    name, value = keyed.groups()
    if name not in _READERS:
        raise invalid(f'There is no filter "{name}:". Use words, or {TERMS}.')
    return _READERS[name](token._replace(text=value.strip()), known)


def _completed(value: Token, words: Sequence[str]) -> str:
    fitting = [word for word in words if word.startswith(value.text)]
    if value.unfinished and len(fitting) == 1:
        return fitting[0]
    return value.text


def _due(value: Token, known: Known) -> Test:
    word = _completed(value, _DUE_WORDS)
    if word == "overdue":
        return lambda row: row.fields.overdue(known.today)
    if word == "none":
        return lambda row: not row.fields.due_date
    if word == "any":
        return lambda row: bool(row.fields.due_date)
    last_day = _last_day(word, known.today).isoformat()
    return lambda row: "" < row.fields.due_date <= last_day and row.fields.live


def _last_day(word: str, today: date) -> date:
    if word in _DAYS_AHEAD:
        return today + timedelta(days=_DAYS_AHEAD[word])
    try:
        return typed_date(word, today)
    except DossierError:
        advice = f"due: takes {', '.join(_DUE_WORDS)} or a date"
        raise _refusal(advice, word) from None


def _refusal(advice: str, typed: str) -> DossierError:
    if not typed:
        return invalid(f"{advice}.")
    return invalid(f'{advice}, not "{typed}".')


def _status(value: Token, _known: Known) -> Test:
    if not value.text:
        raise invalid(f"status: takes {', '.join(STATUSES)}.")
    status = choice("status", _completed(value, STATUSES), STATUSES)
    return lambda row: row.fields.status == status


def _lead(value: Token, known: Known) -> Test:
    keys = {leads.lead_key(name) for name in _leads_meant(value.text.removeprefix("@"), known)}
    return lambda row: leads.lead_key(row.fields.lead) in keys


def _leads_meant(typed: str, known: Known) -> list[str]:
    """Whoever has that name or alias or, failing that, everyone with a name that begins so."""
    names = sorted({*leads.names(known.rows), *known.aliases}, key=fold)
    if not typed:
        raise invalid(f"lead: takes me, none or a name: {_listed(names)}.")
    named = [name for name in names if typed in map(fold, (name, *known.aliases.get(name, ())))]
    if named:
        return named
    if typed in _NOBODY:
        return [""]
    if typed == "me" and known.me:
        return [known.me]
    begun = leads.near(typed, names)
    if not begun:
        raise invalid(f'There is no lead "{typed}". Leads: {_listed(names)}.')
    return begun


def _tag(value: Token, known: Known) -> Test:
    """A tag stands for those under it too, as #risk does for #risk/fraud."""
    start = _tag_key(value.text)
    names = {tag: _tag_key(tag) for tag in _tags_in_use(known)}
    meant = {tag for tag, name in names.items() if f"{name}/".startswith(f"{start}/")}
    if value.unfinished and not meant:
        meant = {tag for tag, name in names.items() if name.startswith(start)}
    if start and meant:
        return lambda row: not meant.isdisjoint(row.tags)
    in_use = _listed(sorted(f"#{tag}" for tag in names))
    if not start:
        raise invalid(f"# takes a tag: {in_use}.")
    raise invalid(f'No topic has the tag "{value.text}". Tags: {in_use}.')


def _listed(names: Sequence[str]) -> str:
    text = ", ".join(names[:_MOST_LISTED]) or "none yet"
    if len(names) > _MOST_LISTED:
        text += f" and {len(names) - _MOST_LISTED:,} more"
    return text


_READERS: Mapping[str, Callable[[Token, Known], Test]] = {
    "due": _due,
    "lead": _lead,
    "status": _status,
    "tag": _tag,
    "tags": _tag,
}
