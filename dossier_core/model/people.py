"""People's names and time zones: who was meant, and which names are nearly the same."""

import re
from collections.abc import Mapping, Sequence
from datetime import timedelta, timezone, tzinfo
from functools import lru_cache

from dossier_core.model import leads, sections
from dossier_core.model.errors import DossierError
from dossier_core.model.leads import lead_key
from dossier_core.model.text import fold

AGENDA = "Agenda"
ASKS = "Asks"
WORKING_WITH = "Working with them"

_TITLE = re.compile(r"\A\s*# .*")
_OFFSET = re.compile(
    r"(?:utc|gmt)? ?(?P<sign>[+-]) ?(?P<hours>0?\d|1[0-4])(?::?(?P<minutes>[0-5]\d))?"
)
_WORD_BREAK = re.compile(r"[\s.,_@-]+")
_SHORTEST_ABBREVIATION = 3
_SHORTEST_WITH_A_SLIP = 4  # Tim and Tom are two people
_MOST_LISTED = 20


def notes_in(body: str) -> list[str]:
    """The text above the first section, then each section with text but the agenda and the asks."""
    preamble, *others = sections.split(body)
    found = [_TITLE.sub("", preamble.text).strip()]
    for section in others:
        is_listed_apart = section.name in (AGENDA.lower(), ASKS.lower())
        if not is_listed_apart and not sections.is_blank(section.content):
            found.append(section.text.strip())
    return found


def joined(body: str, other: str) -> str:
    """One page's body, with each section of another added to its own of that heading."""
    for section in sections.split(other):
        text = section.content
        if not section.heading:
            text = _TITLE.sub("", text)
        if not sections.is_blank(text):
            edit = sections.SectionEdit(heading=section.heading or WORKING_WITH, text=text)
            body = sections.apply(body, [edit])
    return body


def resolve(typed: str, aliases: Mapping[str, Sequence[str]]) -> str:
    """Who was meant, of these names with their aliases. A part will do if only one has it."""
    key = lead_key(typed.strip().removeprefix("@"))
    for name in aliases:
        if lead_key(name) in (key, lead_key(typed)):
            return name
    meant = [name for name in aliases if key in map(lead_key, aliases[name])]
    if key and not meant:
        every_spelling = [*aliases, *(alias for each in aliases.values() for alias in each)]
        fitting = set(leads.near(key, every_spelling))
        meant = [name for name in aliases if fitting.intersection([name, *aliases[name]])]
    if len(meant) == 1:
        return meant[0]
    if meant:
        candidates = meant[:_MOST_LISTED]
        message = f'"{typed}" could be {" or ".join(candidates)}.'
        raise DossierError("ambiguous_target", message, details={"candidates": candidates})
    raise _unknown(typed, aliases)


def _unknown(typed: str, aliases: Mapping[str, Sequence[str]]) -> DossierError:
    suggestions = similar(typed, aliases)
    if suggestions:
        hint = f"Did you mean {' or '.join(suggestions)}?"
    else:
        hint = f"People: {', '.join(list(aliases)[:_MOST_LISTED]) or 'none yet'}."
    return DossierError(
        "not_found",
        f'There is no lead or person "{typed}". {hint}',
        details={"suggestions": suggestions},
        next_actions=["`dossier person add NAME` adds someone."],
    )


def similar(typed: str, aliases: Mapping[str, Sequence[str]]) -> list[str]:
    """The other names that this one may be a part, an alias or a misspelling of."""
    close = []
    for name, others in aliases.items():
        if lead_key(name) == lead_key(typed):
            continue
        if any(_is_close(typed, spelling) for spelling in (name, *others)):
            close.append(name)
    return close[:_MOST_LISTED]


def _is_close(one: str, other: str) -> bool:
    """Whether every word of the shorter name is nearly a word of the longer."""
    shorter, longer = sorted([_words(one), _words(other)], key=len)
    if not shorter:
        return False
    if "".join(shorter) == "".join(longer):
        return True
    has_whole_word = bool(set(shorter) & set(longer))
    unmatched = list(longer)
    for word in sorted(shorter, key=lambda word: word not in longer):
        fitting = [each for each in unmatched if _is_like(word, each, initials=has_whole_word)]
        if not fitting:
            return False
        unmatched.remove(word if word in fitting else fitting[0])
    return True


def _words(name: str) -> list[str]:
    return [word for word in _WORD_BREAK.split(fold(name)) if word]


def _is_like(one: str, other: str, *, initials: bool) -> bool:
    from rapidfuzz.distance import OSA  # slow to import, and only a new name needs it

    shorter, longer = sorted([one, other], key=len)
    if shorter == longer:
        return True
    if shorter.isdigit() or longer.isdigit():
        return False
    if longer.startswith(shorter):
        return initials or len(shorter) >= _SHORTEST_ABBREVIATION
    return len(longer) >= _SHORTEST_WITH_A_SLIP and OSA.distance(shorter, longer) == 1


@lru_cache(maxsize=256)
def zone_of(typed: str) -> tzinfo | None:
    """Reads `Europe/Berlin`, `berlin` and `UTC+5:30`. None for anything else."""
    import zoneinfo

    words = " ".join(typed.lower().replace("\u2212", "-").split())
    if not words:
        return None
    offset = _OFFSET.fullmatch(words)
    if offset:
        ahead = timedelta(hours=int(offset["hours"]), minutes=int(offset["minutes"] or 0))
        return timezone(-ahead if offset["sign"] == "-" else ahead)
    if "/" in typed:
        try:
            return zoneinfo.ZoneInfo(typed)
        except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
            pass  # it may be in another case
    key = _zone_keys().get(words.replace(" ", "_"))
    if not key:
        return None
    return zoneinfo.ZoneInfo(key)


@lru_cache(maxsize=1)
def _zone_keys() -> dict[str, str]:
    """By their own lower case, and by their city's. Listing them opens hundreds of files."""
    import zoneinfo

    keys = sorted(zoneinfo.available_timezones(), reverse=True)
    by_city = {key.rpartition("/")[2].lower(): key for key in keys}
    return by_city | {key.lower(): key for key in keys}
